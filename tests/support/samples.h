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

enum {
    CUBE_SIDE = 12,
    CUBE_NODES = CUBE_SIDE * CUBE_SIDE * CUBE_SIDE
};

/* A coordinate of the point of a cube that has this number. Neighbours have scattered numbers. */
int cube_point(int node, int axis);

/* A definite matrix on that cube, with nodes of `size` rows. Blocks lack this share of entries. */
sample scattered_cube(int size, double gaps);

#endif
