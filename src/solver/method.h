/* A Krylov method queues steps, products and sums, and never waits for them. Work queued after the
 * stop may still run products and preconditioners, so those write only to scratch vectors. */
#ifndef HSP_SOLVER_METHOD_H
#define HSP_SOLVER_METHOD_H

#include "kernels/steps/driver.h"
#include "solver/solver.h"

#include <float.h>

typedef struct hsp_needs {
    int vectors; /* beside e and r; at least one */
    int memory;  /* doubles, for hsp_scalars.memory */
    int period;  /* iterations, after which the same work is queued again */
} hsp_needs;

typedef struct hsp_method {
    const char *name;
    bool symmetric; /* needs a symmetric matrix, and can measure the natural norm */
    bool flexible;  /* can only precondition on the right, and so only measure the true norm */
    bool minimal;   /* minimises the 2-norm of its residual, and can watch no other */
    bool needs_definite_precond; /* even for an indefinite matrix */
    bool one_column;             /* takes right-hand sides one after another */
    /* Optional. The cause and what to try, where the usual advice is wrong for this method. */
    const char *after_breakdown; /* or divergence */
    const char *after_indefinite;
    hsp_needs (*needs)(const hsp_solver *solver);
    /* Begins to solve A e = r. e is zero, and r may be overwritten. */
    void (*start)(hsp_solver *solver);
    /* The iteration at a position in the period. It ends with the stop test. */
    void (*iterate)(hsp_solver *solver, int position);
    /* Optional, for one column. Goes on after a pause, from the position that it returns. */
    int (*resume)(hsp_solver *solver, const hsp_scalars *last);
    /* Optional. Completes e after the stop. */
    void (*finish)(hsp_solver *solver, const hsp_scalars *last);
} hsp_method;

/* For a method with no period of its own. Up to two periods are queued after the stop. */
static inline int hsp_usual_period(const hsp_solver *solver) {
    return hsp_current_attempt(solver)->precond->costly ? 2 : 16;
}

extern const hsp_method hsp_cg_method;
extern const hsp_method hsp_pipecg_method;
extern const hsp_method hsp_bicgstab_method;
extern const hsp_method hsp_gmres_method;
extern const hsp_method hsp_fgmres_method;
extern const hsp_method hsp_minres_method;

/* By the index of the `method` option. */
const hsp_method *hsp_method_at(int index);

static inline void *hsp_vector(const hsp_solver *solver, int index) {
    return solver->work.vectors + index * solver->work.vector_bytes;
}

/* With no preconditioner the norms are all the same. */
static inline hsp_norm hsp_norm_kind(const hsp_solver *solver) {
    const bool plain = solver->precond.ops->identity || solver->options.norm == HSP_AUTO;
    return plain ? HSP_NORM_TRUE : (hsp_norm)solver->options.norm;
}

static inline double hsp_epsilon(const hsp_solver *solver) {
    return solver->matrix->precision == HSP_F64 ? DBL_EPSILON : FLT_EPSILON;
}

/* Whether the method solves W A e = W r. That would spoil the symmetry that the others need, and
 * with a preconditioner that follows A's scale, their iterates do not depend on it. */
static inline bool hsp_scales_rows(const hsp_solver *solver) {
    return solver->scaling.steers && !solver->method->symmetric;
}

/* The weights that turn the method's residual into the other one that must become small, if it is
 * to watch both. */
static inline void *hsp_norm_weights(const hsp_solver *solver) {
    if (!solver->scaling.steers || solver->method->minimal) {
        return NULL;
    }
    return hsp_scales_rows(solver) ? solver->scaling.inverse_weights : solver->scaling.weights;
}

/* Whether the method solves M^-1 A e = M^-1 r, in order to measure that residual. */
static inline bool hsp_is_left(const hsp_solver *solver) {
    return !solver->method->symmetric && hsp_norm_kind(solver) == HSP_NORM_PRECONDITIONED;
}

/* Whether the preconditioner is a diagonal that steps apply on the fly, and that diagonal. Steps
 * that are not to apply one get the identity. */
static inline bool hsp_is_fused(const hsp_solver *solver) {
    return solver->precond.ops->apply == NULL && !hsp_is_left(solver);
}

static inline void *hsp_fused_diagonal(const hsp_solver *solver) {
    return hsp_is_fused(solver) ? solver->scaling.diagonal : NULL;
}

/* A step on the scalars. The solver fills in all but the step and its operands, and
 * unless new_sums is set, points that at this rank's sums from `slot` on. */
void hsp_queue_step(hsp_solver *solver, int slot, hsp_step_call call);
#define HSP_QUEUE_STEP(solver, name, slot, ...)                                                    \
    hsp_queue_step(solver, slot, (hsp_step_call){.bound = HSP_STEP_ON(name, __VA_ARGS__)})
#define HSP_QUEUE_SCALAR_STEP(solver, name) HSP_QUEUE_STEP(solver, name, 0, .none = 0)

/* A step that needs no scalars, and runs for stopped columns too. */
void hsp_queue_plain_step(const hsp_solver *solver, int slot, hsp_step_call call);
#define HSP_QUEUE_PLAIN_STEP(solver, name, slot, ...)                                              \
    hsp_queue_plain_step(solver, slot, (hsp_step_call){.bound = HSP_STEP_ON(name, __VA_ARGS__)})

/* y = A x, and unless w is NULL, w . y into this rank's sum `slot`. */
void hsp_queue_product(hsp_solver *solver, const void *x, void *y, const void *w, int slot);

/* r = b - A x */
void hsp_queue_residual(hsp_solver *solver, const void *b, const void *x, void *r);

/* The same two for the method's own matrix, which is W A if it scales rows. */
void hsp_queue_scaled_product(hsp_solver *solver, const void *x, void *y, const void *w, int slot);
void hsp_queue_scaled_residual(hsp_solver *solver, const void *b, const void *x, void *r);

/* z = M^-1 r, with the preconditioner of that matrix. */
void hsp_queue_precond(hsp_solver *solver, const void *r, void *z);

/* Collective. The same for the matrix as it is, and an r that no cycle has scaled. It may wait, and
 * it overwrites the sums. */
void hsp_precondition_any_size(hsp_solver *solver, const void *r, void *z);

/* Makes the ranks' sums into the sums that steps read. Begun and ended apart, that overlaps the
 * work queued in between. */
void hsp_queue_sums(hsp_solver *solver);
void hsp_begin_sums(hsp_solver *solver);
void hsp_end_sums(hsp_solver *solver);

/* The same for the first `count` doubles of the workspace's local memory, into its memory. */
void hsp_queue_memory_sums(hsp_solver *solver, int count);

/* Collective. The host waits for the sums, HSP_STEP_SUMS per column. */
const double *hsp_read_sums(hsp_solver *solver);

#endif
