/* An iteration's time is the difference between a long and a short solve, which cancels the start,
 * the final residual and whatever was queued past the stop. */
#ifndef HSP_BENCH_TIMING_H
#define HSP_BENCH_TIMING_H

#include "baseline.h"

#include <stdbool.h>

/* The baseline, or else our solver with its device vectors. */
typedef struct contestant {
    baseline *baseline;
    hsp_solver *solver;
    void *b, *x;
} contestant;

typedef struct outcome {
    double seconds; /* of one iteration on the slowest rank: the median over the pairs of solves */
    double short_residual, long_residual;
    bool stopped_early;
} outcome;

/* Collective. */
outcome time_iteration(const contestant *who, int pairs);

#endif
