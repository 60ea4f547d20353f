/* Vectors that are distributed like a matrix's rows, in its precision. */
#include "base/arithmetic.h"
#include "operator/operator.h"

void *hsp_operator_upload(const hsp_operator *matrix, hsp_pool *pool, double *values,
                          int64_t count) {
    if (hsp_is_single(matrix)) {
        for (int64_t i = 0; i < count; i++) {
            const float narrow = (float)values[i];
            memcpy((char *)values + i * sizeof narrow, &narrow, sizeof narrow);
        }
    }
    return hsp_pool_upload(pool, values, count, hsp_element_size(matrix->precision));
}

hsp_status hsp_operator_upload_noise(const hsp_operator *matrix, hsp_pool *pool, void **noise) {
    const int32_t rows = matrix->split.local.rows;
    hsp_arena arena = {0};
    double *values = HSP_ARRAY(&arena, double, rows);
    HSP_TRY(arena.status);
#pragma omp parallel for
    for (int32_t row = 0; row < rows; row++) {
        values[row] =
            (double)(hsp_mix(hsp_operator_original_row(matrix, row) + 1) >> 40) * 0x1p-24 - 0.5;
    }
    *noise = hsp_operator_upload(matrix, pool, values, rows);
    hsp_arena_release(&arena);
    return pool->status;
}

void hsp_operator_queue_step(const hsp_operator *matrix, hsp_step_call call) {
    call.rows = call.bound.vectors[0] != NULL ? matrix->split.local.rows : 0;
    hsp_launch(matrix->context->device,
               &(hsp_task){HSP_KERNEL_step, matrix->precision, .step = call});
}
