#include "compare.h"

#include "baseline.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An iteration's time is the difference between a long and a short solve, which cancels the start,
 * the final residual and whatever was queued past the stop. */
enum {
    SHORT_SOLVE = 16,
    LONG_SOLVE = 48,
    TEXT_SIZE = 1024
};

/* Rounding alone drives two CG runs apart as they go on, so the short solve gets the close test. */
static const double short_tolerance = 1e-6;
static const double long_tolerance = 0.1;
static const double rounding_level = 1e-12;

/* The baseline, or else our solver with its vectors. */
typedef struct contestant {
    baseline *baseline;
    hsp_solver *solver;
    void *b, *x;
} contestant;

typedef struct outcome {
    double seconds;
    double residual;
    bool complete;
} outcome;

static void solve(const contestant *who, int iterations) {
    if (who->baseline) {
        baseline_solve(who->baseline, iterations);
        return;
    }
    const hsp_status status = hsp_solve(who->solver, who->b, who->x);
    if (status != HSP_NOT_CONVERGED) {
        require(status);
    }
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* The median of the slowest rank's times. Each solve waits for its device. */
static outcome time_solves(const contestant *who, int iterations, int repeats) {
    if (who->solver) {
        char options[TEXT_SIZE];
        snprintf(options, sizeof options, "max-iterations=%d", iterations);
        require(hsp_solver_set_options(who->solver, options));
    }
    solve(who, iterations);
    double *seconds = allocate(repeats, sizeof *seconds);
    for (int repeat = 0; repeat < repeats; repeat++) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = MPI_Wtime();
        solve(who, iterations);
        seconds[repeat] = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds, repeats, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    qsort(seconds, repeats, sizeof *seconds, ascending);
    const double median = seconds[repeats / 2];
    free(seconds);
    if (who->baseline) {
        return (outcome){median, baseline_residual(who->baseline), true};
    }
    return (outcome){median, hsp_solver_residual(who->solver),
                     hsp_solver_iterations(who->solver) == iterations};
}

static cJSON *add_result(comparison *self, const char *source, const char *format) {
    cJSON *result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "source", source);
    cJSON_AddStringToObject(result, "op", "cg");
    cJSON_AddNumberToObject(result, "k", 1);
    cJSON_AddStringToObject(result, "precision", "f64");
    cJSON_AddStringToObject(result, "format", format);
    cJSON_AddItemToArray(self->results, result);
    return result;
}

static bool agree(outcome ours, outcome theirs, double tolerance) {
    return fabs(ours.residual - theirs.residual) <= tolerance * theirs.residual + rounding_level;
}

/* Both arrays hold the short solve and then the long one. */
static void judge(cJSON *result, const outcome ours[2], const outcome theirs[2]) {
    const double seconds = (ours[1].seconds - ours[0].seconds) / (LONG_SOLVE - SHORT_SOLVE);
    cJSON_AddNumberToObject(result, "residual", ours[1].residual);
    cJSON_AddNumberToObject(result, "error", fabs(ours[0].residual / theirs[0].residual - 1));
    if (!ours[0].complete || !ours[1].complete) {
        cJSON_AddStringToObject(result, "failed", "the solve stopped before its iteration limit");
    } else if (!agree(ours[0], theirs[0], short_tolerance) ||
               !agree(ours[1], theirs[1], long_tolerance)) {
        cJSON_AddStringToObject(result, "failed", "the residual is not that of the baseline");
    } else if (seconds <= 0) {
        cJSON_AddStringToObject(result, "failed",
                                "the long solve was no slower than the short one");
    } else {
        cJSON_AddNumberToObject(result, "time_us", 1e6 * seconds);
    }
}

static hsp_status create_matrix(const hsp_rows *rows, const char *format, hsp_matrix **matrix) {
    char options[TEXT_SIZE];
    if (snprintf(options, sizeof options, "precision=f64 format=%s", format) >= TEXT_SIZE) {
        give_up("a format and its options must be shorter than %d characters", TEXT_SIZE);
    }
    for (char *colon = strchr(options, ':'); colon; colon = strchr(colon, ':')) {
        *colon = ' ';
    }
    return hsp_matrix_create(rows, options, matrix);
}

static void add_chosen_format(cJSON *result, hsp_matrix *matrix) {
    const char *json;
    require(hsp_matrix_report(matrix, &json));
    cJSON *report = cJSON_Parse(json);
    cJSON_AddItemToObject(result, "chosen", cJSON_DetachItemFromObject(report, "format"));
    cJSON_Delete(report);
}

void compare_on_source(comparison *self, const char *source) {
    hsp_rows *rows;
    require(hsp_rows_load(self->context, source, &rows));
    if (hsp_rows_global_size(rows, HSP_AXIS_ROWS) != hsp_rows_global_size(rows, HSP_AXIS_COLUMNS)) {
        give_up("%s is not square", source);
    }
    const int64_t n = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    const int64_t first = hsp_rows_first_index(rows, HSP_AXIS_ROWS);
    double *b = allocate(n, sizeof *b);
    for (int64_t i = 0; i < n; i++) {
        b[i] = 1 + (double)((first + i) % 7) / 8;
    }

    const contestant rival = {.baseline = baseline_create(rows, b)};
    outcome theirs[2];
    theirs[0] = time_solves(&rival, SHORT_SOLVE, self->repeats);
    theirs[1] = time_solves(&rival, LONG_SOLVE, self->repeats);
    judge(add_result(self, source, baseline_name), theirs, theirs);
    baseline_destroy(rival.baseline);

    contestant us = {0};
    require(hsp_alloc(self->context, n * sizeof *b, &us.b));
    require(hsp_alloc(self->context, n * sizeof *b, &us.x));
    require(hsp_copy(self->context, us.b, b, n * sizeof *b));
    for (int format = 0; format < self->format_count; format++) {
        cJSON *result = add_result(self, source, self->formats[format]);
        hsp_matrix *matrix;
        const hsp_status status = create_matrix(rows, self->formats[format], &matrix);
        if (status == HSP_ERROR_DECLINED || status == HSP_ERROR_UNAVAILABLE) {
            cJSON_AddStringToObject(result, "declined", hsp_last_error());
            continue;
        }
        require(status);
        add_chosen_format(result, matrix);
        require(hsp_solver_create(matrix, "method=cg precond=jacobi rtol=0", &us.solver));
        outcome ours[2];
        ours[0] = time_solves(&us, SHORT_SOLVE, self->repeats);
        ours[1] = time_solves(&us, LONG_SOLVE, self->repeats);
        judge(result, ours, theirs);
        hsp_solver_destroy(us.solver);
        hsp_matrix_destroy(matrix);
    }
    hsp_free(self->context, us.b);
    hsp_free(self->context, us.x);
    free(b);
    hsp_rows_destroy(rows);
}
