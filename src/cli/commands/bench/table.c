#include "cli/commands/bench/trial.h"
#include "cli/output/display.h"
#include "cli/output/progress.h"

#include <string.h>
#include <sys/param.h>

enum {
    LINE_SIZE = 4096
};

/* Such as "spmm k=8 row-major f32". */
static figure name_operation(const cJSON *result) {
    char columns[24] = "";
    if (json_number(result, "k") > 1) {
        snprintf(columns, sizeof columns, " k=%.0f %s", json_number(result, "k"),
                 json_text(result, "layout"));
    }
    figure name;
    snprintf(name.text, sizeof name.text, "%s%s %s", json_text(result, "op"), columns,
             json_text(result, "precision"));
    return name;
}

static void write_figures(FILE *out, const cJSON *result) {
    if (json_item(result, "time_us") == NULL) {
        const char *key = json_item(result, "declined") ? "declined" : "failed";
        fprintf(out, "%s: %s", key, json_text(result, key));
        return;
    }
    fprintf(out, "%11.2f us  set-up %7s  %7s  error %.0e", json_number(result, "time_us"),
            as_duration(json_number(result, "setup_ms") / 1e3).text,
            as_bytes(json_number(result, "bytes")).text, json_number(result, "error"));
    if (json_item(result, "solve_ms") != NULL) {
        fprintf(out, "  solve %s, again %s",
                as_duration(json_number(result, "solve_ms") / 1e3).text,
                as_duration(json_number(result, "again_ms") / 1e3).text);
    }
    if (json_item(result, "residual") != NULL) {
        fprintf(out, "  residual %.2e after %.0f", json_number(result, "residual"),
                json_number(result, "iterations"));
    }
    if (json_item(result, "from_host_us") != NULL) {
        fprintf(out, "  from the host %s, copy %s",
                as_duration(json_number(result, "from_host_us") / 1e6).text,
                as_duration(json_number(result, "copy_us") / 1e6).text);
    }
    if (json_item(result, "first_update_ms") != NULL) {
        fprintf(out, "  first %s", as_duration(json_number(result, "first_update_ms") / 1e3).text);
    }
    if (json_item(result, "rebuild_ms") != NULL) {
        fprintf(out, "  rebuild %s", as_duration(json_number(result, "rebuild_ms") / 1e3).text);
    }
    const char *chosen = json_text(result, "chosen");
    if (strncmp(json_text(result, "format"), chosen, strlen(chosen)) != 0) {
        fprintf(out, "  %s", chosen);
    }
    if (*json_text(result, "variant") != '\0') {
        fprintf(out, "  (%s)", json_text(result, "variant"));
    }
}

void announce_result(const cJSON *result) {
    char line[LINE_SIZE] = "";
    FILE *out = fmemopen(line, sizeof line - 1, "w");
    if (out != NULL) {
        fprintf(out, "%s  %-10s  %-13s ", json_text(result, "source"), name_operation(result).text,
                json_text(result, "format"));
        write_figures(out, result);
        fclose(out);
        progress_line(line);
    }
}

static bool comparable(const cJSON *one, const cJSON *other) {
    return strcmp(json_text(one, "source"), json_text(other, "source")) == 0 &&
           strcmp(name_operation(one).text, name_operation(other).text) == 0;
}

/* The results that compete with the first, and a star for the fastest. */
static void print_group(FILE *out, const cJSON *first) {
    int width = 0;
    const cJSON *fastest = NULL;
    for (const cJSON *result = first; result != NULL; result = result->next) {
        if (comparable(first, result)) {
            width = MAX(width, (int)strlen(json_text(result, "format")));
            if (json_item(result, "time_us") != NULL &&
                !(json_number(fastest, "time_us") <= json_number(result, "time_us"))) {
                fastest = result;
            }
        }
    }
    fprintf(out, "\n%s, %s rows, %s entries: %s\n", json_text(first, "source"),
            as_count(json_number(first, "rows")).text, as_count(json_number(first, "nnz")).text,
            name_operation(first).text);
    for (const cJSON *result = first; result != NULL; result = result->next) {
        if (comparable(first, result)) {
            fprintf(out, "%c %-*s ", result == fastest ? '*' : ' ', width,
                    json_text(result, "format"));
            write_figures(out, result);
            fputc('\n', out);
            show_phases(out, json_item(result, "phases"));
        }
    }
}

void print_results(const cJSON *result, FILE *out) {
    const cJSON *results = json_item(result, "results");
    if (cJSON_GetArraySize(results) > 0) {
        show_machine(out, result);
    }
    const cJSON *each;
    cJSON_ArrayForEach(each, results) {
        const cJSON *first = results->child;
        while (!comparable(first, each)) {
            first = first->next;
        }
        if (first == each) {
            print_group(out, first);
        }
    }
}
