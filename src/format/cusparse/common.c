#include "format/cusparse/common.h"

#include <stdio.h>

hsp_status hsp_vendor_load(const hsp_source *source, const hsp_plan *plan) {
    hsp_device *device = source->device;
    if (device->ops->gpu == NULL) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "%s needs a GPU, and the device is %s",
                        plan->format->name, device->ops->name);
    }
    return device->ops->gpu->cusparse->load(device);
}

hsp_status hsp_vendor_adopt(const hsp_source *source, const hsp_plan *plan, hsp_block *block,
                            hsp_vendor_arrays arrays) {
    HSP_TRY(block->pool.status);
    arrays.precision = source->precision;
    arrays.rows = source->csr.rows;
    arrays.width = source->csr.width;
    arrays.entries = block->entries;
    arrays.slots = (int32_t)plan->slots;
    arrays.values = block->values;
    hsp_vendor_matrix *matrix;
    HSP_TRY(source->device->ops->gpu->cusparse->create(source->device, &arrays, &matrix));
    hsp_block_add_pass(block, HSP_KERNEL_vendor, matrix, 0);
    return HSP_OK;
}

hsp_status hsp_vendor_prepare(hsp_block *block, int k, bool column_major) {
    hsp_vendor_matrix *matrix = (hsp_vendor_matrix *)block->passes[0].layout;
    const char *algorithm;
    HSP_TRY(block->pool.device->ops->gpu->cusparse->prepare(matrix, k, column_major, &algorithm));
    if (algorithm != NULL) {
        snprintf(block->variant, sizeof block->variant, "%s", algorithm);
    }
    return HSP_OK;
}

void hsp_vendor_release(hsp_block *block) {
    if (block->pass_count > 0) {
        block->pool.device->ops->gpu->cusparse->destroy((void *)block->passes[0].layout);
    }
}
