/* The vectors that bench multiplies, and the answer to expect.
 *
 * Row j and column c of X hold u(j) s(c), where u and s are hashes of the index. This has three
 * uses. Any rank can compute any element without a message. A kernel that reads a wrong row or
 * column of X gives a wrong result. And column c of A X is s(c) A u, so one product A u on the host
 * checks any number of columns. */
#ifndef HSP_CLI_COMMANDS_BENCH_PROBE_H
#define HSP_CLI_COMMANDS_BENCH_PROBE_H

#include "cli/session/pool.h"

typedef struct probe {
    const hsp_rows *rows;
    pool per_source;
    double *expected;  /* A u */
    double *magnitude; /* |A| |u| */
    double largest_magnitude;

    pool per_shape;
    size_t size; /* of an element; 0 until the vectors are made */
    int k;
    hsp_layout layout;
    int64_t ldx;
    int64_t ldy;
    double *scales; /* s, with s(0) = 1 */
    void *staging;  /* on the host, for x or y */
    void *x;
    void *y;
} probe;

/* A number in [1, 2) with 52 random bits. */
double probe_hash(int64_t index);

/* All are collective and agreed. Release the probe after a failure too. */
hsp_status probe_create(hsp_context *context, const hsp_rows *rows, probe *made);
/* Makes x and y, unless they have this shape already. */
hsp_status probe_shape(probe *vectors, size_t size, int k, hsp_layout layout);
/* Fills y with NaN, so that an element which the product does not write fails the check. */
hsp_status probe_poison(const probe *vectors);
/* Compares y with A X, where row i of A is scaled by factors[i] unless that is NULL. The error is
 * the largest of any row, over the sum of its |a x|. If rounding cannot explain it, the status is
 * HSP_ERROR_SYSTEM. */
hsp_status probe_check(const probe *vectors, const double *factors, double *error);
void probe_release(probe *vectors);

#endif
