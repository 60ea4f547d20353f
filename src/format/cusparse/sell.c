/* Sliced ELL: column-major slices, padded with column -1. */
#include "format/cusparse/common.h"

#include <stdio.h>

enum {
    SLICE = 32
};

static hsp_status plan_sell(const hsp_source *source, hsp_plan *plan) {
    HSP_TRY(hsp_vendor_load(source, plan));
    const hsp_csr *csr = &source->csr;
    const int32_t slices = (int32_t)hsp_divide_up(csr->rows, SLICE);
    int32_t *starts = plan->analysis = HSP_ARRAY(&plan->arena, int32_t, slices + 1);
    HSP_TRY(plan->arena.status);
    int64_t slots = 0;
#pragma omp parallel for reduction(+ : slots)
    for (int32_t slice = 0; slice < slices; slice++) {
        int64_t longest = 0;
        for (int32_t row = slice * SLICE; row < HSP_MIN((slice + 1) * SLICE, csr->rows); row++) {
            longest = HSP_MAX(longest, hsp_csr_length(csr, row));
        }
        starts[slice] = (int32_t)(longest * SLICE);
        slots += longest * SLICE;
    }
    hsp_sizes_to_starts(starts, slices);
    plan->slots = slots;
    plan->padding = slots - csr->entries;
    plan->bytes = slots * (4 + (int64_t)hsp_element_size(source->precision)) + 4 * (int64_t)slices;
    snprintf(plan->variant, sizeof plan->variant, "slices of %d rows", SLICE);
    return hsp_check_padding(source, plan, 2);
}

static hsp_status build_sell(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_csr *csr = &source->csr;
    const int32_t slices = (int32_t)hsp_divide_up(csr->rows, SLICE);
    const int32_t *starts = plan->analysis;
    int32_t *columns = HSP_ARRAY(&plan->arena, int32_t, plan->slots);
    plan->host_slots = HSP_ARRAY(&plan->arena, int32_t, block->entries);
    HSP_TRY(hsp_build_status(plan, block));
#pragma omp parallel for
    for (int32_t row = 0; row < slices * SLICE; row++) {
        int32_t entry = csr->offsets[HSP_MIN(row, csr->rows)];
        const int32_t end = csr->offsets[HSP_MIN(row + 1, csr->rows)];
        for (int32_t slot = starts[row / SLICE] + row % SLICE; slot < starts[row / SLICE + 1];
             slot += SLICE) {
            columns[slot] = entry < end ? csr->columns[entry] : -1;
            if (entry < end) {
                plan->host_slots[entry++] = slot;
            }
        }
    }
    return hsp_vendor_adopt(
        source, plan, block,
        (hsp_vendor_arrays){.format = HSP_VENDOR_SELL,
                            .group = SLICE,
                            .offsets = HSP_UPLOAD(&block->pool, starts, slices + 1),
                            .indices = HSP_UPLOAD(&block->pool, columns, plan->slots)});
}

const hsp_format hsp_cusparse_sell_format = {HSP_VENDOR_FORMAT(sell), .builds_on_host = true};
