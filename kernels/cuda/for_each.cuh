// A loop over independent items, for kernels that need nothing cleverer.
#ifndef HSP_CUDA_FOR_EACH_CUH
#define HSP_CUDA_FOR_EACH_CUH

#include "kernels/cuda/launch.cuh"

constexpr int LOOP_THREADS = 256;

inline unsigned grid_for(const hsp_cuda_queue *queue, int64_t count,
                         int64_t blocks_per_multiprocessor = 1024) {
    return unsigned(HSP_MIN(hsp_divide_up(count, LOOP_THREADS),
                            blocks_per_multiprocessor * queue->multiprocessors));
}

template <typename Body>
__device__ inline void for_each(int64_t count, Body body) {
    await_inputs();
    const int64_t stride = int64_t(gridDim.x) * LOOP_THREADS;
    for (int64_t i = int64_t(blockIdx.x) * LOOP_THREADS + threadIdx.x; i < count; i += stride) {
        body(i);
    }
}

#endif
