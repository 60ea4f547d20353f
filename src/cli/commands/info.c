#include "cli/output/display.h"
#include "cli/session/session.h"

#include <math.h>
#include <string.h>

static hsp_status run_info(session *run) {
    TRY(session_load(run, NULL));
    describe_triangle(json_item(run->result, "matrix"), run->rows);
    TRY(session_partition(run, run->result));
    const char *survey;
    stage_begin(run, "surveying");
    TRY(hsp_matrix_survey(run->rows, NULL, &survey));
    stage_end(run, "run");
    return json_merge(run->result, survey);
}

static void show_attributes(FILE *out, const cJSON *attributes) {
    const cJSON *attribute;
    cJSON_ArrayForEach(attribute, attributes) {
        const double value = attribute->valuedouble;
        fprintf(out, "  %-28s", attribute->string);
        if (cJSON_IsBool(attribute)) {
            fprintf(out, "%14s\n", cJSON_IsTrue(attribute) ? "yes" : "no");
        } else if (cJSON_IsNumber(attribute) && value >= 0 && value == floor(value)) {
            fprintf(out, "%14s\n", as_count(value).text);
        } else {
            fprintf(out, "%14.4g\n", cJSON_GetNumberValue(attribute));
        }
    }
}

static void show_formats(FILE *out, const cJSON *formats, const char *chosen) {
    fprintf(out, "  %-14s %10s %12s %9s\n", "format", "bytes", "bytes/entry", "padding");
    const cJSON *format;
    cJSON_ArrayForEach(format, formats) {
        const char *name = json_text(format, "format");
        fprintf(out, "%c %-14s ", strcmp(name, chosen) == 0 ? '*' : ' ', name);
        if (json_item(format, "declined") != NULL) {
            fprintf(out, "declined: %s\n", json_text(format, "declined"));
        } else {
            fprintf(out, "%10s %12.2f %8.1f%%  %s\n", as_bytes(json_number(format, "bytes")).text,
                    json_number(format, "bytes_per_entry"), 100 * json_number(format, "padding"),
                    json_text(format, "variant"));
        }
    }
}

static void print_info(const cJSON *result, FILE *out) {
    show_source(out, result);
    show_machine(out, result);
    if (json_number(result, "ranks") > 1) {
        show(out, "partition", "%s: imbalance %.2f", json_text(result, "partitioner"),
             json_number(result, "imbalance"));
    }
    fputc('\n', out);
    show_attributes(out, json_item(result, "attributes"));
    fputc('\n', out);
    show_formats(out, json_item(result, "formats"), json_text(result, "chosen"));
    fputc('\n', out);
    show(out, "chosen", "%s: %s", json_text(result, "chosen"), json_text(result, "reason"));
    const cJSON *solver = json_item(result, "solver");
    if (solver != NULL) {
        show(out, "solver", "%s, preconditioner %s: %s", json_text(solver, "method"),
             json_text(solver, "precond"), json_text(solver, "why"));
    }
}

const command info_command = {
    .name = "info",
    .operands = "SOURCE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show a matrix's attributes, each format's cost, and what a solve would try",
    .example = "elasticity:20",
    .scopes = "context partition matrix",
    .run = run_info,
    .print = print_info,
};
