#include "cli/output/display.h"
#include "cli/session/session.h"

#include <limits.h>

enum {
    PARTS,
    OUTPUT
};

static hsp_status run_partition(session *run) {
    const char *output = run->given->values[OUTPUT];
    int parts;
    if (run->given->values[PARTS] == NULL) {
        return fail(HSP_ERROR_INPUT, "partition needs --parts N");
    }
    TRY(parse_count("parts", run->given->values[PARTS], INT_MAX, &parts));
    TRY(session_load(run, output));

    const char *report;
    stage_begin(run, "partitioning");
    TRY(hsp_rows_plan_partition(run->rows, parts, NULL, output, &report));
    stage_end(run, "partition");
    if (output != NULL) {
        cJSON_AddStringToObject(run->result, "output", output);
    }
    return json_merge(run->result, report);
}

static void print_partition(const cJSON *result, FILE *out) {
    const double parts = json_number(result, "parts");
    show_source(out, result);
    show(out, "partition", "%s, %s part%s", json_text(result, "partitioner"), as_count(parts).text,
         plural(parts));
    show_reason(out, json_text(result, "partitioner_reason"));
    show(out, "edge cut", "%s", as_count(json_number(result, "edge_cut")).text);
    show(out, "halo", "%s", as_count(json_number(result, "halo_entries")).text);
    show(out, "imbalance", "%.3f", json_number(result, "imbalance"));
    show_ending(out, result, "partition");
}

const command partition_command = {
    .name = "partition",
    .operands = "SOURCE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Split a matrix into parts, and report the quality",
    .example = "cloud:32 --parts 8 -o cloud.part",
    .scopes = "partition",
    .presets = "device=cpu",
    .flags = {[PARTS] = {"parts", 0, "N", "The number of parts, whatever the ranks. Required."},
              [OUTPUT] = {"output", 'o', "FILE",
                          "Write one part number per row, as METIS does. --partition-file reads "
                          "it."}},
    .writes = HSP_WRITE_PARTITION,
    .run = run_partition,
    .print = print_partition,
};
