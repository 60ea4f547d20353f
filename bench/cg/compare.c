/* Times a Jacobi CG iteration of the baseline, and of ours with each format. */
#include "timing.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

const int default_repeats = 7;

/* Rounding alone drives two CG runs apart as they go on, so the short solve gets the close test. */
static const double short_tolerance = 1e-6;
static const double long_tolerance = 0.1;
static const double rounding_level = 1e-12;

static bool agree(double ours, double theirs, double tolerance) {
    return fabs(ours - theirs) <= tolerance * theirs + rounding_level;
}

static void judge(cJSON *result, outcome ours, outcome theirs) {
    cJSON_AddNumberToObject(result, "residual", ours.long_residual);
    cJSON_AddNumberToObject(result, "error", fabs(ours.short_residual / theirs.short_residual - 1));
    if (ours.stopped_early) {
        cJSON_AddStringToObject(result, "failed", "the solve stopped before its iteration limit");
    } else if (!agree(ours.short_residual, theirs.short_residual, short_tolerance) ||
               !agree(ours.long_residual, theirs.long_residual, long_tolerance)) {
        cJSON_AddStringToObject(result, "failed", "the residual is not that of the baseline");
    } else if (ours.seconds <= 0) {
        cJSON_AddStringToObject(result, "failed", "the iterations are lost in the timing's noise");
    } else {
        cJSON_AddNumberToObject(result, "time_us", 1e6 * ours.seconds);
    }
}

static void time_format(const comparison *self, const hsp_rows *rows, const char *format,
                        contestant us, outcome theirs, cJSON *result) {
    static const char with_codelets[] = "crsd-compile=wait "; /* as a long solve has them */
    char options[sizeof with_codelets + OPTIONS_SIZE];
    write_matrix_options(stpcpy(options, with_codelets), format);
    hsp_matrix *matrix;
    const hsp_status status = hsp_matrix_create(rows, options, &matrix);
    if (status == HSP_ERROR_DECLINED || status == HSP_ERROR_UNAVAILABLE) {
        cJSON_AddStringToObject(result, "declined", hsp_last_error());
        return;
    }
    require(status);
    add_chosen_format(result, matrix);

    write_solver_options(options, "method=cg precond=jacobi rtol=0", format);
    require(hsp_solver_create(matrix, options, &us.solver));
    judge(result, time_iteration(&us, self->repeats), theirs);
    hsp_solver_destroy(us.solver);
    hsp_matrix_destroy(matrix);
}

void compare_on_source(comparison *self, const char *source) {
    hsp_rows *rows = load_square(self, source);
    const int64_t n = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    const int64_t first = hsp_rows_first_index(rows, HSP_AXIS_ROWS);
    double *b = allocate(n, sizeof *b);
    for (int64_t i = 0; i < n; i++) {
        b[i] = 1 + (double)((first + i) % 7) / 8;
    }

    const contestant rival = {.baseline = baseline_create(rows, b)};
    const outcome theirs = time_iteration(&rival, self->repeats);
    judge(add_result(self, source, "cg", baseline_name), theirs, theirs);
    baseline_destroy(rival.baseline);

    contestant us = {0};
    require(hsp_alloc(self->context, n * sizeof *b, &us.b));
    require(hsp_alloc(self->context, n * sizeof *b, &us.x));
    require(hsp_copy(self->context, us.b, b, n * sizeof *b));
    for (int i = 0; i < self->format_count; i++) {
        const char *format = self->formats[i];
        time_format(self, rows, format, us, theirs, add_result(self, source, "cg", format));
    }
    hsp_free(self->context, us.b);
    hsp_free(self->context, us.x);
    free(b);
    hsp_rows_destroy(rows);
}
