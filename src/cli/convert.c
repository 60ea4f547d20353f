#include "cli/display.h"
#include "cli/session.h"

static hsp_status run_convert(session *run) {
    const char *output = run->given->operands[1];
    TRY(session_load(run, output));
    stage_begin(run, "writing");
    TRY(hsp_rows_write(run->rows, output));
    stage_end(run, "run");
    cJSON_AddStringToObject(run->result, "output", output);
    return HSP_OK;
}

static void print_convert(const cJSON *result, FILE *out) {
    show_source(out, result);
    show_ending(out, result, "write");
}

const command convert_command = {
    .name = "convert",
    .operands = "SOURCE OUTPUT",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Write a matrix as Matrix Market (.mtx) or PETSc binary (.petsc)",
    .example = "poisson2d:100 poisson.petsc",
    .scopes = "",
    .presets = "device=cpu",
    .run = run_convert,
    .print = print_convert,
};
