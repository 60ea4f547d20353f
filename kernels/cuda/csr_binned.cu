// From memory: a value and a column per entry, and each row of X and Y. From the caches: a row of X
// per entry, which is the limit once k is large.
#include "kernels/cuda/columns.cuh"
#include "kernels/layout/csr_binned.h"

namespace {

constexpr int THREADS = HSP_BINNED_THREADS;
constexpr int WARPS = THREADS / HSP_WARP;

// A team of lanes covers a tile of adjacent columns, and a block takes some tiles in turn.
struct tiling {
    int team_bits;
    int per_block;
};

template <typename T>
struct alignas(2 * sizeof(sum_type<T>)) staged_entry {
    sum_type<T> value;
    unsigned column;
};

// One item and one tile, with the item's entries and row starts in shared memory.
template <typename T, int V, int N>
struct worker {
    using Sum = chunk_sum<T, V>;
    const hsp_csr_binned &a;
    const hsp_product &p;
    const staged_entry<T> *entries;
    const uint16_t *starts;
    int first_row;
    int team_bits;
    int column;
    const T *x; // at that column; lanes past the last column repeat it

    // Entries first, first + stride, ... below end, with N rows of X in flight.
    __device__ Sum add_entries(int first, int stride, int end) const {
        const unsigned pitch = unsigned(p.x_stride * sizeof(T));
        Sum sum;
#pragma unroll 1
        for (; first < end; first += N * stride) {
            sum_type<T> values[N];
            chunk<T, V> rows[N];
#pragma unroll
            for (int i = 0; i < N; i++) {
                if (i == 0 || first + i * stride < end) {
                    const staged_entry<T> entry = entries[first + i * stride];
                    values[i] = entry.value;
                    rows[i] = *advance<chunk<T, V>>(x, entry.column, pitch);
                }
            }
#pragma unroll
            for (int i = 0; i < N; i++) {
                if (i == 0 || first + i * stride < end) {
                    sum.add(values[i], rows[i]);
                }
            }
        }
        return sum;
    }

    __device__ void store(const Sum &sum, int row) const {
        if (column < p.k) {
            sum.store(p, a.csr.row_map ? a.csr.row_map[first_row + row] : first_row + row, column);
        }
    }

    // A crew of 2^crew_bits lanes takes each short row, its teams taking the entries in turns.
    __device__ void short_rows(int rows, int crew_bits, int longest) const {
        const int member = threadIdx.x & ((1 << crew_bits) - 1);
        const int warp_row = (threadIdx.x - threadIdx.x % HSP_WARP) >> crew_bits;
        for (int base = 0; base + warp_row < rows; base += THREADS >> crew_bits) {
            const int row = base + (threadIdx.x >> crew_bits);
            const int begin = starts[min(row, rows)];
            const int end = starts[min(row + 1, rows)];
            const bool mine = row < rows && end - begin <= longest;
            Sum sum = add_entries(begin + (member >> team_bits), 1 << (crew_bits - team_bits),
                                  mine ? end : 0);
            sum.add_lanes(1 << team_bits, 1 << crew_bits);
            if (mine && member >> team_bits == 0) {
                store(sum, row);
            }
        }
    }

    // A warp takes each medium row.
    __device__ void medium_rows(int rows, int shortest) const {
        const int lane = threadIdx.x % HSP_WARP;
        for (int base = threadIdx.x / HSP_WARP; base < rows; base += THREADS) {
            const int mine = min(base + lane * WARPS, rows);
            const bool medium = starts[min(mine + 1, rows)] - starts[mine] >= shortest;
            for (unsigned found = __ballot_sync(ALL_LANES, medium); found; found &= found - 1) {
                const int row = base + (__ffs(found) - 1) * WARPS;
                Sum sum = add_entries(starts[row] + (lane >> team_bits), HSP_WARP >> team_bits,
                                      starts[row + 1]);
                sum.add_lanes(1 << team_bits, HSP_WARP);
                if (lane >> team_bits == 0) {
                    store(sum, row);
                }
            }
        }
    }

    // The block takes one piece of a long row. The last piece to finish adds them in their order.
    __device__ void long_row(int count, int piece, int pieces) const {
        __shared__ chunk<sum_type<T>, V> shares[WARPS][HSP_WARP];
        Sum sum = add_entries(threadIdx.x >> team_bits, THREADS >> team_bits, count);
        sum.add_lanes(1 << team_bits, HSP_WARP);
        __syncthreads();
        memcpy(&shares[threadIdx.x / HSP_WARP][threadIdx.x % HSP_WARP], &sum, sizeof sum);
        __syncthreads();
        if (threadIdx.x >= HSP_WARP) {
            return;
        }
        for (int warp = 1; warp < WARPS; warp++) {
#pragma unroll
            for (int c = 0; c < V; c++) {
                sum.at[c] += shares[warp][threadIdx.x].at[c];
            }
        }
        if ((pieces == 1 || join(sum, piece, pieces)) && threadIdx.x >> team_bits == 0) {
            store(sum, 0);
        }
    }

