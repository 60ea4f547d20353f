#include "comparison.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void give_up(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    MPI_Abort(MPI_COMM_WORLD, 2);
    abort();
}

void *allocate(int64_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        give_up("out of host memory");
    }
    return memory;
}

void require(hsp_status status) {
    if (status != HSP_OK) {
        give_up("%s%s", status == HSP_ERROR_UNAVAILABLE ? "cannot run here: " : "",
                hsp_last_error());
    }
}

hsp_rows *load_square(const comparison *self, const char *source) {
    hsp_rows *rows;
    require(hsp_rows_load(self->context, source, &rows));
    if (hsp_rows_global_size(rows, HSP_AXIS_ROWS) != hsp_rows_global_size(rows, HSP_AXIS_COLUMNS)) {
        give_up("%s is not square", source);
    }
    return rows;
}

cJSON *add_result(comparison *self, const char *source, const char *op, const char *format) {
    cJSON *result = cJSON_CreateObject();
    cJSON_AddStringToObject(result, "source", source);
    cJSON_AddStringToObject(result, "op", op);
    cJSON_AddNumberToObject(result, "k", 1);
    cJSON_AddStringToObject(result, "precision", "f64");
    cJSON_AddStringToObject(result, "format", format);
    cJSON_AddItemToArray(self->results, result);
    return result;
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

void add_chosen_format(cJSON *result, hsp_matrix *matrix) {
    const char *json;
    require(hsp_matrix_report(matrix, &json));
    cJSON *report = cJSON_Parse(json);
    cJSON_AddItemToObject(result, "chosen", cJSON_DetachItemFromObject(report, "format"));
    cJSON_Delete(report);
}

void write_matrix_options(char options[OPTIONS_SIZE], const char *format) {
    sprintf(options, "precision=f64 format=%.*s", (int)strcspn(format, ":"), format);
    append_settings(options, format, false);
}

void write_solver_options(char options[OPTIONS_SIZE], const char *wanted, const char *format) {
    sprintf(options, "%s", wanted);
    append_settings(options, format, true);
}

double start_clock(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime();
}

double seconds_since(double start) {
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *samples, int count) {
    qsort(samples, count, sizeof *samples, ascending);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}
