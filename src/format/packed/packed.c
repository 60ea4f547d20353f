#include "base/arithmetic.h"
#include "format/attributes.h"
#include "format/packed/packer.h"

#include <stdio.h>

enum {
    /* Lanes without a row run on past their list's node, by up to this many slots. */
    OVERRUN = HSP_WARP << HSP_PACKED_NODE_BITS
};

typedef struct packed_analysis {
    hsp_packer packer;
    hsp_column_order order;
    int32_t windows;
    hsp_packed_sizes *starts; /* per window, and then the totals */
} packed_analysis;

/* Long slices leave the GPU idle at the end, and few rows need several lanes each to fill it.
 * A reordered matrix is bound by its gathers instead, and gains from the fewest slices. */
static int choose_steps(const hsp_source *source, bool reordered) {
    if (source->options->packed_steps != HSP_AUTO) {
        return source->options->packed_steps;
    }
    const int64_t entries = hsp_csr_entries(&source->csr);
    const int64_t usual =
        reordered ? UINT8_MAX : HSP_MIN(HSP_MAX(4 * entries / source->csr.rows, 32), 128);
    const int64_t share = entries / ((int64_t)source->device->multiprocessors * 2048);
    return source->device->ops->gpu ? (int)HSP_MIN(usual, HSP_MAX(share, 4)) : 128;
}

/* The narrowest window whose padding, on a sample, is close to the widest's: a narrow one keeps a
 * slice's reads of x together. */
static int choose_window(hsp_packer packer) {
    enum {
        WIDTHS = 5,
        SAMPLES = 64
    };
    const int64_t stretches = hsp_divide_up(packer.csr.rows, HSP_WIDEST_WINDOW);
    const int samples = (int)HSP_MIN(stretches, SAMPLES);
    int64_t positions[WIDTHS] = {0};
#pragma omp parallel for firstprivate(packer) reduction(+ : positions[:WIDTHS])
    for (int i = 0; i < samples * WIDTHS; i++) {
        const int32_t first =
            (int32_t)hsp_even_start(stretches, samples, i / WIDTHS) * HSP_WIDEST_WINDOW;
        packer.window = HSP_WIDEST_WINDOW >> i % WIDTHS;
        positions[i % WIDTHS] += hsp_count_positions(
            &packer, first, HSP_MIN(first + HSP_WIDEST_WINDOW, packer.csr.rows));
    }
    int halvings = WIDTHS - 1;
    while (positions[halvings] > positions[0] + positions[0] / 32) {
        halvings--;
    }
    return HSP_WIDEST_WINDOW >> halvings;
}

/* A mirror costs a place and a scattered read, which pays for f64 nodes of five rows or more
 * that have to come from memory. Returns the panels' slots. */
static hsp_status find_mirrors(const hsp_source *source, hsp_arena *arena, hsp_packer *packer,
                               int64_t *slots) {
    const hsp_csr *csr = &source->csr;
    const int asked = source->options->packed_mirror;
    const bool wanted =
        asked == HSP_AUTO
            ? source->device->ops->gpu &&
                  hsp_csr_bytes(csr, sizeof(double)) > source->device->cache_bytes &&
                  packer->element_size == sizeof(double) && hsp_mean_node_size(csr) > 4.5
            : asked;
    if (wanted && (source->encodings & HSP_MIRRORED) && hsp_csr_is_symmetric(csr)) {
        hsp_node *nodes = HSP_ARRAY(arena, hsp_node, csr->rows);
        HSP_TRY(arena->status);
        *slots = hsp_find_nodes(csr, nodes) + OVERRUN;
        packer->nodes = *slots <= UINT32_MAX >> HSP_PACKED_NODE_BITS ? nodes : NULL;
    }
    return HSP_OK;
}

static hsp_packed_sizes sum_of(hsp_packed_sizes a, hsp_packed_sizes b) {
    return (hsp_packed_sizes){a.slices + b.slices,    a.words + b.words,
                              a.slots + b.slots,      a.table_slots + b.table_slots,
                              a.pieces + b.pieces,    a.positions + b.positions,
                              a.repeated + b.repeated};
}

static hsp_status count_windows(packed_analysis *analysis, hsp_arena *arena) {
    analysis->windows = (int32_t)hsp_divide_up(analysis->packer.csr.rows, analysis->packer.window);
    hsp_packed_sizes *starts = analysis->starts =
        HSP_ZEROS(arena, hsp_packed_sizes, analysis->windows + 1);
    HSP_TRY(arena->status);
#pragma omp parallel for schedule(dynamic, 4)
    for (int32_t window = 0; window < analysis->windows; window++) {
        hsp_pack_window(&analysis->packer, window, &starts[window + 1], NULL);
    }
    for (int32_t window = 0; window < analysis->windows; window++) {
        starts[window + 1] = sum_of(starts[window], starts[window + 1]);
    }
    return HSP_OK;
}

static void add_up(const packed_analysis *analysis, int64_t panel_slots, hsp_plan *plan) {
    const hsp_packer *packer = &analysis->packer;
    const hsp_packed_sizes *total = &analysis->starts[analysis->windows];
    const int64_t size = (int64_t)packer->element_size;
    plan->slots = packer->nodes ? panel_slots : total->slots + total->table_slots;
    plan->detours = packer->nodes ? total->positions : total->repeated;
    plan->extra_launches = analysis->order.order != NULL;
    plan->padding = total->positions - hsp_csr_entries(&packer->csr);
    plan->bytes = plan->slots * size + 4 * total->words +
                  total->slices * (int64_t)sizeof(hsp_slice) + analysis->order.count * (4 + size);
    plan->encodings = packer->nodes ? HSP_MIRRORED : total->repeated > 0 ? HSP_REPEATED : 0;
    snprintf(plan->variant, sizeof plan->variant,
             "window %d, up to %d steps, %.0f%% of the values %s%s", packer->window, packer->steps,
             packer->nodes ? 100
                           : 100.0 * (double)total->repeated / (double)HSP_MAX(total->positions, 1),
             packer->nodes ? "mirrored" : "coded",
             analysis->order.order ? ", hot columns first" : "");
}

