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

/* `row` is in the order in which the caller gave this rank's rows. */
static int64_t original_of(const hsp_operator *matrix, int32_t row) {
    return matrix->original_rows ? matrix->original_rows[row] : matrix->split.first_row + row;
}

int64_t hsp_operator_original_row(const hsp_operator *matrix, int32_t row) {
    if (matrix->given_rows != NULL) {
        (void)HSP_READ(matrix->context->device, &row, matrix->given_rows + row);
    }
    return original_of(matrix, row);
}

static hsp_status upload_noise(const hsp_operator *matrix, hsp_arena *arena, hsp_pool *pool,
                               void **noise) {
    const int32_t rows = matrix->split.local.rows;
    const int32_t *given = NULL;
    double *values = HSP_ARRAY(arena, double, rows);
    HSP_TRY(arena->status);
    if (matrix->given_rows != NULL) {
        HSP_TRY(HSP_FETCH(matrix->context->device, arena, matrix->given_rows, rows, &given));
    }
#pragma omp parallel for
    for (int32_t row = 0; row < rows; row++) {
        const int64_t original = original_of(matrix, given ? given[row] : row);
        values[row] = (double)(hsp_mix(original + 1) >> 40) * 0x1p-24 - 0.5;
    }
    *noise = hsp_operator_upload(matrix, pool, values, rows);
    return pool->status;
}

hsp_status hsp_operator_upload_noise(const hsp_operator *matrix, hsp_pool *pool, void **noise) {
    hsp_arena arena = {0};
    const hsp_status status = upload_noise(matrix, &arena, pool, noise);
    hsp_arena_release(&arena);
    return status;
}

void hsp_operator_queue_step(const hsp_operator *matrix, hsp_step_call call) {
    call.rows = call.bound.vectors[0] != NULL ? matrix->split.local.rows : 0;
    hsp_launch(matrix->context->device,
               &(hsp_task){HSP_KERNEL_step, matrix->precision, .step = call});
}
