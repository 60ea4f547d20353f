/* Pieces of the text for people. */
#ifndef HSP_CLI_OUTPUT_DISPLAY_H
#define HSP_CLI_OUTPUT_DISPLAY_H

#include "cli/output/json.h"

/* Returned by value, so that as_count(n).text can stand among the arguments of a printf. */
typedef struct figure {
    char text[40];
} figure;

figure as_count(double count);      /* 1,234,567 */
figure as_bytes(double bytes);      /* 1.23 MB */
figure as_duration(double seconds); /* 1.23 ms */
/* The ending of a plural. */
const char *plural(double count);

/* One line: a label, then text in a column. */
void show(FILE *out, const char *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A line with no label, or nothing if the reason is empty. */
void show_reason(FILE *out, const char *reason);

/* Lines for the parts of a result that several subcommands share. */
void show_source(FILE *out, const cJSON *result);
void show_machine(FILE *out, const cJSON *result);
/* The two above, the partition and the format. */
void show_setup(FILE *out, const cJSON *result);
/* A table, or nothing for NULL. */
void show_phases(FILE *out, const cJSON *phases);
/* The times, with the label of the last one, any phases, and the file that was written. */
void show_ending(FILE *out, const cJSON *result, const char *work);

#endif
