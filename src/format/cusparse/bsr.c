/* Block CSR, with dense row-major blocks. cuSPARSE multiplies the zeros that fill them. */
#include "format/cusparse/common.h"

#include <math.h>
#include <stdio.h>

enum {
    LARGEST_BLOCK = 8
};

typedef struct bsr_analysis {
    int size;
    int32_t *starts;
} bsr_analysis;

/* Merges the rows of one block row, and returns its number of blocks. With `columns`, it also
 * lists them from block number `first` on, and gives each entry its slot. */
static int32_t merge_block_row(const hsp_csr *csr, int size, int32_t block_row, int32_t first,
                               int32_t *columns, int32_t *slots) {
    const int32_t *offsets = csr->offsets + (int64_t)block_row * size;
    int32_t next[LARGEST_BLOCK];
    for (int i = 0; i < size; i++) {
        next[i] = offsets[i];
    }
    for (int32_t number = first;; number++) {
        int32_t column = INT32_MAX;
        for (int i = 0; i < size; i++) {
            column = next[i] < offsets[i + 1] ? HSP_MIN(column, csr->columns[next[i]]) : column;
        }
        if (column == INT32_MAX) {
            return number - first;
        }
        column -= column % size;
        for (int i = 0; i < size; i++) {
            for (; next[i] < offsets[i + 1] && csr->columns[next[i]] - column < size; next[i]++) {
                if (columns != NULL) {
                    columns[number] = column / size;
                    slots[next[i]] = (number * size + i) * size + csr->columns[next[i]] - column;
                }
            }
        }
    }
}

/* The size that stores the fewest bytes per entry on a sample of block rows, or 0. */
static int choose_block_size(const hsp_csr *csr, size_t element) {
    int best = 0;
    double fewest = INFINITY;
    for (int size = 2; size <= LARGEST_BLOCK; size++) {
        if (csr->rows % size != 0 || csr->width % size != 0) {
            continue;
        }
        double blocks = 0;
        double entries = 1;
        const int32_t stride = csr->rows / size / 1024 | 1;
        for (int32_t row = 0; row < csr->rows / size; row += stride) {
            blocks += merge_block_row(csr, size, row, 0, NULL, NULL);
            entries += csr->offsets[(int64_t)(row + 1) * size] - csr->offsets[(int64_t)row * size];
        }
        const double bytes = blocks * (4 + size * size * (double)element) / entries;
        best = bytes < fewest ? size : best;
        fewest = HSP_MIN(fewest, bytes);
    }
    return best;
}

static hsp_status plan_bsr(const hsp_source *source, hsp_plan *plan) {
    HSP_TRY(hsp_vendor_load(source, plan));
    const hsp_csr *csr = &source->csr;
    const size_t element = hsp_element_size(source->precision);
    const int size = choose_block_size(csr, element);
    if (size == 0) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "cusparse-bsr has no block size from 2 to %d that divides %d x %d; "
                        "cusparse-csr takes any shape",
                        LARGEST_BLOCK, csr->rows, csr->width);
    }
    bsr_analysis *analysis = plan->analysis = HSP_ARRAY(&plan->arena, bsr_analysis, 1);
    int32_t *starts = HSP_ARRAY(&plan->arena, int32_t, csr->rows / size + 1);
    HSP_TRY(plan->arena.status);
    *analysis = (bsr_analysis){size, starts};
#pragma omp parallel for schedule(dynamic, 1024)
    for (int32_t row = 0; row < csr->rows / size; row++) {
        starts[row] = merge_block_row(csr, size, row, 0, NULL, NULL);
    }
    const int64_t blocks = hsp_sizes_to_starts(starts, csr->rows / size);
    plan->slots = blocks * size * size;
    plan->padding = plan->slots - csr->entries;
    plan->bytes = plan->slots * (int64_t)element + 4 * (blocks + csr->rows / size);
    snprintf(plan->variant, sizeof plan->variant, "%d x %d blocks", size, size);
    return hsp_check_padding(source, plan, 1.75);
}

static hsp_status build_bsr(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const bsr_analysis *analysis = plan->analysis;
    const int32_t block_rows = source->csr.rows / analysis->size;
    const int32_t blocks = analysis->starts[block_rows];
    int32_t *columns = HSP_ARRAY(&plan->arena, int32_t, blocks);
    plan->host_slots = HSP_ARRAY(&plan->arena, int32_t, block->entries);
    HSP_TRY(hsp_build_status(plan, block));
#pragma omp parallel for schedule(dynamic, 1024)
    for (int32_t row = 0; row < block_rows; row++) {
        merge_block_row(&source->csr, analysis->size, row, analysis->starts[row], columns,
                        plan->host_slots);
    }
    return hsp_vendor_adopt(
        source, plan, block,
        (hsp_vendor_arrays){
            .format = HSP_VENDOR_BSR,
            .group = analysis->size,
            .offsets = HSP_UPLOAD(&block->pool, analysis->starts, block_rows + 1),
            .indices = HSP_UPLOAD(&block->pool, columns, blocks),
        });
}

const hsp_format hsp_cusparse_bsr_format = {HSP_VENDOR_FORMAT(bsr), .builds_on_host = true};
