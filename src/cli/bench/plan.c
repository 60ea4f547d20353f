#include "cli/bench/plan.h"

#include <stdlib.h>
#include <string.h>

const char *const operation_names[OP_COUNT] = {"spmv", "spmm", "cg", "update"};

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

static void schedule(plan *made, operation op, int k) {
    int index = 0;
    while (index < made->heat_count && made->heats[index].k != k) {
        index++;
    }
    made->heat_count += index == made->heat_count;
    made->heats[index].k = k;
    made->heats[index].runs[op] = true;
    made->updates |= op == OP_UPDATE;
}

static hsp_status plan_heats(const list *names, const list *widths, plan *made) {
    bool widths_used = false;
    for (int i = 0; i < names->count; i++) {
        operation op = OP_SPMV;
        while (op < OP_COUNT && strcmp(names->items[i], operation_names[op]) != 0) {
            op++;
        }
        if (op == OP_COUNT) {
            return fail(HSP_ERROR_INPUT,
                        "--op cannot be '%s'; the choices are spmv, spmm, cg, update",
                        names->items[i]);
        }
        if (widths->count == 0 || op == OP_SPMV || op == OP_UPDATE) {
            schedule(made, op, op == OP_SPMM ? 32 : 1);
            continue;
        }
        widths_used = true;
        for (int j = 0; j < widths->count; j++) {
            int k;
            TRY(parse_count("k", widths->items[j], MOST_COLUMNS, &k));
            schedule(made, op, k);
        }
    }
    return widths_used || widths->count == 0
               ? HSP_OK
               : fail(HSP_ERROR_INPUT, "--k has no effect without --op spmm or --op cg");
}

static hsp_status plan_operations(const char *ops, const char *ks, plan *made) {
    list names = {0};
    list widths = {0};
    hsp_status status = split(ops ? ops : ks ? "spmm" : "spmv", ",", &names);
    if (status == HSP_OK && ks != NULL) {
        status = split(ks, ",", &widths);
    }
    if (status == HSP_OK) {
        status = plan_heats(&names, &widths, made);
    }
    free(names.storage);
    free(widths.storage);
    return status;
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
    TRY(plan_operations(values[BENCH_OP], values[BENCH_K], made));
    TRY(plan_precisions(values[BENCH_PRECISION], made));
    return plan_formats(values[BENCH_FORMATS] ? values[BENCH_FORMATS] : values[BENCH_FORMAT], made);
}

void plan_release(plan *made) {
    for (int i = 0; i < made->formats.count; i++) {
        free(made->contenders[i].matrix_options);
        free(made->contenders[i].solver_options);
    }
    free(made->formats.storage);
    free(made->precisions.storage);
}
