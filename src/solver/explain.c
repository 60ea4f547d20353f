/* Why a solve failed, and what to try next. */
#include "solver/method.h"

#include <math.h>
#include <stdio.h>

static const struct {
    const char *name;
    const char *advice;
} reasons[] = {
    [HSP_RUNNING] = {"none", ""},
    [HSP_CONVERGED] = {"converged", ""},
    [HSP_ITERATION_LIMIT] = {"iteration-limit", "the iteration limit was reached; raise "
                                                "max-iterations, or try another preconditioner"},
    [HSP_STAGNATED] = {"stagnated", "the residual stagnated at what this precision can reach; "
                                    "raise rtol, or use f64 if this was f32"},
    [HSP_DIVERGED] = {"diverged",
                      "the residual diverged; try method=gmres, or another preconditioner"},
    [HSP_BREAKDOWN] = {"breakdown", "the method broke down; unless the matrix or the "
                                    "preconditioner is singular, method=gmres cannot"},
    [HSP_INDEFINITE] = {"indefinite", "the matrix or the preconditioner is indefinite; try "
                                      "method=minres with precond=none, or method=gmres"},
    [HSP_NOT_FINITE] = {"not-finite", "a value is not finite; look for NaN or Inf in the matrix, "
                                      "the right-hand side and the guess"},
};

const char *hsp_reason_name(hsp_reason reason) {
    return reasons[reason].name;
}

/* For a symmetric matrix u . A v equals v . A u. Here u is the last residual, and v = A u. */
static bool looks_unsymmetric(hsp_solver *solver) {
    const hsp_workspace *work = &solver->work;
    void *v = work->e;
    void *av = hsp_vector(solver, 0);
    hsp_queue_product(solver, work->r, v, NULL, 0);
    hsp_queue_product(solver, v, av, work->r, 0);
    hsp_queue_plain_step(solver, HSP_STEP_dot, 1, v, v);
    hsp_queue_plain_step(solver, HSP_STEP_dot, 2, work->r, work->r);
    hsp_queue_plain_step(solver, HSP_STEP_dot, 3, av, av);
    const double *sums = hsp_read_sums(solver);
    const double noise = solver->matrix->precision == HSP_F64 ? 1e-9 : 1e-4;
    bool unsymmetric = false;
    for (int c = 0; c < work->k; c++, sums += HSP_STEP_SUMS) {
        unsymmetric |= fabs(sums[0] - sums[1]) > noise * sqrt(sums[2]) * sqrt(sums[3]);
    }
    return unsymmetric;
}

/* The table's advice, unless that would name the method that has just failed, or the wrong one. */
static const char *advise(const hsp_method *method, hsp_reason reason) {
    if (method == &hsp_pipecg_method && (reason == HSP_BREAKDOWN || reason == HSP_DIVERGED)) {
        return "its recurrences drifted, or the matrix is indefinite; try method=cg, which tells "
               "which";
    }
    if (method->one_column && (reason == HSP_BREAKDOWN || reason == HSP_DIVERGED)) {
        return "the matrix or the preconditioner looks singular; try another preconditioner";
    }
    if (method == &hsp_minres_method && reason == HSP_INDEFINITE) {
        return "the preconditioner is indefinite; try precond=none, or method=gmres";
    }
    return reasons[reason].advice;
}

hsp_status hsp_solver_explain(hsp_solver *solver) {
    const hsp_outcome *worst = hsp_solver_worst(solver);
    if (worst->reason == HSP_CONVERGED) {
        return HSP_OK;
    }
    const bool unsymmetric =
        solver->method->symmetric && worst->reason != HSP_NOT_FINITE && looks_unsymmetric(solver);
    HSP_TRY(hsp_context_wait(solver->matrix->context));
    char which[48] = "";
    if (solver->columns > 1) {
        snprintf(which, sizeof which, " on right-hand side %d of %d",
                 (int)(worst - solver->outcomes) + 1, solver->columns);
    }
    return hsp_fail(HSP_NOT_CONVERGED, "%s did not converge%s in %d iteration%s: %s",
                    solver->method->name, which, worst->iterations,
                    worst->iterations == 1 ? "" : "s",
                    unsymmetric ? "the matrix is not symmetric; try method=bicgstab or method=gmres"
                                : advise(solver->method, worst->reason));
}
