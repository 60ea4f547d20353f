/* Times the way from CSR arrays on the device to a solution. The clock is the host's, since set-up
 * and a solve both wait.
 *
 * The work runs in a session with a context of its own. So the peak of that context's memory
 * belongs to this measurement alone, and its first round finds nothing that an earlier one has
 * cached. */
#include "cli/commands/bench/arrays.h"
#include "cli/commands/bench/trial.h"
#include "cli/output/json.h"
#include "cli/session/dense.h"

#include <stdlib.h>

enum {
    LEAST_ROUNDS = 3,
    MOST_ROUNDS = 9,
    ADVICE_SIZE = 1024
};

typedef enum stage {
    SET_UP,
    FIRST_SOLVE,
    SECOND_SOLVE,
    STAGES
} stage;

typedef struct problem {
    const char *matrix_options;
    csr_arrays arrays;
    int dimensions; /* 0 without coordinates */
    int64_t nodes;
    double *coordinates;
    dense b;
    dense x;
} problem;

/* The source's first right-hand side, or else ones. */
static hsp_status make_rhs(session *run, dense *b) {
    int k;
    double *stored;
    TRY(hsp_rows_stored_rhs(run->rows, &k, &stored));
    pool_adopt(&run->memory, stored);
    TRY(dense_create(run, HSP_AXIS_ROWS, 1, b));
    for (int64_t row = 0; row < dense_count(run, b); row++) {
        b->host[row] = k > 0 ? stored[row * k] : 1;
    }
    return HSP_OK;
}

static hsp_status make_problem(session *run, problem *made) {
    TRY(csr_arrays_create(run->rows, &run->memory, &made->arrays));
    TRY(csr_arrays_upload(run->context, &made->arrays));
    TRY(hsp_rows_stored_coordinates(run->rows, &made->dimensions, &made->nodes,
                                    &made->coordinates));
    pool_adopt(&run->memory, made->coordinates);
    made->x = (dense){.axis = HSP_AXIS_COLUMNS, .k = 1};
    return make_rhs(run, &made->b);
}

static hsp_status set_up(const trial *current, const problem *given) {
    session *run = current->run;
    TRY(csr_arrays_to_matrix(run, given->arrays.on_device, given->matrix_options));
    TRY(hsp_matrix_set_coordinates(run->matrix, given->dimensions, given->nodes,
                                   given->coordinates));
    TRY(hsp_solver_create(run->matrix, current->entry->solver_options, &run->solver));
    TRY(hsp_solver_set_options(run->solver, "guess=zero"));
    return hsp_context_wait(run->context);
}

/* The vectors have the matrix's precision, so they can be made only once there is one. */
static hsp_status upload_vectors(session *run, problem *given) {
    TRY(dense_upload(run, &given->b, "the right-hand side"));
    return dense_reserve(run, &given->x);
}

/* Copies the outcome of the latest solve, and says what was chosen for it. */
static hsp_status describe_solve(const trial *current) {
    static const char *const keys[] = {"method", "precond",   "order",  "attempts",   "amg",
                                       "graphs", "converged", "reason", "iterations", "residual"};
    const char *text = NULL;
    cJSON *report;
    TRY(agree(hsp_solver_report(current->run->solver, &text)));
    TRY(json_parse(text, &report));
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        json_copy(current->result, keys[i], report, keys[i]);
    }
    cJSON_Delete(report);
    return HSP_OK;
}

static hsp_status fail_unconverged(const trial *current) {
    char advice[ADVICE_SIZE];
    snprintf(advice, sizeof advice, "%s", hsp_last_error());
    TRY(describe_solve(current));
    TRY(describe_matrix(current->run, current->result, "chosen"));
    cJSON_DeleteItemFromObjectCaseSensitive(current->result, "bytes"); /* it is not the peak */
    return fail(HSP_ERROR_SYSTEM, "%s", advice);
}

