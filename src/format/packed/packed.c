#include "format/packed/packer.h"
#include "kernels/loops/packed_write.h"

#include <stdio.h>

enum {
    ESTIMATED_WINDOWS = 512 /* that an estimate packs */
};

/* Long slices leave the GPU idle at the end, and few rows need several lanes each to fill it.
 * The blocks of a reordered matrix get fixed shares of the slices, which short ones make even. */
static int choose_steps(const hsp_source *source, bool reordered) {
    if (source->options->packed_steps != HSP_AUTO) {
        return source->options->packed_steps;
    }
    const int64_t entries = source->csr.entries;
    const int64_t usual =
        reordered ? 32 : HSP_MIN(HSP_MAX(4 * entries / source->csr.rows, 32), 128);
    const int64_t share = entries / ((int64_t)source->device->multiprocessors * 2048);
    return source->device->ops->gpu ? (int)HSP_MIN(usual, HSP_MAX(share, 4)) : 128;
}

/* The counts are of the windows that were packed, and `scale` brings them to the whole block. */
static void add_up(const hsp_source *source, const hsp_packed_analysis *analysis, hsp_plan *plan) {
    const hsp_packer *packer = &analysis->packer;
    const hsp_packed_counts *counts = &analysis->counts;
    const double scale = packer->csr.entries / (double)HSP_MAX(counts->entries, 1);
    const int64_t size = (int64_t)hsp_element_size(source->precision);
    const int64_t index_bytes = 4 * analysis->words + analysis->slices * (int64_t)sizeof(hsp_slice);
    plan->slots = packer->panels ? analysis->panel_slots : llround(scale * (double)analysis->slots);
    plan->detours = llround(scale * (double)counts->repeated);
    plan->extra_launches = packer->reordered;
    plan->padding = llround(scale * (double)(counts->positions - counts->entries));
    plan->bytes = plan->slots * size + llround(scale * (double)index_bytes) +
                  analysis->used_columns * (4 + size);
    plan->encodings = packer->panels ? HSP_MIRRORED : counts->repeated > 0 ? HSP_REPEATED : 0;
    plan->estimated = packer->stride > 1;
    snprintf(plan->variant, sizeof plan->variant,
             "window %d, up to %d steps, %.0f%% of the values %s%s", packer->window, packer->steps,
             100.0 * (double)counts->repeated / (double)HSP_MAX(counts->positions, 1),
             packer->panels ? "mirrored" : "coded", packer->reordered ? ", hot columns first" : "");
}

static hsp_status plan_packed(const hsp_source *source, hsp_plan *plan) {
    hsp_packed_analysis *analysis = plan->analysis =
        HSP_ZEROS(&plan->arena, hsp_packed_analysis, 1);
    HSP_TRY(plan->arena.status);
    hsp_packer *packer = &analysis->packer;
    *packer = (hsp_packer){
        .csr = source->csr,
        .repeats = source->encodings & HSP_REPEATED,
        .narrows = source->precision == HSP_F64 && source->csr.entries < 1 << 28,
        .window = source->options->packed_window,
    };
    HSP_TRY(hsp_find_panels(source, &plan->scratch, analysis));
    HSP_TRY(packer->panels ? HSP_OK : hsp_order_columns(source, &plan->scratch, analysis));
    packer->steps = choose_steps(source, packer->reordered);
    if (packer->window == HSP_AUTO) {
        packer->window = HSP_WIDEST_WINDOW;
        HSP_TRY(packer->reordered ? HSP_OK : hsp_choose_window(source, packer));
    }
    const int32_t windows = source->csr.rows / packer->window;
    packer->stride = source->may_estimate ? HSP_MAX(windows / ESTIMATED_WINDOWS, 1) : 1;
    HSP_TRY(hsp_draft_slices(&plan->scratch, analysis));
    add_up(source, analysis, plan);
    if (analysis->words > UINT32_MAX) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "packed cannot index a block this large; csr-adaptive can");
    }
    return hsp_check_padding(source, plan, HSP_WARP);
}

/* A warp takes several short slices, to spread the cost of starting and ending a thread block. */
static int choose_item_slices(const hsp_source *source, int64_t slices, int64_t positions) {
    const int64_t wanted = slices * 1000 / (positions + 2 * slices * HSP_WARP);
    const int64_t spare = slices / ((int64_t)source->device->multiprocessors * 256);
    return HSP_PACKED_WARPS *
           (int)HSP_MAX(HSP_MIN(HSP_MIN(wanted, spare), HSP_PACKED_ITEM / HSP_PACKED_WARPS), 1);
}

/* Announcing pays where coded values leave memory idle, and the slices of all running items fit
 * well in the L2 cache. */
