/* Awkward matrices, and seeded random ones. */
#ifndef HSP_TESTS_SAMPLES_H
#define HSP_TESTS_SAMPLES_H

#include "support/oracle.h"

/* Returns false past the last. */
bool awkward_sample(int index, sample *made);

sample generated_sample(const char *source);
sample dense_sample(int n, const double *values); /* zeros are left out */
sample arrow_sample(int n);
/* A Laplacian on a square grid, with constraints that each tie two neighbours with this weight. */
sample saddle_sample(int side, double weight);

#endif
