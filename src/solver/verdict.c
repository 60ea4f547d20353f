/* The verdict after each check: converged, failed for a reason, or worth another cycle. */
#include "solver/check.h"

/* With the default rtol, a solve at the rounding floor may miss the tolerance by this factor. */
#define FLOOR_ALLOWANCE 100.0

static bool is_finite(const hsp_check *check) {
    return isfinite(check->residual.plain) && isfinite(check->residual.second);
}

/* A residual is never said to be smaller than its doubt. The exact one is at most twice this. */
static hsp_norms vouched(const hsp_check *check) {
    return (hsp_norms){fmax(check->residual.plain, check->doubt.plain),
                       fmax(check->residual.second, check->doubt.second)};
}

/* If one rounding of A can undo the solve, a small residual is luck, and x means nothing. */
static bool is_meaningful(const hsp_solver *solver, const hsp_column *c, const hsp_check *check) {
    return hsp_deciding_norm(solver, check->floor) <=
           fmax(c->goal, HSP_SINGULAR_FLOOR * hsp_deciding_norm(solver, c->rhs));
}

static bool has_converged(const hsp_solver *solver, const hsp_column *c) {
    return is_finite(&c->now) && is_meaningful(solver, c, &c->now) && isfinite(c->goal) &&
           hsp_deciding_norm(solver, vouched(&c->now)) <= c->goal &&
           (c->now.residual.second > 0 || hsp_norm_kind(solver) == HSP_NORM_TRUE ||
            c->now.residual.plain == 0);
}

/* Whether each norm that misses the goal is no larger than rounding alone could make it. */
static bool is_at_floor(const hsp_solver *solver, const hsp_column *c, const hsp_check *check) {
    const hsp_norms excess = {
        check->solvable.plain > check->floor.plain ? check->solvable.plain : 0,
        check->solvable.second > check->floor.second ? check->solvable.second : 0};
    return check->floor.plain > 0 && hsp_deciding_norm(solver, excess) <= c->goal;
}

/* The floor counts against an x, so that one which has grown without bound does not win by luck.
 * The stray part does not, being the same for all. */
static double badness(const hsp_solver *solver, const hsp_check *check) {
    return hsp_deciding_norm(solver, check->solvable) + hsp_deciding_norm(solver, check->floor);
}

/* The next attempt is to go on from the best x, whatever the caller wants in the end. */
static bool keeps_last(const hsp_solver *solver, const hsp_column *c) {
    const bool failed = c->failure != HSP_RUNNING && c->failure != HSP_ITERATION_LIMIT;
    const bool has_successor = solver->strategy.current + 1 < solver->strategy.count;
    return solver->options.keep == HSP_KEEP_LAST && !(failed && has_successor);
}

/* A guess that holds a penalty's boundary values has a plain residual of next to nothing, however
 * wrong it is. So where rows are scaled, half the precision's digits are as good as any.
 * On a matrix that seems singular, the last digits are bought by growth along the null space. */
static void keep_best(const hsp_solver *solver, hsp_column *c) {
    const double to_beat = (c->suspected ? 0.99 : 1) * badness(solver, &c->best);
    const double negligible =
        fmax(hsp_solver_rtol(solver), solver->scaling.weights ? sqrt(hsp_epsilon(solver)) : 0);
    const double tolerated = fmax(c->first_plain, negligible * c->rhs.plain);
    c->best_is_now =
        c->opening == 0 || keeps_last(solver, c) || has_converged(solver, c) ||
        (is_finite(&c->now) && c->now.residual.plain + c->now.doubt.plain <= tolerated &&
         badness(solver, &c->now) < to_beat);
    if (c->best_is_now) {
        c->best = c->now;
    }
}

/* The method claimed success, and the check disagrees. The cycle was idle if the true residual fell
 * by less than half, and by less than half of the digits claimed. */
static hsp_reason after_success(const hsp_solver *solver, hsp_column *c, double working) {
    if (c->opening > 0) {
        c->idle_cycles += working / c->opening >= sqrt(fmax(c->claimed / c->opening, 0.25));
    }
    const int most = is_at_floor(solver, c, &c->now) ? 1 : 2;
    return c->idle_cycles < most ? HSP_RUNNING : HSP_STAGNATED;
}

/* A method resolves a null vector to about the root of the precision. Without its word, a probe
 * must do better, because the solution of an ill-conditioned system is nearly one too. Factors with
 * raised pivots are a strong hint, and resolve it only to about the size of those. */
static bool probe_found_null_vector(const hsp_solver *solver, const hsp_column *c) {
    if (solver->precond.raised_pivots && c->correction_nullity <= 1e-7) {
        return true;
    }
    if (c->suspected) {
        return fmin(c->correction_nullity, c->residual_nullity) <= 16 * sqrt(hsp_epsilon(solver));
    }
    return c->residual_nullity <= 1e-7 || c->correction_nullity <= 1e-14;
}

/* A fresh start often finds a way round a breakdown, and tells a matrix that is singular from one
 * that is only nearly so. */
