// Kernels that only move data.
#include "kernels/cuda/for_each.cuh"
#include "kernels/cuda/gather.cuh"
#include "kernels/cuda/transpose.cuh"

namespace {

template <typename T>
__global__ void __launch_bounds__(LOOP_THREADS) gather(hsp_gather g) {
    for_each(g.count * g.k, [&](int64_t element) { gather_element<T>(g, element); });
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

// Many threads may raise one flag, so each looks before it writes.
__device__ inline void raise_flag(int *flags, int flag, bool condition) {
    if (condition && flags[flag] == 0) {
        flags[flag] = 1;
    }
}

// Moves per entry a double, a slot number and a value, and reads the value too if it looks.
template <typename T>
__global__ void __launch_bounds__(LOOP_THREADS) refill(hsp_refill r, double least_normal) {
    for_each(r.count, [&](int64_t i) {
        const double entry = __ldcs(r.entries + i);
        const double value = is_gap(widen(T(entry))) ? 0 : widen(T(entry));
        const int slot = r.slots ? __ldcs(r.slots + i) : int(i);
        if (sizeof(T) < sizeof(double) && value != entry) {
            raise_flag(r.flags, HSP_REFILL_ROUNDED, true);
            raise_flag(r.flags, HSP_REFILL_OUT_OF_RANGE,
                       isinf(value) || fabs(value) < least_normal);
        }
        // Looking first keeps millions of stores to one constant from queueing at one L2 slice.
        if (r.looks && same_bits(read_slot<T>(r.values, slot), value)) {
            return;
        }
        if (r.verify) {
            raise_flag(r.flags, HSP_REFILL_MISMATCH, true);
        } else if (slot >= 0) {
            static_cast<T *>(r.values)[slot] = T(value);
        } else {
            static_cast<float *>(r.values)[~slot] = float(value);
        }
    });
}

template <typename T>
__global__ void __launch_bounds__(LOOP_THREADS) recall(hsp_refill r) {
    for_each(r.count, [&](int64_t i) {
        r.entries[i] = read_slot<T>(r.values, r.slots ? r.slots[i] : int(i));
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
            launch(queue, gather<T>, grid_for(queue, g.count * g.k), LOOP_THREADS, 0, g);
        }
    });
}

void hsp_cuda_refill(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_refill &r = task->refill;
    with_any_type(task->precision, [&](auto zero) {
        launch(queue, refill<decltype(zero)>, grid_for(queue, r.count), LOOP_THREADS, 0, r,
               hsp_least_normal(task->precision));
    });
}

void hsp_cuda_recall(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_refill &r = task->refill;
    with_any_type(task->precision, [&](auto zero) {
        launch(queue, recall<decltype(zero)>, grid_for(queue, r.count), LOOP_THREADS, 0, r);
    });
}
