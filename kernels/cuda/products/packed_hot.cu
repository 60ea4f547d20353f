// packed, for a matrix whose most used columns come first. Its gathers of x bound it, since the L2
// cache answers only about one in two cycles for each multiprocessor. So one block stays on each
// of those, and keeps the start of x in shared memory.
#include "kernels/cuda/products/packed.cuh"

namespace {

constexpr int WARPS = 32;
constexpr int BATCH = 4;

template <typename T>
struct hot_memory {
    opened_slice<T> slices[WARPS];
    T x[1]; // and so on

    __device__ static hot_memory &of_block() {
        extern __shared__ int4 memory[];
        return *reinterpret_cast<hot_memory *>(memory);
    }
};

template <typename T>
struct hot_column : one_column<T> {
    const T *hot_x;
    unsigned hot; // the stored numbers below this

    __device__ hot_column(const hsp_packed &a, const hsp_product &p, int origin)
        : one_column<T>(a, p, origin), hot_x(hot_memory<T>::of_block().x + origin),
          hot(max(a.hot_columns - origin, 0)) {
    }

    template <int N>
    __device__ void add(const unsigned (&stored)[N], unsigned padding, const T (&values)[N]) {
        T cold[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            cold[i] =
                stored[i] != padding && stored[i] >= hot ? *advance<T>(this->x, stored[i]) : 0;
        }
#pragma unroll
        for (int i = 0; i < N; i++) {
            this->sum += values[i] * (stored[i] < min(hot, padding) ? hot_x[stored[i]] : cold[i]);
        }
    }
};

// The blocks take the slices in turns. Within a block, a warp that is free takes the next one,
// unless the order of a dot product would then vary.
template <typename T, bool SWEEPS>
__global__ void __launch_bounds__(WARPS *HSP_WARP, 1) packed_hot(hsp_packed a, hsp_product p) {
    __shared__ int turns_taken;
    hot_memory<T> &shared = hot_memory<T>::of_block();
    settle_epilogue<SWEEPS>(p);
    if (!begin_product(p)) {
        return;
    }
    for (int i = threadIdx.x; i < a.hot_columns; i += blockDim.x) {
        shared.x[i] = static_cast<const T *>(p.x)[i];
    }
    if (threadIdx.x == 0) {
        turns_taken = WARPS;
    }
    __syncthreads();

    const bool leads = threadIdx.x % HSP_WARP == 0;
    const int turns = (a.slice_count - blockIdx.x + gridDim.x - 1) / gridDim.x;
    const auto slice_at = [&](int turn) {
        return a.slices[min(turn, turns - 1) * gridDim.x + blockIdx.x];
    };
    opened_slice<T> &opened = shared.slices[threadIdx.x / HSP_WARP];
    int turn = threadIdx.x / HSP_WARP;
    hsp_slice next = slice_at(turn);
    double dot = 0;
#pragma unroll 1
    while (turn < turns) {
        __syncwarp();
        if (leads) {
            opened.open(a, next);
            turn = p.w ? turn + WARPS : atomicAdd(&turns_taken, 1);
        }
        __syncwarp();
        turn = __shfl_sync(ALL_LANES, turn, 0);
        next = slice_at(turn);
        dot += multiply_slice<T, hot_column<T>, BATCH>(a, p, opened);
    }
    end_product(p, dot);
}

} // namespace

void launch_with_hot_columns(const hsp_cuda_queue *queue, const hsp_task *task) {
    hsp_product p = task->product;
    p.items = HSP_MIN(p.items, queue->multiprocessors);
    const auto *a = static_cast<const hsp_packed *>(p.layout);
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        launch_product(queue, p.epilogue.factors ? packed_hot<T, true> : packed_hot<T, false>, p,
                       WARPS * HSP_WARP, sizeof(hot_memory<T>) + a->hot_columns * sizeof(T));
    });
}
