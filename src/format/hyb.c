#include "kernels/layout/hyb.h"

#include "base/arithmetic.h"
#include "format/format.h"

#include <stdio.h>

typedef struct hyb_analysis {
    hsp_ell ell;
    int32_t *coo_starts; /* per row */
} hyb_analysis;

static int64_t rows_longer_than(const hsp_csr *csr, int32_t length) {
    int64_t count = 0;
#pragma omp parallel for reduction(+ : count)
    for (int32_t row = 0; row < csr->rows; row++) {
        count += hsp_csr_length(csr, row) > length;
    }
    return count;
}

/* The smallest depth that leaves too few rows for one more ELL column to be worth its padding. */
static int32_t choose_depth(const hsp_csr *csr, const hsp_options *options) {
    const double enough = HSP_MAX(csr->rows * options->hyb_fraction, options->hyb_rows);
    int32_t low = 0;
    int32_t high = (int32_t)(csr->entries / enough) + 1;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        if ((double)rows_longer_than(csr, middle) < enough) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

static hsp_status plan_hyb(const hsp_source *source, hsp_plan *plan) {
    const hsp_csr *csr = &source->csr;
    hyb_analysis *analysis = plan->analysis = HSP_ARRAY(&plan->arena, hyb_analysis, 1);
    int32_t *starts = HSP_ARRAY(&plan->arena, int32_t, csr->rows + 1);
    HSP_TRY(plan->arena.status);
    const int32_t depth = choose_depth(csr, source->options);
    *analysis = (hyb_analysis){
        {.rows = csr->rows, .pitch = (int32_t)hsp_round_up(csr->rows, HSP_WARP), .depth = depth},
        starts};
#pragma omp parallel for
    for (int32_t row = 0; row < csr->rows; row++) {
        starts[row] = HSP_MAX(hsp_csr_length(csr, row) - depth, 0);
    }
    const int64_t coo = hsp_sizes_to_starts(starts, csr->rows);
    plan->slots = (int64_t)analysis->ell.pitch * depth + coo;
    plan->extra_launches = coo > 0 ? 2 : 0;
    plan->padding = plan->slots - csr->entries;
    plan->bytes = plan->slots * (4 + (int64_t)hsp_element_size(source->precision)) + 4 * coo;
    snprintf(plan->variant, sizeof plan->variant, "ELL depth %d, %.0f%% of the entries in COO",
             depth, 100.0 * (double)coo / HSP_MAX(csr->entries, 1));
    return hsp_check_padding(source, plan, 4);
}

/* The columns of both halves are one array, in the order of the value slots. */
static void deal_row(const hsp_csr *csr, const hyb_analysis *analysis, int32_t row,
                     int32_t *columns, int32_t *coo_rows, int32_t *slots) {
    const hsp_ell *ell = &analysis->ell;
    const int32_t length = row < csr->rows ? hsp_csr_length(csr, row) : 0;
    for (int32_t i = length; i < ell->depth; i++) {
        columns[i * ell->pitch + row] = -1;
    }
    for (int32_t i = 0; i < length; i++) {
        int32_t slot = HSP_MIN(i, ell->depth) * ell->pitch;
        if (i < ell->depth) {
            slot += row;
        } else {
            coo_rows[analysis->coo_starts[row] + i - ell->depth] = row;
            slot += analysis->coo_starts[row] + i - ell->depth;
        }
        columns[slot] = csr->columns[csr->offsets[row] + i];
        slots[csr->offsets[row] + i] = slot;
    }
}

static hsp_status add_coo_passes(hsp_plan *plan, hsp_block *block, const int32_t *rows,
                                 hsp_coo coo) {
    const int32_t ranges = (int32_t)hsp_divide_up(coo.entries, HSP_HYB_RANGE);
    int32_t *run_starts = HSP_ARRAY(&plan->arena, int32_t, ranges + 1);
    int32_t *run_rows = HSP_ARRAY(&plan->arena, int32_t, ranges);
    HSP_TRY(plan->arena.status);
    for (int32_t range = 0; range < ranges; range++) {
        const int32_t row = rows[HSP_MIN((range + 1) * HSP_HYB_RANGE, coo.entries) - 1];
        if (coo.runs == 0 || run_rows[coo.runs - 1] != row) {
            run_starts[coo.runs] = range;
            run_rows[coo.runs++] = row;
        }
    }
    run_starts[coo.runs] = ranges;
    coo.rows = HSP_UPLOAD(&block->pool, rows, coo.entries);
    coo.carries = hsp_pool_take(&block->pool, ranges, sizeof(double));
    coo.run_starts = HSP_UPLOAD(&block->pool, run_starts, coo.runs + 1);
    coo.run_rows = HSP_UPLOAD(&block->pool, run_rows, coo.runs);
    const hsp_coo *layout = hsp_arena_copy(&block->arena, &coo, sizeof coo);
    hsp_block_add_pass(block, HSP_KERNEL_coo, layout, hsp_divide_up(ranges, HSP_HYB_WARPS));
    hsp_block_add_pass(block, HSP_KERNEL_coo_carries, layout,
                       hsp_divide_up(coo.runs, HSP_HYB_THREADS));
    return hsp_build_status(plan, block);
}

static hsp_status build_hyb(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hyb_analysis *analysis = plan->analysis;
    const int32_t coo_entries = analysis->coo_starts[source->csr.rows];
    const int64_t ell_slots = plan->slots - coo_entries;
    int32_t *columns = HSP_ARRAY(&plan->arena, int32_t, plan->slots);
    int32_t *coo_rows = HSP_ARRAY(&plan->arena, int32_t, coo_entries);
    hsp_ell *ell = hsp_arena_copy(&block->arena, &analysis->ell, sizeof *ell);
    plan->host_slots = HSP_ARRAY(&plan->arena, int32_t, block->entries);
    HSP_TRY(hsp_build_status(plan, block));
#pragma omp parallel for schedule(dynamic, 16384)
    for (int32_t row = 0; row < ell->pitch; row++) {
        deal_row(&source->csr, analysis, row, columns, coo_rows, plan->host_slots);
    }
    ell->columns = HSP_UPLOAD(&block->pool, columns, plan->slots);
    ell->values = block->values;
    HSP_TRY(block->pool.status);
    hsp_block_add_pass(block, HSP_KERNEL_ell, ell, hsp_divide_up(ell->rows, HSP_HYB_THREADS));
    const hsp_coo coo = {
        .entries = coo_entries,
        .columns = ell->columns + ell_slots,
        .values = (char *)block->values + ell_slots * hsp_element_size(source->precision),
    };
    return coo_entries > 0 ? add_coo_passes(plan, block, coo_rows, coo) : HSP_OK;
}

const hsp_format hsp_hyb_format = {
    .name = "hyb", .builds_on_host = true, .fuses = true, .plan = plan_hyb, .build = build_hyb};
