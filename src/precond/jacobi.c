/* Jacobi: the inverse of the diagonal. A constant one is a scalar, and costs no memory traffic. */
#include "precond/precond.h"

#include "base/arithmetic.h"

#include <math.h>

hsp_status hsp_jacobi_set_up(hsp_precond *precond, double *diagonal) {
    const hsp_matrix *matrix = precond->matrix;
    const int32_t rows = matrix->split.local.rows;
    const double first = rows > 0 ? diagonal[0] : 1;
    int64_t singular = INT64_MAX;
    bool constant = true;
#pragma omp parallel for reduction(min : singular) reduction(&& : constant)
    for (int32_t row = 0; row < rows; row++) {
        constant = constant && diagonal[row] == first;
        const double inverse = 1 / diagonal[row];
        diagonal[row] = matrix->precision == HSP_F32 ? (float)inverse : inverse;
        if (isinf(diagonal[row])) {
            singular = HSP_MIN(singular, hsp_matrix_original_row(matrix, row));
        }
    }
    HSP_TRY(hsp_precond_refuse_row(precond, singular, "has a zero or missing diagonal entry"));
    if (!constant) {
        precond->diagonal = hsp_matrix_upload(matrix, &precond->pool, diagonal, rows);
    } else if (rows > 0) {
        precond->factor = diagonal[0];
    }
    return hsp_agree(&matrix->context->team, precond->pool.status);
}

const hsp_precond_ops hsp_jacobi_precond = {.name = "jacobi", .set_up = hsp_jacobi_set_up};
