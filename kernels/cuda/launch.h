/* The launchers of the CUDA kernels. */
#ifndef HSP_CUDA_LAUNCH_H
#define HSP_CUDA_LAUNCH_H

#include "kernels/layout/task.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HSP_CUDA_STEP_BLOCKS = 4 /* of a step, per multiprocessor */
};

struct hsp_compiled;

/* Where and how to launch. */
typedef struct hsp_cuda_queue {
    cudaStream_t stream;
    int multiprocessors;
    bool overlaps;        /* a kernel may start before the last has ended: see await_inputs */
    double *step_scratch; /* for steps' sums; it begins with a counter that rests at 0 */
    cudaMemPool_t cache;  /* of freed memory; NULL if the GPU has none */
    struct hsp_device *device;
} hsp_cuda_queue;

/* A failed launch shows in cudaGetLastError. */
typedef void hsp_cuda_kernel(const hsp_cuda_queue *queue, const hsp_task *task);

#define HSP_DECLARE(name) hsp_cuda_kernel hsp_cuda_##name;
HSP_PRODUCT_KERNELS(HSP_DECLARE)
HSP_OTHER_KERNELS(HSP_DECLARE)
HSP_TUNED_LOOPS(HSP_DECLARE)
HSP_DECLARE(loop)
HSP_DECLARE(scan)
HSP_DECLARE(sort)
HSP_DECLARE(peer_exchange)
HSP_DECLARE(peer_sum)
#undef HSP_DECLARE

/* Memory from the queue's cache, taken and freed in the order of its stream. */
cudaError_t hsp_cuda_take_cached(const hsp_cuda_queue *queue, size_t bytes, void **memory);
cudaError_t hsp_cuda_free_cached(const hsp_cuda_queue *queue, void *memory);

/* Launches the last stage of a product's dot product, if its grid was too large to do that. */
void hsp_cuda_finish_dot(const hsp_cuda_queue *queue, const hsp_product *product, int64_t blocks);

/* Precedes a launch, and returns false if the device has failed. At a kernel's first launch, the
 * driver waits for the running ones before it loads it. NULL stands for a call that may always
 * wait. */
bool hsp_cuda_may_launch(const hsp_cuda_queue *queue, const void *kernel);

/* Launches a kernel by its address. */
void hsp_cuda_launch(const hsp_cuda_queue *queue, const void *kernel, dim3 grid, int threads,
                     size_t shared_bytes, void **arguments);

void hsp_cuda_launch_compiled(const hsp_cuda_queue *queue, const struct hsp_compiled *compiled,
                              unsigned blocks, int threads, void **arguments);

/* Whether our kernels may overlap on the current GPU. Fails if the build has no code for it. */
cudaError_t hsp_cuda_kernels_overlap(bool *overlap);

#ifdef __cplusplus
}
#endif

#endif
