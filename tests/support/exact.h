/* Residuals in exact arithmetic, from the caller's own unrounded A and b. */
#ifndef HSP_TESTS_EXACT_H
#define HSP_TESTS_EXACT_H

#include "support/oracle.h"

/* |b - A x| / |b|: as it is, and with each row divided by its 2-norm. */
typedef struct exact_residuals {
    double plain;
    double scaled;
} exact_residuals;

/* For column c of k, from whole row-major arrays. */
exact_residuals exact_residual(const sample *a, const double *b, const double *x, int k, int c);

#endif
