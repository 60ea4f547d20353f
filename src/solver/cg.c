/* Conjugate gradients: three kernels and two sums per iteration. */
#include "kernels/steps/cg.h"
#include "solver/method.h"

enum {
    P,
    Q,
    VECTORS
};

static int vectors(const hsp_solver *solver) {
    (void)solver;
    return VECTORS;
}

static void turn(hsp_solver *solver) {
    const hsp_workspace *work = &solver->work;
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, cg_direction, 0, work->e, hsp_vector(solver, P), work->r,
                   solver->precond.diagonal);
}

static void start(hsp_solver *solver) {
    HSP_QUEUE_STEP(solver, cg_start, CG_RZ, hsp_vector(solver, P), solver->work.r,
                   solver->precond.diagonal);
    turn(solver);
}

static void iterate(hsp_solver *solver) {
    void *p = hsp_vector(solver, P);
    void *q = hsp_vector(solver, Q);
    hsp_queue_product(solver, p, q, p, CG_PQ);
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, cg_residual, CG_RZ, solver->work.r, q, solver->precond.diagonal);
    turn(solver);
}

const hsp_method hsp_cg_method = {
    .name = "cg",
    .needs_symmetry = true,
    .vectors = vectors,
    .start = start,
    .iterate = iterate,
};
