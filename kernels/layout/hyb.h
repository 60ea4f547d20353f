/* HYB, after Bell and Garland (2009): the first `depth` entries of each row as column-major ELL,
 * and the rest as COO sorted by row.
 *
 * The COO entries are cut into equal ranges, one per warp. A range adds the rows that end inside
 * it to y, and leaves the sum of its last row as a carry. A fix-up adds each row's carries in their
 * order. So no two threads update one row at a time, and no sum needs an atomic. */
#ifndef HSP_LAYOUT_HYB_H
#define HSP_LAYOUT_HYB_H

#include <stdint.h>

enum {
    HSP_HYB_THREADS = 256,
    HSP_HYB_WARPS = HSP_HYB_THREADS / 32,
    HSP_HYB_RANGE = 256 /* COO entries per warp */
};

/* An item is HSP_HYB_THREADS rows. */
typedef struct hsp_ell {
    int32_t rows;
    int32_t pitch; /* from one entry of a row to its next */
    int32_t depth;
    const int32_t *columns; /* -1 for padding */
    const void *values;
} hsp_ell;

/* An item is HSP_HYB_WARPS ranges, or in the fix-up HSP_HYB_THREADS runs. */
typedef struct hsp_coo {
    int32_t entries;
    const int32_t *rows;
    const int32_t *columns;
    const void *values;
    double *carries; /* per range */
    int32_t runs;    /* of ranges whose last row is the same */
    const int32_t *run_starts;
    const int32_t *run_rows;
} hsp_coo;

#endif
