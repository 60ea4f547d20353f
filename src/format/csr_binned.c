#include "kernels/layout/csr_binned.h"

#include "base/arithmetic.h"
#include "format/attributes.h"
#include "format/cuts.h"

#include <stdio.h>

/* The rows of a large item share more rows of X in the L1 cache, until items get too few. */
static int32_t choose_capacity(const hsp_source *source) {
    const int64_t share = hsp_csr_entries(&source->csr) / (8 * source->device->multiprocessors);
    return (int32_t)HSP_MAX(HSP_MIN(hsp_round_up(share, 256), HSP_BINNED_CAPACITY), 256);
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

/* Also raises `pieces` to the number of items that belong to rows with several. */
static hsp_status bin_rows(const hsp_csr *csr, int32_t capacity, hsp_plan *plan, hsp_block *block,
                           hsp_binning *binning, int32_t *pieces) {
    hsp_cuts made;
    HSP_TRY(hsp_cut_rows(csr, (hsp_cut_rule){capacity, HSP_BINNED_ROWS, HSP_BINNED_LONG, capacity},
                         &plan->arena, &made));
    int32_t *first_pieces = HSP_ARRAY(&plan->arena, int32_t, made.items);
    HSP_TRY(plan->arena.status);
    int32_t count = 0;
    for (int64_t item = 0; item < made.items; item++) {
        const bool follows = item > 0 && made.cuts[item - 1].row == made.cuts[item].row;
        first_pieces[item] = follows ? first_pieces[item - 1] : count;
        count += follows || made.cuts[item + 1].row == made.cuts[item].row;
    }
    *pieces = HSP_MAX(*pieces, count);
    *binning = (hsp_binning){
        capacity, (int32_t)made.items, HSP_UPLOAD(&block->pool, made.cuts, made.items + 1),
        made.has_pieces ? HSP_UPLOAD(&block->pool, first_pieces, made.items) : NULL};
    return block->pool.status;
}

/* Lists the first row of each node, and its first entry. Returns how many nodes there are. */
static int32_t list_nodes(const hsp_csr *csr, int32_t most_entries, int32_t *first_rows,
                          int32_t *offsets) {
#pragma omp parallel for schedule(dynamic, 4096)
    for (int32_t row = 0; row < csr->rows; row++) {
        first_rows[row] = row > 0 && hsp_csr_rows_match(csr, row, row - 1, 0);
    }
    int32_t nodes = 0;
    for (int32_t row = 0, size = 0; row < csr->rows; row++) {
        const bool joins = first_rows[row] && size < HSP_BINNED_NODE &&
                           hsp_csr_length(csr, row) <= most_entries / (size + 1);
        size = joins ? size + 1 : 1;
        if (!joins) {
            first_rows[nodes] = row;
            offsets[nodes++] = csr->offsets[row];
        }
    }
    first_rows[nodes] = csr->rows;
    offsets[nodes] = hsp_csr_entries(csr);
    return nodes;
}

/* Turns the rows of a source into nodes, if those save more loads of X than their idle rows cost.
 */
static hsp_status find_nodes(hsp_source *source, int32_t most_entries, hsp_arena *arena,
                             const int32_t **first_rows) {
    *first_rows = NULL;
    if (source->row_map != NULL || hsp_csr_entries(&source->csr) == 0 ||
        hsp_mean_node_size(&source->csr) < 1.8) {
        return HSP_OK;
    }
    int32_t *rows = HSP_ARRAY(arena, int32_t, source->csr.rows + 1);
    int32_t *offsets = HSP_ARRAY(arena, int32_t, source->csr.rows + 1);
    HSP_TRY(arena->status);
    source->csr.rows = list_nodes(&source->csr, most_entries, rows, offsets);
    source->csr.offsets = offsets;
    *first_rows = rows;
    return HSP_OK;
}

static hsp_status build_binned(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    enum {
        FINE = 512
    };
    const int32_t capacity = choose_capacity(source);
    const hsp_attributes attributes = hsp_measure_attributes(&source->csr);
    hsp_source nodes = *source;
    const int32_t *first_rows;
    HSP_TRY(find_nodes(&nodes, HSP_MIN(capacity, HSP_BINNED_LONG), &plan->arena, &first_rows));
    const bool square = source->row_map == NULL && source->csr.rows == source->csr.width;
    hsp_csr_binned layout = {
        .csr = hsp_upload_csr(&nodes, 0, block),
        .entries = hsp_csr_entries(&source->csr),
        .nodes = nodes.csr.rows,
        .square_rows = square ? source->csr.rows : 0,
        .mean_span = (int32_t)attributes.mean_span,
        .has_nodes = first_rows != NULL,
        .short_rows = attributes.mean_row < 8,
        .scattered = hsp_is_scattered(attributes, source->device->cache_bytes),
    };
    if (layout.has_nodes) {
        layout.csr.row_map = HSP_UPLOAD(&block->pool, first_rows, nodes.csr.rows + 1);
    }
    HSP_TRY(bin_rows(&nodes.csr, capacity, plan, block, &layout.coarse, &layout.pieces));
    layout.fine = layout.coarse;
    const bool many_rows_per_item = attributes.mean_row < 24 && !layout.has_nodes;
    if (capacity > FINE && many_rows_per_item && source->device->ops->gpu != NULL) {
        HSP_TRY(bin_rows(&nodes.csr, FINE, plan, block, &layout.fine, &layout.pieces));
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
    .plan = plan_binned,
    .build = build_binned,
    .prepare = prepare,
};
