// Kernels that only move data.
#include "kernels/cuda/launch.cuh"

namespace {

constexpr int THREADS = 256;
constexpr int TILE_BITS = 11; // of a transposition

unsigned grid_for(const hsp_cuda_queue *queue, int64_t count) {
    return unsigned(HSP_MIN(hsp_divide_up(count, THREADS), int64_t(1024) * queue->multiprocessors));
}

template <typename Body>
__device__ inline void for_each(int64_t count, Body body) {
    await_inputs();
    const int64_t stride = int64_t(gridDim.x) * THREADS;
    for (int64_t i = int64_t(blockIdx.x) * THREADS + threadIdx.x; i < count; i += stride) {
        body(i);
    }
}

template <typename T>
__global__ void __launch_bounds__(THREADS) gather(hsp_gather g) {
    for_each(g.count * g.k, [&](int64_t element) {
        const int64_t i = g.k == 1 ? element : element / g.k;
        const int64_t c = element - i * g.k;
        const int64_t row = g.rows ? g.rows[i] : i;
        static_cast<T *>(g.to)[i * g.to_strides.by_row + c * g.to_strides.by_column] =
            static_cast<const T *>(
                g.from)[row * g.from_strides.by_row + c * g.from_strides.by_column];
    });
}

// A thread's i-th element of a tile, such that a warp's elements are adjacent in memory.
template <bool BY_ROWS>
struct tile_place {
    int row;
    int column;

    __device__ tile_place(int i, int column_bits) {
        const int element = i * THREADS + threadIdx.x;
        const int row_bits = TILE_BITS - column_bits;
        row = BY_ROWS ? element >> column_bits : element & ((1 << row_bits) - 1);
        column = BY_ROWS ? element & ((1 << column_bits) - 1) : element >> row_bits;
    }

    __device__ int in_tile(int column_bits) const {
        return (column << (TILE_BITS - column_bits)) + column + row;
    }

    __device__ int64_t in_memory(const hsp_strides &strides) const {
        return BY_ROWS ? row * strides.by_row + column : row + column * strides.by_column;
    }
};

// A transposition goes through shared memory, so that both sides are coalesced.
template <typename T, bool TO_ROWS>
__global__ void __launch_bounds__(THREADS) transpose(hsp_gather g, int column_bits) {
    constexpr int EACH = (1 << TILE_BITS) / THREADS;
    __shared__ T tile[(1 << TILE_BITS) + HSP_WARP];
    const int64_t first_row = int64_t(blockIdx.x) << (TILE_BITS - column_bits);
    const int rows = int(min(g.count - first_row, int64_t(1) << TILE_BITS));
    await_inputs();
    for (int first = blockIdx.y << column_bits; first < g.k; first += gridDim.y << column_bits) {
        const T *from = static_cast<const T *>(g.from) + first_row * g.from_strides.by_row +
                        first * g.from_strides.by_column;
        T *to = static_cast<T *>(g.to) + first_row * g.to_strides.by_row +
                first * g.to_strides.by_column;
        T loaded[EACH] = {};
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const tile_place<!TO_ROWS> place(i, column_bits);
            if (place.row < rows && first + place.column < g.k) {
                loaded[i] = from[place.in_memory(g.from_strides)];
            }
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            tile[tile_place<!TO_ROWS>(i, column_bits).in_tile(column_bits)] = loaded[i];
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const tile_place<TO_ROWS> place(i, column_bits);
            if (place.row < rows && first + place.column < g.k) {
                to[place.in_memory(g.to_strides)] = tile[place.in_tile(column_bits)];
            }
        }
    }
}

template <typename T>
__device__ inline double widen(T value) {
    return std::conditional_t<std::is_same_v<T, __half>, float, T>(value);
}

template <typename T>
__device__ inline double read_slot(const void *values, int slot) {
    return slot >= 0 ? widen(static_cast<const T *>(values)[slot])
                     : static_cast<const float *>(values)[~slot];
}

__device__ inline bool same_bits(double a, double b) {
    return __double_as_longlong(a) == __double_as_longlong(b);
}

// Moves per entry a double, a slot number and a value, and with shared slots reads the value too.
template <typename T>
__global__ void __launch_bounds__(THREADS) refill(hsp_refill r) {
    for_each(r.count, [&](int64_t i) {
        const double entry = r.sources ? r.entries[__ldcs(r.sources + i)] : __ldcs(r.entries + i);
        const double value = is_gap(widen(T(entry))) ? 0 : widen(T(entry));
        const int slot = r.slots ? __ldcs(r.slots + i) : int(i);
        if (isinf(value) && !isinf(entry)) {
            r.flags[HSP_REFILL_OVERFLOW] = 1;
        }
        // Looking first keeps millions of stores to one constant from queueing at one L2 slice.
        if (r.shared && same_bits(read_slot<T>(r.values, slot), value)) {
            return;
        }
        if (r.verify) {
            if (r.flags[HSP_REFILL_MISMATCH] == 0) {
                r.flags[HSP_REFILL_MISMATCH] = 1;
            }
        } else if (slot >= 0) {
            static_cast<T *>(r.values)[slot] = T(value);
        } else {
            static_cast<float *>(r.values)[~slot] = float(value);
        }
    });
}

template <typename T>
__global__ void __launch_bounds__(THREADS) recall(hsp_refill r) {
    for_each(r.count, [&](int64_t i) {
        r.entries[i] = r.slots[i] == HSP_NO_SLOT ? 0 : read_slot<T>(r.values, r.slots[i]);
    });
}

} // namespace

void hsp_cuda_gather(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_gather &g = task->gather;
    with_any_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        const bool to_rows = g.from_strides.by_row == 1 && g.to_strides.by_column == 1;
        const bool to_columns = g.from_strides.by_column == 1 && g.to_strides.by_row == 1;
        if (g.rows == nullptr && g.k > 1 && (to_rows || to_columns)) {
            const int bits = HSP_MIN(32 - __builtin_clz(g.k - 1), 5);
            const dim3 grid(unsigned(hsp_divide_up(g.count, 1 << (TILE_BITS - bits))),
                            unsigned(HSP_MIN(hsp_divide_up(g.k, 1 << bits), UINT16_MAX)));
            launch(queue, to_rows ? transpose<T, true> : transpose<T, false>, grid, THREADS, 0, g,
                   bits);
        } else {
            launch(queue, gather<T>, grid_for(queue, g.count * g.k), THREADS, 0, g);
        }
    });
}

void hsp_cuda_refill(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_refill &r = task->refill;
    with_any_type(task->precision, [&](auto zero) {
        launch(queue, refill<decltype(zero)>, grid_for(queue, r.count), THREADS, 0, r);
    });
}

void hsp_cuda_recall(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_refill &r = task->refill;
    with_any_type(task->precision, [&](auto zero) {
        launch(queue, recall<decltype(zero)>, grid_for(queue, r.count), THREADS, 0, r);
    });
}