static hsp_reason after_failure(const hsp_solver *solver, hsp_column *c, double working) {
    c->suspected |= c->failure == HSP_SINGULAR;
    c->looks_singular |= probe_found_null_vector(solver, c);
    const bool may_restart =
        c->length > 0 && c->fruitless_cycles < (c->failure == HSP_BREAKDOWN ? 3 : 2);
    switch (c->failure) {
    case HSP_BREAKDOWN:
        return may_restart ? HSP_RUNNING : HSP_BREAKDOWN;
    case HSP_SINGULAR: {
        const bool beyond_doubt = c->residual_nullity <= 16 * hsp_epsilon(solver) ||
                                  (c->looks_singular && working > 2 * c->opening);
        return may_restart && !beyond_doubt ? HSP_RUNNING : HSP_STALLED;
    }
    case HSP_STALLED: {
        const bool nears_null_vector =
            !c->looks_singular && c->residual_nullity < fmin(c->earlier_nullity / 2, 1e-2);
        return c->fruitless_cycles == 0 || nears_null_vector ? HSP_RUNNING : HSP_STALLED;
    }
    default:
        return c->failure;
    }
}

/* The reason to stop, before the floor and the probes have had their say. */
static hsp_reason reason_to_stop(const hsp_solver *solver, hsp_column *c) {
    const double solvable = hsp_deciding_norm(solver, c->now.solvable);
    const double residual = hsp_deciding_norm(solver, c->now.residual);
    if (!is_finite(&c->now) || !isfinite(c->goal)) {
        return HSP_NOT_FINITE;
    }
    if (has_converged(solver, c)) {
        return HSP_CONVERGED;
    }
    if (residual == 0 && c->now.residual.plain > 0) {
        return HSP_BREAKDOWN; /* the preconditioner hides a residual from its own norm */
    }
    if (residual <= c->goal) {
        return HSP_STAGNATED; /* only the doubt or the floor is too large */
    }
    if (solvable <= (residual > 2 * c->goal ? c->goal : c->goal / 10)) {
        return HSP_SINGULAR;
    }
    const double working = hsp_working_norm(solver, c->now.solvable);
    /* A breakdown may come at a peak of an erratic residual, and hide the progress before it. */
    const double reached = c->failure == HSP_BREAKDOWN ? fmin(working, c->record) : working;
    if (reached < c->lowest / 2) {
        c->fruitless_cycles = 0;
        c->looks_singular = false;
    } else if (c->failure != HSP_RUNNING) {
        c->fruitless_cycles++;
    }
    c->lowest = fmin(c->lowest, reached);
    const hsp_reason reason = c->failure == HSP_RUNNING ? after_success(solver, c, working)
                                                        : after_failure(solver, c, working);
    if (solver->interrupted && reason != HSP_CONVERGED) {
        return HSP_INTERRUPTED;
    }
    return reason == HSP_RUNNING && c->outcome->iterations >= solver->options.max_iterations
               ? HSP_ITERATION_LIMIT
               : reason;
}

/* At the rounding floor any method fails in some way, and the floor is the true cause. */
static hsp_reason true_cause(const hsp_solver *solver, const hsp_column *c, hsp_reason reason) {
    const hsp_check *best = &c->best;
    const bool reached_floor = is_finite(best) && is_at_floor(solver, c, best);
    if (reason == HSP_RUNNING || reason == HSP_CONVERGED || reason == HSP_SINGULAR ||
        reason == HSP_ITERATION_LIMIT || reason == HSP_INTERRUPTED ||
        (reason == HSP_NOT_FINITE && !reached_floor)) {
        return reason;
    }
    if (best->stray > fmax(c->goal, 4 * best->solvable.plain)) {
        return HSP_SINGULAR;
    }
    if (!is_at_floor(solver, c, best)) {
        const bool explains = reason != HSP_INDEFINITE && reason != HSP_TOO_SLOW;
        return (c->looks_singular && explains) || solver->precond.found_singular ? HSP_SINGULAR
                                                                                 : reason;
    }
    const double most =
        hsp_deciding_norm(solver, best->residual) + hsp_deciding_norm(solver, best->doubt);
    const double allowed =
        FLOOR_ALLOWANCE * hsp_solver_rtol(solver) * hsp_deciding_norm(solver, c->rhs);
    return solver->options.rtol == HSP_AUTO && most <= allowed && is_meaningful(solver, c, best)
               ? HSP_CONVERGED
               : HSP_STAGNATED;
}

void hsp_pass_verdict(const hsp_solver *solver, hsp_column *c) {
    hsp_outcome *outcome = c->outcome;
    keep_best(solver, c);
    outcome->reason = true_cause(solver, c, reason_to_stop(solver, c));
    const hsp_check *best = &c->best;
    const hsp_norms residual = is_finite(best) ? vouched(best) : best->residual;
    outcome->residual = residual.plain / c->rhs.plain;
    outcome->scaled_residual = solver->scaling.weights ? residual.second / c->rhs.plain : 0;
    outcome->stray = best->stray / c->rhs.plain;
    outcome->nearly_null = c->residual_nullity < 1e-2;
    outcome->at_floor = is_at_floor(solver, c, best) && !has_converged(solver, c);
    outcome->floor = hsp_deciding_norm(solver, best->floor) / hsp_deciding_norm(solver, c->rhs);
}
