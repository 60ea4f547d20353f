/* Prints one JSON object, with results in the shape of `halosparse bench --json`. */
#include "comparison.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set_formats(comparison *self, char *list) {
    self->format_count = 0;
    while (list) {
        if (self->format_count == MOST_FORMATS) {
            give_up("--formats takes at most %d formats", MOST_FORMATS);
        }
        const char *format = strsep(&list, ",");
        if (strlen(format) > OPTIONS_SIZE / 2) {
            give_up("a format and its options may have %d characters", OPTIONS_SIZE / 2);
        }
        self->formats[self->format_count++] = format;
    }
}

static void set_repeats(comparison *self, const char *text) {
    char *end;
    const long repeats = strtol(text, &end, 10);
    if (*end != '\0' || repeats < 1 || repeats > 1000) {
        give_up("--repeats takes a number from 1 to 1000, not '%s'", text);
    }
    self->repeats = (int)repeats;
}

/* Leaves optind at the first source. */
static void read_flags(comparison *self, int argc, char **argv) {
    static const struct option flags[] = {
        {"formats", required_argument, NULL, 'f'}, {"repeats", required_argument, NULL, 'r'}, {0}};
    int flag;
    while ((flag = getopt_long(argc, argv, "", flags, NULL)) == 'f' || flag == 'r') {
        if (flag == 'f') {
            set_formats(self, optarg);
        } else {
            set_repeats(self, optarg);
        }
    }
    if (flag != -1 || optind == argc) {
        give_up("Usage: %s SOURCE... [--formats A,B:key=value] [--repeats N]", argv[0]);
    }
}

static void print_report(const comparison *self) {
    const char *context;
    require(hsp_context_report(self->context, &context));
    char library[256];
    baseline_describe(library, sizeof library);
    cJSON *report = cJSON_Parse(context);
    cJSON_AddStringToObject(report, "baseline", library);
    cJSON_AddItemToObject(report, "results", self->results);
    char *text = cJSON_PrintUnformatted(report);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!text || (rank == 0 && puts(text) == EOF)) {
        give_up("cannot print the results");
    }
    cJSON_free(text);
    cJSON_Delete(report);
}

int main(int argc, char **argv) {
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    comparison self = {.formats = {"auto"},
                       .format_count = 1,
                       .repeats = default_repeats,
                       .results = cJSON_CreateArray()};
    read_flags(&self, argc, argv);
    require(hsp_context_create(MPI_COMM_WORLD, baseline_context_options, &self.context));
    for (int source = optind; source < argc; source++) {
        compare_on_source(&self, argv[source]);
    }
    print_report(&self);
    hsp_context_destroy(self.context);
    MPI_Finalize();
    return 0;
}
