#include "cli/commands/bench/trial.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_BATCHES = 3,
    MOST_BATCHES = 9
};

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double median(double *samples, int count) {
    qsort(samples, count, sizeof *samples, ascending);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

/* A rank that has failed makes all its calls even so, or its neighbours would wait for it. */
hsp_status time_batch(const trial *current, timed_work work, int64_t count, double *seconds) {
    hsp_context *context = current->run->context;
    *seconds = 0;
    ranks_meet();
    hsp_status status = hsp_timer_start(context);
    for (int64_t i = 0; i < count; i++) {
        const hsp_status worked = work(current);
        status = status == HSP_OK ? worked : status;
    }
    TRY(agree(status == HSP_OK ? hsp_timer_stop(context, seconds) : status));
    *seconds = largest_of_ranks(*seconds);
    return HSP_OK;
}

/* A batch is `count` calls back to back, and should take a tenth of the time allowed. If one takes
 * less than half of that, the count is raised and the samples so far are dropped. So a slow first
 * call cannot leave the batches too short. The first batch that is long enough is the warm-up. */
hsp_status time_calls(const trial *current, timed_work work) {
    const double target = current->seconds / (MOST_BATCHES + 1);
    double samples[MOST_BATCHES];
    double spent = 0;
    int batches = 0;
    int64_t count = 1;
    bool warm = false;
    while (batches < LEAST_BATCHES || (batches < MOST_BATCHES && spent < current->seconds)) {
        double seconds;
        TRY(time_batch(current, work, count, &seconds));
        if (seconds < target / 2) {
            count = (int64_t)ceil((double)count * fmin(64, target / seconds));
            spent = 0;
            batches = 0;
        } else if (warm) {
            spent += seconds;
            samples[batches++] = seconds;
        }
        warm = seconds >= target / 2;
    }
    cJSON_AddNumberToObject(current->result, "time_us",
                            1e6 * median(samples, batches) / (double)count);
    return HSP_OK;
}
