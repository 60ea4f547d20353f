/* Conjugate gradients: two sums per iteration and, with Jacobi, three kernels. */
#include "kernels/steps/cg.h"
#include "solver/method.h"

enum {
    P,
    Q, /* and then z, if that needs a vector */
    VECTORS
};

static hsp_needs needs(const hsp_solver *solver) {
    return (hsp_needs){.vectors = VECTORS, .period = hsp_usual_period(solver)};
}

static void turn(hsp_solver *solver) {
    const hsp_workspace *work = &solver->work;
    void *z = hsp_is_fused(solver) ? work->r : hsp_vector(solver, Q);
    if (!hsp_is_fused(solver)) {
        hsp_queue_precond(solver, work->r, z);
        HSP_QUEUE_STEP(solver, cg_sums, CG_RZ, .r = work->r, .z = z,
                       .weight = hsp_norm_weights(solver));
    }
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, cg_direction, 0, .x = work->e, .p = hsp_vector(solver, P), .r = z,
                   .d = hsp_fused_diagonal(solver));
}

static void start(hsp_solver *solver) {
    HSP_QUEUE_STEP(solver, cg_start, CG_RZ, .p = hsp_vector(solver, P), .r = solver->work.r,
                   .d = hsp_fused_diagonal(solver), .weight = hsp_norm_weights(solver));
    turn(solver);
}

/* That takes a third sum, which is worth it only beside a costly preconditioner. */
static bool foresees(const hsp_solver *solver) {
    return solver->precond.ops->costly && hsp_norm_kind(solver) == HSP_NORM_TRUE;
}

static void iterate(hsp_solver *solver, int position) {
    (void)position;
    void *p = hsp_vector(solver, P);
    void *q = hsp_vector(solver, Q);
    hsp_queue_product(solver, p, q, p, CG_PQ);
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, cg_residual, CG_RZ, .r = solver->work.r, .q = q,
                   .d = hsp_fused_diagonal(solver), .weight = hsp_norm_weights(solver));
    if (foresees(solver)) {
        hsp_queue_sums(solver);
        HSP_QUEUE_SCALAR_STEP(solver, cg_foresee);
    }
    turn(solver);
}

static void finish(hsp_solver *solver, const hsp_scalars *last) {
    (void)last;
    if (foresees(solver)) {
        HSP_QUEUE_STEP(solver, cg_finish, 0, .x = solver->work.e, .p = hsp_vector(solver, P));
    }
}

const hsp_method hsp_cg_method = {
    .name = "cg",
    .symmetric = true,
    .needs = needs,
    .start = start,
    .iterate = iterate,
    .finish = finish,
};
