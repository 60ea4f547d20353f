// Moves per entry 0 to 4 bytes of column and 0 to 8 of value, and per row x, y and up to 3 more.
#include "kernels/cuda/products/columns.cuh"
#include "kernels/cuda/products/packed.cuh"

namespace {

constexpr int THREADS = HSP_PACKED_WARPS * HSP_WARP;

// A lane's sum for one column.
template <typename T>
struct one_column {
    const T *x;
    T sum = 0;

    __device__ one_column(const hsp_product &p, int origin)
        : x(static_cast<const T *>(p.x) + origin) {
    }

    template <int N>
    __device__ void add(const unsigned (&stored)[N], unsigned padding, const T (&values)[N]) {
        T elements[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            elements[i] = stored[i] != padding ? *advance<T>(x, stored[i]) : T(0);
        }
#pragma unroll
        for (int i = 0; i < N; i++) {
            sum += values[i] * elements[i];
        }
    }

    __device__ double finish(const hsp_packed &a, const hsp_product &p,
                             const opened_slice<T> &slice, int row, bool leads) {
        if (slice.lane_bits > 0) {
            sum = subwarp_sum(sum, 1 << slice.lane_bits);
            if (slice.header == HSP_ROWS_PIECE) {
                const double dot = leads ? dot_share(p, row, sum) : 0;
                if (join_row(a, slice, 0, sum) && leads) {
                    write_row(p, row, sum);
                }
                return dot;
            }
        }
        return leads ? store_row(p, row, sum) : 0;
    }
};

// A lane's sums for a few columns: up to one sector of each row of X.
template <typename T, int V>
struct few_columns {
    static constexpr int CHUNKS = HSP_PACKED_ROW_BYTES / sizeof(T) / V;
    const T *x;
    unsigned pitch;
    int k;
    chunk_sum<T, V> sums[CHUNKS];

    __device__ few_columns(const hsp_product &p, int origin)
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

template <typename T, typename Sum, int BATCH>
__device__ inline double multiply_slice(const hsp_packed &a, const hsp_product &p,
                                        const opened_slice<T> &slice) {
    // Lanes past the slice's rows repeat the last one, and store nothing.
    const unsigned lane = threadIdx.x % HSP_WARP;
    const int index = min(lane >> slice.lane_bits, slice.last_index);
    const int row = slice.first_row + (slice.header == HSP_ROWS_LISTED
                                           ? __ldcs(global<uint16_t>(slice.columns) - 1 - index)
                                           : index);
    const bool leads = lane == unsigned(index) << slice.lane_bits;
    Sum sum(p, slice.base + (row & slice.row_mask));
    lane_reader<T>(slice).template add_all_steps<BATCH>(sum);
    return sum.finish(a, p, slice, row, leads);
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
