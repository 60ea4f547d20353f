#include "format/block.h"

#include "base/arithmetic.h"

#include <string.h>

static hsp_status assemble(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    block->values = hsp_pool_take(&block->pool, plan->slots, hsp_element_size(block->precision));
    block->flags = hsp_pool_take(&block->pool, HSP_REFILL_FLAGS, sizeof(int));
    HSP_TRY(block->pool.status);
    HSP_TRY(plan->format->build(source, plan, block));
    hsp_arena_release(&plan->arena); /* the indices are uploaded: make room for the values */
    HSP_TRY(hsp_block_fill(block, source->csr.values, plan->slots));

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
        hsp_launch_gather(block->pool.device, block->precision, copy);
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
