// From memory: a value and a column per entry, and each row of X and Y. From the caches: a row of X
// per entry, which is the limit once k is large.
#include "kernels/cuda/products/binned.cuh"
#include "kernels/cuda/products/lookahead.cuh"

namespace {

constexpr int THREADS = HSP_BINNED_THREADS;

// The blocks of an item's tiles run side by side, so that its entries come from memory once. Where
// rows reach all over X, one tile after another keeps more of X's rows in L2.
struct tiling {
    hsp_binning binning;
    int lane_bits;
    int side_by_side; // in blockIdx.x; blockIdx.y counts the rest
};

template <int R, typename T>
__device__ inline void stage(const hsp_csr_adaptive &a, hsp_cut from, hsp_cut to, int *first_rows,
                             staged_entry<T> *entries, uint16_t *starts) {
    constexpr int BATCH = HSP_BINNED_CAPACITY / THREADS;
    const int count = to.entry - from.entry;
    const int rows = to.row - from.row;
    const int first_start = __ldcs(a.offsets + from.row + min(int(threadIdx.x), rows));
    const int first_row = R > 1 ? __ldcs(a.row_map + from.row + min(int(threadIdx.x), rows)) : 0;
    const int *my_columns = a.columns + from.entry + threadIdx.x;
    const T *my_values = static_cast<const T *>(a.values) + from.entry + threadIdx.x;
    [[maybe_unused]] unsigned columns[BATCH] = {}; // CUDA 12.2 overlooks its use in braces
    T values[BATCH] = {};
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        if (int(threadIdx.x) + i * THREADS < count) {
            columns[i] = __ldcs(my_columns + i * THREADS);
            values[i] = __ldcs(my_values + i * THREADS);
        }
    }
#pragma unroll
    for (int i = 0; i < BATCH; i++) {
        if (int(threadIdx.x) + i * THREADS < count) {
            entries[threadIdx.x + i * THREADS] = {sum_type<T>(values[i]), columns[i]};
        }
    }
    starts[threadIdx.x] = uint16_t(first_start - from.entry);
    if constexpr (R > 1) {
        first_rows[threadIdx.x] = first_row;
    }
    for (int row = threadIdx.x + THREADS; row <= rows; row += THREADS) {
        if constexpr (R > 1) {
            first_rows[row] = __ldcs(a.row_map + from.row + row);
        }
        starts[row] = uint16_t(__ldcs(a.offsets + from.row + row) - from.entry);
    }
    __syncthreads();
}

template <typename T, int V, int R>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, (R > 1 ? 5 : 6) - (sizeof(sum_type<T>) * V > 16))
    csr_binned(const __grid_constant__ hsp_csr_binned a, const __grid_constant__ hsp_product p,
               tiling tiles, lookahead ahead) {
    extern __shared__ int4 staged[];
    __shared__ uint16_t starts[HSP_BINNED_ROWS + 1];
    __shared__ int first_rows[R > 1 ? HSP_BINNED_ROWS + 1 : 1];
    const int item = blockIdx.x / tiles.side_by_side;
    const int tile = blockIdx.y * tiles.side_by_side + blockIdx.x % tiles.side_by_side;
    const hsp_cut from = tiles.binning.cuts[item];
    const hsp_cut to = tiles.binning.cuts[item + 1];
    if (!begin_product(p) || (tile * V << tiles.lane_bits) >= p.k) {
        return;
    }
    stage<R>(a.csr, from, to, first_rows, reinterpret_cast<staged_entry<T> *>(staged), starts);

    const int nodes = to.row - from.row;
    if (threadIdx.x == THREADS - HSP_WARP && blockIdx.x % tiles.side_by_side == 0) {
        ahead.fetch_matrix<T>(a, tiles.binning, item, from, to);
    }
    if (threadIdx.x == THREADS - 2 * HSP_WARP && tile == 0) {
        ahead.fetch_x<T>(a, p, R > 1 ? first_rows[0] : from.row,
                         R > 1 ? first_rows[nodes] : to.row);
    }

    const int column =
        ((tile << tiles.lane_bits) + (threadIdx.x & ((1 << tiles.lane_bits) - 1))) * V;
    const binned_worker<T, V, R> work{a,
                                      p,
                                      shared_address(staged),
                                      starts,
                                      first_rows,
                                      from.row,
                                      tiles.lane_bits,
                                      column,
                                      static_cast<const T *>(p.x) + min(column, p.k - V),
                                      in_register(unsigned(p.x_stride * sizeof(T)))};
    if (nodes > 1 || (nodes == 1 && R > 1 && work.row_of(1) - work.row_of(0) > 1)) {
        const int crew_bits = max(min(__clz(nodes - 1) - __clz(THREADS - 1), 5), tiles.lane_bits);
        const int longest = crew_bits == 5 ? HSP_BINNED_LONG
                                           : R * HSP_BINNED_SHORT << (crew_bits - tiles.lane_bits);
        work.short_rows(nodes, crew_bits, longest);
        if (crew_bits < 5) {
            work.medium_rows(nodes, longest + 1);
        }
    } else {
        const int begin = a.csr.offsets[from.row];
        work.long_row(tiles.binning.first_pieces + item, to.entry - from.entry,
                      (from.entry - begin) / tiles.binning.capacity,
                      max(a.csr.offsets[from.row + 1] - begin - 1, 0) / tiles.binning.capacity + 1);
    }
}

// Narrow tiles make more blocks for a small matrix. Wide ones spread a row's overhead further.
tiling choose_tiling(const hsp_cuda_queue *queue, const hsp_csr_binned &a, int chunks,
                     size_t row_bytes) {
    const bool small = a.coarse.items < 16 * queue->multiprocessors;
    const int widest = small && row_bytes <= 1024 ? 8 : a.scattered || a.short_rows ? 16 : HSP_WARP;
    int lane_bits = 0;
    while (1 << lane_bits < HSP_MIN(chunks, widest)) {
        lane_bits++;
    }
    const int64_t count = hsp_divide_up(chunks, 1 << lane_bits);
    const int64_t wanted = a.scattered ? 1 : HSP_MIN(count, 32);
    return {row_bytes > 256 ? a.fine : a.coarse, lane_bits,
            int(HSP_MAX(wanted, hsp_divide_up(count, UINT16_MAX)))};
}

} // namespace

void hsp_cuda_csr_binned(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_product &p = task->product;
    const auto &a = *static_cast<const hsp_csr_binned *>(p.layout);
    with_any_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        with_chunk<T>(p, [&](auto width) {
            constexpr int V = decltype(width)::value;
            const tiling tiles = choose_tiling(queue, a, p.k / V, p.k * sizeof(T));
            const dim3 grid(
                tiles.binning.items * tiles.side_by_side,
                unsigned(hsp_divide_up(p.k / V, tiles.side_by_side << tiles.lane_bits)));
            launch(queue, a.has_nodes ? csr_binned<T, V, HSP_BINNED_NODE> : csr_binned<T, V, 1>,
                   grid, THREADS, tiles.binning.capacity * sizeof(staged_entry<T>), a, p, tiles,
                   lookahead(a, tiles.binning.items, p, sizeof(T)));
        });
    });
}
