/* Jacobi: the inverse of the diagonal. A constant one is a scalar, and costs no memory traffic. */
#include "operator/traits.h"
#include "precond/precond.h"

static void *take_diagonal(hsp_precond *precond) {
    const hsp_operator *matrix = precond->matrix;
    if (precond->inverse_diagonal == NULL) {
        precond->inverse_diagonal = hsp_pool_take(&precond->pool, matrix->split.local.rows,
                                                  hsp_operator_element_size(matrix));
    }
    return precond->inverse_diagonal;
}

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
        precond->diagonal = take_diagonal(precond);
        HSP_FOR(precond->pool.device, invert_diagonal, precond->diagonal ? rows : 0,
                .single = hsp_is_single(matrix), .diagonal = precond->matrix_diagonal,
                .inverse = precond->diagonal);
    }
    return hsp_agree(&matrix->context->team, precond->pool.status);
}

/* A diagonal of one sign is definite as it is. */
static hsp_status update_definite(hsp_precond *precond, const hsp_diagonal_survey *survey) {
    const hsp_team *team = &precond->matrix->context->team;
    uint64_t signs = hsp_range_is_empty(survey->singular) ? survey->signs : 3;
    HSP_TRY(hsp_team_reduce(team, &signs, 1, MPI_UINT64_T, MPI_BOR));
    if (signs != 3) {
        return hsp_jacobi_update(precond, survey);
    }
    precond->factor = 1;
    precond->diagonal = take_diagonal(precond);
    HSP_TRY(hsp_agree(team, precond->pool.status));
    return hsp_invert_positive_diagonal(precond->matrix, precond->diagonal);
}

const hsp_precond_ops hsp_definite_jacobi_precond = {.name = "jacobi", .update = update_definite};
const hsp_precond_ops hsp_jacobi_precond = {.name = "jacobi", .update = hsp_jacobi_update};
