#include "kernels/layout/csr_binned.h"

#include "base/arithmetic.h"
#include "format/cuts.h"
#include "kernels/loops/arrays.h"
#include "sparse/nodes.h"

#include <stdio.h>

/* The rows of a large item share more rows of X in the L1 cache, until items get too few. */
static int32_t choose_capacity(const hsp_source *source) {
    const int64_t share = source->csr.entries / (8 * source->device->multiprocessors);
    return (int32_t)HSP_MAX(HSP_MIN(hsp_round_up(share, 256), HSP_BINNED_CAPACITY), 256);
}

static hsp_status plan_binned(const hsp_source *source, hsp_plan *plan) {
    const int64_t short_entries = source->attributes.in_short_rows;
    const int64_t long_entries = source->attributes.in_long_rows;
    hsp_plan_plain_csr(source, plan);
    const double percent = 100.0 / (double)HSP_MAX(plan->slots, 1);
    snprintf(plan->variant, sizeof plan->variant,
             "entries in short, medium and long rows: %.0f, %.0f and %.0f%%",
             (double)short_entries * percent,
             (double)(plan->slots - short_entries - long_entries) * percent,
             (double)long_entries * percent);
    return HSP_OK;
}

/* Also raises layout->pieces to the number of items that belong to rows with several. */
static hsp_status bin_rows(const hsp_source *source, int32_t capacity, hsp_plan *plan,
                           hsp_block *block, hsp_csr_binned *layout, hsp_binning *binning) {
    const bool any_long = source->attributes.in_long_rows > 0; /* or no search is needed for one */
    const hsp_cut_rule rule = {capacity, HSP_BINNED_ROWS, any_long ? HSP_BINNED_LONG : capacity,
                               capacity};
    hsp_cuts made;
    HSP_TRY(hsp_cut_rows(&source->csr, rule, plan, block, &made));
    *binning = (hsp_binning){capacity, made.items, made.cuts, NULL};
    layout->pieces = HSP_MAX(layout->pieces, made.pieces.count);
    if (made.pieces.count > 0) {
        int32_t *first_pieces = HSP_TAKE(&block->pool, int32_t, made.items);
        HSP_TRY(block->pool.status);
        HSP_FOR(source->builder, find_first_pieces, made.items, .offsets = source->csr.offsets,
                .cuts = made.cuts, .piece_size = capacity, .pieces = made.pieces,
                .first_pieces = first_pieces);
        binning->first_pieces = first_pieces;
    }
    return HSP_OK;
}

/* Makes each row of the source a node, and its row map the first row of each. */
static hsp_status join_rows(hsp_source *source, int32_t most_entries, hsp_block *block) {
    hsp_nodes nodes;
    HSP_TRY(hsp_find_nodes(&block->pool, &source->csr, HSP_BINNED_NODE, most_entries, &nodes));
    int32_t *offsets = HSP_TAKE(&block->pool, int32_t, nodes.count + 1);
    HSP_TRY(block->pool.status);
    HSP_FOR(source->builder, gather_indices, nodes.count + 1, .from = source->csr.offsets,
            .places = nodes.first_rows, .to = offsets);
    source->csr.rows = nodes.count;
    source->csr.offsets = offsets;
    source->row_map = nodes.first_rows;
    return HSP_OK;
}

static hsp_status build_binned(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    enum {
        FINE = 512
    };
    const int32_t capacity = choose_capacity(source);
    const hsp_attributes attributes = source->attributes;
    /* Nodes must save more loads of X than their idle rows cost. */
    const bool has_nodes = source->row_map == NULL && attributes.node_size >= 1.8;
    hsp_source nodes = *source;
    if (has_nodes) {
        HSP_TRY(join_rows(&nodes, HSP_MIN(capacity, HSP_BINNED_LONG), block));
    }
    block->borrowed_bytes = has_nodes ? 4 * (int64_t)block->entries : hsp_pattern_bytes(source);
    const bool square = source->row_map == NULL && source->csr.rows == source->csr.width;
    hsp_csr_binned layout = {
        .csr = {.offsets = nodes.csr.offsets,
                .columns = nodes.csr.columns,
                .values = block->values,
                .row_map = nodes.row_map},
        .entries = source->csr.entries,
        .nodes = nodes.csr.rows,
        .square_rows = square ? source->csr.rows : 0,
        .mean_span = (int32_t)attributes.mean_span,
        .has_nodes = has_nodes,
        .short_rows = attributes.mean_row < 8,
        .scattered = hsp_is_scattered(attributes, source->device->cache_bytes),
    };
    HSP_TRY(bin_rows(&nodes, capacity, plan, block, &layout, &layout.coarse));
    layout.fine = layout.coarse;
    const bool many_rows_per_item = attributes.mean_row < 24 && !has_nodes;
    if (capacity > FINE && many_rows_per_item && source->device->ops->gpu != NULL) {
        HSP_TRY(bin_rows(&nodes, FINE, plan, block, &layout, &layout.fine));
    }
    hsp_block_add_pass(block, HSP_KERNEL_csr_binned,
                       hsp_arena_copy(&block->arena, &layout, sizeof layout), layout.coarse.items);
    block->widest = INT32_MAX;
    return block->arena.status;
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
    .any_shape = true,
    .plan = plan_binned,
    .build = build_binned,
    .prepare = prepare,
};
