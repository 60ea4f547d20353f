/* At most two entries in each aligned four of a row, for the sparse tensor cores. The block is
 * stored dense and padded, and cuSPARSELt compresses it. That does not look at the pattern, and
 * would drop a third entry in silence: so the plan looks. */
#include "base/arithmetic.h"
#include "device/gpu.h"
#include "format/format.h"

#include <inttypes.h>
#include <stdio.h>

/* Groups are aligned to the global columns, which need not be where this rank's begin. */
static hsp_dense_arrays shape_of(const hsp_source *source) {
    const int32_t lead = (int32_t)(source->first_column % 4);
    return (hsp_dense_arrays){
        .rows = source->csr.rows,
        .width = source->csr.width,
        .lead = lead,
        .padded_rows = (int32_t)hsp_round_up(source->csr.rows, HSP_TENSOR_TILE),
        .padded_width = (int32_t)hsp_round_up(source->csr.width + lead, HSP_TENSOR_TILE),
    };
}

static hsp_status check_pattern(const hsp_source *source, int32_t lead) {
    const hsp_csr *csr = &source->csr;
    int64_t first = INT64_MAX; /* the row in the high half, and the group in the low */
#pragma omp parallel for reduction(min : first)
    for (int32_t row = 0; row < csr->rows; row++) {
        for (int32_t entry = csr->offsets[row] + 2; entry < csr->offsets[row + 1]; entry++) {
            const int32_t group = (csr->columns[entry] + lead) / 4;
            if (group == (csr->columns[entry - 2] + lead) / 4) {
                first = HSP_MIN(first, (int64_t)row << 32 | group);
            }
        }
    }
    if (first == INT64_MAX) {
        return HSP_OK;
    }
    const int64_t column = source->first_column - lead + 4 * (first & UINT32_MAX) + 1;
    return hsp_fail(HSP_ERROR_DECLINED,
                    "two-four allows two entries in an aligned four, and row %" PRId64
                    " has more in columns %" PRId64 " to %" PRId64
                    " (counting from 1, after any partitioning); csr-binned takes any pattern",
                    source->first_row + (first >> 32) + 1, column, column + 3);
}

static hsp_status plan_two_four(const hsp_source *source, hsp_plan *plan) {
    if (source->precision != HSP_F16) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "two-four needs precision=f16: the tensor cores have no sparse f64, and "
                        "would round f32; csr-binned takes every precision");
    }
    const hsp_dense_arrays shape = shape_of(source);
    HSP_TRY(check_pattern(source, shape.lead));
    plan->slots = (int64_t)shape.padded_rows * shape.padded_width;
    plan->padding = plan->slots / 2 - source->csr.entries;
    plan->bytes =
        plan->slots * 2 + plan->slots * 9 / 8; /* dense, and compressed with its indices */
    snprintf(plan->variant, sizeof plan->variant, "padded to %d x %d", shape.padded_rows,
             shape.padded_width);
    HSP_TRY(hsp_check_padding(source, plan, 32));
    hsp_device *device = source->device;
    if (device->ops->gpu == NULL) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "two-four needs a GPU, and the device is %s",
                        device->ops->name);
    }
    return device->ops->gpu->tensor->load(device);
}

static hsp_status build_two_four(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_csr *csr = &source->csr;
    hsp_dense_arrays arrays = shape_of(source);
    arrays.values = block->values;
    plan->host_slots = HSP_ARRAY(&plan->arena, int32_t, block->entries);
    HSP_TRY(hsp_build_status(plan, block));
#pragma omp parallel for
    for (int32_t row = 0; row < csr->rows; row++) {
        for (int32_t entry = csr->offsets[row]; entry < csr->offsets[row + 1]; entry++) {
            plan->host_slots[entry] = row * arrays.padded_width + arrays.lead + csr->columns[entry];
        }
    }
    hsp_tensor_matrix *matrix;
    HSP_TRY(source->device->ops->gpu->tensor->create(source->device, &arrays, &matrix));
    hsp_block_add_pass(block, HSP_KERNEL_tensor, matrix, 0);
    block->widest = INT32_MAX;
    return HSP_OK;
}

static const hsp_tensor_ops *library_of(const hsp_block *block) {
    return block->pool.device->ops->gpu->tensor;
}

static hsp_status prepare(hsp_block *block, int k, bool column_major) {
    return library_of(block)->prepare((void *)block->passes[0].layout, k, column_major);
}

static hsp_status refresh(hsp_block *block) {
    return library_of(block)->refresh((void *)block->passes[0].layout);
}

static void release(hsp_block *block) {
    if (block->pass_count > 0) {
        library_of(block)->destroy((void *)block->passes[0].layout);
    }
}

const hsp_format hsp_two_four_format = {
    .name = "two-four",
    .builds_on_host = true,
    .vendor = true,
    .half = true,
    .plan = plan_two_four,
    .build = build_two_four,
    .prepare = prepare,
    .refresh = refresh,
    .release = release,
};
