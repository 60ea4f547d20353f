/* The OpenMP kernels. Their results do not depend on the number of threads. */
#ifndef HSP_CPU_CPU_H
#define HSP_CPU_CPU_H

#include "kernels/layout/task.h"

/* A kernel is compiled twice, and the loader picks the one with AVX2 where the processor has that.
 * Both give the same bits: C11 fuses no multiplication with an addition unasked. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define HSP_CPU_KERNEL __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define HSP_CPU_KERNEL
#endif

/* Runs a task on host memory, at once. */
void hsp_cpu_run(const hsp_task *task);
void hsp_cpu_loop(const hsp_loop_call *call);
void hsp_cpu_scan(const hsp_scan *scan);
void hsp_cpu_sort(const hsp_sort *sort);

/* A task that waits for other ranks is not run, but begun, and then tried until it ends. */
static inline bool hsp_waits_for_ranks(const hsp_task *task) {
    return task->kernel == HSP_KERNEL_peer_exchange || task->kernel == HSP_KERNEL_peer_sum;
}
void hsp_cpu_begin(const hsp_task *task);
bool hsp_cpu_try_to_end(const hsp_task *task);

/* A product kernel works through items [first, last) and returns their share of the dot product. */
typedef double hsp_cpu_product(const hsp_product *product, int64_t first, int64_t last);
typedef void hsp_cpu_kernel(const hsp_task *task);

#define HSP_DECLARE(name) hsp_cpu_product hsp_cpu_##name##_f64, hsp_cpu_##name##_f32;
HSP_PRODUCT_KERNELS(HSP_DECLARE)
#undef HSP_DECLARE
#define HSP_DECLARE(name) hsp_cpu_kernel hsp_cpu_##name##_f64, hsp_cpu_##name##_f32;
HSP_OTHER_KERNELS(HSP_DECLARE)
#undef HSP_DECLARE

hsp_cpu_product hsp_cpu_csr_binned_f16;
hsp_cpu_kernel hsp_cpu_gather_f16, hsp_cpu_refill_f16, hsp_cpu_recall_f16;

enum {
    /* Below this many elements, waking other threads costs more than it saves. */
    HSP_CPU_SERIAL = 16384
};

#endif
