/* Timing a plan on its own block, for format=tune. */
#include "base/arithmetic.h"
#include "format/block.h"
#include "format/select.h"

#include <math.h>

static hsp_status time_block(const hsp_source *source, hsp_block *block, hsp_pool *operands,
                             double *seconds) {
    hsp_device *device = source->device;
    const int k = source->options->expected_k;
    const size_t row_bytes = k * hsp_element_size(source->precision);
    *seconds = INFINITY;
    if (k > HSP_MAX(block->widest, 1)) {
        return HSP_OK;
    }
    const hsp_product product = {.alpha = 1,
                                 .x = hsp_pool_take_zeros(operands, source->csr.width, row_bytes),
                                 .y = hsp_pool_take(operands, source->csr.rows, row_bytes),
                                 .k = k,
                                 .x_stride = k,
                                 .y_stride = k};
    HSP_TRY(operands->status);
    HSP_TRY(hsp_block_prepare(block, k, false));
    const double work = (double)block->entries * k * (device->ops->gpu ? 1 : 100);
    const int repeats = (int)fmin(fmax(2e8 / work, 1), 20);
    for (int round = 0; round < 4; round++) { /* the first also warms up */
        device->ops->mark(device, HSP_MAIN, HSP_EVENT_TRIAL);
        for (int i = 0; i < repeats; i++) {
            hsp_block_multiply(block, product);
        }
        device->ops->mark(device, HSP_MAIN, HSP_EVENT_TRIAL + 1);
        HSP_TRY(hsp_device_await(device, HSP_EVENT_TRIAL + 1));
        *seconds = fmin(
            *seconds, device->ops->seconds(device, HSP_EVENT_TRIAL, HSP_EVENT_TRIAL + 1) / repeats);
    }
    return HSP_OK;
}

hsp_status hsp_time_plan(const hsp_source *source, hsp_plan *plan, double *seconds) {
    hsp_plan borrowed = *plan; /* with memory of its own for the build's scratch */
    borrowed.arena = (hsp_arena){0};
    borrowed.scratch = (hsp_pool){source->builder, .kind = HSP_SCRATCH};
    hsp_block *block;
    hsp_pool operands = {source->device, .kind = HSP_CACHED};
    hsp_status status = hsp_block_create(source, &borrowed, &block);
    hsp_plan_release(&borrowed);
    if (status == HSP_OK) {
        status = time_block(source, block, &operands, seconds);
    }
    hsp_pool_release(&operands);
    hsp_block_destroy(block);
    return status;
}
