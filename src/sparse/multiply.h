/* The product C = A B of two sparse matrices on a device. Its pattern is found once, and its values
 * as often as those of A and B change. */
#ifndef HSP_SPARSE_MULTIPLY_H
#define HSP_SPARSE_MULTIPLY_H

#include "device/pool.h"
#include "kernels/loops/bsr.h"

typedef enum hsp_product_use {
    HSP_FOR_ANYTHING,
    HSP_AS_RIGHT_FACTOR /* only as the B of another product, so its columns may not be sorted */
} hsp_product_use;

/* For this, B's rows may repeat a column. */
hsp_status hsp_multiply_pattern(hsp_pool *pool, const hsp_csr *a, const hsp_csr *b,
                                hsp_product_use use, hsp_csr *c);

/* Writes the values of C, or adds to them. Each may be a slab, if A has the rows of C. Unless it
 * adds, B must have a row for each column of A. */
hsp_status hsp_multiply_values(hsp_device *device, const hsp_bsr *a, const hsp_bsr *b,
                               const hsp_bsr *c, bool adds);

#endif
