#include "format/csr_adaptive.h"

#include "base/arithmetic.h"
#include "kernels/layout/csr_adaptive.h"

#include <stdio.h>

/* A thread block that takes more entries has more loads in flight, until blocks get too few. */
static int32_t choose_capacity(const hsp_source *source) {
    const int64_t entries = hsp_csr_entries(&source->csr);
    return entries > (int64_t)source->device->multiprocessors * 8 * 2048 ? 2048 : 1024;
}

static int64_t put_cut(hsp_cut *cuts, int64_t count, int32_t row, int32_t entry) {
    if (cuts != NULL) {
        cuts[count] = (hsp_cut){row, entry};
    }
    return count + 1;
}

/* The end of the longest run of rows from `first` that fits between two cuts. */
static int32_t fill_item(const hsp_csr *csr, int32_t first, int32_t capacity) {
    int32_t low = first + 1;
    int32_t high = first + HSP_MIN(HSP_ADAPTIVE_ROWS, csr->rows - first);
    while (low < high) {
        const int32_t middle = high - (high - low) / 2;
        if (csr->offsets[middle] - csr->offsets[first] <= capacity) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

/* Returns the number of items, and lists the cuts unless that is NULL. */
static int64_t cut_rows(const hsp_csr *csr, int32_t capacity, hsp_cut *cuts, bool *long_rows) {
    int64_t count = 0;
    for (int32_t row = 0; row < csr->rows; row = fill_item(csr, row, capacity)) {
        count = put_cut(cuts, count, row, csr->offsets[row]);
        for (int32_t done = HSP_ADAPTIVE_PIECE; done < hsp_csr_length(csr, row);
             done += HSP_ADAPTIVE_PIECE) {
            count = put_cut(cuts, count, row, csr->offsets[row] + done);
            *long_rows = true;
        }
    }
    put_cut(cuts, count, csr->rows, hsp_csr_entries(csr));
    return count;
}

hsp_status hsp_add_csr_pass(const hsp_source *source, int64_t first_slot, hsp_plan *plan,
                            hsp_block *block) {
    const hsp_csr *csr = &source->csr;
    const int32_t capacity = choose_capacity(source);
    bool long_rows = false;
    const int64_t items = cut_rows(csr, capacity, NULL, &long_rows);
    hsp_cut *cuts = HSP_ARRAY(&plan->arena, hsp_cut, items + 1);
    hsp_csr_adaptive *layout = HSP_ARRAY(&block->arena, hsp_csr_adaptive, 1);
    HSP_TRY(hsp_build_status(plan, block));
    cut_rows(csr, capacity, cuts, &long_rows);

    hsp_pool *pool = &block->pool;
    *layout = (hsp_csr_adaptive){
        .capacity = capacity,
        .cuts = HSP_UPLOAD(pool, cuts, items + 1),
        .offsets = HSP_UPLOAD(pool, csr->offsets, csr->rows + 1),
        .columns = HSP_UPLOAD(pool, csr->columns, hsp_csr_entries(csr)),
        .values = (char *)block->values + first_slot * hsp_element_size(source->precision),
        .row_map = source->row_map ? HSP_UPLOAD(pool, source->row_map, csr->rows) : NULL,
        .piece_sums = long_rows ? hsp_pool_take(pool, items, sizeof(double)) : NULL,
        .piece_counts = long_rows ? hsp_pool_take_zeros(pool, items, sizeof(uint32_t)) : NULL,
    };
    hsp_block_add_pass(block, HSP_KERNEL_csr_adaptive, layout, items);
    return pool->status;
}

static hsp_status plan_csr(const hsp_source *source, hsp_plan *plan) {
    plan->slots = hsp_csr_entries(&source->csr);
    plan->bytes = hsp_csr_bytes(&source->csr, hsp_element_size(source->precision));
    snprintf(plan->variant, sizeof plan->variant, "%d entries per block", choose_capacity(source));
    return HSP_OK;
}

static hsp_status build_csr(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    return hsp_add_csr_pass(source, 0, plan, block);
}

const hsp_format hsp_csr_adaptive_format = {
    .name = "csr-adaptive",
    .plan = plan_csr,
    .build = build_csr,
};
