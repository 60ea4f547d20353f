/* The system A x = b that both libraries solve, on the host and on the same partition. All calls
 * are collective. */
#ifndef HSP_BENCH_SOLVE_SYSTEM_H
#define HSP_BENCH_SOLVE_SYSTEM_H

#include "../common/comparison.h"

#include <stdbool.h>

/* The relative residual to reach, in the 2-norm. */
#define TOLERANCE 1e-8

typedef struct linear_system {
    hsp_rows *rows;
    int32_t first; /* this rank has `count` rows from here on */
    int32_t count;
    int32_t *offsets;
    int32_t *columns;
    const double *values;
    bool symmetric;
    int dimensions; /* of the coordinates, and the unknowns of a node; or 0 */
    int64_t nodes;
    double *coordinates;
    double *b; /* the source's first right-hand side, or else ones */
    double *x;
} linear_system;

/* One set-up and the solves after it. Times are the slowest rank's, in seconds. */
typedef struct attempt {
    double setup;
    double solve;
    double again; /* a second solve, if one was asked for */
    int64_t iterations;
} attempt;

linear_system system_create(const comparison *self, const char *source);
void system_destroy(linear_system *system);
/* |b - A x| / |b|, computed by neither library. */
double system_residual(const linear_system *system);

#endif
