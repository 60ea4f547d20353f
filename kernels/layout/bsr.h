/* Block CSR, for the levels of a multigrid on nodes: a pattern of nodes, and a dense row-major
 * block of values for each of its entries. An item is a row of nodes. */
#ifndef HSP_LAYOUT_BSR_H
#define HSP_LAYOUT_BSR_H

#include <stdint.h>

enum {
    HSP_BSR_LARGEST = 16 /* side of a block */
};

typedef struct hsp_bsr_layout {
    int32_t nodes;
    int32_t mean_length; /* in blocks */
    int32_t height;      /* of a block */
    int32_t breadth;
    const int32_t *offsets;
    const int32_t *columns;
    const void *values;
    const int32_t *row_map; /* the node of y for each one here; NULL if they are the same */
} hsp_bsr_layout;

/* The heights and breadths that have kernels of their own: those of solids in 2 and 3 dimensions.
 */
#define HSP_BSR_SHAPES(X)                                                                          \
    X(6, 6)                                                                                        \
    X(3, 6)                                                                                        \
    X(6, 3)                                                                                        \
    X(3, 3)                                                                                        \
    X(2, 3)                                                                                        \
    X(3, 2)                                                                                        \
    X(2, 2)

#endif
