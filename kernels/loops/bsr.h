/* Block compressed sparse rows: CSR whose entries are small dense blocks. The rows and columns of
 * the pattern are then nodes, and the rows and columns of the matrix their unknowns. A scalar
 * matrix has blocks of 1 by 1.
 *
 * A *slab* is some consecutive rows of one. Its rows count from 0, but its entries keep their
 * numbers, and its values begin with its own. So they can lie in a small buffer. */
#ifndef HSP_LOOPS_BSR_H
#define HSP_LOOPS_BSR_H

#include "kernels/layout/cut.h"
#include "kernels/loops/csr.h"

typedef struct hsp_bsr {
    hsp_csr csr; /* whose values have a row-major block for each entry */
    int height;  /* of a block */
    int breadth;
    hsp_cut start; /* of a slab, in the whole */
} hsp_bsr;

typedef struct hsp_block_shape {
    int height;
    int breadth;
} hsp_block_shape;

HSP_INLINE int hsp_block_area(const hsp_bsr *a) {
    return a->height * a->breadth;
}

HSP_INLINE int64_t hsp_bsr_values(const hsp_bsr *a) {
    return (int64_t)a->csr.entries * hsp_block_area(a);
}

/* Of an entry's block among the values. */
HSP_INLINE int64_t hsp_block_place(const hsp_bsr *a, int64_t entry) {
    return (entry - a->start.entry) * hsp_block_area(a);
}

HSP_LOOP_FUNCTION const double *block_of_entry(const hsp_bsr *a, int64_t entry) {
    return a->csr.values + hsp_block_place(a, entry);
}

/* With the whole's own values, if it has any. */
HSP_INLINE hsp_bsr hsp_slab_of(const hsp_bsr *whole, hsp_cut from, hsp_cut to) {
    hsp_bsr slab = *whole;
    slab.start = from;
    slab.csr.rows = to.row - from.row;
    slab.csr.entries = to.entry - from.entry;
    slab.csr.offsets += from.row;
    if (whole->csr.values != NULL) {
        slab.csr.values += hsp_block_place(whole, from.entry);
    }
    return slab;
}

/* c += a b, where a has `inner` columns. */
HSP_LOOP_FUNCTION void add_block_product(double *__restrict__ c, const double *__restrict__ a,
                                         const double *__restrict__ b, int height, int inner,
                                         int breadth) {
    for (int i = 0; i < height; i++) {
        for (int k = 0; k < inner; k++) {
            for (int j = 0; j < breadth; j++) {
                c[i * breadth + j] += a[i * inner + k] * b[k * breadth + j];
            }
        }
    }
}

#endif
