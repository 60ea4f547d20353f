#include "base/arithmetic.h"
#include "device/gpu.h"
#include "format/crsd/analysis.h"
#include "format/csr_adaptive.h"

#include <math.h>
#include <stdio.h>

/* A thread takes enough rows to keep about 128 bytes of loads from memory in flight, counting half
 * of the diagonals as mirrors, while there are enough segments for every multiprocessor. */
static int choose_segment_bits(const hsp_source *source, const hsp_census *census) {
    if (source->options->crsd_segment != HSP_AUTO) {
        return ilogb(source->options->crsd_segment);
    }
    const int varying = source->encodings & HSP_REPEATED ? census->varying : census->diagonals;
    const int row_bytes = ((varying + 1) / 2 + 2) * (int)hsp_element_size(source->precision);
    int bits = 8 + HSP_MAX(HSP_MIN(ilogb(128.0 / row_bytes), 3), 0);
    while (bits > 7 && source->csr.rows >> bits < 8 * source->device->multiprocessors) {
        bits--;
    }
    return bits;
}

static hsp_status decline(double coverage) {
    return hsp_fail(HSP_ERROR_DECLINED,
                    "crsd finds only %.0f%% of the entries on diagonals; packed takes any pattern",
                    100 * coverage);
}

/* Diagonals with many gaps are the cost model's weak spot, and packed does as well on them. */
static hsp_status check_gaps(const hsp_source *source, double gaps_per_entry) {
    if (source->competes && gaps_per_entry > 0.5) {
        return hsp_fail(HSP_ERROR_DECLINED, "crsd would fill too many gaps; packed needs none");
    }
    return HSP_OK;
}

static int64_t count_gaps(const hsp_source *source, const hsp_crsd_analysis *analysis) {
    int64_t positions = analysis->scatter.csr.entries;
    for (int32_t run = 0; run < analysis->runs; run++) {
        const int64_t segments = analysis->run_starts[run + 1] - analysis->run_starts[run];
        positions += analysis->run_offsets[run].count * segments << analysis->layout.segment_bits;
    }
    return positions - source->csr.entries;
}

static void add_up(const hsp_source *source, const hsp_crsd_analysis *analysis, hsp_plan *plan) {
    const int64_t size = (int64_t)hsp_element_size(source->precision);
    const int64_t rows = (int64_t)analysis->segment_count << analysis->layout.segment_bits;
    plan->slots = analysis->slots + analysis->scatter.csr.entries;
    plan->detours = analysis->scatter.csr.entries;
    plan->extra_launches = analysis->scatter.csr.rows > 0;
    plan->bytes = plan->slots * size + rows * analysis->layout.mask_bytes +
                  8 * ((int64_t)analysis->segment_count + analysis->diagonal_count) +
                  4 * (int64_t)analysis->scatter.csr.entries +
                  8 * (int64_t)analysis->scatter.csr.rows;
    plan->encodings =
        (analysis->mirrors ? HSP_MIRRORED : 0) | (analysis->constant_count > 0 ? HSP_REPEATED : 0);
    snprintf(plan->variant, sizeof plan->variant,
             "segments of %d rows, %d pattern%s, %d constant diagonals, %s%d scatter points",
             1 << analysis->layout.segment_bits, analysis->pattern_count,
             analysis->pattern_count == 1 ? "" : "s", analysis->constant_count,
             analysis->mirrors ? "mirrored, " : "", analysis->scatter.csr.entries);
}

/* Finding the scatter points costs more than the rest of set-up, and a matrix with many mostly goes
 * to another format. The census cannot tell whether values are mirrored, so this splits the
 * difference. */
static void estimate(const hsp_source *source, const hsp_census *census, hsp_plan *plan) {
    const double entries = source->csr.entries;
    plan->estimated = true;
    plan->extra_launches = 1;
    plan->padding = llround(census->gaps * entries);
    plan->detours = llround((1 - census->coverage) * entries);
    plan->slots = llround(0.75 * (entries + (double)plan->padding));
    plan->bytes = plan->slots * (int64_t)hsp_element_size(source->precision) + 4 * plan->detours;
}

