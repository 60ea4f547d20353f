#include "cli/bench/trial.h"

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
    MPI_Barrier(MPI_COMM_WORLD);
    hsp_status status = hsp_timer_start(context);
    for (int64_t i = 0; i < count; i++) {
        const hsp_status worked = work(current);
        status = status == HSP_OK ? worked : status;
    }
    TRY(agree(status == HSP_OK ? hsp_timer_stop(context, seconds) : status));
    *seconds = largest_of_ranks(*seconds);
    return HSP_OK;
}

hsp_status time_calls(const trial *current, timed_work work) {
    /* The search for a batch that takes a tenth of the time is the warm-up. */
    const double target = current->seconds / (MOST_BATCHES + 1);
    int64_t count = 1;
    for (;;) {
        double seconds;
        TRY(time_batch(current, work, count, &seconds));
        if (seconds >= 0.7 * target) {
            break;
        }
        count = (int64_t)ceil((double)count * fmin(16, target / seconds));
    }

    double samples[MOST_BATCHES];
    int batches = 0;
    double spent = 0;
    while (batches < LEAST_BATCHES || (batches < MOST_BATCHES && spent < current->seconds)) {
        TRY(time_batch(current, work, count, &samples[batches]));
        spent += samples[batches++];
    }
    cJSON_AddNumberToObject(current->result, "time_us",
                            1e6 * median(samples, batches) / (double)count);
    return HSP_OK;
}
