// The kernel that runs every loop, with a thread per item.
#define HSP_INLINE __host__ __device__ inline
#define HSP_LOOP_FUNCTION __device__ inline

#include "kernels/cuda/for_each.cuh"

using atomic_word = unsigned long long;

__device__ inline uint64_t atomic_peek(const uint64_t *word) {
    return *static_cast<const volatile uint64_t *>(word);
}

// Few items raise a peak or set a new bit. The others only look, which they can do from their own
// cache.
__device__ inline void atomic_raise(uint64_t *peak, uint64_t value) {
    if (value > *peak) {
        atomicMax(reinterpret_cast<atomic_word *>(peak), value);
    }
}

__device__ inline void atomic_set_bits(uint64_t *word, uint64_t bits) {
    if (bits != 0 && (bits & ~*word) != 0) {
        atomicOr(reinterpret_cast<atomic_word *>(word), bits);
    }
}

__device__ inline void atomic_add(uint64_t *total, uint64_t value) {
    if (value != 0) {
        atomicAdd(reinterpret_cast<atomic_word *>(total), value);
    }
}

__device__ inline int count_bits(uint64_t word) {
    return __popcll(word);
}

__device__ inline void publish_word(uint64_t *word, uint64_t value) {
    *static_cast<volatile uint64_t *>(word) = value;
}

// From Volta on, a lane that waits does not hold up another of its warp.
__device__ inline uint64_t await_word(const uint64_t *word) {
    uint64_t value = atomic_peek(word);
    while (value == 0) {
        value = atomic_peek(word);
    }
    return value;
}

__device__ inline void order_memory() {
    __threadfence();
}

#include "kernels/loops/all.h"

namespace {

// One thread in 2^spacing takes items.
template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t)>
__global__ void __launch_bounds__(LOOP_THREADS)
    loop(const __grid_constant__ Arguments arguments, int64_t items, int spacing) {
    for_each(items << spacing, [&](int64_t thread) {
        if (thread >> spacing << spacing == thread) {
            FUNCTION(&arguments, thread >> spacing);
        }
    });
}

// Blocks may start in any order, so each takes its items by a ticket. The last leaves the counter
// at zero.
template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t)>
__global__ void __launch_bounds__(LOOP_THREADS)
    chained_loop(const __grid_constant__ Arguments arguments, int64_t items, unsigned *tickets) {
    __shared__ unsigned ticket;
    await_inputs();
    if (threadIdx.x == 0) {
        ticket = atomicInc(tickets, gridDim.x - 1);
    }
    __syncthreads();
    const int64_t item = int64_t(ticket) * LOOP_THREADS + threadIdx.x;
    if (item < items) {
        FUNCTION(&arguments, item);
    }
}

// The lanes of a warp wait for each other's branches and loads. So large items are spread over as
// many warps as the GPU runs at once.
int choose_spacing(const hsp_cuda_queue *queue, const hsp_loop_call &call) {
    int spacing = call.large ? 5 : 0;
    while (spacing > 0 && call.items << spacing > int64_t(1024) * queue->multiprocessors) {
        spacing--;
    }
    return spacing;
}

template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t)>
void launch_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
    Arguments arguments;
    memcpy(&arguments, task->loop.arguments, sizeof arguments);
    const int spacing = choose_spacing(queue, task->loop);
    launch(queue, loop<Arguments, FUNCTION>, grid_for(queue, task->loop.items << spacing),
           LOOP_THREADS, 0, arguments, task->loop.items, spacing);
}

template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t)>
void launch_chained_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
    Arguments arguments;
    memcpy(&arguments, task->loop.arguments, sizeof arguments);
    launch(queue, chained_loop<Arguments, FUNCTION>,
           unsigned(hsp_divide_up(task->loop.items, LOOP_THREADS)), LOOP_THREADS, 0, arguments,
           task->loop.items, reinterpret_cast<unsigned *>(queue->step_scratch));
}

} // namespace

void hsp_cuda_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
#define LIST(name) launch_loop<name##_arguments, name##_loop>,
#define LIST_CHAINED(name) launch_chained_loop<name##_arguments, name##_loop>,
    static constexpr hsp_cuda_kernel *loops[] = {HSP_CHAINED_LOOPS(LIST_CHAINED)
                                                     HSP_INDEPENDENT_LOOPS(LIST)};
    loops[task->loop.loop](queue, task);
}
