/* Jacobi: the inverse of the diagonal. A constant one is a scalar, and costs no memory traffic. */
#include "precond/precond.h"

hsp_status hsp_jacobi_update(hsp_precond *precond, const hsp_diagonal_survey *survey) {
    const hsp_operator *matrix = precond->matrix;
    const int32_t rows = matrix->split.local.rows;
    HSP_TRY(
        hsp_precond_refuse_rows(precond, survey->singular, "has a zero or missing diagonal entry"));
    precond->factor = 1;
    precond->diagonal = NULL;
    if (!survey->varies && rows > 0) {
        const double inverse = 1 / survey->first;
        precond->factor = hsp_is_single(matrix) ? (float)inverse : inverse;
    } else if (survey->varies) {
        if (precond->inverse_diagonal == NULL) {
            precond->inverse_diagonal =
                hsp_pool_take(&precond->pool, rows, hsp_operator_element_size(matrix));
        }
        precond->diagonal = precond->inverse_diagonal;
        HSP_FOR(precond->pool.device, invert_diagonal, precond->diagonal ? rows : 0,
                .single = hsp_is_single(matrix), .diagonal = precond->matrix_diagonal,
                .inverse = precond->diagonal);
    }
    return hsp_agree(&matrix->context->team, precond->pool.status);
}

const hsp_precond_ops hsp_jacobi_precond = {.name = "jacobi", .update = hsp_jacobi_update};
