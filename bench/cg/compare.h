/* Times a Jacobi CG iteration of the baseline, and of ours with each format. */
#ifndef HSP_BENCH_COMPARE_H
#define HSP_BENCH_COMPARE_H

#include <cjson/cJSON.h>
#include <halosparse.h>

enum {
    MOST_FORMATS = 32
};

typedef struct comparison {
    hsp_context *context;
    const char *formats[MOST_FORMATS]; /* each NAME or NAME:key=value:key=value */
    int format_count;
    int repeats;
    cJSON *results;
} comparison;

/* Collective. Appends the baseline's result, then one per format. A format that does not suit the
 * matrix has "declined" and no time. One whose solve went wrong has "failed" and no time. */
void compare_on_source(comparison *self, const char *source);

#endif
