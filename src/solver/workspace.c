/* Keeping a solver's device memory, preconditioner and graph in step with its matrix. */
#include "base/arithmetic.h"
#include "solver/method.h"

static void discard_graph(hsp_solver *solver) {
    hsp_matrix_discard_recording(solver->matrix, &solver->work.chunk);
}

void hsp_solver_release_workspace(hsp_solver *solver) {
    discard_graph(solver);
    hsp_pool_release(&solver->work.pool);
    solver->work = (hsp_workspace){.pool = {.device = solver->device}};
}

static hsp_status make_workspace(hsp_solver *solver, int k) {
    hsp_workspace *work = &solver->work;
    hsp_pool *pool = &work->pool;
    const int64_t row_bytes = k * (int64_t)hsp_matrix_element_size(solver->matrix);
    const int sums = k * HSP_STEP_SUMS;
    const hsp_needs needs = solver->method->needs(solver);
    const bool alone = solver->matrix->context->team.size == 1;
    work->k = k;
    work->period = needs.period;
    work->vector_bytes = hsp_round_up(solver->matrix->split.local.rows * row_bytes, 256);
    work->e = hsp_pool_take(pool, 1, work->vector_bytes);
    work->r = hsp_pool_take(pool, 1, work->vector_bytes);
    work->best = hsp_pool_take(pool, 1, work->vector_bytes);
    work->vectors = hsp_pool_take(pool, needs.vectors, work->vector_bytes);
    work->scalars = hsp_pool_take_zeros(pool, (int64_t)2 * k, sizeof(hsp_scalars));
    work->local_sums = hsp_pool_take_zeros(pool, sums, sizeof(double));
    work->sums = alone ? work->local_sums : hsp_pool_take_zeros(pool, sums, sizeof(double));
    work->memory = hsp_pool_take_zeros(pool, needs.memory, sizeof(double));
    work->local_memory =
        alone ? work->memory : hsp_pool_take_zeros(pool, needs.memory, sizeof(double));
    work->history = solver->options.history
                        ? hsp_pool_take(pool, (int64_t)HSP_HISTORY * k, sizeof(double))
                        : NULL;
    work->stop = hsp_pool_take_zeros(pool, 1, sizeof(int));
    work->snapshots = hsp_pool_take_pinned(pool, (int64_t)3 * k, sizeof(hsp_scalars));
    work->host_sums = hsp_pool_take_pinned(pool, sums, sizeof(double));
    return pool->status;
}

static hsp_status renew_workspace(hsp_solver *solver, int k) {
    hsp_solver_release_workspace(solver);
    const hsp_status status = hsp_agree(&solver->matrix->context->team, make_workspace(solver, k));
    if (status != HSP_OK) {
        hsp_solver_release_workspace(solver);
    }
    return status;
}

/* All that depends on the matrix's values. */
static hsp_status follow_values(hsp_solver *solver, int k) {
    hsp_matrix *matrix = solver->matrix;
    discard_graph(solver);
    solver->version = -1;
    solver->asymmetry = -1;
    HSP_TRY(hsp_precond_set_up(&solver->precond, matrix, &solver->options, solver->callback, k));
    HSP_TRY(hsp_scaling_set_up(solver));
    HSP_TRY(hsp_null_space_set_up(solver));
    solver->version = matrix->version;
    return HSP_OK;
}

hsp_status hsp_solver_prepare(hsp_solver *solver, int k) {
    hsp_matrix *matrix = solver->matrix;
    HSP_TRY(hsp_matrix_check_values(matrix));
    const hsp_team *team = &matrix->context->team;
    HSP_TRY(hsp_agree(
        team, hsp_matrix_reserve(matrix, &(hsp_product){.k = k, .x_stride = k, .y_stride = k})));
    if (solver->work.k != k) {
        HSP_TRY(renew_workspace(solver, k));
    }
    const bool current = solver->version == matrix->version && solver->precond.k == k;
    return current ? HSP_OK : follow_values(solver, k);
}
