// Moves per entry 0 to 4 bytes of column and 0 to 8 of value, and per row x, y and up to 3 more.
#include "kernels/cuda/products/columns.cuh"
#include "kernels/cuda/products/packed.cuh"

namespace {

constexpr int THREADS = HSP_PACKED_WARPS * HSP_WARP;

// A lane's sums for a few columns: up to one sector of each row of X.
template <typename T, int V>
struct few_columns {
    static constexpr int CHUNKS = HSP_PACKED_ROW_BYTES / sizeof(T) / V;
    const T *x;
    unsigned pitch;
    int k;
    chunk_sum<T, V> sums[CHUNKS];

    __device__ few_columns(const hsp_packed &, const hsp_product &p, int origin)
        : x(static_cast<const T *>(p.x) + origin * p.x_stride),
          pitch(unsigned(p.x_stride * sizeof(T))), k(p.k) {
    }

    template <int N>
    __device__ void add(const unsigned (&stored)[N], unsigned padding, const T (&values)[N]) {
        chunk<T, V> rows[N][CHUNKS] = {};
#pragma unroll
        for (int i = 0; i < N * CHUNKS; i++) {
            if (stored[i / CHUNKS] != padding && i % CHUNKS * V < k) {
                rows[i / CHUNKS][i % CHUNKS] =
                    advance<chunk<T, V>>(x, stored[i / CHUNKS], pitch)[i % CHUNKS];
            }
        }
#pragma unroll
        for (int i = 0; i < N * CHUNKS; i++) {
            sums[i % CHUNKS].add(values[i / CHUNKS], rows[i / CHUNKS][i % CHUNKS]);
        }
    }

    __device__ double finish(const hsp_packed &a, const hsp_product &p,
                             const opened_slice<T> &slice, int row, bool leads) {
#pragma unroll
        for (int i = 0; i < CHUNKS && i * V < k; i++) {
            sums[i].add_lanes(1, 1 << slice.lane_bits);
            const bool whole =
                slice.header != HSP_ROWS_PIECE || join_chunk(a, slice, i * V, sums[i]);
            if (whole && leads) {
                sums[i].store(p, row, i * V);
            }
        }
        return 0;
    }

    // All sums of the chunk are written before its last column's count says that they are.
    __device__ static bool join_chunk(const hsp_packed &a, const opened_slice<T> &slice, int column,
                                      chunk_sum<T, V> &sum) {
        const hsp_piece piece = global<hsp_piece>(slice.columns)[-1];
        const auto sums_of = [&](int c) {
            return a.piece_sums + int64_t(column + c) * a.pieces + piece.first;
        };
#pragma unroll
        for (int c = 0; c < V - 1 && threadIdx.x % HSP_WARP == 0; c++) {
            sums_of(c)[piece.number] = sum.at[c];
        }
        if (!join_row(a, slice, column + V - 1, sum.at[V - 1])) {
            return false;
        }
#pragma unroll
        for (int c = 0; c < V - 1; c++) {
            sum.at[c] = T(subwarp_sum(
                sum_strided(sums_of(c), threadIdx.x % HSP_WARP, HSP_WARP, piece.count)));
        }
        return true;
    }
};

// For a warp. Has L2 fetch an item's columns and values, and the descriptors of a later item.
template <typename T>
__device__ inline void announce_item(const hsp_packed &a, int first, int count) {
    constexpr int SLICES_AHEAD = 4096;
    const int lane = threadIdx.x % HSP_WARP;
    const hsp_slice slice = a.slices[min(first + min(lane, count), a.slice_count - 1)];
    const bool full = slice.values == HSP_VALUES_FULL;
    const unsigned with_values =
        __ballot_sync(ALL_LANES, lane < count && (full || slice.values == HSP_VALUES_NARROW));
    const int first_slot = __shfl_sync(ALL_LANES, slice.slot, __ffs(with_values) - 1);
    if (lane == HSP_WARP - 1 - __clz(with_values)) {
        const int slots = slice.steps * HSP_WARP / (full ? 1 : 2);
        prefetch(static_cast<const T *>(a.values), first_slot, slice.slot + slots);
    }
    const unsigned end_word = __shfl_sync(ALL_LANES, slice.start, count);
    if (lane == 0) {
        prefetch(a.stream, slice.start, end_word);
        prefetch(a.slices, first + SLICES_AHEAD, min(first + SLICES_AHEAD + count, a.slice_count));
    }
}

// The block opens its slices together, and its warps take them in turns.
template <typename T, typename Sum, int BATCH, int BLOCKS, bool SWEEPS = false>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, BLOCKS) packed(hsp_packed a, hsp_product p) {
    extern __shared__ int4 opened[];
    settle_epilogue<SWEEPS>(p);
    auto *slices = reinterpret_cast<opened_slice<T> *>(opened);
    const int first = blockIdx.x * a.item_slices;
    const int count = min(a.item_slices, a.slice_count - first);
    if (int(threadIdx.x) < count) {
        slices[threadIdx.x].open(a, a.slices[first + threadIdx.x]);
    }
    if (a.rows_ahead > 0 && threadIdx.x >= THREADS - HSP_WARP) {
        announce_item<T>(a, first, count);
    }
    if (!begin_product(p)) {
        return;
    }
    __syncthreads();
    double dot = 0;
#pragma unroll 1
    for (int i = threadIdx.x / HSP_WARP; i < count; i += HSP_PACKED_WARPS) {
        dot += multiply_slice<T, Sum, BATCH>(a, p, slices[i]);
    }
    end_product(p, dot);
}

// Each runs as many blocks per multiprocessor as its registers allow.
template <typename T, bool SWEEPS>
auto one_column_kernel(const hsp_packed &a) {
    constexpr bool WIDE = sizeof(T) == sizeof(double);
    constexpr int BLOCKS_OF_8 = WIDE ? 8 : 10;
    constexpr int BLOCKS_OF_6 = WIDE ? 9 : 12;
    return a.batch == 8 ? packed<T, one_column<T>, 8, BLOCKS_OF_8, SWEEPS>
                        : packed<T, one_column<T>, 6, BLOCKS_OF_6, SWEEPS>;
}

} // namespace

void hsp_cuda_packed(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_product &p = task->product;
    const auto *a = static_cast<const hsp_packed *>(p.layout);
    if (a->hot_columns > 0) {
        launch_with_hot_columns(queue, task);
        return;
    }
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        const size_t shared_bytes = a->item_slices * sizeof(opened_slice<T>);
        if (p.k == 1) {
            launch_product(queue,
                           p.epilogue.factors ? one_column_kernel<T, true>(*a)
                                              : one_column_kernel<T, false>(*a),
                           p, THREADS, shared_bytes);
            return;
        }
        with_chunk<T>(p, [&](auto width) {
            launch_product(queue, packed<T, few_columns<T, decltype(width)::value>, 4, 6>, p,
                           THREADS, shared_bytes);
        });
    });
}
