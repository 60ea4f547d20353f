/* Going through a strategy. A solver stays with the attempt that it has reached, in later solves
 * and for new values too, until the options or the matrix's traits change. */
#include "solver/check.h"

#include <stdio.h>

/* The work space is made for one method and one preconditioner. */
static void adopt(hsp_solver *solver, int index) {
    const hsp_attempt *attempt = &solver->strategy.attempts[index];
    if (attempt->method != solver->method || attempt->precond != solver->precond.ops) {
        hsp_solver_release_workspace(solver);
        solver->version = -1;
    }
    if (attempt->precond != solver->precond.ops) {
        hsp_precond_release(&solver->precond);
    }
    solver->strategy.current = index;
    solver->method = attempt->method;
}

static hsp_status follow_traits(hsp_solver *solver) {
    hsp_strategy *strategy = &solver->strategy;
    hsp_operator *matrix = solver->matrix;
    const bool has_callback = solver->callback.apply != NULL;
    const bool chooses = solver->options.method == HSP_AUTO ||
                         (solver->options.precond == HSP_AUTO && !has_callback);
    const bool usable =
        strategy->count > 0 && !strategy->stale && hsp_current_attempt(solver)->refusal[0] == '\0';
    if (usable && strategy->version == matrix->version) {
        return HSP_OK;
    }
    hsp_traits traits = {0};
    HSP_TRY(chooses ? hsp_measure_traits(matrix, &traits) : HSP_OK);
    if (!usable || memcmp(&traits, &strategy->traits, sizeof traits) != 0) {
        *strategy = (hsp_strategy){.traits = traits};
        hsp_plan_strategy(strategy, &solver->options, has_callback, matrix->split.global_rows,
                          solver->device->ops->gpu != NULL);
        adopt(solver, 0);
    }
    strategy->version = matrix->version;
    return HSP_OK;
}

/* A preconditioner of ours that cannot be set up for one method cannot for any. More patience helps
 * only an attempt that was too slow. And if a method has found the matrix indefinite with Jacobi,
 * only a direct solution can help it. */
static bool rules_out(const hsp_attempt *earlier, const hsp_attempt *attempt) {
    if (earlier->refusal[0] != '\0' && earlier->precond != &hsp_callback_precond) {
        return earlier->precond == attempt->precond;
    }
    if (earlier->method != attempt->method || !hsp_was_tried(earlier)) {
        return false;
    }
    if (earlier->precond == attempt->precond) {
        return earlier->reason != HSP_TOO_SLOW;
    }
    return earlier->reason == HSP_INDEFINITE && earlier->precond->apply == NULL &&
           !attempt->precond->direct;
}

static bool is_hopeless(const hsp_strategy *strategy, const hsp_attempt *attempt) {
    bool hopeless = false;
    for (const hsp_attempt *earlier = strategy->attempts; earlier < attempt; earlier++) {
        hopeless |= rules_out(earlier, attempt);
    }
    return hopeless;
}

static bool move_on(hsp_solver *solver) {
    const hsp_strategy *strategy = &solver->strategy;
    for (int next = strategy->current + 1; next < strategy->count; next++) {
        if (!is_hopeless(strategy, &strategy->attempts[next])) {
            adopt(solver, next);
            return true;
        }
    }
    return false;
}

/* Only a probe can tell whether the caller's preconditioner suits a method that auto has chosen. */
static hsp_status check_callback(hsp_solver *solver) {
    const hsp_strategy *strategy = &solver->strategy;
    const bool doubtful = solver->callback.apply != NULL && solver->method->symmetric &&
                          strategy->current + 1 < strategy->count &&
                          hsp_current_attempt(solver)->reason == HSP_RUNNING &&
                          solver->options.norm != HSP_NORM_NATURAL;
    bool symmetric = true;
    HSP_TRY(doubtful ? hsp_probe_preconditioner(solver, &symmetric) : HSP_OK);
    return symmetric ? HSP_OK : hsp_fail(HSP_ERROR_DECLINED, "the preconditioner is not symmetric");
}

/* Sets `refused` if another attempt might not fail in the same way. */
static hsp_status set_up_attempt(hsp_solver *solver, int k, bool *refused) {
    hsp_context *context = solver->matrix->context;
    hsp_attempt *attempt = &solver->strategy.attempts[solver->strategy.current];
    attempt->refusal[0] = '\0';
    hsp_status status = hsp_workspace_prepare(solver, solver->method->one_column ? 1 : k);
    *refused = status != HSP_OK && solver->precond.ops == NULL;
    if (status == HSP_OK) {
        status = check_callback(solver);
        *refused = status == HSP_ERROR_DECLINED;
    }
    if (*refused) {
        snprintf(attempt->refusal, sizeof attempt->refusal, "%s", hsp_last_error());
        *refused = hsp_team_all(&context->team, context->device->status == HSP_OK) &&
                   !hsp_team_is_lost(&context->team);
    }
    return status;
}

