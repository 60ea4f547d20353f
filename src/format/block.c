#include "format/block.h"

#include "base/arithmetic.h"
#include "kernels/loops/vectors.h"

#include <string.h>

static hsp_status take_values(hsp_block *block) {
    block->values =
        hsp_pool_take(&block->pool, block->slot_count, hsp_element_size(block->precision));
    block->flags = hsp_pool_take(&block->pool, HSP_REFILL_FLAGS, sizeof(int));
    return block->pool.status;
}

static hsp_status take_dot_scratch(hsp_block *block) {
    int64_t items = 0;
    for (int pass = 0; pass < block->pass_count; pass++) {
        items = HSP_MAX(items, block->passes[pass].items);
    }
    block->dot_scratch =
        hsp_pool_take_zeros(&block->pool, HSP_SCRATCH_HEADER + items, sizeof(double));
    return block->pool.status;
}

static hsp_status assemble(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    HSP_TRY(take_values(block));
    hsp_source given = *source;
    given.csr = plan->csr;
    HSP_TRY(plan->format->build(&given, plan, block));
    if (plan->host_slots != NULL) {
        block->slots = HSP_UPLOAD(&block->pool, plan->host_slots, block->entries);
        HSP_TRY(block->pool.status);
    }
    /* This waits for the build's loops, whose arrays a product reads before it waits itself. */
    HSP_TRY(hsp_block_fill(block, source->csr.values, plan->slots));
    return take_dot_scratch(block);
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
        .pool = {source->device, .kind = HSP_CACHED},
        .precision = source->precision,
        .encodings = plan->encodings,
        .entries = source->csr.entries,
        .slot_count = plan->slots,
    };
    memcpy((*block)->variant, plan->variant, sizeof plan->variant);
    const hsp_status status = assemble(source, plan, *block);
    if (status != HSP_OK) {
        hsp_block_destroy(*block);
        *block = NULL;
    }
    return status;
}

void hsp_block_narrow_values(const hsp_block *original, hsp_block *copy) {
    HSP_FOR(copy->pool.device, narrow_vector, copy->slot_count, .from = original->values,
            .to = copy->values);
}

hsp_status hsp_block_narrow(const hsp_block *original, hsp_block **copy) {
    *copy = NULL;
    if (original->format->narrow == NULL) {
        return HSP_OK;
    }
    hsp_arena arena = {0};
    hsp_block *made = HSP_ARRAY(&arena, hsp_block, 1);
    HSP_TRY(arena.status);
    *made = (hsp_block){
        .format = original->format,
        .arena = arena,
        .pool = {original->pool.device, .kind = HSP_CACHED},
        .precision = HSP_F32,
        .encodings = original->encodings,
        .widest = original->widest,
        .narrowed = true,
        .entries = original->entries,
        .slot_count = original->slot_count,
        .slots = original->slots,
    };
    hsp_status status = take_values(made);
    if (status == HSP_OK && made->format->narrow(original, made)) {
        hsp_block_narrow_values(original, made);
        status = made->arena.status ? made->arena.status : take_dot_scratch(made);
        *copy = status == HSP_OK ? made : NULL;
    }
    if (*copy == NULL) {
        hsp_block_destroy(made);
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

int64_t hsp_block_product_bytes(const hsp_block *block) {
    const int64_t slot_map = block->slots ? 4 * (int64_t)block->entries : 0;
    return block->pool.bytes - slot_map + block->borrowed_bytes;
}

hsp_status hsp_block_prepare(hsp_block *block, int k, bool column_major) {
    return block->format->prepare ? block->format->prepare(block, k, column_major) : HSP_OK;
}

void hsp_make_additive(hsp_product *product) {
    product->beta = product->epilogue.factors ? 0 : 1;
    product->z = product->y;
    product->plain_stores = false;
    product->dot.add = true;
    product->epilogue.iterate = NULL;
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
        hsp_make_additive(&product);
    }
}
