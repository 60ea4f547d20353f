#include "cli/bench/plan.h"

#include <stdlib.h>
#include <string.h>

const char *const operation_names[OP_COUNT] = {"spmv", "spmm", "cg", "update"};

static hsp_status out_of_memory(void) {
    return fail(HSP_ERROR_MEMORY, "out of host memory for the plan");
}

/* Blanks around an item are dropped. */
static hsp_status split(const char *text, const char *separator, list *made) {
    made->storage = strdup(text);
    if (made->storage == NULL) {
        return out_of_memory();
    }
    for (char *rest = made->storage; rest != NULL;) {
        char *item = strsep(&rest, separator);
        item += strspn(item, " ");
        for (size_t length = strlen(item); length > 0 && item[length - 1] == ' '; length--) {
            item[length - 1] = '\0';
        }
        if (*item == '\0') {
            return fail(HSP_ERROR_INPUT, "the list '%s' has an empty item", text);
        }
        if (made->count == MOST_ITEMS) {
            return fail(HSP_ERROR_INPUT, "a list holds at most %d items", MOST_ITEMS);
        }
        made->items[made->count++] = item;
    }
    return HSP_OK;
}

/* Appends to a string from malloc, or NULL, and checks the result. */
static hsp_status add_option(char **options, const char *key, const char *value) {
    char *longer = NULL;
    size_t length;
    FILE *stream = open_memstream(&longer, &length);
    if (stream == NULL) {
        return out_of_memory();
    }
    fputs(*options ? *options : "", stream);
    write_option(stream, key, value);
    const bool written = fclose(stream) == 0;
    free(*options);
    *options = longer;
    return written ? hsp_options_check(longer) : out_of_memory();
}

static hsp_status add_setting(contender *entry, const char *setting) {
    char key[64];
    const int length = (int)strcspn(setting, "=");
    snprintf(key, sizeof key, "%.*s", length, setting);
    if (setting[length] != '=') {
        return fail(HSP_ERROR_INPUT, "in '%s', '%s' has no value; write FORMAT:key=value",
                    entry->name, setting);
    }
    /* The library explains a key that it does not know. */
    const int option = find_option(key);
    const char *scope = option < 0 ? "matrix" : hsp_option_describe(option, HSP_OPTION_SCOPE);
    const bool for_solver = strcmp(scope, "solver") == 0;
    if (!for_solver && strcmp(scope, "matrix") != 0) {
        return fail(HSP_ERROR_INPUT, "in '%s', %s cannot vary within a run; give it as --%s",
                    entry->name, key, key);
    }
    return add_option(for_solver ? &entry->solver_options : &entry->matrix_options, key,
                      setting + length + 1);
}

static hsp_status add_contender(plan *made, const char *name) {
    contender *entry = &made->contenders[made->contender_count++];
    entry->name = name;
    list words = {0};
    hsp_status status = split(name, ":", &words);
    for (int i = 0; i < words.count && status == HSP_OK; i++) {
        status = i == 0 ? add_option(&entry->matrix_options, "format", words.items[0])
                        : add_setting(entry, words.items[i]);
    }
    free(words.storage);
    return status;
}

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
        TRY(add_contender(made, made->formats.items[i]));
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
    for (int i = 0; i < made->contender_count; i++) {
        free(made->contenders[i].matrix_options);
        free(made->contenders[i].solver_options);
    }
    free(made->formats.storage);
    free(made->precisions.storage);
}
