/* The factors of ILU(0), in dense blocks, with rows and columns numbered by position:
 *
 *     M = D (I + L) (I + U)
 *
 * D holds the pivots. L and U have the pattern of A's two triangles, and there M equals A. So M is
 * symmetric if A is. With the pivots on the left, no row of a solve needs another of its node. */
#ifndef HSP_LOOPS_ILU_FACTORS_H
#define HSP_LOOPS_ILU_FACTORS_H

#include "kernels/loops/common.h"

typedef struct hsp_triangle {
    int32_t entries;
    const int32_t *offsets;
    const int32_t *columns; /* ascending */
    const int32_t *sources; /* the entry of A that each block starts from */
    void *values;           /* row-major blocks */
} hsp_triangle;

typedef struct hsp_ilu_factors {
    int32_t nodes;
    int size; /* of a node */
    hsp_triangle lower;
    hsp_triangle upper;
    double *inverse_pivots;
} hsp_ilu_factors;

#endif
