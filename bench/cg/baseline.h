/* Someone else's Jacobi CG, to be timed beside ours. A program links one implementation. Its calls
 * are collective over MPI_COMM_WORLD, and end the job when they fail. */
#ifndef HSP_BENCH_BASELINE_H
#define HSP_BENCH_BASELINE_H

#include <halosparse.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct baseline baseline;

/* What its results are filed under, and the options that put our context on the same device. */
extern const char baseline_name[];
extern const char baseline_context_options[];

/* Copies the square matrix and this rank's part of b, which is on the host. */
baseline *baseline_create(const hsp_rows *rows, const double *b);
void baseline_destroy(baseline *self);
/* Takes exactly this many iterations from x = 0, and waits for them. */
void baseline_solve(baseline *self, int iterations);
/* |b - A x| / |b|, recomputed from the x of the last solve. */
double baseline_residual(baseline *self);
/* The library's name and version. */
void baseline_describe(char *text, size_t size);

/* Prints the message and ends the job. */
void give_up(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
/* Ends the job with the library's message unless the status is HSP_OK. */
void require(hsp_status status);
/* Zeroed host memory, to be released with free(). */
void *allocate(int64_t count, size_t size);

#ifdef __cplusplus
}
#endif

#endif