    __device__ bool join(Sum &sum, int piece, int pieces) const {
        const int64_t first = int64_t(a.first_pieces[blockIdx.x]) * p.k + column;
        auto *sums = reinterpret_cast<sum_type<T> *>(a.csr.piece_sums) + first;
        const int team = threadIdx.x >> team_bits;
#pragma unroll
        for (int c = 0; c < V && team == 0 && column < p.k; c++) {
            sums[int64_t(piece) * p.k + c] = sum.at[c];
        }
        __syncwarp();
        const bool last = threadIdx.x == 0 && arrives_last(a.csr.piece_counts + first, pieces);
        __syncwarp();
        if (!__any_sync(ALL_LANES, last)) {
            return false;
        }
        sum = Sum();
#pragma unroll 4
        for (int i = team; i < pieces && column < p.k; i += HSP_WARP >> team_bits) {
#pragma unroll
            for (int c = 0; c < V; c++) {
                sum.at[c] += __ldcg(sums + int64_t(i) * p.k + c);
            }
        }
        sum.add_lanes(1 << team_bits, HSP_WARP);
        return true;
    }
};

template <typename T>
__device__ inline void stage(const hsp_csr_adaptive &a, hsp_cut from, hsp_cut to,
                             staged_entry<T> *entries, uint16_t *starts) {
    constexpr int BATCH = 4;
    const int count = to.entry - from.entry;
    const int rows = to.row - from.row;
    const int first_start = __ldcs(a.offsets + from.row + min(int(threadIdx.x), rows));
    for (int first = threadIdx.x; first < count; first += BATCH * THREADS) {
        unsigned columns[BATCH];
        T values[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            const int entry = from.entry + min(first + i * THREADS, count - 1);
            columns[i] = __ldcs(a.columns + entry);
            values[i] = __ldcs(static_cast<const T *>(a.values) + entry);
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            if (first + i * THREADS < count) {
                entries[first + i * THREADS] = {sum_type<T>(values[i]), columns[i]};
            }
        }
    }
    starts[threadIdx.x] = uint16_t(first_start - from.entry);
    for (int row = threadIdx.x + THREADS; row <= rows; row += THREADS) {
        starts[row] = uint16_t(__ldcs(a.offsets + from.row + row) - from.entry);
    }
    __syncthreads();
}

template <typename T, int V, int N>
__global__ void __launch_bounds__(THREADS, N > 4 ? 4 : 5)
    csr_binned(const __grid_constant__ hsp_csr_binned a, const __grid_constant__ hsp_product p,
               tiling tiles) {
    extern __shared__ int4 staged[];
    __shared__ uint16_t starts[HSP_BINNED_ROWS + 1];
    auto *entries = reinterpret_cast<staged_entry<T> *>(staged);
    const hsp_cut from = a.csr.cuts[blockIdx.x];
    const hsp_cut to = a.csr.cuts[blockIdx.x + 1];
    if (!begin_product(p)) {
        return;
    }
    stage(a.csr, from, to, entries, starts);

    // As many teams per row as there are to spare, up to a warp.
    const int rows = to.row - from.row;
    const int crew_bits = max(min(__clz(rows - 1) - __clz(THREADS - 1), 5), tiles.team_bits);
    const int longest_short =
        crew_bits == 5 ? HSP_BINNED_LONG : HSP_BINNED_SHORT << (crew_bits - tiles.team_bits);
    const int width = V << tiles.team_bits;
    const int end = min(int(blockIdx.y + 1) * tiles.per_block * width, p.k);
    for (int first = blockIdx.y * tiles.per_block * width; first < end; first += width) {
        const int column = first + (threadIdx.x & ((1 << tiles.team_bits) - 1)) * V;
        const worker<T, V, N> work{a,        p,
                                   entries,  starts,
                                   from.row, tiles.team_bits,
                                   column,   static_cast<const T *>(p.x) + min(column, p.k - V)};
        if (rows > 1) {
            work.short_rows(rows, crew_bits, longest_short);
            work.medium_rows(rows, longest_short + 1);
        } else {
            const int begin = a.csr.offsets[from.row];
            work.long_row(to.entry - from.entry, (from.entry - begin) / a.csr.capacity,
                          max(a.csr.offsets[from.row + 1] - begin - 1, 0) / a.csr.capacity + 1);
        }
    }
}

tiling choose_tiling(const hsp_cuda_queue *queue, const hsp_csr_binned &a, const hsp_product &p,
                     int chunks) {
    int team_bits = 0;
    while (1 << team_bits < HSP_MIN(chunks, a.team_limit)) {
        team_bits++;
    }
    const int count = int(hsp_divide_up(chunks, 1 << team_bits));
    const bool apart = a.outer || p.items < 8 * queue->multiprocessors;
    return {team_bits, apart ? int(hsp_divide_up(count, UINT16_MAX)) : count};
}

} // namespace

void hsp_cuda_csr_binned(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_product &p = task->product;
    const auto &a = *static_cast<const hsp_csr_binned *>(p.layout);
    with_any_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        with_chunk<T>(p, [&](auto width) {
            constexpr int V = decltype(width)::value;
            const tiling tiles = choose_tiling(queue, a, p, p.k / V);
            const dim3 grid(unsigned(p.items),
                            unsigned(hsp_divide_up(p.k / V, tiles.per_block << tiles.team_bits)));
            launch(queue, a.unroll == 8 ? csr_binned<T, V, 8> : csr_binned<T, V, 4>, grid, THREADS,
                   a.csr.capacity * sizeof(staged_entry<T>), a, p, tiles);
        });
    });
}
