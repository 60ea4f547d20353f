/* The system A x = b that both libraries solve, on the same partition. All calls are collective. */
#ifndef HSP_BENCH_SOLVE_SYSTEM_H
#define HSP_BENCH_SOLVE_SYSTEM_H

#include "../common/comparison.h"

#include <stdbool.h>

/* The relative residual to reach, in the 2-norm. */
#define TOLERANCE 1e-8

typedef struct system_arrays {
    int32_t *offsets;
    int32_t *columns;
    const double *values;
    double *b;
    double *x;
} system_arrays;

typedef struct linear_system {
    hsp_context *context;
    hsp_rows *rows;
    int32_t first; /* this rank has `count` rows from here on */
    int32_t count;
    system_arrays host;   /* whose x stays zero */
    system_arrays device; /* copies, which the libraries get */
    bool symmetric;
    int dimensions; /* of the coordinates, and the unknowns of a node; or 0 */
    int64_t nodes;
    double *coordinates;
} linear_system;

/* One set-up and the solves after it. Times are the slowest rank's, in seconds. */
typedef struct attempt {
    double setup;
    double solve;
    double again;        /* a second solve, if one was asked for */
    double first_update; /* new values and a solve */
    double update;       /* the same once more */
    int64_t iterations;
} attempt;

/* b is the source's first right-hand side, or else ones. Beside a file STEM.npz, STEM.b.npy may
 * hold b and STEM.xyz.npy the nodes' coordinates. */
linear_system system_create(const comparison *self, const char *source);
void system_destroy(linear_system *system);
/* A copy on the device, to be released with hsp_free. */
void *system_upload(const linear_system *system, const void *array, int64_t count, size_t size);
void system_clear_x(const linear_system *system);
/* |b - A x| / |b|, computed by neither library. */
double system_residual(const linear_system *system);

#endif
