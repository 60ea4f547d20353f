/* The contract of every product kernel.
 *
 *     y = alpha A x + beta z        z may be y; with beta = 0 it is not read
 *
 * Sums have a fixed order, so a product gives the same bits on every run. Padding is never
 * multiplied, so an Inf in x reaches only the rows that have an entry in its column. */
#ifndef HSP_LAYOUT_PRODUCT_H
#define HSP_LAYOUT_PRODUCT_H

#include <stdbool.h>
#include <stdint.h>

/* A value slot that holds no entry holds -0.0. An entry of -0.0 is stored as +0.0. */
#define HSP_GAP (-0.0)

enum {
    HSP_WARP = 32,
    /* The most thread blocks whose partial sums the last of them adds up by itself. */
    HSP_DIRECT_BLOCKS = 2048,
    /* The doubles of a reduction's scratch that lie before the partial sums. */
    HSP_SCRATCH_HEADER = 128
};

typedef struct hsp_reduction {
    double *sums;
    double *scratch; /* the header, zeroed once, and a double per thread block and sum */
    bool add;        /* to the sums, in place of overwriting them */
} hsp_reduction;

typedef struct hsp_product {
    const void *layout; /* the format's struct of arrays, on the host */
    int64_t items;      /* independent pieces of work: on the GPU, thread blocks */
    double alpha;
    double beta;
    const void *x;
    const void *z;
    void *y;
    const void *w; /* unless NULL, dot receives w . (alpha A x) */
    hsp_reduction dot;
    const int *stop; /* unless NULL, the kernel may do nothing when this is set */

    /* For several columns. z is laid out like y, and only a vendor's kernel gets a column-major x.
     */
    int k;
    bool column_major;
    bool plain_stores; /* beta is 0, and each row of y is contiguous and aligned to 16 bytes */
    int64_t x_stride;  /* from one row to the next or, if column-major, one column to the next */
    int64_t y_stride;
} hsp_product;

#endif
