#include "format/csr_adaptive.h"

#include "format/cuts.h"

#include <stdio.h>

/* A thread block that takes more entries has more loads in flight, until blocks get too few. */
static int32_t choose_capacity(const hsp_source *source) {
    const int64_t entries = source->csr.entries;
    return entries > (int64_t)source->device->multiprocessors * 8 * 2048 ? 2048 : 1024;
}

hsp_status hsp_add_csr_pass(const hsp_source *source, int64_t first_slot, hsp_plan *plan,
                            hsp_block *block) {
    const int32_t capacity = choose_capacity(source);
    const hsp_cut_rule rule = {capacity, HSP_ADAPTIVE_ROWS, capacity, HSP_ADAPTIVE_PIECE};
    hsp_cuts made;
    HSP_TRY(hsp_cut_rows(&source->csr, rule, plan, block, &made));
    hsp_csr_adaptive layout = {
        .rows = source->csr.rows,
        .mean_length = hsp_mean_length(&source->csr),
        .capacity = capacity,
        .cuts = made.cuts,
        .offsets = source->csr.offsets,
        .columns = source->csr.columns,
        .values = (char *)block->values + first_slot * hsp_element_size(source->precision),
        .row_map = source->row_map,
    };
    if (made.pieces.count > 0) {
        layout.piece_sums = hsp_pool_take(&block->pool, made.items, sizeof(double));
        layout.piece_counts = hsp_pool_take_zeros(&block->pool, made.items, sizeof(uint32_t));
    }
    hsp_block_add_pass(block, HSP_KERNEL_csr_adaptive,
                       hsp_arena_copy(&block->arena, &layout, sizeof layout), made.items);
    return hsp_build_status(plan, block);
}

static hsp_status plan_csr(const hsp_source *source, hsp_plan *plan) {
    hsp_plan_plain_csr(source, plan);
    snprintf(plan->variant, sizeof plan->variant, "%d entries per block", choose_capacity(source));
    return HSP_OK;
}

static hsp_status build_csr(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    block->borrowed_bytes = hsp_pattern_bytes(source);
    return hsp_add_csr_pass(source, 0, plan, block);
}

const hsp_format hsp_csr_adaptive_format = {
    .name = "csr-adaptive",
    .fuses = true,
    .plan = plan_csr,
    .build = build_csr,
};
