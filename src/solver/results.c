/* What the last solve came to. */
#include "solver/method.h"

#include <math.h>

/* A failure before a success, and then the larger residual, with NaN the largest. */
const hsp_outcome *hsp_solver_worst(const hsp_solver *solver) {
    const hsp_outcome *worst = solver->outcomes;
    for (const hsp_outcome *next = worst + 1; next < solver->outcomes + solver->columns; next++) {
        const int worse = (next->reason != HSP_CONVERGED) - (worst->reason != HSP_CONVERGED);
        if (worse > 0 ||
            (worse == 0 && (next->residual > worst->residual || isnan(next->residual)))) {
            worst = next;
        }
    }
    return worst;
}

int64_t hsp_solver_iterations(const hsp_solver *solver) {
    int64_t most = 0;
    for (int column = 0; column < solver->columns; column++) {
        if (solver->outcomes[column].iterations > most) {
            most = solver->outcomes[column].iterations;
        }
    }
    return most;
}

double hsp_solver_residual(const hsp_solver *solver) {
    return hsp_solver_worst(solver)->residual;
}

const char *hsp_solver_reason(const hsp_solver *solver) {
    return hsp_reason_name(hsp_solver_worst(solver)->reason);
}

static void add_outcome(cJSON *object, hsp_outcome outcome) {
    cJSON_AddBoolToObject(object, "converged", outcome.reason == HSP_CONVERGED);
    cJSON_AddStringToObject(object, "reason", hsp_reason_name(outcome.reason));
    cJSON_AddNumberToObject(object, "iterations", outcome.iterations);
    cJSON_AddNumberToObject(object, "residual", outcome.residual);
}

hsp_status hsp_solver_report(hsp_solver *solver, const char **json) {
    hsp_outcome overall = *hsp_solver_worst(solver);
    overall.iterations = (int32_t)hsp_solver_iterations(solver);
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "method", solver->method->name);
    cJSON_AddStringToObject(report, "precond", hsp_precond_name(solver->options.precond));
    add_outcome(report, overall);
    cJSON_AddNumberToObject(report, "rtol", hsp_solver_rtol(solver));
    cJSON_AddBoolToObject(report, "graphs", solver->work.graph != NULL);
    cJSON *columns = cJSON_AddArrayToObject(report, "columns");
    for (int column = 0; columns != NULL && column < solver->columns; column++) {
        cJSON *object = cJSON_CreateObject();
        add_outcome(object, solver->outcomes[column]);
        cJSON_AddItemToArray(columns, object);
    }
    return hsp_report_publish(&solver->report, report, json);
}
