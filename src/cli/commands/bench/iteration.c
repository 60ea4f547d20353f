/* Times one iteration of a solver. Two solves run with different limits on their iterations, and
 * the difference of their times is divided by that of the limits. So the start and the final check,
 * which both have, cancel.
 *
 * Both solves must reach their limits: iterations that are queued after an early stop do nothing,
 * and would make the time too short. The solver replays iterations in chunks, so the limits differ
 * by whole chunks where they can. */
#include "cli/commands/bench/trial.h"
#include "cli/output/json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK = 16,
    STEP = CHUNK / 2,
    LONG_LIMIT = 3 * CHUNK,
    LEAST_PAIRS = 3,
    MOST_PAIRS = 255
};

static hsp_status solve(const trial *current) {
    const probe *vectors = &current->vectors;
    const hsp_status status = hsp_solve_many(current->run->solver, vectors->layout, vectors->k,
                                             vectors->x, vectors->ldx, vectors->y, vectors->ldy);
    return status == HSP_NOT_CONVERGED ? HSP_OK : status;
}

/* The iterations that every column did, less the last unless the limit ended it. */
static hsp_status count_iterations(const trial *current, int *done) {
    const char *text = NULL;
    cJSON *report;
    TRY(agree(hsp_solver_report(current->run->solver, &text)));
    TRY(json_parse(text, &report));
    double fewest = json_number(report, "iterations");
    const cJSON *column;
    cJSON_ArrayForEach(column, json_item(report, "columns")) {
        const bool early = strcmp(json_text(column, "reason"), "iteration-limit") != 0;
        fewest = fmin(fewest, json_number(column, "iterations") - early);
    }
    *done = (int)fewest;
    json_copy(current->result, "method", report, "method");
    json_copy(current->result, "precond", report, "precond");
    json_copy(current->result, "graphs", report, "graphs");
    json_copy(current->result, "residual", report, "residual");
    cJSON_Delete(report);
    return HSP_OK;
}

/* The tolerance stops a solve just short of the rounding level, where it would restart. */
static hsp_status time_solve(const trial *current, int limit, double *seconds, int *done) {
    const double rtol = 32 * (current->vectors.size == sizeof(double) ? DBL_EPSILON : FLT_EPSILON);
    char options[96];
    snprintf(options, sizeof options, "guess=zero keep=last rtol=%g atol=0 max-iterations=%d", rtol,
             limit);
    TRY(hsp_solver_set_options(current->run->solver, options));
    TRY(time_batch(current, solve, 1, seconds));
    return count_iterations(current, done);
}

/* Finds the limit of the longer solve: LONG_LIMIT, or less if the solve stops before that. These
 * solves also serve as the warm-up. */
static hsp_status find_long_limit(const trial *current, int *limit) {
    const hsp_solver *solver = current->run->solver;
    for (*limit = LONG_LIMIT; *limit >= CHUNK;) {
        double seconds;
        int done;
        TRY(time_solve(current, *limit, &seconds, &done));
        if (!isfinite(hsp_solver_residual(solver))) {
            return fail(HSP_ERROR_SYSTEM, "the residual is not finite after %" PRId64 " iterations",
                        hsp_solver_iterations(solver));
        }
        if (done >= *limit) {
            return HSP_OK;
        }
        *limit = done / STEP * STEP;
    }
    return fail(HSP_ERROR_DECLINED,
                "the solve stops too soon to time: %s after %" PRId64 " iterations",
                hsp_solver_reason(solver), hsp_solver_iterations(solver));
}

static hsp_status time_exactly(const trial *current, int limit, double *seconds) {
    int done;
    TRY(time_solve(current, limit, seconds, &done));
    if (done != limit) {
        return fail(HSP_ERROR_DECLINED, "a solve limited to %d iterations did %d", limit, done);
    }
    return HSP_OK;
}

/* An iteration must be the same work on every matrix, so auto is not the default here. */
static hsp_status create_solver(const trial *current) {
    session *run = current->run;
    const char *own = current->entry->solver_options;
    char *options;
    if (asprintf(&options, "%s %s %s", run->given->named & option_bit("method") ? "" : "method=cg",
                 run->given->named & option_bit("precond") ? "" : "precond=jacobi",
                 own ? own : "") < 0) {
        options = NULL;
    }
    hsp_status status = agree(options ? HSP_OK : out_of_memory("options"));
    status = status ? status : hsp_solver_create(run->matrix, options, &run->solver);
    free(options);
    return status;
}

hsp_status measure_iteration(trial *current) {
    TRY(check_product(current, NULL));
    TRY(create_solver(current));
    int long_limit;
    TRY(find_long_limit(current, &long_limit));
    const int short_limit = long_limit % CHUNK == 0 && long_limit > CHUNK ? CHUNK : STEP;

    double differences[MOST_PAIRS];
    double difference = 0;
    double spent = 0;
    int pairs = 0;
    while (pairs < MOST_PAIRS &&
           (pairs < LEAST_PAIRS || spent < current->seconds || difference <= 0)) {
        double short_time;
        double long_time;
        TRY(time_exactly(current, short_limit, &short_time));
        TRY(time_exactly(current, long_limit, &long_time));
        spent += short_time + long_time;
        differences[pairs++] = long_time - short_time;
        difference = median(differences, pairs);
    }
    if (difference <= 0) {
        return fail(HSP_ERROR_DECLINED, "the iterations are lost in the noise of the timing");
    }
    cJSON_AddNumberToObject(current->result, "iterations", long_limit);
    cJSON_AddNumberToObject(current->result, "time_us",
                            1e6 * difference / (long_limit - short_limit));
    return HSP_OK;
}