static hsp_status set_up_next_possible(hsp_solver *solver, int k, bool *refused) {
    hsp_status status = set_up_attempt(solver, k, refused);
    while (*refused && move_on(solver)) {
        status = set_up_attempt(solver, k, refused);
    }
    return status;
}

hsp_status hsp_solver_prepare(hsp_solver *solver, int k) {
    bool refused;
    HSP_TRY(hsp_operator_check_values(solver->given));
    HSP_TRY(hsp_solver_choose_order(solver));
    HSP_TRY(follow_traits(solver));
    return set_up_next_possible(solver, k, &refused);
}

void hsp_begin_attempts(hsp_solver *solver) {
    hsp_strategy *strategy = &solver->strategy;
    if (strategy->has_solved) {
        strategy->first_reported = strategy->current;
        strategy->attempts[strategy->current].iterations = 0;
        for (int later = strategy->current + 1; later < strategy->count; later++) {
            strategy->attempts[later].refusal[0] = '\0';
        }
    }
    strategy->has_solved = false;
}

/* Whether another method or preconditioner could do better. None can pass the iteration limit or
 * the rounding floor, or remove the stray part of b. */
static bool could_do_better(const hsp_outcome *outcome) {
    return outcome->reason != HSP_CONVERGED && outcome->reason != HSP_ITERATION_LIMIT &&
           outcome->reason != HSP_INTERRUPTED && !outcome->at_floor &&
           outcome->stray < outcome->residual / 2 && isfinite(outcome->residual);
}

/* If nothing stronger can be set up, the solver returns to what it had, and gives that all the time
 * that it needs. */
static hsp_status escalate(hsp_solver *solver, bool slow, bool *again) {
    hsp_strategy *strategy = &solver->strategy;
    const int last = strategy->current;
    const int k = solver->work.k;
    hsp_attempt *attempt = &strategy->attempts[last];
    if (!attempt->precond->direct && move_on(solver)) {
        bool refused;
        const hsp_status status = set_up_next_possible(solver, k, &refused);
        *again = !refused;
        if (*again) {
            return status;
        }
        adopt(solver, last);
    }
    *again = slow;
    attempt->patience = 0;
    return HSP_OK;
}

hsp_status hsp_review_attempt(hsp_solver *solver, int32_t iterations, bool *again) {
    hsp_attempt *attempt = &solver->strategy.attempts[solver->strategy.current];
    const hsp_outcome *outcomes = solver->outcomes + solver->first_column;
    const hsp_outcome *worst = hsp_worst_outcome(outcomes, solver->work.k);
    attempt->reason = worst->reason;
    attempt->residual = worst->residual;
    attempt->iterations += iterations;
    solver->strategy.has_solved = true;

    bool slow = false;
    *again = false;
    for (int column = 0; column < solver->work.k; column++) {
        *again |= could_do_better(&outcomes[column]);
        slow |= outcomes[column].reason == HSP_TOO_SLOW;
    }
    const bool slow_as_built = slow && !solver->precond.aged;
    if (*again && solver->precond.can_strengthen && !solver->unsymmetric && !slow_as_built) {
        solver->precond.ops->strengthen(&solver->precond);
        return HSP_OK;
    }
    return *again ? escalate(solver, slow, again) : HSP_OK;
}

void hsp_report_attempts(const hsp_strategy *strategy, cJSON *report) {
    cJSON *list = cJSON_AddArrayToObject(report, "attempts");
    for (int i = strategy->first_reported; list != NULL && i < strategy->count; i++) {
        const hsp_attempt *attempt = &strategy->attempts[i];
        if (!hsp_was_tried(attempt)) {
            continue;
        }
        cJSON *object = cJSON_CreateObject();
        hsp_describe_attempt(attempt, object);
        if (attempt->refusal[0] != '\0') {
            cJSON_AddStringToObject(object, "reason", "refused");
            cJSON_AddStringToObject(object, "refusal", attempt->refusal);
        } else {
            cJSON_AddStringToObject(
                object, "reason",
                attempt->reason == HSP_TOO_SLOW ? "too-slow" : hsp_reason_name(attempt->reason));
            cJSON_AddNumberToObject(object, "iterations", attempt->iterations);
            cJSON_AddNumberToObject(object, "residual", attempt->residual);
        }
        cJSON_AddItemToArray(list, object);
    }
}
