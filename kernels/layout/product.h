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
    HSP_SCRATCH_HEADER = 128,
    /* What a CPU's kernel has on its stack, in place of shared memory. */
    HSP_HOST_SHARED_BYTES = 128 << 10
};

typedef struct hsp_reduction {
    double *sums;
    double *scratch; /* the header, zeroed once, and a double per thread block and sum */
    bool add;        /* to the sums, in place of overwriting them */
} hsp_reduction;

/* An epilogue makes a product into one sweep of a polynomial iteration, such as a smoother's. With
 * the residual r = alpha A x + beta z, and y entering as the iterate before x, each row becomes
 *
 *     y = x + momentum (x - y) + weight D r
 *
 * With no momentum, y is not read. A kernel that adds to the y of an earlier one does only y +=
 * weight D r. */
typedef struct hsp_epilogue {
    const double *factors; /* weight and momentum, on the device; NULL for no epilogue */
    const void *diagonal;  /* D; NULL stands for ones */
    const void *iterate;   /* x, in the order of the rows; NULL for a kernel that adds */
} hsp_epilogue;

enum {
    HSP_WEIGHT,
    HSP_MOMENTUM
};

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
    hsp_epilogue epilogue; /* for one column */
    const int *stop;       /* unless NULL, the kernel may do nothing when this is set */

    /* For several columns. z is laid out like y. Only a vendor's kernel gets x column-major. */
    int k;
    bool column_major;
    bool plain_stores; /* beta is 0, and each row of y is contiguous and aligned to 16 bytes */
    int64_t x_stride;  /* from one row to the next or, if column-major, one column to the next */
    int64_t y_stride;
} hsp_product;

#endif
