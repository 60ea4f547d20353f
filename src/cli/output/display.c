#include "cli/output/display.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

figure as_count(double count) {
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%.0f", fmin(count, 1e20));
    figure shown = {""};
    char *next = shown.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return shown;
}

/* Three digits or more, in the largest unit that fits. Each unit is 1000 of the one before. */
static figure with_unit(double value, const char *const *units) {
    for (; value >= 999.5 && units[1] != NULL; units++) {
        value /= 1000;
    }
    figure shown;
    const int decimals = value >= 99.95 || value == floor(value) ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(shown.text, sizeof shown.text, "%.*f %s", decimals, value, *units);
    return shown;
}

figure as_bytes(double bytes) {
    return with_unit(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}

figure as_duration(double seconds) {
    return with_unit(seconds * 1e6, (const char *const[]){"us", "ms", "s", NULL});
}

const char *plural(double count) {
    return count == 1 ? "" : "s";
}

void show(FILE *out, const char *label, const char *format, ...) {
    fprintf(out, "%-11s", label);
    va_list values;
    va_start(values, format);
    vfprintf(out, format, values);
    va_end(values);
    fputc('\n', out);
}

void show_source(FILE *out, const cJSON *result) {
    const cJSON *matrix = json_item(result, "matrix");
    const double entries = json_number(matrix, "nnz");
    show(out, "matrix", "%s: %s x %s, %s %s", json_text(result, "source"),
         as_count(json_number(matrix, "rows")).text, as_count(json_number(matrix, "cols")).text,
         as_count(entries).text, entries == 1 ? "entry" : "entries");
    if (json_item(matrix, "triangle") != NULL) {
        show(out, "note", "it has entries in only the %s triangle, and is taken as it is;",
             json_text(matrix, "triangle"));
        show(out, "", "if that is half of a symmetric matrix, the file must say so");
    }
}

void show_machine(FILE *out, const cJSON *result) {
    const double ranks = json_number(result, "ranks");
    const char *reason = json_text(result, "device_reason");
    show(out, "device", "%s", json_text(result, "device_name"));
    show_reason(out, strcmp(reason, "it was asked for") == 0 ? "" : reason);
    if (ranks > 1) {
        show(out, "ranks", "%.0f, over %s%s", ranks, json_text(result, "transport"),
             cJSON_IsTrue(json_item(result, "shared_gpu")) ? ", sharing a GPU" : "");
    }
}

void show_reason(FILE *out, const char *reason) {
    if (*reason != '\0') {
        show(out, "", "%s", reason);
    }
}

void show_setup(FILE *out, const cJSON *result) {
    show_source(out, result);
    show_machine(out, result);
    if (json_number(result, "ranks") > 1) {
        show(out, "partition", "%s: imbalance %.2f", json_text(result, "partitioner"),
             json_number(result, "imbalance"));
        show_reason(out, json_text(result, "partitioner_reason"));
        const double neighbours = json_number(json_item(result, "neighbours"), "max");
        show(out, "halo", "%s entries; a rank has up to %s per product and %.0f neighbour%s",
             as_count(json_number(result, "halo_entries")).text,
             as_bytes(json_number(json_item(result, "halo_bytes"), "max")).text, neighbours,
             plural(neighbours));
    }
    const char *variant = json_text(result, "variant");
    show(out, "format", "%s%s%s, %s, %s", json_text(result, "format"), *variant ? ", " : "",
         variant, json_text(result, "precision"), as_bytes(json_number(result, "bytes")).text);
    show_reason(out, json_text(result, "format_reason"));
}

void show_phases(FILE *out, const cJSON *phases) {
    if (phases == NULL) {
        return;
    }
    const double products = json_number(phases, "products");
    show(out, "phases", "%-10s %9s %9s %9s  over the ranks, for %s product%s", "", "min", "mean",
         "max", as_count(products).text, plural(products));
    const cJSON *phase;
    cJSON_ArrayForEach(phase, phases) {
        if (cJSON_IsObject(phase)) {
            show(out, "", "%-10s %9s %9s %9s", phase->string,
                 as_duration(json_number(phase, "min")).text,
                 as_duration(json_number(phase, "mean")).text,
                 as_duration(json_number(phase, "max")).text);
        }
    }
}

void show_ending(FILE *out, const cJSON *result, const char *work) {
    const cJSON *seconds = json_item(result, "seconds");
    fprintf(out, "%-11s", "time");
    const cJSON *stage;
    cJSON_ArrayForEach(stage, seconds) {
        fprintf(out, "%s %s%s", stage->next ? stage->string : work,
                as_duration(stage->valuedouble).text, stage->next ? ", " : "\n");
    }
    show_phases(out, json_item(result, "phases"));
    if (json_item(result, "output") != NULL) {
        show(out, "wrote", "%s", json_text(result, "output"));
    }
}
