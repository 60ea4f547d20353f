#include "compare.h"

#include "timing.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Rounding alone drives two CG runs apart as they go on, so the short solve gets the close test. */
static const double short_tolerance = 1e-6;
static const double long_tolerance = 0.1;
static const double rounding_level = 1e-12;

enum {
    OPTIONS_SIZE = 1024
};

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

static bool is_solver_option(const char *setting) {
    const char *name;
    for (int option = 0; (name = hsp_option_describe(option, HSP_OPTION_NAME)); option++) {
        if (strncmp(setting, name, strlen(name)) == 0 && setting[strlen(name)] == '=') {
            return strcmp(hsp_option_describe(option, HSP_OPTION_SCOPE), "solver") == 0;
        }
    }
    return false;
}

/* Appends the settings of NAME:key=value:key=value that are for the solver, or else the rest. */
static void append_settings(char *options, const char *format, bool for_solver) {
    for (const char *colon = strchr(format, ':'); colon; colon = strchr(colon + 1, ':')) {
        const char *setting = colon + 1;
        if (is_solver_option(setting) == for_solver) {
            sprintf(options + strlen(options), " %.*s", (int)strcspn(setting, ":"), setting);
        }
    }
}

static void add_chosen_format(cJSON *result, hsp_matrix *matrix) {
    const char *json;
    require(hsp_matrix_report(matrix, &json));
    cJSON *report = cJSON_Parse(json);
    cJSON_AddItemToObject(result, "chosen", cJSON_DetachItemFromObject(report, "format"));
    cJSON_Delete(report);
}

static void time_format(const comparison *self, const hsp_rows *rows, const char *format,
                        contestant us, outcome theirs, cJSON *result) {
    if (strlen(format) > OPTIONS_SIZE / 2) {
        give_up("a format and its options may have %d characters", OPTIONS_SIZE / 2);
    }
    char options[OPTIONS_SIZE];
    sprintf(options, "precision=f64 format=%.*s", (int)strcspn(format, ":"), format);
    append_settings(options, format, false);
    hsp_matrix *matrix;
    const hsp_status status = hsp_matrix_create(rows, options, &matrix);
    if (status == HSP_ERROR_DECLINED || status == HSP_ERROR_UNAVAILABLE) {
        cJSON_AddStringToObject(result, "declined", hsp_last_error());
        return;
    }
    require(status);
    add_chosen_format(result, matrix);

    sprintf(options, "method=cg precond=jacobi rtol=0");
    append_settings(options, format, true);
    require(hsp_solver_create(matrix, options, &us.solver));
    judge(result, time_iteration(&us, self->repeats), theirs);
    hsp_solver_destroy(us.solver);
    hsp_matrix_destroy(matrix);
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
    const outcome theirs = time_iteration(&rival, self->repeats);
    judge(add_result(self, source, baseline_name), theirs, theirs);
    baseline_destroy(rival.baseline);

    contestant us = {0};
    require(hsp_alloc(self->context, n * sizeof *b, &us.b));
    require(hsp_alloc(self->context, n * sizeof *b, &us.x));
    require(hsp_copy(self->context, us.b, b, n * sizeof *b));
    for (int i = 0; i < self->format_count; i++) {
        const char *format = self->formats[i];
        time_format(self, rows, format, us, theirs, add_result(self, source, format));
    }
    hsp_free(self->context, us.b);
    hsp_free(self->context, us.x);
    free(b);
    hsp_rows_destroy(rows);
}
