/* Pipelined CG: one sum per iteration, which travels while the product runs. Its recurrences drift
 * faster than CG's, so once per period they are replaced by what they stand for. */
#include "kernels/steps/pipecg.h"
#include "solver/method.h"

enum {
    U,
    W,
    M,
    N,
    P,
    S,
    Q,
    Z,
    RHS,
    VECTORS
};

static hsp_needs needs(const hsp_solver *solver) {
    return (hsp_needs){.vectors = VECTORS, .period = solver->matrix->precision == HSP_F64 ? 48 : 8};
}

/* u, w and their sums, from r. */
static void renew(hsp_solver *solver) {
    void *u = hsp_vector(solver, U);
    void *w = hsp_vector(solver, W);
    hsp_queue_precond(solver, solver->work.r, u);
    hsp_queue_product(solver, u, w, NULL, 0);
    HSP_QUEUE_STEP(solver, pipecg_sums, 0, .r = solver->work.r, .u = u, .w = w,
                   .weight = hsp_norm_weights(solver));
}

static void overlap(hsp_solver *solver, bool has_m) {
    hsp_begin_sums(solver);
    if (!has_m) {
        hsp_queue_precond(solver, hsp_vector(solver, W), hsp_vector(solver, M));
    }
    hsp_queue_product(solver, hsp_vector(solver, M), hsp_vector(solver, N), NULL, 0);
    hsp_end_sums(solver);
    HSP_QUEUE_SCALAR_STEP(solver, pipecg_judge);
}

static void start(hsp_solver *solver) {
    HSP_QUEUE_STEP(solver, copy, 0, .to = hsp_vector(solver, RHS), .from = solver->work.r);
    for (int direction = P; direction <= Z; direction++) {
        HSP_QUEUE_STEP(solver, clear, 0, .x = hsp_vector(solver, direction));
    }
    renew(solver);
    overlap(solver, false);
}

static void iterate(hsp_solver *solver, int position) {
    const hsp_workspace *work = &solver->work;
    void *v[VECTORS];
    for (int i = 0; i < VECTORS; i++) {
        v[i] = hsp_vector(solver, i);
    }
    if (hsp_is_fused(solver)) {
        HSP_QUEUE_STEP(solver, pipecg_fused, 0, .x = work->e, .r = work->r, .w = v[W], .p = v[P],
                       .s = v[S], .z = v[Z], .n = v[N], .m = v[M], .d = hsp_fused_diagonal(solver),
                       .weight = hsp_norm_weights(solver));
    } else {
        HSP_QUEUE_STEP(solver, pipecg_update, 0, .x = work->e, .r = work->r, .w = v[W], .p = v[P],
                       .s = v[S], .z = v[Z], .n = v[N], .m = v[M], .u = v[U], .q = v[Q],
                       .weight = hsp_norm_weights(solver));
    }
    const bool replacing = position == work->period - 1;
    if (replacing) {
        hsp_queue_product(solver, v[P], v[S], NULL, 0);
        hsp_queue_precond(solver, v[S], v[Q]);
        hsp_queue_product(solver, v[Q], v[Z], NULL, 0);
        hsp_queue_residual(solver, v[RHS], work->e, work->r);
        renew(solver);
    }
    overlap(solver, hsp_is_fused(solver) && !replacing);
}

const hsp_method hsp_pipecg_method = {
    .name = "pipecg",
    .symmetric = true,
    .after_breakdown =
        "its recurrences drifted, or the matrix is indefinite; try method=cg, which tells which",
    .needs = needs,
    .start = start,
    .iterate = iterate,
};
