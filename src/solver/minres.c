/* MINRES: one product and two sums per iteration. v, z and w each take turns with their last. */
#include "kernels/steps/minres.h"
#include "solver/method.h"

enum {
    V = 0,
    Z = 2,
    W = 4,
    Q = 6,
    VECTORS
};

static hsp_needs needs(const hsp_solver *solver) {
    return (hsp_needs){.vectors = VECTORS, .period = hsp_usual_period(solver)};
}

static void start(hsp_solver *solver) {
    void *r = solver->work.r;
    void *z = hsp_vector(solver, Z);
    hsp_queue_precond(solver, r, z);
    HSP_QUEUE_STEP(solver, dot, MINRES_VZ, .x = r, .y = z);
    hsp_queue_product(solver, z, hsp_vector(solver, Q), z, MINRES_ZQ);
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, minres_start, 0, .r = r, .z = z, .v = hsp_vector(solver, V),
                   .old_v = hsp_vector(solver, V + 1), .w = hsp_vector(solver, W),
                   .old_w = hsp_vector(solver, W + 1));
}

/* The residual's norm travels with the next iteration's first sum. */
static void iterate(hsp_solver *solver, int position) {
    const int now = position % 2;
    void *next_v = hsp_vector(solver, V + !now);
    void *next_z = hsp_vector(solver, Z + !now);
    void *q = hsp_vector(solver, Q);
    HSP_QUEUE_STEP(solver, minres_lanczos, MINRES_VZ, .next_v = next_v,
                   .v = hsp_vector(solver, V + now), .q = q, .next_z = next_z,
                   .d = hsp_fused_diagonal(solver));
    if (!hsp_is_fused(solver)) {
        hsp_queue_precond(solver, next_v, next_z);
        HSP_QUEUE_STEP(solver, dot, MINRES_VZ, .x = next_v, .y = next_z);
    }
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, minres_update, MINRES_NORM, .x = solver->work.e,
                   .next_w = hsp_vector(solver, W + !now), .w = hsp_vector(solver, W + now),
                   .z = hsp_vector(solver, Z + now), .r = solver->work.r,
                   .next = hsp_norm_kind(solver) == HSP_NORM_PRECONDITIONED ? next_z : next_v,
                   .weight = hsp_norm_weights(solver));
    hsp_queue_product(solver, next_z, q, next_z, MINRES_ZQ);
    hsp_queue_sums(solver);
    HSP_QUEUE_SCALAR_STEP(solver, minres_judge);
}

const hsp_method hsp_minres_method = {
    .name = "minres",
    .symmetric = true,
    .needs_definite_precond = true,
    .after_indefinite = "the preconditioner is indefinite; try precond=jacobi, or method=gmres",
    .needs = needs,
    .start = start,
    .iterate = iterate,
};