static hsp_status plan_crsd(const hsp_source *source, hsp_plan *plan) {
    const hsp_csr *csr = &source->csr;
    const bool tiny = csr->entries <= 1024;
    hsp_census *census = HSP_ZEROS(&plan->arena, hsp_census, 1);
    hsp_crsd_analysis *analysis = plan->analysis = HSP_ZEROS(&plan->arena, hsp_crsd_analysis, 1);
    HSP_TRY(plan->arena.status);
    HSP_TRY(hsp_take_census(source, plan, census));
    if (census->coverage < 0.5 && !tiny) {
        return decline(census->coverage);
    }
    HSP_TRY(check_gaps(source, 0.8 * census->gaps)); /* a sample may overstate them */
    if (source->may_estimate && census->coverage < 0.98 && csr->entries > 1 << 20) {
        estimate(source, census, plan);
        return HSP_OK;
    }
    const int bits = choose_segment_bits(source, census);
    analysis->layout = (hsp_crsd){csr->rows, csr->width, .segment_bits = bits};
    analysis->segment_count = (int32_t)hsp_divide_up(csr->rows, 1 << bits);
    HSP_TRY(hsp_find_diagonals(source, census, plan, analysis));
    if (analysis->scatter.csr.entries > 0.6 * csr->entries && !tiny) {
        return decline(1 - (double)analysis->scatter.csr.entries / csr->entries);
    }
    plan->padding = count_gaps(source, analysis);
    HSP_TRY(check_gaps(source, (double)plan->padding / csr->entries));
    analysis->layout.mask_bytes = analysis->constant_count > 8 ? 4 : analysis->constant_count > 0;
    HSP_TRY(hsp_find_patterns(source, &plan->arena, analysis));
    add_up(source, analysis, plan);
    return hsp_check_padding(source, plan, 3);
}

static hsp_status add_side_matrix(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_crsd_analysis *analysis = plan->analysis;
    hsp_submatrix scatter = analysis->scatter;
    HSP_TRY(hsp_submatrix_extract(&block->pool, &source->csr, 0, &scatter, NULL));
    hsp_source side = *source;
    side.csr = scatter.csr;
    side.shape = (hsp_block_shape){0};
    side.row_map = scatter.row_map;
    return hsp_add_csr_pass(&side, analysis->slots, plan, block);
}

static hsp_status build_crsd(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_crsd_analysis *analysis = plan->analysis;
    const int32_t segments = analysis->segment_count;
    hsp_crsd_state *state = block->state = HSP_ZEROS(&block->arena, hsp_crsd_state, 1);
    HSP_TRY(block->arena.status);
    hsp_crsd *layout = &state->layout;
    *layout = analysis->layout;
    hsp_pool *pool = &block->pool;
    void *masks =
        hsp_pool_take_zeros(pool, (int64_t)segments << layout->segment_bits, layout->mask_bytes);
    layout->segments = HSP_UPLOAD(pool, layout->segments, segments);
    layout->patterns = HSP_UPLOAD(pool, layout->patterns, analysis->pattern_count);
    layout->diagonals = HSP_UPLOAD(pool, layout->diagonals, analysis->diagonal_count);
    layout->masks = masks;
    layout->values = block->values;
    block->slots = HSP_TAKE(pool, int32_t, block->entries);
    HSP_TRY(pool->status);
    HSP_FOR_LANES(source->builder, place_diagonals, source->csr.rows, hsp_mean_length(&source->csr),
                  .a = source->csr, .layout = *layout, .scatter_points = analysis->scatter.entries,
                  .first_scatter_slot = (int32_t)analysis->slots, .slots = block->slots,
                  .masks = masks);
    HSP_TRY(hsp_make_codelets(source, analysis, block));
    hsp_block_add_pass(block, HSP_KERNEL_crsd, layout, segments);

    const bool scatters = analysis->scatter.csr.entries > 0;
    block->widest = scatters ? 1 : HSP_CRSD_COLUMNS;
    return scatters ? add_side_matrix(source, plan, block) : HSP_OK;
}

static hsp_status prepare_crsd(hsp_block *block, int k, bool column_major) {
    (void)k;
    (void)column_major;
    return hsp_adopt_codelets(block, false);
}

/* Codelets are for one precision, so the tables drive the copy. */
static bool narrow_crsd(const hsp_block *original, hsp_block *copy) {
    if (original->pass_count > 1) {
        return false;
    }
    hsp_crsd_state *state = copy->state = HSP_ZEROS(&copy->arena, hsp_crsd_state, 1);
    if (state != NULL) {
        state->layout = ((const hsp_crsd_state *)original->state)->layout;
        state->layout.values = copy->values;
        state->layout.codelets = NULL;
        hsp_block_add_pass(copy, HSP_KERNEL_crsd, &state->layout, original->passes[0].items);
    }
    return true;
}

static void release_crsd(hsp_block *block) {
    const hsp_crsd_state *state = block->state;
    if (state != NULL && state->compiled != NULL) {
        block->pool.device->ops->gpu->compiler->release(state->compiled);
    }
}

const hsp_format hsp_crsd_format = {
    .name = "crsd",
    .needs = HSP_NEEDS_DIAGONALS,
    .fuses = true,
    .compiles = true,
    .plan = plan_crsd,
    .build = build_crsd,
    .prepare = prepare_crsd,
    .narrow = narrow_crsd,
    .release = release_crsd,
};
