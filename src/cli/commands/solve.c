#include "cli/commands/outcome.h"
#include "cli/output/display.h"
#include "cli/session/dense.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    RHS,
    GUESS,
    NULL_SPACE,
    COORDINATES,
    NEAR_NULL_SPACE,
    OUTPUT
};

static hsp_status sum_rows(session *run, dense *b) {
    TRY(dense_create(run, HSP_AXIS_ROWS, 1, b));
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(run->rows, &offsets, &columns, &values);
    const int64_t rows = dense_count(run, b);
#pragma omp parallel for
    for (int64_t row = 0; row < rows; row++) {
        double sum = 0;
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            sum += values[entry];
        }
        b->host[row] = sum;
    }
    return HSP_OK;
}

/* The origin is "file", "source" or "row-sums". */
static hsp_status make_rhs(session *run, dense *b, const char **origin) {
    if (run->given->values[RHS] != NULL) {
        *origin = "file";
        return dense_read(run, HSP_AXIS_ROWS, run->given->values[RHS], b);
    }
    *b = (dense){.axis = HSP_AXIS_ROWS};
    TRY(hsp_rows_stored_rhs(run->rows, &b->k, &b->host));
    pool_adopt(&run->memory, b->host);
    *origin = b->k > 0 ? "source" : "row-sums";
    return b->k > 0 ? HSP_OK : sum_rows(run, b);
}

/* The origin is "file", "source" or "zero". A guess that came with the matrix belongs to the
 * source's own right-hand side, so it is not used with --rhs. */
static hsp_status make_guess(session *run, int k, dense *x, const char **origin) {
    const char *path = run->given->values[GUESS];
    if (path == NULL) {
        *x = (dense){.axis = HSP_AXIS_COLUMNS};
        TRY(run->given->values[RHS] ? HSP_OK : hsp_rows_stored_guess(run->rows, &x->k, &x->host));
        pool_adopt(&run->memory, x->host);
        *origin = x->k == k ? "source" : "zero";
        return x->k == k ? HSP_OK : dense_create(run, HSP_AXIS_COLUMNS, k, x);
    }
    *origin = "file";
    TRY(dense_read(run, HSP_AXIS_COLUMNS, path, x));
    if (x->k != k) {
        return fail(HSP_ERROR_INPUT,
                    "%s: the guess has %d column%s, but the right-hand side has %d", path, x->k,
                    plural(x->k), k);
    }
    return HSP_OK;
}

static hsp_status set_vectors(session *run, const char *path,
                              hsp_status (*set)(hsp_matrix *, int, const double *)) {
    if (path == NULL) {
        return HSP_OK;
    }
    dense vectors;
    TRY(dense_read(run, HSP_AXIS_COLUMNS, path, &vectors));
    return set(run->matrix, vectors.k, vectors.host);
}

/* A generator's coordinates were not asked for, so a partition file may divide their nodes. */
static hsp_status set_coordinates(session *run) {
    int dimensions;
    int64_t nodes;
    double *coordinates;
    const hsp_status status =
        hsp_rows_stored_coordinates(run->rows, &dimensions, &nodes, &coordinates);
    if (status == HSP_ERROR_DECLINED && run->given->values[COORDINATES] == NULL) {
        return HSP_OK;
    }
    TRY(status);
    pool_adopt(&run->memory, coordinates);
    return hsp_matrix_set_coordinates(run->matrix, dimensions, nodes, coordinates);
}

/* Refuses to overwrite the guess's file if the precision has rounded the guess. A solve returns
 * nothing worse than the rounded guess, but that may be worse than what the file holds. */
static hsp_status spare_guess(session *run, const dense *x) {
    const char *const *values = run->given->values;
    struct stat guess;
    struct stat output;
    const bool replaced = values[GUESS] && values[OUTPUT] && stat(values[GUESS], &guess) == 0 &&
                          stat(values[OUTPUT], &output) == 0 && guess.st_dev == output.st_dev &&
                          guess.st_ino == output.st_ino;
    const bool rounded = largest_of_ranks(dense_is_rounded(run, x)) > 0;
    return agree(replaced && rounded
                     ? fail(HSP_ERROR_INPUT,
                            "%s: the output would replace a guess that has more digits than f32; "
                            "name another file",
                            values[OUTPUT])
                     : HSP_OK);
}