static hsp_status plan_packed(const hsp_source *source, hsp_plan *plan) {
    packed_analysis *analysis = plan->analysis = HSP_ZEROS(&plan->arena, packed_analysis, 1);
    HSP_TRY(plan->arena.status);
    hsp_packer *packer = &analysis->packer;
    *packer = (hsp_packer){
        .csr = source->csr,
        .element_size = hsp_element_size(source->precision),
        .repeats = source->encodings & HSP_REPEATED,
        .window = source->options->packed_window,
    };
    int64_t panel_slots = 0;
    HSP_TRY(find_mirrors(source, &plan->arena, packer, &panel_slots));
    if (packer->nodes == NULL) {
        HSP_TRY(hsp_order_columns(source, &plan->arena, &analysis->order));
        packer->csr.columns = analysis->order.order ? analysis->order.columns : source->csr.columns;
    }
    packer->steps = choose_steps(source, analysis->order.order != NULL);
    if (packer->window == HSP_AUTO) {
        packer->window = analysis->order.order ? HSP_WIDEST_WINDOW : choose_window(*packer);
    }
    HSP_TRY(count_windows(analysis, &plan->arena));
    add_up(analysis, panel_slots, plan);
    if (analysis->starts[analysis->windows].words > UINT32_MAX) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "packed cannot index a block this large; csr-adaptive can");
    }
    return hsp_check_padding(source, plan, HSP_WARP);
}

/* A warp takes several short slices, to spread the cost of starting and ending a thread block. */
static int choose_item_slices(const hsp_source *source, hsp_packed_sizes total) {
    const int64_t wanted = total.slices * 1000 / (total.positions + 2 * total.slices * HSP_WARP);
    const int64_t spare = total.slices / ((int64_t)source->device->multiprocessors * 256);
    return HSP_PACKED_WARPS *
           (int)HSP_MAX(HSP_MIN(HSP_MIN(wanted, spare), HSP_PACKED_ITEM / HSP_PACKED_WARPS), 1);
}

/* A long slice that starts last keeps the whole GPU waiting. Where the order of the rows is worth
 * nothing, because their columns are scattered, the long ones start first. */
static hsp_slice *long_slices_first(hsp_arena *arena, const hsp_slice *slices, int64_t count) {
    hsp_slice *ordered = HSP_ARRAY(arena, hsp_slice, count);
    int64_t next = 0;
    for (int round = 0; ordered != NULL && round < 2; round++) {
        for (const hsp_slice *slice = slices; slice < slices + count; slice++) {
            const bool is_long = slice->steps > 48 || slice->header == HSP_ROWS_PIECE;
            if (is_long == (round == 0)) {
                ordered[next++] = *slice;
            }
        }
    }
    return ordered;
}

static hsp_status build_packed(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const packed_analysis *analysis = plan->analysis;
    const hsp_packed_sizes total = analysis->starts[analysis->windows];
    const hsp_packed_arrays out = {
        .slices = HSP_ARRAY(&plan->arena, hsp_slice, total.slices),
        .stream = HSP_ARRAY(&plan->arena, uint32_t, total.words),
        .slots = block->slots = HSP_ARRAY(&block->arena, int32_t, block->entries),
    };
    hsp_packed *layout = HSP_ARRAY(&block->arena, hsp_packed, 1);
    HSP_TRY(hsp_build_status(plan, block));
#pragma omp parallel for schedule(dynamic, 4)
    for (int32_t window = 0; window < analysis->windows; window++) {
        hsp_packed_sizes at = analysis->starts[window];
        at.table_slots += total.slots; /* the tables follow the full values */
        hsp_pack_window(&analysis->packer, window, &at, &out);
    }

    const hsp_slice *slices = analysis->order.order
                                  ? long_slices_first(&plan->arena, out.slices, total.slices)
                                  : out.slices;
    HSP_TRY(plan->arena.status);

    const hsp_options *options = source->options;
    hsp_pool *pool = &block->pool;
    block->widest =
        analysis->order.order ? 1 : HSP_PACKED_ROW_BYTES / (int)analysis->packer.element_size;
    *layout = (hsp_packed){
        .slice_count = (int32_t)total.slices,
        .batch = options->packed_batch != HSP_AUTO                ? options->packed_batch
                 : total.positions <= 6 * total.slices * HSP_WARP ? 6
                                                                  : 8,
        .item_slices = choose_item_slices(source, total),
        .slices = HSP_UPLOAD(pool, slices, total.slices),
        .stream = HSP_UPLOAD(pool, out.stream, total.words),
        .values = block->values,
        .pieces = (int32_t)total.pieces,
        .piece_sums = hsp_pool_take(pool, total.pieces * block->widest, sizeof(double)),
        .piece_counts = hsp_pool_take_zeros(pool, total.pieces * block->widest, sizeof(uint32_t)),
    };
    if (analysis->order.order != NULL) {
        block->x_count = analysis->order.count;
        block->x_order = HSP_UPLOAD(pool, analysis->order.order, block->x_count);
        block->x_copy = hsp_pool_take(pool, block->x_count, analysis->packer.element_size);
    }
    hsp_block_add_pass(block, HSP_KERNEL_packed, layout,
                       hsp_divide_up(total.slices, layout->item_slices));
    return pool->status;
}

const hsp_format hsp_packed_format = {
    .name = "packed", .fuses_dot = true, .plan = plan_packed, .build = build_packed};
