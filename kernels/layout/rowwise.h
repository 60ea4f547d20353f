/* The arguments of the kernels that walk a rank's rows entry by entry, whatever their format. They
 * are slower than a product, and do what a product cannot. */
#ifndef HSP_LAYOUT_ROWWISE_H
#define HSP_LAYOUT_ROWWISE_H

#include <stdint.h>

/* A block as CSR over all of the rank's rows, with its values left where its format keeps them. */
typedef struct hsp_slotted_csr {
    const int32_t *offsets; /* NULL if the block has no entries */
    const int32_t *columns;
    const int32_t *slots; /* per entry, as hsp_refill defines them; NULL if entry i has slot i */
    const void *values;
} hsp_slotted_csr;

enum {
    HSP_BLOCKS = 2 /* of a rank: the local one, and the remote one */
};

typedef struct hsp_rowwise {
    int32_t rows;
    int k;
    hsp_slotted_csr blocks[HSP_BLOCKS];

    /* row_sizes */
    double *sizes;
    int *unbalanced; /* set if some row does not sum to zero */

    /* exact_residual, on k packed columns */
    const void *x[HSP_BLOCKS]; /* this rank's elements, and its ghosts */
    const void *b;
    void *r;
    void *rounding;
} hsp_rowwise;

#endif
