/* Moving a block's entries into their value slots, and back. */
#include "format/block.h"
#include "kernels/loops/arrays.h"

/* Whichever entry won a shared slot, the encoding holds if all of them then find their value. */
static hsp_status store(hsp_block *block, const double *entries, bool verify, bool *holds) {
    hsp_device *device = block->pool.device;
    int flags[HSP_REFILL_FLAGS] = {0};
    hsp_task task = {HSP_KERNEL_refill, block->precision,
                     .refill = {.count = block->entries,
                                .entries = (double *)entries,
                                .slots = block->slots,
                                .values = block->values,
                                .looks = block->encodings & HSP_REPEATED,
                                .flags = block->flags}};
    device->ops->clear(device, block->flags, sizeof flags);
    hsp_launch(device, &task);
    if (block->encodings != 0 && verify) {
        task.refill.looks = task.refill.verify = true;
        hsp_launch(device, &task);
    }
    HSP_TRY(hsp_device_read(device, flags, block->flags, sizeof flags));
    *holds = !flags[HSP_REFILL_MISMATCH];
    block->rounded = flags[HSP_REFILL_ROUNDED];
    block->out_of_range = flags[HSP_REFILL_OUT_OF_RANGE];
    return HSP_OK;
}

hsp_status hsp_block_fill(hsp_block *block, const double *entries, int64_t slots) {
    hsp_device *device = block->pool.device;
    if (block->slots != NULL && block->format->vendor) {
        device->ops->clear(device, block->values, slots * hsp_element_size(block->precision));
    } else if (block->slots != NULL) {
        HSP_FOR(device, fill_reals, slots, .single = block->precision == HSP_F32, .value = HSP_GAP,
                .array = block->values);
    }
    bool holds;
    return store(block, entries, false, &holds);
}

hsp_status hsp_block_refill(hsp_block *block, const double *entries, bool *holds) {
    HSP_TRY(store(block, entries, true, holds));
    return block->format->refresh ? block->format->refresh(block) : HSP_OK;
}

const double *hsp_block_recall(const hsp_block *block, hsp_pool *pool) {
    double *entries = HSP_TAKE(pool, double, block->entries);
    if (entries != NULL) {
        hsp_launch(pool->device, &(hsp_task){HSP_KERNEL_recall, block->precision,
                                             .refill = {.count = block->entries,
                                                        .entries = entries,
                                                        .slots = block->slots,
                                                        .values = block->values}});
    }
    return entries;
}
