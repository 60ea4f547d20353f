#include "cli/commands/bench/plan.h"

#include <stdlib.h>
#include <string.h>

const char *const operation_names[OP_COUNT] = {"spmv", "spmm", "cg", "setup", "update", "solve"};
const char *const layout_names[2] = {
    [HSP_ROW_MAJOR] = "row-major", [HSP_COLUMN_MAJOR] = "column-major"};

static hsp_status plan_formats(const char *text, plan *made) {
    if (text != NULL) {
        TRY(split(text, ",", &made->formats));
    }
    const int option = find_option("format");
    for (int i = 0; text == NULL && hsp_option_choice(option, i) != NULL; i++) {
        if (strcmp(hsp_option_choice(option, i), "tune") != 0) {
            made->formats.items[made->formats.count++] = hsp_option_choice(option, i);
        }
    }
    for (int i = 0; i < made->formats.count; i++) {
        TRY(parse_contender(made->formats.items[i], &made->contenders[i]));
    }
    return HSP_OK;
}

static hsp_status plan_precisions(const char *text, plan *made) {
    TRY(split(text ? text : "f64", ",", &made->precisions));
    for (int i = 0; i < made->precisions.count; i++) {
        char *option = NULL;
        const hsp_status status = add_option(&option, "precision", made->precisions.items[i]);
        free(option);
        TRY(status);
    }
    return HSP_OK;
}

bool shares_matrix(const operation_group *operations) {
    bool shares = false;
    for (operation op = OP_SPMV; op < OP_SOLVE; op++) {
        shares |= operations->runs[op];
    }
    return shares;
}

/* One column has only one layout. */
static void schedule(plan *made, operation op, int k, hsp_layout layout) {
    layout = k == 1 ? HSP_ROW_MAJOR : layout;
    operation_group *match = made->groups;
    const operation_group *end = made->groups + made->group_count;
    while (match < end && (match->k != k || match->layout != layout)) {
        match++;
    }
    made->group_count += match == end;
    match->k = k;
    match->layout = layout;
    match->runs[op] = true;
}

static hsp_status plan_widths(plan *made, operation op, const char *ks, const bool *layouts) {
    list widths = {0};
    hsp_status status = split(ks, ",", &widths);
    for (int i = 0; i < widths.count && status == HSP_OK; i++) {
        int k = 1;
        status = parse_count("k", widths.items[i], MOST_COLUMNS, &k);
        for (hsp_layout layout = HSP_ROW_MAJOR; layout <= HSP_COLUMN_MAJOR; layout++) {
            if (layouts[layout]) {
                schedule(made, op, k, layout);
            }
        }
    }
    free(widths.storage);
    return status;
}

static hsp_status plan_groups(const char *ops, const char *ks, const char *layout_text,
                              plan *made) {
    bool wanted[OP_COUNT] = {false};
    bool layouts[2] = {false};
    TRY(parse_choices("op",
                      ops                 ? ops
                      : ks || layout_text ? "spmm"
                                          : "spmv",
                      operation_names, OP_COUNT, wanted));
    TRY(parse_choices("layout", layout_text ? layout_text : "row-major", layout_names, 2, layouts));
    if ((ks != NULL || layout_text != NULL) && !wanted[OP_SPMM] && !wanted[OP_CG]) {
        return fail(HSP_ERROR_INPUT, "--%s has no effect without --op spmm or --op cg",
                    ks ? "k" : "layout");
    }
    made->updates = wanted[OP_UPDATE];
    for (operation op = OP_SPMV; op < OP_COUNT; op++) {
        const char *widths = op == OP_SPMM ? "32" : "1";
        if (ks != NULL && (op == OP_SPMM || op == OP_CG)) {
            widths = ks;
        }
        if (wanted[op]) {
            TRY(plan_widths(made, op, widths, layouts));
        }
    }
    return HSP_OK;
}

hsp_status plan_create(const arguments *given, plan *made) {
    const char *const *values = given->values;
    *made = (plan){0};
    const char *seconds = values[BENCH_SECONDS] ? values[BENCH_SECONDS] : "0.05";
    char *end;
    made->seconds = strtod(seconds, &end);
    if (*end != '\0' || !(made->seconds >= 0 && made->seconds <= 3600)) {
        return fail(HSP_ERROR_INPUT, "--seconds cannot be '%s'; it takes a number from 0 to 3600",
                    seconds);
    }
    if (values[BENCH_FORMATS] != NULL && values[BENCH_FORMAT] != NULL) {
        return fail(HSP_ERROR_INPUT, "give --formats or --format, not both");
    }
    TRY(plan_groups(values[BENCH_OP], values[BENCH_K], values[BENCH_LAYOUT], made));
    TRY(plan_precisions(values[BENCH_PRECISION], made));
    const char *formats = values[BENCH_FORMATS] ? values[BENCH_FORMATS] : values[BENCH_FORMAT];
    const bool only_solves = made->group_count == 1 && !shares_matrix(&made->groups[0]);
    return plan_formats(formats == NULL && only_solves ? "auto" : formats, made);
}

void plan_release(plan *made) {
    for (int i = 0; i < made->formats.count; i++) {
        free(made->contenders[i].matrix_options);
        free(made->contenders[i].solver_options);
    }
    free(made->formats.storage);
    free(made->precisions.storage);
}
