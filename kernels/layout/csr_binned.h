/* Plain CSR for products with many columns, binned at two levels (after "Optimizing sparse-dense
 * matrix-matrix multiplication for DCUs", 2025).
 *
 * The first level takes the long rows out: each piece of one is an item of its own. The other
 * items are runs of rows in their order, which the second level splits into short and medium rows.
 * It does so inside the item, because neighbouring rows share rows of X whatever their lengths, and
 * a launch per bin would fetch X from memory once for each.
 *
 * Where consecutive rows have the same columns, up to three form a node, which loads each row of X
 * once. Offsets and cuts then count nodes, and the row map gives each one's first row, and one
 * more. */
#ifndef HSP_LAYOUT_CSR_BINNED_H
#define HSP_LAYOUT_CSR_BINNED_H

#include "kernels/layout/csr_adaptive.h"

#include <stdbool.h>

enum {
    HSP_BINNED_THREADS = 256,
    HSP_BINNED_CAPACITY = 2048, /* entries in an item, at most */
    HSP_BINNED_ROWS = 512,      /* in an item, at most */
    HSP_BINNED_NODE = 3,
    HSP_BINNED_SHORT = 32, /* entries per subwarp, at most */
    HSP_BINNED_LONG = 512  /* a longer row is alone in its items */
};

/* One way to cut the rows into items. */
typedef struct hsp_binning {
    int32_t capacity; /* the most entries in an item, and those in a piece */
    int32_t items;
    const hsp_cut *cuts;
    const int32_t *first_pieces; /* per item of a row with several: that row's first, among all */
} hsp_binning;

typedef struct hsp_csr_binned {
    hsp_csr_adaptive csr; /* with no cuts of its own, and k sums and counts per piece */
    hsp_binning coarse;
    hsp_binning fine; /* for many columns, where the rows of X that are in use must fit in L2 */
    int32_t pieces;
    int32_t piece_columns; /* the k that the pieces' sums have room for */
    int32_t entries;
    int32_t nodes;
    int32_t square_rows; /* 0 unless row i goes to row i of Y, and X has as many */
    int32_t mean_span;   /* from a row's first column to its last */
    bool has_nodes;
    bool short_rows; /* under 8 entries on average */
    bool scattered;  /* rows reach over more of X than L2 holds */
} hsp_csr_binned;

#endif
