// The kernel that runs every loop, with a thread per item.
#include "kernels/cuda/for_each.cuh"

#define HSP_LOOP_FUNCTION __device__ inline

// Few items raise a peak. The others only look, which they can do from their own cache.
__device__ inline void atomic_raise(uint64_t *peak, uint64_t value) {
    if (value > *peak) {
        atomicMax(reinterpret_cast<unsigned long long *>(peak), value);
    }
}

#include "kernels/loops/all.h"

namespace {

template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t)>
__global__ void __launch_bounds__(LOOP_THREADS)
    loop(const __grid_constant__ Arguments arguments, int64_t items) {
    for_each(items, [&](int64_t item) { FUNCTION(&arguments, item); });
}

template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t)>
void launch_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
    Arguments arguments;
    memcpy(&arguments, task->loop.arguments, sizeof arguments);
    launch(queue, loop<Arguments, FUNCTION>, grid_for(queue, task->loop.items), LOOP_THREADS, 0,
           arguments, task->loop.items);
}

} // namespace

void hsp_cuda_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
#define LIST(name) launch_loop<name##_arguments, name##_loop>,
    static constexpr hsp_cuda_kernel *loops[] = {HSP_LOOPS(LIST)};
    loops[task->loop.loop](queue, task);
}
