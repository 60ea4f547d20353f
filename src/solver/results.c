/* What the last solve came to. */
#include "base/arithmetic.h"
#include "comm/entry.h"
#include "solver/method.h"

#include <math.h>

/* A failure before a success, and then the larger residual, with NaN the largest. */
const hsp_outcome *hsp_worst_outcome(const hsp_outcome *outcomes, int count) {
    const hsp_outcome *worst = outcomes;
    for (const hsp_outcome *next = worst + 1; next < outcomes + count; next++) {
        const int worse = (next->reason != HSP_CONVERGED) - (worst->reason != HSP_CONVERGED);
        if (worse > 0 ||
            (worse == 0 && (next->residual > worst->residual || isnan(next->residual)))) {
            worst = next;
        }
    }
    return worst;
}

const hsp_outcome *hsp_solver_worst(const hsp_solver *solver) {
    return hsp_worst_outcome(solver->outcomes, solver->columns);
}

int32_t hsp_most_iterations(const hsp_outcome *outcomes, int count) {
    int32_t most = 0;
    for (int column = 0; column < count; column++) {
        most = HSP_MAX(most, outcomes[column].iterations);
    }
    return most;
}

int64_t hsp_solver_iterations(const hsp_solver *solver) {
    return solver ? hsp_most_iterations(solver->outcomes, solver->columns) : 0;
}

double hsp_solver_residual(const hsp_solver *solver) {
    return solver ? hsp_solver_worst(solver)->residual : NAN;
}

const char *hsp_solver_reason(const hsp_solver *solver) {
    return hsp_reason_name(solver ? hsp_solver_worst(solver)->reason : HSP_RUNNING);
}

static int64_t history_length(const hsp_outcome *outcome) {
    return HSP_MIN(outcome->iterations + 1, HSP_HISTORY);
}

hsp_status hsp_solver_keep_history(hsp_solver *solver) {
    hsp_outcome *outcomes = solver->outcomes + solver->first_column;
    const int k = solver->work.k;
    int64_t length = 0;
    for (int column = 0; column < k; column++) {
        length = HSP_MAX(length, history_length(&outcomes[column]));
    }
    double *by_iteration = HSP_ARRAY(&solver->results, double, length *k);
    double *by_column = HSP_ARRAY(&solver->results, double, length *k);
    HSP_TRY(solver->results.status);
    HSP_TRY(hsp_device_transfer(solver->device, by_iteration, solver->work.history,
                                length * k * sizeof(double)));
    for (int column = 0; column < k; column++) {
        hsp_outcome *outcome = &outcomes[column];
        double *history = by_column + column * length;
        history[0] = outcome->first_norm;
        for (int64_t i = 1; i < history_length(outcome); i++) {
            const bool of_earlier_attempt = i < outcome->history_length;
            history[i] = of_earlier_attempt ? outcome->history[i] : by_iteration[i * k + column];
        }
        outcome->history = history;
        outcome->history_length = history_length(outcome);
    }
    hsp_arena_drop(&solver->results, by_iteration);
    return HSP_OK;
}

hsp_status hsp_solver_history(const hsp_solver *solver, int column, int64_t *count,
                              const double **norms) {
    HSP_REQUIRE(solver);
    HSP_REQUIRE(count);
    HSP_REQUIRE(norms);
    if (column < 0 || column >= solver->columns || solver->outcomes[column].history == NULL) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "column %d has no history; that takes a solve with history=on", column);
    }
    *count = solver->outcomes[column].history_length;
    *norms = solver->outcomes[column].history;
    return HSP_OK;
}

static void add_outcome(cJSON *object, hsp_outcome outcome) {
    cJSON_AddBoolToObject(object, "converged", outcome.reason == HSP_CONVERGED);
    cJSON_AddStringToObject(object, "reason", hsp_reason_name(outcome.reason));
    cJSON_AddNumberToObject(object, "iterations", outcome.iterations);
    cJSON_AddNumberToObject(object, "residual", outcome.residual);
    if (outcome.scaled_residual > 0) {
        cJSON_AddNumberToObject(object, "scaled_residual", outcome.scaled_residual);
    }
    if (outcome.at_floor) {
        cJSON_AddNumberToObject(object, "floor", outcome.floor);
    }
    if (outcome.stray > 0) {
        cJSON_AddNumberToObject(object, "stray", outcome.stray);
    }
}

hsp_status hsp_solver_report(hsp_solver *solver, const char **json) {
    HSP_ENTER(solver);
    HSP_REQUIRE(json);
    hsp_outcome overall = *hsp_solver_worst(solver);
    overall.iterations = (int32_t)hsp_solver_iterations(solver);
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "method", solver->method->name);
    cJSON_AddStringToObject(report, "precond", hsp_current_attempt(solver)->precond->name);
    const bool ordered = solver->matrix != solver->given || solver->given->has_locality;
    cJSON_AddStringToObject(report, "order", ordered ? "locality" : "given");
    if (solver->precond.ops != NULL && solver->precond.ops->report != NULL) {
        solver->precond.ops->report(&solver->precond, report);
    }
    if (solver->null_space.count > 0) {
        cJSON_AddNumberToObject(report, "null_space", solver->null_space.count);
    }
    add_outcome(report, overall);
    hsp_report_attempts(&solver->strategy, report);
    cJSON_AddNumberToObject(report, "rtol", hsp_solver_rtol(solver));
    cJSON_AddBoolToObject(report, "graphs", solver->work.chunk.graph != NULL);
    cJSON *columns = cJSON_AddArrayToObject(report, "columns");
    for (int column = 0; columns != NULL && column < solver->columns; column++) {
        cJSON *object = cJSON_CreateObject();
        add_outcome(object, solver->outcomes[column]);
        cJSON_AddItemToArray(columns, object);
    }
    return hsp_report_publish(&solver->report, report, json);
}
