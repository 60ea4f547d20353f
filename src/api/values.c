/* New values for a matrix and its transposes, and what solvers are told of it. */
#include "api/matrix.h"
#include "comm/entry.h"
#include "operator/ordered.h"

/* After a failed update, no transpose may go on with the values from before it. */
static void spoil(hsp_matrix *matrix) {
    matrix->op.spoilt = true;
    for (hsp_matrix *next = matrix->first_transpose; next != NULL; next = next->next_transpose) {
        spoil(next);
    }
}

/* Collective, and agreed. The values are in the order of the arrays that made the operator. */
static hsp_status update(hsp_matrix *matrix, const double *given) {
    hsp_operator *op = &matrix->op;
    const hsp_team *team = &op->context->team;
    HSP_SCRATCH_POOL(scratch, op->context->device);
    hsp_split_values values = {0};
    HSP_TRY(hsp_operator_check_blocks(op));
    HSP_TRY(hsp_agree(team, hsp_split_take_values(&op->split, given, false, &scratch, &values)));
    HSP_TRY(hsp_operator_set_values(op, values));
    for (hsp_matrix *next = matrix->first_transpose; next != NULL; next = next->next_transpose) {
        const double *moved = NULL;
        HSP_TRY(hsp_transpose_values(team, &next->transposition, values, &scratch, &moved));
        HSP_TRY(update(next, moved));
        hsp_pool_drop(&scratch, moved);
    }
    return HSP_OK;
}

/* A route runs on the host, so values that are on the device are fetched for it. */
static hsp_status accept(const hsp_matrix *matrix, hsp_arena *arena, const double **values) {
    hsp_device *device = matrix->op.context->device;
    const int64_t count = matrix->route ? hsp_route_inputs(matrix->route) : matrix->op.split.given;
    if (matrix->is_transpose) {
        return hsp_fail(HSP_ERROR_INPUT, "a transpose follows the values of its original; give new "
                                         "values to that");
    }
    if (*values == NULL && count > 0) {
        return hsp_fail(HSP_ERROR_INPUT, "hsp_matrix_set_values was given a NULL pointer");
    }
    return matrix->route && device->ops->holds(device, *values)
               ? HSP_FETCH(device, arena, *values, count, values)
               : HSP_OK;
}

static hsp_status set_values(hsp_matrix *matrix, const double *values, hsp_arena *arena) {
    hsp_context *context = matrix->op.context;
    HSP_TRY(hsp_transport_agree(context->transport, accept(matrix, arena, &values)));
    HSP_TRY(hsp_route_follow(&context->team, matrix->route, values, arena, &values));
    const hsp_status status = update(matrix, values);
    if (status != HSP_OK) {
        spoil(matrix);
    }
    return status;
}

hsp_status hsp_matrix_set_values(hsp_matrix *matrix, const double *values) {
    HSP_ENTER(matrix);
    hsp_arena arena = {0};
    const hsp_status status = set_values(matrix, values, &arena);
    hsp_arena_release(&arena);
    return status;
}

hsp_status hsp_matrix_set_null_space(hsp_matrix *matrix, int k, const double *vectors) {
    HSP_ENTER(matrix);
    HSP_TRY(hsp_operator_set_null_space(&matrix->op, k, vectors));
    return hsp_ordered_follow_null_space(&matrix->op);
}

hsp_status hsp_matrix_set_coordinates(hsp_matrix *matrix, int dimensions, int64_t local_nodes,
                                      const double *coordinates) {
    HSP_ENTER(matrix);
    HSP_TRY(hsp_operator_set_coordinates(&matrix->op, dimensions, local_nodes, coordinates));
    return hsp_ordered_follow_modes(&matrix->op);
}

hsp_status hsp_matrix_set_near_null_space(hsp_matrix *matrix, int k, const double *vectors) {
    HSP_ENTER(matrix);
    HSP_TRY(hsp_operator_set_near_null_space(&matrix->op, k, vectors));
    return hsp_ordered_follow_modes(&matrix->op);
}
