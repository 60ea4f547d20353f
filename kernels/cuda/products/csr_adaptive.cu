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

template <typename T, int N>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, sizeof(T) * N > 32 ? 6 : 8)
    csr_adaptive(hsp_csr_adaptive a, hsp_product p) {
    const hsp_cut from = a.cuts[blockIdx.x];
    const hsp_cut to = a.cuts[blockIdx.x + 1];
    if (begin_product(p)) {
        end_product(p, to.row - from.row > 1 ? stream_rows<T, N>(a, p, from, to)
                                             : stride_row<T, N>(a, p, from, to));
    }
}

// Rows that come in nodes of HEIGHT, which share their columns: a subwarp takes a node, and reads
// each column and its element of x once.
template <typename T, int HEIGHT>
__device__ inline double sum_node(const hsp_csr_adaptive &a, const hsp_product &p,
                                  int64_t first_row, int lanes) {
    constexpr int BATCH = HEIGHT > 3 ? 2 : 4;
    const int lane = threadIdx.x & (lanes - 1);
    const bool exists = first_row < a.rows;
    const int first = exists ? a.offsets[first_row] : 0;
    const int length = exists ? a.offsets[first_row + 1] - first : 0;
    const T *values = static_cast<const T *>(a.values) + first;
    T sums[HEIGHT] = {};
    for (int done = lane; done < length; done += BATCH * lanes) {
        int columns[BATCH];
        T entries[BATCH][HEIGHT];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const int place = done + n * lanes;
            columns[n] = place < length ? a.columns[first + place] : -1;
#pragma unroll
            for (int i = 0; i < HEIGHT; i++) {
                entries[n][i] = place < length ? values[i * length + place] : T(0);
            }
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const T x = columns[n] >= 0 ? static_cast<const T *>(p.x)[columns[n]] : T(0);
#pragma unroll
            for (int i = 0; i < HEIGHT; i++) {
                sums[i] = fma(entries[n][i], x, sums[i]);
            }
        }
    }
    T mine = 0;
#pragma unroll
    for (int i = 0; i < HEIGHT; i++) {
        const T sum = subwarp_sum(sums[i], lanes);
        mine = lane == i ? sum : mine;
    }
    return exists && lane < HEIGHT ? store_row(p, row_of_y(a, int(first_row) + lane), mine) : 0;
}

template <typename T, int HEIGHT>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, sizeof(T) > 4 ? 4 : 6)
    csr_nodes(hsp_csr_adaptive a, hsp_product p, int lane_bits) {
    if (!begin_product(p)) {
        return;
    }
    const int64_t stride = (int64_t(gridDim.x) * THREADS >> lane_bits) * HEIGHT;
    int64_t row = ((int64_t(blockIdx.x) * THREADS + threadIdx.x) >> lane_bits) * HEIGHT;
    double dot = 0;
    for (; __any_sync(ALL_LANES, row < a.rows); row += stride) {
        dot += sum_node<T, HEIGHT>(a, p, row, 1 << lane_bits);
    }
    end_product(p, dot);
}

// Returns false if the nodes are too few to fill the GPU, or some row is too long for a subwarp.
template <typename T, int HEIGHT>
bool launch_nodes(const hsp_cuda_queue *queue, const hsp_csr_adaptive &a, const hsp_product &p) {
    const int nodes = a.rows / HEIGHT;
    if (a.block_height == 0 || a.block_height % HEIGHT != 0 || a.piece_sums != nullptr ||
        nodes < 48 * queue->multiprocessors) {
        return false;
    }
    const int lane_bits = HSP_MIN(hsp_bit_length(HSP_MAX((a.mean_length - 1) / 8, HEIGHT - 1)), 5);
    const int64_t blocks = HSP_MIN(hsp_divide_up(nodes, THREADS >> lane_bits), p.items);
    launch(queue, csr_nodes<T, HEIGHT>, unsigned(blocks), THREADS, 0, a, p, lane_bits);
    hsp_cuda_finish_dot(queue, &p, blocks);
    return true;
}

} // namespace

void hsp_cuda_csr_adaptive(const hsp_cuda_queue *queue, const hsp_task *task) {
    const auto *a = static_cast<const hsp_csr_adaptive *>(task->product.layout);
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        if (launch_nodes<T, 6>(queue, *a, task->product) ||
            launch_nodes<T, 3>(queue, *a, task->product) ||
            launch_nodes<T, 2>(queue, *a, task->product)) {
            return;
        }
        launch_product(queue, a->capacity == 4 * THREADS ? csr_adaptive<T, 4> : csr_adaptive<T, 8>,
                       task->product, THREADS);
    });
}
