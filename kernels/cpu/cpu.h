/* The OpenMP kernels. Their results do not depend on the number of threads. */
#ifndef HSP_CPU_CPU_H
#define HSP_CPU_CPU_H

#include "kernels/layout/task.h"

/* Runs a task on host memory, at once. */
void hsp_cpu_run(const hsp_task *task);
void hsp_cpu_loop(const hsp_loop_call *call);

/* Marks value slots on the host as holding no entry. */
void hsp_cpu_fill_gaps(hsp_precision precision, void *values, int64_t count);

/* A range of a block's values, which is all that the refill's `values` hold, and the range of
 * entries to look through for it. */
typedef struct hsp_value_piece {
    int64_t first_entry;
    int64_t end_entry;
    int64_t first_element;
    int64_t elements;
} hsp_value_piece;

void hsp_cpu_refill_piece(hsp_precision precision, const hsp_refill *refill, hsp_value_piece piece);

/* A product kernel works through items [first, last) and returns their share of the dot product. */
typedef double hsp_cpu_product(const hsp_product *product, int64_t first, int64_t last);
typedef void hsp_cpu_kernel(const hsp_task *task);
typedef void hsp_cpu_piece(const hsp_refill *refill, hsp_value_piece piece);

#define HSP_DECLARE(name) hsp_cpu_product hsp_cpu_##name##_f64, hsp_cpu_##name##_f32;
HSP_PRODUCT_KERNELS(HSP_DECLARE)
#undef HSP_DECLARE
#define HSP_DECLARE(name) hsp_cpu_kernel hsp_cpu_##name##_f64, hsp_cpu_##name##_f32;
HSP_OTHER_KERNELS(HSP_DECLARE)
#undef HSP_DECLARE

hsp_cpu_product hsp_cpu_csr_binned_f16;
hsp_cpu_kernel hsp_cpu_gather_f16, hsp_cpu_refill_f16, hsp_cpu_recall_f16;
hsp_cpu_piece hsp_cpu_refill_piece_f64, hsp_cpu_refill_piece_f32, hsp_cpu_refill_piece_f16;

enum {
    /* Below this many elements, waking other threads costs more than it saves. */
    HSP_CPU_SERIAL = 16384
};

#endif
