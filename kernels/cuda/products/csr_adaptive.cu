// Moves per entry a value and a 4-byte column, and per row an offset, x and y.
#include "kernels/cuda/launch.cuh"
#include "kernels/layout/csr_adaptive.h"

namespace {

constexpr int THREADS = HSP_ADAPTIVE_THREADS;

__device__ inline int row_of_y(const hsp_csr_adaptive &a, int row) {
    return a.row_map ? a.row_map[row] : row;
}

// Value times x for entries first, first + THREADS, ... with all loads in flight together. The
// matrix is read once, so it is loaded evict-first and leaves the caches to x.
template <typename T, int N>
__device__ inline void load_products(const hsp_csr_adaptive &a, const T *x, int first, int end,
                                     T (&products)[N]) {
    int columns[N];
#pragma unroll
    for (int i = 0; i < N; i++) {
        const int entry = first + i * THREADS;
        columns[i] = entry < end ? __ldcs(a.columns + entry) : -1;
        products[i] = entry < end ? __ldcs(static_cast<const T *>(a.values) + entry) : T(0);
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
        products[i] *= columns[i] >= 0 ? x[columns[i]] : T(0);
    }
}

// Stream: the block loads its entries contiguously, and then sums each row from shared memory.
template <typename T, int N>
__device__ inline double stream_rows(const hsp_csr_adaptive &a, const hsp_product &p, hsp_cut from,
                                     hsp_cut to) {
    __shared__ T products[N * THREADS];
    __shared__ uint16_t starts[HSP_ADAPTIVE_ROWS + 1];
    const int rows = to.row - from.row;
    const int first_start =
        int(threadIdx.x) <= rows ? __ldcs(a.offsets + from.row + threadIdx.x) : 0;
    T mine[N];
    load_products(a, static_cast<const T *>(p.x), from.entry + threadIdx.x, to.entry, mine);
    starts[threadIdx.x] = uint16_t(first_start - from.entry);
#pragma unroll 4
    for (int row = threadIdx.x + THREADS; row <= rows; row += THREADS) {
        starts[row] = uint16_t(__ldcs(a.offsets + from.row + row) - from.entry);
    }
#pragma unroll
    for (int i = 0; i < N; i++) {
        products[i * THREADS + threadIdx.x] = mine[i];
    }
    __syncthreads();

    // The largest power of two that the row count allows.
    const int lane_bits = max(min(__clz(rows - 1) - __clz(THREADS - 1), 5), 0);
    const int subwarp = 1 << lane_bits;
    const int warp_row = (threadIdx.x - threadIdx.x % HSP_WARP) >> lane_bits;
    double dot = 0;
    for (int base = 0; base + warp_row < rows; base += THREADS) {
        const int row = base + (threadIdx.x >> lane_bits);
        const bool exists = row < rows;
        const T sum =
            sum_range(products, exists ? starts[row] : 0, exists ? starts[row + 1] : 0, subwarp);
        if (exists && (threadIdx.x & (subwarp - 1)) == 0) {
            dot += store_row(p, row_of_y(a, from.row + row), sum);
        }
    }
    return dot;
}

// Vector: the block strides one row. Long vector: it does so for one piece, and the last block to
// finish adds the pieces in their order.
template <typename T, int N>
__device__ inline double stride_row(const hsp_csr_adaptive &a, const hsp_product &p, hsp_cut from,
                                    hsp_cut to) {
    const int begin = a.offsets[from.row];
    const int pieces = (a.offsets[from.row + 1] - begin - 1) / HSP_ADAPTIVE_PIECE + 1;
    T sum = 0;
    for (int first = from.entry + threadIdx.x; first < to.entry; first += N * THREADS) {
        T mine[N];
        load_products(a, static_cast<const T *>(p.x), first, to.entry, mine);
#pragma unroll
        for (int i = 0; i < N; i++) {
            sum += mine[i];
        }
    }
    sum = block_sum(sum);
    if (threadIdx.x >= HSP_WARP) {
        return 0;
    }
    const int row = row_of_y(a, from.row);
    const double dot = threadIdx.x == 0 ? dot_share(p, row, sum) : 0;
    if (pieces > 1) {
        const int first = blockIdx.x - (from.entry - begin) / HSP_ADAPTIVE_PIECE;
        if (!join_pieces(a.piece_sums + first, a.piece_counts + first, blockIdx.x - first, pieces,
                         sum)) {
            return dot;
        }
    }
    if (threadIdx.x == 0) {
        write_row(p, row, sum);
    }
    return dot;
}

template <typename T, int N, bool SWEEPS>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, sizeof(T) * N > 32 ? 6 : 8)
    csr_adaptive(hsp_csr_adaptive a, hsp_product p) {
    settle_epilogue<SWEEPS>(p);
    const hsp_cut from = a.cuts[blockIdx.x];
    const hsp_cut to = a.cuts[blockIdx.x + 1];
    if (begin_product(p)) {
        end_product(p, to.row - from.row > 1 ? stream_rows<T, N>(a, p, from, to)
                                             : stride_row<T, N>(a, p, from, to));
    }
}

template <typename T, bool SWEEPS>
auto kernel_for(const hsp_csr_adaptive &a) {
    return a.capacity == 4 * THREADS ? csr_adaptive<T, 4, SWEEPS> : csr_adaptive<T, 8, SWEEPS>;
}

} // namespace

void hsp_cuda_csr_adaptive(const hsp_cuda_queue *queue, const hsp_task *task) {
    const auto *a = static_cast<const hsp_csr_adaptive *>(task->product.layout);
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        launch_product(queue,
                       task->product.epilogue.factors ? kernel_for<T, true>(*a)
                                                      : kernel_for<T, false>(*a),
                       task->product, THREADS);
    });
}
