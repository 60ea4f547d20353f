#include "kernels/layout/csr_binned.h"

#include "base/arithmetic.h"
#include "format/attributes.h"
#include "format/cuts.h"

#include <stdio.h>

/* The rows of a large item share more rows of X in the L1 cache, until items get too few. */
static int32_t choose_capacity(const hsp_source *source) {
    if (source->options->knob_c != HSP_AUTO) {
        return source->options->knob_c;
    }
    const int64_t share = hsp_csr_entries(&source->csr) / (8 * source->device->multiprocessors);
    return (int32_t)HSP_MAX(HSP_MIN(hsp_round_up(share, 256), 2048), 256);
}

static hsp_status plan_binned(const hsp_source *source, hsp_plan *plan) {
    const hsp_csr *csr = &source->csr;
    int64_t short_entries = 0;
    int64_t long_entries = 0;
#pragma omp parallel for reduction(+ : short_entries, long_entries)
    for (int32_t row = 0; row < csr->rows; row++) {
        const int32_t length = hsp_csr_length(csr, row);
        short_entries += length <= HSP_BINNED_SHORT ? length : 0;
        long_entries += length > HSP_BINNED_LONG ? length : 0;
    }
    hsp_plan_plain_csr(source, plan);
    const double percent = 100.0 / (double)HSP_MAX(plan->slots, 1);
    snprintf(plan->variant, sizeof plan->variant,
             "entries in short, medium and long rows: %.0f, %.0f and %.0f%%",
             (double)short_entries * percent,
             (double)(plan->slots - short_entries - long_entries) * percent,
             (double)long_entries * percent);
    return HSP_OK;
}

/* Numbers the items of the rows that have several, and returns how many they are. */
static int32_t number_pieces(const hsp_cut_csr *made, int32_t *first_pieces) {
    int32_t pieces = 0;
    for (int64_t item = 0; item < made->items; item++) {
        const bool follows = item > 0 && made->cuts[item - 1].row == made->cuts[item].row;
        first_pieces[item] = follows ? first_pieces[item - 1] : pieces;
        pieces += follows || made->cuts[item + 1].row == made->cuts[item].row;
    }
    return pieces;
}

static hsp_status build_binned(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const int32_t capacity = choose_capacity(source);
    const hsp_cut_rule rule = {capacity, HSP_BINNED_ROWS, HSP_BINNED_LONG, capacity};
    hsp_cut_csr made;
    HSP_TRY(hsp_upload_cut_csr(source, rule, 0, plan, block, &made));
    int32_t *first_pieces = HSP_ARRAY(&plan->arena, int32_t, made.items);
    hsp_csr_binned *layout = HSP_ARRAY(&block->arena, hsp_csr_binned, 1);
    HSP_TRY(hsp_build_status(plan, block));
    *layout = (hsp_csr_binned){
        .csr = made.layout,
        .pieces = number_pieces(&made, first_pieces),
        .span = (int32_t)hsp_measure_attributes(&source->csr).mean_span,
        .team_limit = 8,
        .unroll = 4,
    };
    layout->first_pieces =
        made.has_pieces ? HSP_UPLOAD(&block->pool, first_pieces, made.items) : NULL;
    hsp_block_add_pass(block, HSP_KERNEL_csr_binned, layout, made.items);
    block->widest = INT32_MAX;
    return block->pool.status;
}

/* Smaller arrays stay where they are, because a recorded graph may still use them. */
static hsp_status prepare(hsp_block *block, int k, bool column_major) {
    (void)column_major;
    hsp_csr_binned *layout = (hsp_csr_binned *)block->passes[0].layout;
    if (layout->pieces > 0 && k > layout->piece_columns) {
        const int columns = HSP_MAX(k, 2 * layout->piece_columns);
        const int64_t count = (int64_t)layout->pieces * columns;
        block->pool.status = HSP_OK; /* an earlier try may have run out of memory */
        double *sums = hsp_pool_take(&block->pool, count, sizeof(double));
        uint32_t *counts = hsp_pool_take_zeros(&block->pool, count, sizeof(uint32_t));
        HSP_TRY(block->pool.status);
        layout->csr.piece_sums = sums;
        layout->csr.piece_counts = counts;
        layout->piece_columns = columns;
    }
    return HSP_OK;
}

const hsp_format hsp_csr_binned_format = {
    .name = "csr-binned",
    .half = true,
    .plan = plan_binned,
    .build = build_binned,
    .prepare = prepare,
};
