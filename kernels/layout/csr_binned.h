/* Plain CSR for products with many columns, binned at two levels (after "Optimizing sparse-dense
 * matrix-matrix multiplication for DCUs", 2025).
 *
 * The first level takes the long rows out: each piece of one is an item of its own. The other
 * items are runs of rows in their order, which the second level splits into short and medium rows.
 * It does so inside the item, because neighbouring rows share rows of X whatever their lengths, and
 * a launch per bin would fetch X from memory once for each. */
#ifndef HSP_LAYOUT_CSR_BINNED_H
#define HSP_LAYOUT_CSR_BINNED_H

#include "kernels/layout/csr_adaptive.h"

enum {
    HSP_BINNED_THREADS = 256,
    HSP_BINNED_ROWS = 512, /* in an item, at most */
    HSP_BINNED_SHORT = 32, /* entries per team, at most */
    HSP_BINNED_LONG = 512  /* a longer row is alone in its items */
};

typedef struct hsp_csr_binned {
    hsp_csr_adaptive csr;        /* a piece has `capacity` entries, and k sums and counts */
    const int32_t *first_pieces; /* per item of a row with several: that row's first, among all */
    int32_t pieces;
    int32_t piece_columns; /* the k that the pieces' sums have room for */
    int32_t span;          /* the mean distance from a row's first column to its last */
    int32_t team_limit, outer, unroll;
} hsp_csr_binned;

#endif