static void choose_announcements(const hsp_source *source, const hsp_plan *plan,
                                 hsp_packed *layout) {
    enum {
        LARGEST_SLICE = 4000, /* bytes */
        ITEM_BYTES = 15000,
        BYTES_AHEAD = 10 << 20
    };
    const hsp_csr *csr = &source->csr;
    const int64_t slice_bytes = plan->bytes / layout->slice_count;
    if (source->device->ops->gpu == NULL || plan->bytes < source->device->cache_bytes ||
        slice_bytes > LARGEST_SLICE || 4 * plan->detours < csr->entries ||
        source->options->expected_k > 1) {
        return;
    }
    const int64_t turns = ITEM_BYTES / slice_bytes / HSP_PACKED_WARPS;
    layout->item_slices = (int)HSP_MIN(HSP_PACKED_WARPS * HSP_MAX(turns, 1), HSP_PACKED_ITEM);
    const int64_t row_bytes =
        plan->bytes / csr->rows + 2 * (int64_t)hsp_element_size(source->precision);
    layout->rows_ahead = (int32_t)(BYTES_AHEAD / row_bytes);
    layout->announcing_rows = csr->rows == csr->width ? csr->rows - layout->rows_ahead : 0;
}

/* As many as shared memory holds beside what the kernel needs. */
static int32_t count_hot_columns(const hsp_source *source, const hsp_packed_analysis *analysis) {
    const int room = source->device->shared_bytes - 4096;
    return HSP_MIN(analysis->used_columns, room / (int)hsp_element_size(source->precision));
}

static hsp_status keep_column_order(const hsp_packed_analysis *analysis, hsp_block *block) {
    hsp_pool *pool = &block->pool;
    block->x_count = analysis->used_columns;
    block->x_order = HSP_UPLOAD(pool, analysis->column_order, block->x_count);
    block->x_copy = hsp_pool_take(pool, block->x_count, hsp_element_size(block->precision));
    return pool->status;
}

static hsp_status build_packed(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_packed_analysis *analysis = plan->analysis;
    const bool reordered = analysis->packer.reordered;
    const int64_t count = analysis->slices;
    const int64_t positions = (int64_t)analysis->counts.positions;
    hsp_pool *pool = &block->pool;
    hsp_slice *slices = HSP_TAKE(pool, hsp_slice, count);
    uint32_t *stream = HSP_TAKE(pool, uint32_t, analysis->words);
    block->slots = HSP_TAKE(pool, int32_t, block->entries);
    block->widest = reordered ? 1 : HSP_PACKED_ROW_BYTES / (int)hsp_element_size(block->precision);
    const int64_t piece_columns = (int64_t)analysis->pieces * block->widest;
    const int batch = source->options->packed_batch;
    hsp_packed made = {
        .slice_count = analysis->slices,
        .batch = batch != HSP_AUTO                   ? batch
                 : positions <= 6 * count * HSP_WARP ? 6
                                                     : 8,
        .has_floats = analysis->counts.narrow > 0,
        .item_slices = choose_item_slices(source, count, positions),
        .hot_columns = count_hot_columns(source, analysis),
        .slices = slices,
        .stream = stream,
        .values = block->values,
        .pieces = analysis->pieces,
        .piece_sums = HSP_TAKE(pool, double, piece_columns),
        .piece_counts = HSP_TAKE_ZEROS(pool, uint32_t, piece_columns),
    };
    if (!reordered) {
        choose_announcements(source, plan, &made);
    }
    const hsp_packed *layout = hsp_arena_copy(&block->arena, &made, sizeof made);
    HSP_TRY(hsp_build_status(plan, block));
    HSP_FOR(source->builder, write_slices, count * HSP_WARP, .packer = analysis->packer,
            .drafts = analysis->drafts, .count = analysis->slices, .codes = analysis->codes,
            .first_words = analysis->first_words, .first_slots = analysis->first_slots,
            .slices = slices, .stream = stream, .slots = block->slots);
    hsp_block_add_pass(block, HSP_KERNEL_packed, layout, hsp_divide_up(count, made.item_slices));
    return reordered ? keep_column_order(analysis, block) : HSP_OK;
}

/* Narrow values lie two to a slot, which they could not in the copy. */
static bool narrow_packed(const hsp_block *original, hsp_block *copy) {
    hsp_packed layout = *(const hsp_packed *)original->passes[0].layout;
    layout.values = copy->values;
    hsp_block_add_pass(copy, HSP_KERNEL_packed,
                       hsp_arena_copy(&copy->arena, &layout, sizeof layout),
                       original->passes[0].items);
    copy->x_order = original->x_order;
    copy->x_count = original->x_count;
    copy->x_copy = original->x_copy;
    return !layout.has_floats;
}

const hsp_format hsp_packed_format = {.name = "packed",
                                      .fuses = true,
                                      .plan = plan_packed,
                                      .build = build_packed,
                                      .narrow = narrow_packed};
