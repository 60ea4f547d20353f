/* A task is one kernel with its arguments: what a device is asked to run. */
#ifndef HSP_LAYOUT_TASK_H
#define HSP_LAYOUT_TASK_H

#include "kernels/layout/peer.h"
#include "kernels/layout/product.h"
#include "kernels/loops/loop.h"
#include "kernels/steps/step.h"

#include <float.h>
#include <stddef.h>

typedef enum hsp_precision {
    HSP_F64,
    HSP_F32,
    HSP_F16, /* with f32 sums, and only in csr_binned and the kernels that move data */
    HSP_PRECISIONS
} hsp_precision;

static inline size_t hsp_element_size(hsp_precision precision) {
    return sizeof(double) >> precision;
}

/* Below this size a number of the precision has fewer digits than usual. */
static inline double hsp_least_normal(hsp_precision precision) {
    return precision == HSP_F64 ? DBL_MIN : precision == HSP_F32 ? FLT_MIN : 1.0 / (1 << 14);
}

/* Each NAME is defined as hsp_cpu_NAME_f64 and _f32 in kernels/cpu, and as hsp_cuda_NAME in
 * kernels/cuda. */
#define HSP_PRODUCT_KERNELS(X)                                                                     \
    X(csr_adaptive)                                                                                \
    X(bsr)                                                                                         \
    X(cmrs)                                                                                        \
    X(ell)                                                                                         \
    X(coo)                                                                                         \
    X(coo_carries)                                                                                 \
    X(crsd)                                                                                        \
    X(packed)                                                                                      \
    X(tiled)                                                                                       \
    X(csr_binned)                                                                                  \
    X(clustered)                                                                                   \
    X(clustered_pieces)
#define HSP_OTHER_KERNELS(X)                                                                       \
    X(step)                                                                                        \
    X(gather)                                                                                      \
    X(refill)                                                                                      \
    X(recall)

typedef enum hsp_kernel {
#define HSP_KERNEL_CONSTANT(name) HSP_KERNEL_##name,
    HSP_PRODUCT_KERNELS(HSP_KERNEL_CONSTANT)
    HSP_OTHER_KERNELS(HSP_KERNEL_CONSTANT)
#undef HSP_KERNEL_CONSTANT
        HSP_KERNEL_loop,
    HSP_KERNEL_scan,
    HSP_KERNEL_sort,
    HSP_KERNEL_peer_exchange, /* these two wait for other ranks */
    HSP_KERNEL_peer_sum,
    HSP_KERNEL_vendor, /* a product by cuSPARSE */
    HSP_KERNEL_tensor  /* and one by cuSPARSELt */
} hsp_kernel;

/* Element (row, column) of a dense operand lies at row * by_row + column * by_column. */
typedef struct hsp_strides {
    int64_t by_row;
    int64_t by_column;
} hsp_strides;

static inline hsp_strides hsp_strides_of(bool column_major, int64_t stride) {
    const hsp_strides strides = {column_major ? 1 : stride, column_major ? stride : 1};
    return strides;
}

/* to(i, c) = from(rows[i], c) for i < count and c < k. With no rows, rows[i] is i. */
typedef struct hsp_gather {
    int64_t count;
    int k;
    const int32_t *rows;
    const void *from;
    hsp_strides from_strides;
    void *to;
    hsp_strides to_strides;
} hsp_gather;

/* Stores the messages of `pack` in other ranks' ghost buffers, and waits for this rank's own. */
typedef struct hsp_peer_exchange {
    hsp_peer_node node;
    hsp_peer_halo halo;
    hsp_gather pack;
    int64_t item_size;
} hsp_peer_exchange;

enum {
    HSP_REFILL_MISMATCH = 0,     /* an entry differs from its slot: the encoding no longer holds */
    HSP_REFILL_ROUNDED = 1,      /* the precision cannot hold an entry exactly */
    HSP_REFILL_OUT_OF_RANGE = 2, /* and that is because it overflows or underflows */
    HSP_REFILL_FLAGS = 3
};

/* Moves entries into the value slots of a block (refill) or back out of them (recall). Entries
 * may share a slot. Slot s >= 0 is element s of `values`; slot s < 0 is float number ~s of it. */
typedef struct hsp_refill {
    int64_t count;
    double *entries;
    const int32_t *slots; /* per entry; NULL if entry i has slot i */
    void *values;
    bool looks;  /* at a slot first, and passes over one that has its value */
    bool verify; /* compare, in place of storing */
    int *flags;
} hsp_refill;

/* Turns `count` sizes into count + 1 starts, in place. The last start is their total. */
typedef struct hsp_scan {
    void *items;
    int64_t count;
    bool wide; /* the items are int64_t, and not int32_t */
} hsp_scan;

/* Sorts keys, which are not negative. They already ascend in their bits below first_bit, which can
 * therefore carry each key's original place. */
typedef struct hsp_sort {
    int64_t *keys;
    int64_t *spare; /* as long as the keys */
    int32_t count;
    int first_bit;
    int end_bit;            /* all bits from here on are 0 */
    const int32_t *offsets; /* unless NULL, each of `rows` ranges is sorted by itself */
    int32_t rows;
} hsp_sort;

typedef struct hsp_task {
    hsp_kernel kernel;
    hsp_precision precision;
    union {
        hsp_product product;
        hsp_step_call step;
        hsp_gather gather;
        hsp_refill refill;
        hsp_loop_call loop;
        hsp_scan scan;
        hsp_sort sort;
        hsp_peer_exchange exchange;
        hsp_peer_sum sum;
    };
} hsp_task;

#endif
