/* The format of a source that has a block shape. It uses the source's pattern, and its values as
 * they come, so there is nothing to build. */
#include "kernels/layout/bsr.h"

#include "format/format.h"

#include <stdio.h>

static hsp_status plan_bsr(const hsp_source *source, hsp_plan *plan) {
    plan->slots = source->csr.entries;
    snprintf(plan->variant, sizeof plan->variant, "blocks of %d by %d", source->shape.height,
             source->shape.breadth);
    return HSP_OK;
}

static hsp_status build_bsr(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_block_shape shape = source->shape;
    const int32_t nodes = source->csr.rows / shape.height;
    const int32_t blocks = source->csr.entries / (shape.height * shape.breadth);
    const hsp_bsr_layout layout = {
        .nodes = nodes,
        .mean_length = (int32_t)hsp_divide_up(blocks, HSP_MAX(nodes, 1)),
        .height = shape.height,
        .breadth = shape.breadth,
        .offsets = source->csr.offsets,
        .columns = source->csr.columns,
        .values = block->values,
        .row_map = source->row_map,
    };
    hsp_block_add_pass(block, HSP_KERNEL_bsr, hsp_arena_copy(&block->arena, &layout, sizeof layout),
                       nodes);
    return hsp_build_status(plan, block);
}

const hsp_format hsp_bsr_format = {
    .name = "bsr",
    .fuses = true,
    .any_shape = true,
    .writes_rows_only = true,
    .plan = plan_bsr,
    .build = build_bsr,
};
