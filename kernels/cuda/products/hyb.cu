// ELL moves a value and a column per position, padding included; COO also a row, and y twice.
#include "kernels/cuda/launch.cuh"
#include "kernels/layout/hyb.h"

namespace {

constexpr int THREADS = HSP_HYB_THREADS;
constexpr int BATCH = 4;

template <typename T, bool SWEEPS>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, 8) ell(hsp_ell a, hsp_product p) {
    settle_epilogue<SWEEPS>(p);
    if (!begin_product(p)) {
        return;
    }
    const int row = blockIdx.x * THREADS + threadIdx.x;
    const int depth = row < a.rows ? a.depth : 0;
    T sum = 0;
    for (int first = 0; first < depth; first += BATCH) {
        int columns[BATCH];
        T values[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            const int slot = (first + i) * a.pitch + row;
            columns[i] = first + i < depth ? __ldcs(a.columns + slot) : -1;
            values[i] = first + i < depth ? __ldcs(static_cast<const T *>(a.values) + slot) : T(0);
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            sum += values[i] * (columns[i] >= 0 ? static_cast<const T *>(p.x)[columns[i]] : T(0));
        }
    }
    end_product(p, row < a.rows ? store_row(p, row, sum) : 0);
}

// The sum of a row's lanes up to this one. `ends` marks the last lane of each row.
template <typename T>
__device__ inline T scan_row(T value, unsigned ends) {
    const int lane = threadIdx.x % HSP_WARP;
    const int before = lane - (HSP_WARP - __clz(ends & ((1u << lane) - 1)));
#pragma unroll
    for (int distance = 1; distance < HSP_WARP; distance *= 2) {
        const T other = __shfl_up_sync(ALL_LANES, value, distance);
        value += distance <= before ? other : T(0);
    }
    return value;
}

// Part of a range. `carry` enters as the open row's sum so far, and leaves as the same.
template <typename T>
__device__ inline double add_entries(const hsp_coo &a, const hsp_product &p, int first, int end,
                                     T &carry) {
    const int lane = threadIdx.x % HSP_WARP;
    int rows[BATCH]; // the row that ends at this entry, or -1
    int columns[BATCH];
    T sums[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        const int entry = first + i * HSP_WARP + lane;
        const int row = a.rows[min(entry, end - 1)];
        rows[i] = row != a.rows[min(entry + 1, end - 1)] ? row : -1;
        columns[i] = entry < end ? __ldcs(a.columns + entry) : -1;
        sums[i] = entry < end ? __ldcs(static_cast<const T *>(a.values) + entry) : T(0);
    }
    T earlier[BATCH];
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        sums[i] *= columns[i] >= 0 ? static_cast<const T *>(p.x)[columns[i]] : T(0);
        earlier[i] = rows[i] >= 0 ? static_cast<const T *>(p.y)[rows[i]] : T(0);
    }
    double dot = 0;
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        const T sum =
            scan_row(sums[i] + (lane == 0 ? carry : T(0)), __ballot_sync(ALL_LANES, rows[i] >= 0));
        carry = __shfl_sync(ALL_LANES, rows[i] >= 0 ? T(0) : sum, HSP_WARP - 1);
        if (rows[i] >= 0) {
            dot += dot_share(p, rows[i], sum);
            if (p.epilogue.factors != nullptr) {
                write_row(p, rows[i], sum);
            } else {
                static_cast<T *>(p.y)[rows[i]] = earlier[i] + T(p.alpha) * sum;
            }
        }
    }
    return dot;
}

template <typename T, bool SWEEPS>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, 5) coo(hsp_coo a, hsp_product p) {
    settle_epilogue<SWEEPS>(p);
    if (!begin_product(p)) {
        return;
    }
    const int range = blockIdx.x * HSP_HYB_WARPS + threadIdx.x / HSP_WARP;
    const int begin = range * HSP_HYB_RANGE;
    const int end = min(begin + HSP_HYB_RANGE, a.entries);
    T carry = 0;
    double dot = 0;
    for (int first = begin; first < end; first += BATCH * HSP_WARP) {
        dot += add_entries(a, p, first, end, carry);
    }
    if (begin < end && threadIdx.x % HSP_WARP == 0) {
        a.carries[range] = carry;
    }
    end_product(p, dot);
}

// A thread per run, which is nearly always one carry. The warp helps with a long run.
template <typename T>
__global__ void __launch_bounds__(THREADS) coo_carries(hsp_coo a, hsp_product p) {
    const int run = blockIdx.x * THREADS + threadIdx.x;
    const int begin = a.run_starts[min(run, a.runs)];
    const int end = a.run_starts[min(run + 1, a.runs)];
    if (begin_product(p)) {
        const T sum = T(sum_range(a.carries, begin, end, 1));
        end_product(p, run < a.runs ? store_row(p, a.run_rows[run], sum) : 0);
    }
}

} // namespace

void hsp_cuda_ell(const hsp_cuda_queue *queue, const hsp_task *task) {
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        launch_product(queue, task->product.epilogue.factors ? ell<T, true> : ell<T, false>,
                       task->product, THREADS);
    });
}

void hsp_cuda_coo(const hsp_cuda_queue *queue, const hsp_task *task) {
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        launch_product(queue, task->product.epilogue.factors ? coo<T, true> : coo<T, false>,
                       task->product, THREADS);
    });
}

void hsp_cuda_coo_carries(const hsp_cuda_queue *queue, const hsp_task *task) {
    with_type(task->precision, [&](auto zero) {
        launch_product(queue, coo_carries<decltype(zero)>, task->product, THREADS);
    });
}
