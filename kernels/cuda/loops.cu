// The kernels that run loops.
#include "kernels/cuda/loop_functions.cuh"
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

template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t, hsp_lanes)>
__global__ void __launch_bounds__(LOOP_THREADS)
    lane_loop(const __grid_constant__ Arguments arguments, int64_t items, int lane_bits) {
    const hsp_lanes lanes = {int(threadIdx.x) & ((1 << lane_bits) - 1), 1 << lane_bits};
    for_each(items << lane_bits,
             [&](int64_t thread) { FUNCTION(&arguments, thread >> lane_bits, lanes); });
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

// Most of these items take less time than starting a block for them would.
template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t)>
void launch_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
    const int spacing = choose_spacing(queue, task->loop);
    launch(queue, loop<Arguments, FUNCTION>, grid_for(queue, task->loop.items << spacing, 64),
           LOOP_THREADS, 0, arguments_of<Arguments>(task), task->loop.items, spacing);
}

// A lane takes two to four steps. No other rule may have a say, since sums depend on this one.
template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t, hsp_lanes)>
void launch_lane_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
    const int lane_bits = HSP_MIN(hsp_bit_length(task->loop.length / 4), 5);
    launch(queue, lane_loop<Arguments, FUNCTION>, grid_for(queue, task->loop.items << lane_bits),
           LOOP_THREADS, 0, arguments_of<Arguments>(task), task->loop.items, lane_bits);
}

template <typename Arguments, void (*FUNCTION)(const Arguments *, int64_t)>
void launch_chained_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
    launch(queue, chained_loop<Arguments, FUNCTION>,
           unsigned(hsp_divide_up(task->loop.items, LOOP_THREADS)), LOOP_THREADS, 0,
           arguments_of<Arguments>(task), task->loop.items,
           reinterpret_cast<unsigned *>(queue->step_scratch));
}

} // namespace

void hsp_cuda_loop(const hsp_cuda_queue *queue, const hsp_task *task) {
#define CHAINED(name) launch_chained_loop<name##_arguments, name##_loop>,
#define TUNED(name) hsp_cuda_##name,
#define WITH_LANES(name) launch_lane_loop<name##_arguments, name##_loop>,
#define PLAIN(name) launch_loop<name##_arguments, name##_loop>,
    static constexpr hsp_cuda_kernel *loops[] = {HSP_CHAINED_LOOPS(CHAINED) HSP_TUNED_LOOPS(
        TUNED) HSP_LANE_LOOPS(WITH_LANES) HSP_PLAIN_LOOPS(PLAIN)};
    loops[task->loop.loop](queue, task);
}
