/* A Krylov method queues steps, products and sums, and never waits for them. */
#ifndef HSP_SOLVER_METHOD_H
#define HSP_SOLVER_METHOD_H

#include "solver/solver.h"

typedef struct hsp_method {
    const char *name;
    bool needs_symmetry;
    /* How many vectors it needs beside e and r. */
    int (*vectors)(const hsp_solver *solver);
    /* Begins to solve A e = r. e is zero, and r may be overwritten. */
    void (*start)(hsp_solver *solver);
    /* One iteration, which ends with the stop test. */
    void (*iterate)(hsp_solver *solver);
} hsp_method;

extern const hsp_method hsp_cg_method;

/* By the index of the `method` option. */
const hsp_method *hsp_method_at(int index);

static inline void *hsp_vector(const hsp_solver *solver, int index) {
    return solver->work.vectors + index * solver->work.vector_bytes;
}

/* Whether the preconditioner is a diagonal that steps apply on the fly. */
static inline bool hsp_is_fused(const hsp_solver *solver) {
    return solver->precond.ops->apply == NULL;
}

/* A step on the scalars. Its sums go to this rank's, from `slot` on. */
void hsp_queue_step(hsp_solver *solver, hsp_step step, int slot, void *const *vectors);
#define HSP_QUEUE_STEP(solver, name, slot, ...)                                                    \
    hsp_queue_step(solver, HSP_STEP_##name, slot, (void *const[HSP_STEP_VECTORS]){__VA_ARGS__})

/* A step that needs no scalars, and runs for stopped columns too. */
void hsp_queue_plain_step(hsp_solver *solver, hsp_step step, int slot, const void *u,
                          const void *v);

/* y = A x, and unless w is NULL, w . y into this rank's sum `slot`. */
void hsp_queue_product(hsp_solver *solver, const void *x, void *y, const void *w, int slot);

/* r = b - A x, whether or not the columns have stopped. */
void hsp_queue_residual(hsp_solver *solver, const void *b, const void *x, void *r);

/* Makes the ranks' sums into the sums that steps read. */
void hsp_queue_sums(hsp_solver *solver);

/* Collective. The host waits for the sums, HSP_STEP_SUMS per column. */
const double *hsp_read_sums(hsp_solver *solver);

#endif
