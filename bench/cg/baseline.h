/* Someone else's Jacobi CG, to be timed beside ours. A program links one implementation. Its calls
 * are collective over MPI_COMM_WORLD, and end the job when they fail. */
#ifndef HSP_BENCH_BASELINE_H
#define HSP_BENCH_BASELINE_H

#include "../common/comparison.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct baseline baseline;

/* What its results are filed under. */
extern const char baseline_name[];

/* Copies the square matrix and this rank's part of b, which is on the host. */
baseline *baseline_create(const hsp_rows *rows, const double *b);
void baseline_destroy(baseline *self);
/* Takes exactly this many iterations from x = 0, and waits for them. */
void baseline_solve(baseline *self, int iterations);
/* |b - A x| / |b|, recomputed from the x of the last solve. */
double baseline_residual(baseline *self);

#ifdef __cplusplus
}
#endif

#endif
