#include "format/block.h"

#include "base/arithmetic.h"
#include "kernels/cpu/cpu.h"

#include <string.h>

static hsp_status check_overflow(const hsp_block *block, const int *flags) {
    if (flags[HSP_REFILL_OVERFLOW]) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a value of the matrix is too large for %s; scale it, or use f64",
                        hsp_precision_name(block->precision));
    }
    return HSP_OK;
}

/* The first values are put in their slots on the host, so that the map stays off the device. */
static hsp_status fill(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const size_t size = hsp_element_size(block->precision);
    const bool zeros = plan->format->vendor && block->slots != NULL;
    void *values = (zeros ? hsp_arena_take_zeros : hsp_arena_take)(&plan->arena, plan->slots, size);
    HSP_TRY(plan->arena.status);
    int flags[HSP_REFILL_FLAGS] = {0};
    hsp_task task = {HSP_KERNEL_refill, block->precision,
                     .refill = {.count = block->entries,
                                .entries = (double *)source->csr.values,
                                .slots = block->slots,
                                .values = values,
                                .shared = block->encodings != 0,
                                .flags = flags}};
    if (block->slots != NULL && !zeros) {
        hsp_cpu_fill_gaps(block->precision, values, plan->slots);
    }
    hsp_cpu_run(&task);
    HSP_TRY(check_overflow(block, flags));
    return hsp_device_transfer(source->device, block->values, values, plan->slots * size);
}

static hsp_status assemble(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    block->values = hsp_pool_take(&block->pool, plan->slots, hsp_element_size(block->precision));
    block->flags = hsp_pool_take(&block->pool, HSP_REFILL_FLAGS, sizeof(int));
    HSP_TRY(block->pool.status);
    HSP_TRY(plan->format->build(source, plan, block));
    hsp_arena_release(&plan->arena); /* the indices are uploaded: make room for the values */
    HSP_TRY(fill(source, plan, block));

    int64_t items = 0;
    for (int pass = 0; pass < block->pass_count; pass++) {
        items = HSP_MAX(items, block->passes[pass].items);
    }
    block->dot_scratch =
        hsp_pool_take_zeros(&block->pool, HSP_SCRATCH_HEADER + items, sizeof(double));
    return block->pool.status;
}

hsp_status hsp_block_create(const hsp_source *source, hsp_plan *plan, hsp_block **block) {
    hsp_arena arena = {0};
    *block = HSP_ARRAY(&arena, hsp_block, 1);
    if (*block == NULL) {
        return HSP_ERROR_MEMORY;
    }
    **block = (hsp_block){
        .format = plan->format,
        .arena = arena,
        .pool = {.device = source->device},
        .precision = source->precision,
        .encodings = plan->encodings,
        .entries = hsp_csr_entries(&source->csr),
    };
    memcpy((*block)->variant, plan->variant, sizeof plan->variant);
    const hsp_status status = assemble(source, plan, *block);
    if (status != HSP_OK) {
        hsp_block_destroy(*block);
        *block = NULL;
    }
    return status;
}

void hsp_block_destroy(hsp_block *block) {
    if (block != NULL) {
        hsp_pool_release(&block->pool); /* waits for kernels that use the block */
        if (block->format->release != NULL) {
            block->format->release(block);
        }
        hsp_arena_release(&block->arena);
    }
}

hsp_status hsp_block_prepare(hsp_block *block, int k, bool column_major) {
    return block->format->prepare ? block->format->prepare(block, k, column_major) : HSP_OK;
}

void hsp_block_multiply(const hsp_block *block, hsp_product product) {
    const uintptr_t misalignment =
        (uintptr_t)product.y | product.y_stride * hsp_element_size(block->precision);
    product.plain_stores = product.beta == 0 && !product.column_major && misalignment % 16 == 0;
    product.dot.scratch = block->dot_scratch;
    if (block->x_order != NULL) {
        const hsp_gather copy = {block->x_count, 1,     block->x_order, product.x, {1, 1},
                                 block->x_copy,  {1, 1}};
        hsp_launch(block->pool.device,
                   &(hsp_task){HSP_KERNEL_gather, block->precision, .gather = copy});
        product.x = block->x_copy;
    }
    for (const hsp_pass *pass = block->passes; pass < block->passes + block->pass_count; pass++) {
        product.layout = pass->layout;
        product.items = pass->items;
        hsp_launch(block->pool.device,
                   &(hsp_task){pass->kernel, block->precision, .product = product});
        product.beta = 1;
        product.plain_stores = false;
        product.z = product.y;
        product.dot.add = true;
    }
}

/* Whichever entry won a shared slot, the encoding holds if all of them then find their value. */
hsp_status hsp_block_refill(hsp_block *block, const double *entries, const int32_t *sources,
                            bool *holds) {
    hsp_device *device = block->pool.device;
    if (block->slots != NULL && block->device_slots == NULL) {
        block->pool.status = HSP_OK; /* an earlier try may have run out of memory */
        block->device_slots = HSP_UPLOAD(&block->pool, block->slots, block->entries);
        HSP_TRY(block->pool.status);
    }
    int flags[HSP_REFILL_FLAGS];
    hsp_task task = {HSP_KERNEL_refill, block->precision,
                     .refill = {.count = block->entries,
                                .entries = (double *)entries,
                                .sources = sources,
                                .slots = block->device_slots,
                                .values = block->values,
                                .shared = block->encodings != 0,
                                .flags = block->flags}};
    device->ops->clear(device, block->flags, sizeof flags);
    hsp_launch(device, &task);
    if (task.refill.shared) {
        task.refill.verify = true;
        hsp_launch(device, &task);
    }
    HSP_TRY(hsp_device_transfer(device, flags, block->flags, sizeof flags));
    *holds = !flags[HSP_REFILL_MISMATCH];
    HSP_TRY(check_overflow(block, flags));
    return block->format->refresh ? block->format->refresh(block) : HSP_OK;
}

hsp_status hsp_block_recall(const hsp_block *block, int32_t count, const int32_t *which,
                            double *values) {
    hsp_arena arena = {0};
    int32_t *slots = HSP_ARRAY(&arena, int32_t, count);
    if (slots == NULL) {
        return HSP_ERROR_MEMORY;
    }
#pragma omp parallel for if (count > HSP_CPU_SERIAL)
    for (int32_t i = 0; i < count; i++) {
        const int32_t entry = which ? which[i] : i;
        slots[i] = entry < 0 ? HSP_NO_SLOT : block->slots ? block->slots[entry] : entry;
    }
    hsp_pool pool = {.device = block->pool.device};
    const hsp_task task = {HSP_KERNEL_recall, block->precision,
                           .refill = {.count = count,
                                      .entries = hsp_pool_take(&pool, count, sizeof(double)),
                                      .slots = HSP_UPLOAD(&pool, slots, count),
                                      .values = block->values}};
    hsp_status status = pool.status;
    if (status == HSP_OK) {
        hsp_launch(pool.device, &task);
        status =
            hsp_device_transfer(pool.device, values, task.refill.entries, count * sizeof(double));
    }
    hsp_pool_release(&pool);
    hsp_arena_release(&arena);
    return status;
}
