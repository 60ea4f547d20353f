/* Why a solve failed, and what to try next. */
#include "solver/method.h"

#include <stdio.h>

const char *hsp_reason_name(hsp_reason reason) {
    static const char *const names[] = {
        [HSP_RUNNING] = "none",
        [HSP_CONVERGED] = "converged",
        [HSP_ITERATION_LIMIT] = "iteration-limit",
        [HSP_STAGNATED] = "stagnated",
        [HSP_STALLED] = "stagnated",
        [HSP_TOO_SLOW] = "stagnated",
        [HSP_DIVERGED] = "diverged",
        [HSP_BREAKDOWN] = "breakdown",
        [HSP_INDEFINITE] = "indefinite",
        [HSP_NOT_FINITE] = "not-finite",
        [HSP_SINGULAR] = "singular",
        [HSP_INTERRUPTED] = "interrupted",
    };
    return names[reason];
}

static const char *precision_of(const hsp_solver *solver) {
    return hsp_precision_name(solver->matrix->precision);
}

static void explain_floor(const hsp_solver *solver, const hsp_outcome *outcome) {
    if (outcome->floor > HSP_SINGULAR_FLOOR) {
        hsp_set_message("the residual stagnated, because the matrix is so nearly singular that "
                        "rounding x to %s can change it by %.1e of b",
                        precision_of(solver), outcome->floor);
    } else {
        hsp_set_message("the residual stagnated at the rounding floor of %s, which is %.1e for "
                        "this system; raise rtol to that",
                        precision_of(solver), outcome->floor);
    }
}

static bool is_mostly_stray(const hsp_outcome *outcome) {
    return outcome->stray > outcome->residual / 2;
}

static void explain_singular(const hsp_solver *solver, const hsp_outcome *outcome) {
    if (is_mostly_stray(outcome)) {
        hsp_set_message("the matrix is singular in %s, and a part of b of relative size %.2e lies "
                        "outside its range. x solves the rest of the system. If b should be "
                        "consistent, check the sources and the boundary conditions",
                        precision_of(solver), outcome->stray);
    } else {
        hsp_set_message("the matrix is singular and b is not in its range, or it is too nearly "
                        "singular for %s. Check the boundary conditions, or give the null space to "
                        "get the least-squares solution",
                        precision_of(solver));
    }
}

static void explain_stall(const hsp_solver *solver) {
    if (solver->method->minimal && solver->options.restart < solver->matrix->split.global_rows) {
        hsp_set_message("the residual stagnated, and further restarts would gain nothing; raise "
                        "restart above %d, or try another preconditioner",
                        solver->options.restart);
    } else {
        hsp_set_message("the residual stagnated above the rounding floor; try another "
                        "preconditioner%s",
                        solver->method->minimal ? "" : ", or method=gmres");
    }
}

/* A sentence on what else may be to blame, or nothing. */
static const char *further_cause(const hsp_solver *solver, const hsp_outcome *outcome) {
    const hsp_reason reason = outcome->reason;
    const bool stuck = reason == HSP_STALLED || reason == HSP_DIVERGED || reason == HSP_BREAKDOWN;
    if (stuck && solver->null_space.count > 0) {
        return " The matrix is singular, so b may also lie outside its range.";
    }
    if (reason == HSP_STALLED && outcome->nearly_null) {
        return " The matrix nearly annuls the residual, so it may also be singular.";
    }
    const bool lacks_digits =
        reason == HSP_STAGNATED || (reason == HSP_SINGULAR && !is_mostly_stray(outcome));
    return lacks_digits && hsp_is_single(solver->matrix) ? " For more digits, use precision=f64."
                                                         : "";
}

/* For the reasons that need no figures. It never names the method that has just failed. */
static const char *advise(const hsp_method *method, hsp_reason reason) {
    if (method->after_breakdown != NULL && (reason == HSP_BREAKDOWN || reason == HSP_DIVERGED)) {
        return method->after_breakdown;
    }
    switch (reason) {
    case HSP_ITERATION_LIMIT:
        return "the iteration limit was reached; raise max-iterations, or try another "
               "preconditioner";
    case HSP_DIVERGED:
        return "the residual diverged; try method=gmres, or another preconditioner";
    case HSP_BREAKDOWN:
        return "the method broke down on a division by zero; try method=gmres";
    case HSP_INDEFINITE:
        return method->after_indefinite
                   ? method->after_indefinite
                   : "the matrix or the preconditioner is indefinite; try method=minres with "
                     "precond=jacobi, or method=gmres";
    default:
        return "a value is not finite; look for NaN or Inf in the matrix, the right-hand side and "
               "the guess, or for a solution too large for the precision";
    }
}

static bool tried_others(const hsp_strategy *strategy) {
    int tried = 0;
    for (int i = 0; i < strategy->count; i++) {
        tried += hsp_was_tried(&strategy->attempts[i]);
    }
    return tried > 1;
}

/* Advice on methods and preconditioners would name what has failed already. */
static void explain_attempts(const hsp_solver *solver, const hsp_outcome *outcome) {
    const hsp_strategy *strategy = &solver->strategy;
    const hsp_attempt *last = &strategy->attempts[strategy->count - 1];
    hsp_set_message("it ended as %s, and nothing else that auto tried has solved the system%s%s",
                    hsp_reason_name(outcome->reason), last->refusal[0] ? "; " : "", last->refusal);
}

static void explain_cause(const hsp_solver *solver, const hsp_outcome *outcome) {
    if (outcome->reason == HSP_INTERRUPTED) {
        hsp_set_message("it was interrupted");
    } else if (outcome->reason == HSP_STAGNATED && outcome->at_floor) {
        explain_floor(solver, outcome);
    } else if (outcome->reason == HSP_SINGULAR) {
        explain_singular(solver, outcome);
    } else if (tried_others(&solver->strategy) && outcome->reason != HSP_ITERATION_LIMIT &&
               outcome->reason != HSP_NOT_FINITE && !solver->unsymmetric) {
        explain_attempts(solver, outcome);
    } else if (solver->unsymmetric && outcome->reason != HSP_NOT_FINITE) {
        hsp_set_message("the matrix is not symmetric; try method=bicgstab or method=gmres");
    } else if (outcome->reason == HSP_STAGNATED) {
        hsp_set_message("the residual stagnated, because rounding in %s undoes what the method "
                        "gains; raise rtol, or try another preconditioner",
                        precision_of(solver));
    } else if (outcome->reason == HSP_STALLED) {
        explain_stall(solver);
    } else {
        hsp_set_message("%s", advise(solver->method, outcome->reason));
    }
}

hsp_status hsp_solver_explain(const hsp_solver *solver) {
    const hsp_outcome *worst = hsp_solver_worst(solver);
    if (worst->reason == HSP_CONVERGED) {
        return HSP_OK;
    }
    char which[48] = "";
    if (solver->columns > 1) {
        snprintf(which, sizeof which, " on right-hand side %d of %d",
                 (int)(worst - solver->outcomes) + 1, solver->columns);
    }
    explain_cause(solver, worst);
    return hsp_fail(HSP_NOT_CONVERGED, "%s did not converge%s in %d iteration%s: %s.%s",
                    solver->method->name, which, worst->iterations,
                    worst->iterations == 1 ? "" : "s", hsp_last_error(),
                    further_cause(solver, worst));
}