/* Leaves its matrix and solver in the session, in place of those of the round before. */
static hsp_status time_round(const trial *current, problem *given, bool first,
                             double seconds[STAGES]) {
    session *run = current->run;
    hsp_solver_destroy(run->solver);
    hsp_matrix_destroy(run->matrix);
    run->solver = NULL;
    run->matrix = NULL;
    for (stage step = SET_UP; step < STAGES; step++) {
        ranks_meet();
        const double start = MPI_Wtime();
        const hsp_status status = step == SET_UP
                                      ? set_up(current, given)
                                      : hsp_solve(run->solver, given->b.device, given->x.device);
        TRY(status == HSP_NOT_CONVERGED ? fail_unconverged(current) : status);
        seconds[step] = largest_of_ranks(MPI_Wtime() - start);
        if (first && step == SET_UP) {
            TRY(upload_vectors(run, given));
        }
        if (step == FIRST_SOLVE) { /* the second skips the attempts that this one gave up */
            TRY(describe_solve(current));
        }
    }
    return HSP_OK;
}

static void set_number(cJSON *result, const char *key, double value) {
    cJSON_DeleteItemFromObjectCaseSensitive(result, key);
    cJSON_AddNumberToObject(result, key, value);
}

static hsp_status describe_storage(const trial *current) {
    session *run = current->run;
    const char *text = NULL;
    cJSON *report;
    TRY(describe_matrix(run, current->result, "chosen"));
    TRY(agree(hsp_context_report(run->context, &text)));
    TRY(json_parse(text, &report));
    set_number(current->result, "bytes", sum_of_ranks(json_number(report, "peak_bytes")));
    cJSON_Delete(report);
    return HSP_OK;
}

/* The solver's residual comes from the matrix's own product, so that is checked too. */
static hsp_status check_matrix(trial *current) {
    const session *run = current->run;
    TRY(probe_create(run->context, run->rows, &current->vectors));
    TRY(probe_shape(&current->vectors, hsp_matrix_element_size(run->matrix), 1, HSP_ROW_MAJOR));
    return check_product(current, NULL);
}

static hsp_status time_rounds(trial *current, problem *given) {
    double cold[STAGES];
    TRY(time_round(current, given, true, cold));
    double samples[STAGES][MOST_ROUNDS];
    double spent = 0;
    int rounds = 0;
    for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && spent < current->seconds); rounds++) {
        double seconds[STAGES];
        TRY(time_round(current, given, false, seconds));
        for (stage step = SET_UP; step < STAGES; step++) {
            samples[step][rounds] = seconds[step];
            spent += seconds[step];
        }
    }
    TRY(describe_storage(current));
    TRY(check_matrix(current));
    const double setup = median(samples[SET_UP], rounds);
    const double solve = median(samples[FIRST_SOLVE], rounds);
    set_number(current->result, "setup_ms", 1e3 * setup);
    set_number(current->result, "solve_ms", 1e3 * solve);
    set_number(current->result, "again_ms", 1e3 * median(samples[SECOND_SOLVE], rounds));
    set_number(current->result, "cold_ms", 1e3 * (cold[SET_UP] + cold[FIRST_SOLVE]));
    set_number(current->result, "time_us", 1e6 * (setup + solve));
    return HSP_OK;
}

static hsp_status measure_alone(trial *current, const char *matrix_options) {
    session *run = current->run;
    TRY(agree(matrix_options ? HSP_OK : out_of_memory("options")));
    TRY(hsp_context_create(MPI_COMM_WORLD, run->given->options, &run->context));
    run->memory.context = run->context;
    problem given = {.matrix_options = matrix_options};
    TRY(make_problem(run, &given));
    return time_rounds(current, &given);
}

hsp_status measure_solve(trial *current) {
    char *options;
    if (asprintf(&options, "precision=%s %s", json_text(current->result, "precision"),
                 current->entry->matrix_options) < 0) {
        options = NULL;
    }
    const session *outer = current->run;
    session own = {.given = outer->given,
                   .rank = outer->rank,
                   .rows = outer->rows,
                   .result = cJSON_CreateObject()};
    trial alone = {.run = &own,
                   .seconds = current->seconds,
                   .entry = current->entry,
                   .result = current->result};
    const hsp_status status = agree(measure_alone(&alone, options));
    probe_release(&alone.vectors);
    own.rows = NULL; /* they stay the outer session's */
    session_close(&own);
    free(options);
    return status;
}