static hsp_status set_up(session *run, dense *b, dense *x, bool guessed) {
    TRY(session_set_up(run, b->k));
    stage_begin(run, "setting up");
    TRY(set_vectors(run, run->given->values[NULL_SPACE], hsp_matrix_set_null_space));
    TRY(set_vectors(run, run->given->values[NEAR_NULL_SPACE], hsp_matrix_set_near_null_space));
    TRY(set_coordinates(run));
    TRY(hsp_solver_create(run->matrix, guessed ? "guess=given" : "guess=zero", &run->solver));
    TRY(dense_upload(run, b, "the right-hand side"));
    TRY(guessed ? dense_upload(run, x, "the guess") : dense_reserve(run, x));
    TRY(guessed ? spare_guess(run, x) : HSP_OK);
    stage_end(run, "setup");
    return HSP_OK;
}

static hsp_status run_solve(session *run) {
    dense b;
    dense x;
    const char *origin;
    TRY(session_load(run, run->given->values[OUTPUT]));
    const int64_t rows = hsp_rows_global_size(run->rows, HSP_AXIS_ROWS);
    const int64_t columns = hsp_rows_global_size(run->rows, HSP_AXIS_COLUMNS);
    if (rows != columns) {
        return fail(HSP_ERROR_INPUT,
                    "%s: solve needs a square matrix, and this is %" PRId64 " x %" PRId64,
                    run->given->operands[0], rows, columns);
    }
    describe_triangle(json_item(run->result, "matrix"), run->rows);
    if (run->given->values[COORDINATES] != NULL) {
        TRY(hsp_rows_read_coordinates(run->rows, run->given->values[COORDINATES]));
    }
    TRY(session_partition(run, run->result));
    TRY(make_rhs(run, &b, &origin));
    cJSON_AddStringToObject(run->result, "rhs", origin);
    cJSON_AddNumberToObject(run->result, "k", b.k);
    const char *guess_origin;
    TRY(make_guess(run, b.k, &x, &guess_origin));
    cJSON_AddStringToObject(run->result, "guess", guess_origin);
    TRY(set_up(run, &b, &x, strcmp(guess_origin, "zero") != 0));

    TRY(follow_progress(run));
    stage_begin(run, "solving");
    const hsp_status solved =
        hsp_solve_many(run->solver, HSP_ROW_MAJOR, b.k, b.device, b.k, x.device, x.k);
    if (solved != HSP_NOT_CONVERGED) {
        TRY(solved);
    }
    stage_end(run, "run");
    char advice[1024];
    snprintf(advice, sizeof advice, "%s", hsp_last_error());

    const char *report = NULL;
    TRY(agree(hsp_solver_report(run->solver, &report)));
    TRY(json_merge(run->result, report));
    add_history(run);
    TRY(describe_matrix(run, run->result, "format"));
    TRY(dense_download(run, &x));
    if (strcmp(origin, "row-sums") == 0) {
        cJSON_AddNumberToObject(run->result, "solution_error",
                                dense_norm(run, &x, 1) / sqrt(fmax(1, (double)rows)));
    }
    TRY(dense_write(run, &x, run->given->values[OUTPUT]));
    return solved == HSP_OK ? HSP_OK : fail(solved, "%s", advice);
}

const command solve_command = {
    .name = "solve",
    .operands = "SOURCE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Solve A x = b",
    .example = "poisson3d:64 --rtol 1e-10 -o x.mtx",
    .scopes = "context partition matrix solver",
    .flags =
        {[RHS] = {"rhs", 0, "FILE",
                  "One right-hand side or several. Without it, those that came with the "
                  "matrix, or else A times a vector of ones."},
         [GUESS] = {"guess", 0, "FILE",
                    "Start from this x. Without it, from one that came with the matrix, or "
                    "else from zero."},
         [NULL_SPACE] =
             {"null-space", 0, "FILE",
              "Vectors v with A v = 0, if A is singular. The constants are found without it."},
         [COORDINATES] = {"coordinates", 0, "FILE",
                          "A row for each node of a solid, from which amg takes its rigid-body "
                          "modes."},
         [NEAR_NULL_SPACE] = {"near-null-space", 0, "FILE",
                              "Vectors that A nearly annuls, for amg in place of those modes."},
         [OUTPUT] = {"output", 'o', "FILE",
                     "Write x, or the best one found if it did not converge."}},
    .run = run_solve,
    .print = print_solve,
};
