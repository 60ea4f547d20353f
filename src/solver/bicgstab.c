/* BiCGStab: two products and three sums per iteration. */
#include "kernels/steps/bicgstab.h"
#include "solver/method.h"

enum {
    SHADOW,
    P,
    V,
    T,
    PH,
    SH,
    VECTORS
}; /* and on the left, one to spare */

static hsp_needs needs(const hsp_solver *solver) {
    const bool left = solver->options.norm == HSP_NORM_PRECONDITIONED;
    return (hsp_needs){.vectors = VECTORS + left, .period = hsp_usual_period(solver)};
}

/* out = A M^-1 in, or on the left M^-1 A in, with w . out. A step has left `in`, or its product
 * with a fused diagonal, in `hat`. */
static void apply_operator(hsp_solver *solver, const void *in, void *hat, void *out, const void *w,
                           int slot) {
    if (hsp_is_left(solver)) {
        void *spare = hsp_vector(solver, VECTORS);
        hsp_queue_product(solver, hat, spare, NULL, 0);
        hsp_queue_precond(solver, spare, out);
        HSP_QUEUE_STEP(solver, dot, slot, .x = w, .y = out);
        return;
    }
    if (!hsp_is_fused(solver)) {
        hsp_queue_precond(solver, in, hat);
    }
    hsp_queue_scaled_product(solver, hat, out, w, slot);
}

static void turn(hsp_solver *solver) {
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, bicgstab_direction, 0, .p = hsp_vector(solver, P), .r = solver->work.r,
                   .v = hsp_vector(solver, V), .ph = hsp_vector(solver, PH),
                   .d = hsp_fused_diagonal(solver));
}

static void start(hsp_solver *solver) {
    void *r = solver->work.r;
    if (hsp_is_left(solver)) {
        hsp_queue_precond(solver, r, hsp_vector(solver, T));
        HSP_QUEUE_STEP(solver, copy, 0, .to = r, .from = hsp_vector(solver, T));
    }
    HSP_QUEUE_STEP(solver, bicgstab_start, 0, .r = r, .shadow = hsp_vector(solver, SHADOW),
                   .p = hsp_vector(solver, P), .v = hsp_vector(solver, V),
                   .weight = hsp_norm_weights(solver));
    turn(solver);
}

static void iterate(hsp_solver *solver, int position) {
    (void)position;
    void *r = solver->work.r;
    void *v[VECTORS];
    for (int i = 0; i < VECTORS; i++) {
        v[i] = hsp_vector(solver, i);
    }
    apply_operator(solver, v[P], v[PH], v[V], v[SHADOW], BICGSTAB_SHADOW_V);
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, bicgstab_half, 0, .r = r, .v = v[V], .sh = v[SH],
                   .d = hsp_fused_diagonal(solver));
    apply_operator(solver, r, v[SH], v[T], r, BICGSTAB_TS);
    HSP_QUEUE_STEP(solver, square, BICGSTAB_TT, .x = v[T]);
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, bicgstab_update, 0, .x = solver->work.e, .r = r, .ph = v[PH],
                   .sh = v[SH], .t = v[T], .shadow = v[SHADOW], .weight = hsp_norm_weights(solver));
    turn(solver);
}

const hsp_method hsp_bicgstab_method = {
    .name = "bicgstab",
    .needs = needs,
    .start = start,
    .iterate = iterate,
};
