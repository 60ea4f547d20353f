/* Work on an operator's entries one by one, which a product kernel cannot do: the sizes of its
 * rows, exact residuals, and the entries near its diagonal. */
#include "kernels/loops/diagonal.h"
#include "operator/operator.h"

static hsp_slotted_csr view_part(const hsp_part *part) {
    const hsp_csr *csr = &part->source.csr;
    return part->block ? (hsp_slotted_csr){csr->offsets,
                                           csr->columns,
                                           {part->block->slots, part->block->values}}
                       : (hsp_slotted_csr){0};
}

hsp_rank_rows hsp_operator_rows(const hsp_operator *matrix) {
    return (hsp_rank_rows){hsp_is_single(matrix),
                           {view_part(&matrix->local), view_part(&matrix->remote)},
                           matrix->split.remote.rows};
}

hsp_status hsp_operator_survey_rows(hsp_operator *matrix) {
    hsp_row_sizes *sizes = &matrix->row_sizes;
    hsp_device *device = matrix->context->device;
    const int32_t rows = matrix->split.local.rows;
    if (sizes->current) {
        return HSP_OK;
    }
    if (sizes->on_device == NULL) {
        matrix->pool.status = HSP_OK; /* an earlier try may have run out of memory */
        sizes->on_device = HSP_TAKE(&matrix->pool, double, rows);
        HSP_TRY(matrix->pool.status);
    }
    HSP_SCRATCH_POOL(scratch, device);
    hsp_row_survey *survey = HSP_TAKE_ZEROS(&scratch, hsp_row_survey, 1);
    HSP_TRY(scratch.status);
    HSP_FOR_LANES(device, row_sizes, rows, hsp_operator_row_steps(matrix),
                  .a = hsp_operator_rows(matrix), .sizes = sizes->on_device, .survey = survey);
    HSP_TRY(HSP_READ(device, &sizes->survey, survey));
    sizes->current = true;
    return HSP_OK;
}

void hsp_operator_queue_exact_residual(hsp_operator *matrix, int k, const void *b, const void *x,
                                       void *r, void *rounding) {
    hsp_halo_begin(&matrix->halo, k, x, (hsp_strides){k, 1});
    const void *ghosts = hsp_halo_end(&matrix->halo);
    HSP_FOR_LANES(matrix->context->device, exact_residual, (int64_t)matrix->split.local.rows * k,
                  k == 1 ? hsp_operator_row_steps(matrix) : 1, .a = hsp_operator_rows(matrix),
                  .k = k, .x = {x, ghosts}, .b = b, .r = r, .rounding = rounding);
    hsp_phases_collect(&matrix->phases);
}

hsp_status hsp_operator_find_blocks(const hsp_operator *matrix, int size, hsp_pool *pool,
                                    hsp_slotted_values *found) {
    const hsp_csr *csr = &matrix->split.local;
    const hsp_block *block = matrix->local.block;
    int32_t *slots = HSP_TAKE(pool, int32_t, (int64_t)csr->rows * size);
    HSP_TRY(pool->status);
    HSP_FOR(pool->device, find_blocks, csr->rows, .a = *csr, .slots = block->slots,
            .blocks = {csr->rows, size, (int)(matrix->split.first_row % size)}, .found = slots);
    *found = (hsp_slotted_values){slots, block->values};
    return HSP_OK;
}
