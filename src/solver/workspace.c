/* Keeping a solver's device memory, preconditioner and graph in step with its matrix. */
#include "base/arithmetic.h"
#include "solver/method.h"

static void discard_graph(hsp_solver *solver) {
    hsp_operator_discard_recording(solver->matrix, &solver->work.chunk);
}

void hsp_solver_release_workspace(hsp_solver *solver) {
    discard_graph(solver);
    hsp_pool_release(&solver->work.pool);
    solver->work = (hsp_workspace){.pool = {.device = solver->device}};
}

static hsp_status make_workspace(hsp_solver *solver, int k) {
    hsp_workspace *work = &solver->work;
    hsp_pool *pool = &work->pool;
    const int64_t row_bytes = k * (int64_t)hsp_operator_element_size(solver->matrix);
    const int sums = k * HSP_STEP_SUMS;
    const hsp_needs needs = solver->method->needs(solver);
    const bool alone = solver->matrix->context->team.size == 1;
    work->k = k;
    work->period = needs.period;
    work->vector_bytes = hsp_round_up(solver->matrix->split.local.rows * row_bytes, 256);
    pool->kind = HSP_CACHED;
    work->e = hsp_pool_take(pool, 1, work->vector_bytes);
    work->r = hsp_pool_take(pool, 1, work->vector_bytes);
    work->best = hsp_pool_take(pool, 1, work->vector_bytes);
    work->vectors = hsp_pool_take(pool, needs.vectors, work->vector_bytes);
    pool->kind = alone ? HSP_CACHED : HSP_RESIDENT; /* for MPI and NCCL, which see the sums */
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

/* What decides the kernels of an iteration and their arrays, among all that follows from values. */
typedef struct wiring {
    const void *precond_diagonal;
    const void *fused_diagonal;
    bool steers;
} wiring;

static wiring wiring_of(const hsp_solver *solver) {
    return (wiring){solver->precond.diagonal, solver->scaling.diagonal, solver->scaling.steers};
}

/* A graph outlasts new values unless they change the wiring on some rank. */
static hsp_status follow_values(hsp_solver *solver, wiring before) {
    hsp_operator *matrix = solver->matrix;
    solver->asymmetry = -1;
    HSP_TRY(hsp_scaling_update(solver));
    const wiring now = wiring_of(solver);
    if (!hsp_team_all(&matrix->context->team, now.precond_diagonal == before.precond_diagonal &&
                                                  now.fused_diagonal == before.fused_diagonal &&
                                                  now.steers == before.steers)) {
        discard_graph(solver);
    }
    HSP_TRY(hsp_null_space_set_up(solver));
    solver->version = matrix->version;
    return HSP_OK;
}

static hsp_status reserve_unscaled(hsp_solver *solver) {
    hsp_workspace *work = &solver->work;
    if (!hsp_scales_rows(solver) || solver->precond.ops->apply == NULL || work->unscaled != NULL) {
        return HSP_OK;
    }
    work->unscaled = hsp_pool_take(&work->pool, 1, work->vector_bytes);
    return hsp_agree(&solver->matrix->context->team, work->pool.status);
}

/* NCCL needs all ranks to record anew together. */
static void follow_kernels(hsp_solver *solver) {
    const hsp_operator *matrix = solver->matrix;
    const int changes = matrix->local.block->kernel_changes;
    if (!hsp_team_all(&matrix->context->team, changes == solver->work.kernel_changes)) {
        discard_graph(solver);
    }
    solver->work.kernel_changes = changes;
}

static hsp_status prepare(hsp_solver *solver, int k) {
    hsp_operator *matrix = solver->matrix;
    const wiring before = wiring_of(solver);
    HSP_TRY(hsp_agree(
        &matrix->context->team,
        hsp_operator_reserve(matrix, &(hsp_product){.k = k, .x_stride = k, .y_stride = k})));
    if (solver->work.k != k) {
        hsp_solver_release_workspace(solver);
    }
    if (!hsp_precond_is_analysed(&solver->precond, matrix)) {
        discard_graph(solver);
        solver->version = -1;
    }
    HSP_TRY(hsp_precond_prepare(&solver->precond, hsp_current_attempt(solver)->precond, matrix,
                                &solver->options, solver->callback, k));
    if (solver->work.k != k) { /* only now, since a preconditioner's set-up needs the most memory */
        HSP_TRY(hsp_agree(&matrix->context->team, make_workspace(solver, k)));
    }
    follow_kernels(solver);
    if (solver->precond.moved) {
        discard_graph(solver);
        solver->work.warm = solver->precond.moved = false;
    }
    HSP_TRY(solver->version == matrix->version ? HSP_OK : follow_values(solver, before));
    return reserve_unscaled(solver);
}

hsp_status hsp_workspace_prepare(hsp_solver *solver, int k) {
    const hsp_status status = prepare(solver, k);
    if (status != HSP_OK) {
        hsp_solver_release_workspace(solver);
        solver->version = -1;
    }
    return status;
}
