// Kernels that only move data.
#include "kernels/cuda/transpose.cuh"

namespace {

constexpr int THREADS = 256;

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
            (g.k <= 4    ? launch_transpose<T, 4>
             : g.k <= 16 ? launch_transpose<T, 8>
                         : launch_transpose<T, 32>)(queue, g, to_rows);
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
