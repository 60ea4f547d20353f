/* Block compressed sparse rows: CSR whose entries are small dense blocks. The rows and columns of
 * the pattern are then nodes, and the rows and columns of the matrix their unknowns. A scalar
 * matrix has blocks of 1 by 1. */
#ifndef HSP_LOOPS_BSR_H
#define HSP_LOOPS_BSR_H

#include "kernels/loops/csr.h"

typedef struct hsp_bsr {
    hsp_csr csr; /* whose values have a row-major block for each entry */
    int height;  /* of a block */
    int breadth;
} hsp_bsr;

HSP_INLINE int hsp_block_area(const hsp_bsr *a) {
    return a->height * a->breadth;
}

HSP_INLINE int64_t hsp_bsr_values(const hsp_bsr *a) {
    return (int64_t)a->csr.entries * hsp_block_area(a);
}

HSP_LOOP_FUNCTION const double *block_of_entry(const hsp_bsr *a, int64_t entry) {
    return a->csr.values + entry * hsp_block_area(a);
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
