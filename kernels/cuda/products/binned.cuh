// The three bins of csr-binned. An item's entries are in shared memory, and a subwarp of lanes
// covers a tile of adjacent columns. The rows of a node, up to R, share each row of X that is
// loaded.
#ifndef HSP_CUDA_BINNED_CUH
#define HSP_CUDA_BINNED_CUH

#include "kernels/cuda/products/columns.cuh"
#include "kernels/layout/csr_binned.h"

constexpr int BINNED_WARPS = HSP_BINNED_THREADS / HSP_WARP;

template <typename T>
struct alignas(2 * sizeof(sum_type<T>)) staged_entry {
    sum_type<T> value;
    unsigned column;
};

template <typename T, int V, int R>
struct binned_worker {
    static constexpr int ENTRY = sizeof(staged_entry<T>);
    static constexpr int BATCH = 4;
    using Sum = chunk_sum<T, V>;

    const hsp_csr_binned &a;
    const hsp_product &p;
    unsigned entries; // in shared memory
    const uint16_t *starts;
    const int *first_rows; // of the nodes, in shared memory
    int first_node;
    int lane_bits;
    int column;
    const T *x; // at that column; lanes past the last column repeat it
    unsigned pitch;

    // N entries of each row, with their rows of X in flight together. A node with fewer than R rows
    // does its last row again.
    template <int N>
    __device__ void add_batch(unsigned address, const unsigned (&shifts)[R], Sum (&sums)[R]) const {
        staged_entry<T> staged[N];
        chunk<T, V> rows[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            staged[i] = load_shared<staged_entry<T>>(address + i * ENTRY);
        }
#pragma unroll
        for (int i = 0; i < N; i++) {
            rows[i] = *advance<chunk<T, V>>(x, staged[i].column, pitch);
        }
#pragma unroll
        for (int i = 0; i < N * R; i++) {
            const unsigned at = address + shifts[i % R] + i / R * ENTRY;
            sums[i % R].add(i % R == 0 ? staged[i / R].value
                                       : load_shared<staged_entry<T>>(at).value,
                            rows[i / R]);
        }
    }

    // One share, out of 2^share_bits, of a node whose rows each have `length` entries.
    __device__ void add_share(int begin, int length, int size, int share, int share_bits,
                              Sum (&sums)[R]) const {
        unsigned shifts[R];
#pragma unroll
        for (int r = 0; r < R; r++) {
            shifts[r] = min(r, size - 1) * length * ENTRY;
        }
        const int first = length * share >> share_bits;
        int left = (length * (share + 1) >> share_bits) - first;
        unsigned address = entries + (begin + first) * ENTRY;
#pragma unroll 1
        for (; left >= BATCH; left -= BATCH, address += BATCH * ENTRY) {
            add_batch<BATCH>(address, shifts, sums);
        }
        if (left >= 2) {
            add_batch<2>(address, shifts, sums);
        }
        if (left % 2 == 1) {
            add_batch<1>(address + (left - 1) * ENTRY, shifts, sums);
        }
    }

    __device__ int row_of(int node) const {
        return R > 1           ? first_rows[node]
               : a.csr.row_map ? a.csr.row_map[first_node + node]
                               : first_node + node;
    }

    // A crew of 2^crew_bits lanes multiplies a node, unless `skipped`; its subwarps share the
    // entries.
    __device__ void multiply_node(int node, int begin, int end, int crew_bits, bool skipped) const {
        const int share = (threadIdx.x & ((1 << crew_bits) - 1)) >> lane_bits;
        const int row = skipped ? 0 : row_of(node);
        const int size = R > 1 && !skipped ? row_of(node + 1) - row : 1;
        const int count = skipped ? 0 : end - begin;
        Sum sums[R];
        add_share(begin, size == 3 ? count / 3 : count >> (size - 1), size, share,
                  crew_bits - lane_bits, sums);
#pragma unroll
        for (int r = 0; r < R; r++) {
            sums[r].add_lanes(1 << lane_bits, 1 << crew_bits);
            if (!skipped && share == 0 && r < size && column < p.k) {
                sums[r].store(p, row + r, column);
            }
        }
    }

    // Several short rows per warp, each with as many subwarps as there are to spare.
    __device__ void short_rows(int nodes, int crew_bits, int longest) const {
#pragma unroll 1
        for (int node = threadIdx.x >> crew_bits; __any_sync(ALL_LANES, node < nodes);
             node += HSP_BINNED_THREADS >> crew_bits) {
            const int begin = starts[min(node, nodes)];
            const int end = starts[min(node + 1, nodes)];
            multiply_node(node, begin, end, crew_bits, node >= nodes || end - begin > longest);
        }
    }

    // A warp per medium row.
    __device__ void medium_rows(int nodes, int shortest) const {
        for (int base = threadIdx.x / HSP_WARP; base < nodes; base += HSP_BINNED_THREADS) {
            const int mine = min(base + int(threadIdx.x % HSP_WARP) * BINNED_WARPS, nodes);
            const bool medium = starts[min(mine + 1, nodes)] - starts[mine] >= shortest;
            for (unsigned found = __ballot_sync(ALL_LANES, medium); found; found &= found - 1) {
                const int node = base + (__ffs(found) - 1) * BINNED_WARPS;
                multiply_node(node, starts[node], starts[node + 1], 5, false);
            }
        }
    }

    // The block takes one piece of a long row. The last piece to finish adds them in their order.
    __device__ void long_row(const int *first_piece, int count, int piece, int pieces) const {
        __shared__ chunk<sum_type<T>, V> shares[BINNED_WARPS - 1][HSP_WARP];
        const binned_worker<T, V, 1> single{a,          p,         entries, starts, first_rows,
                                            first_node, lane_bits, column,  x,      pitch};
        Sum sum[1];
        single.add_share(0, count, 1, threadIdx.x >> lane_bits, 8 - lane_bits, sum);
        sum->add_lanes(1 << lane_bits, HSP_WARP);
        __syncthreads();
        if (threadIdx.x >= HSP_WARP) {
            memcpy(&shares[threadIdx.x / HSP_WARP - 1][threadIdx.x % HSP_WARP], sum, sizeof sum);
        }
        __syncthreads();
        if (threadIdx.x >= HSP_WARP) {
            return;
        }
#pragma unroll 1
        for (int warp = 0; warp < BINNED_WARPS - 1; warp++) {
            sum->add(1, shares[warp][threadIdx.x]);
        }
        const bool whole = pieces == 1 || join(*sum, *first_piece, piece, pieces);
        if (whole && threadIdx.x >> lane_bits == 0 && column < p.k) {
            sum->store(p, row_of(0), column);
        }
    }

    __device__ bool join(Sum &sum, int64_t first_piece, int piece, int pieces) const {
        const int64_t first = first_piece * p.k + column;
        auto *sums = reinterpret_cast<sum_type<T> *>(a.csr.piece_sums) + first;
        const int subwarp = threadIdx.x >> lane_bits;
#pragma unroll
        for (int c = 0; c < V && subwarp == 0 && column < p.k; c++) {
            sums[int64_t(piece) * p.k + c] = sum.at[c];
        }
        __syncwarp();
        const bool last = threadIdx.x == 0 && arrives_last(a.csr.piece_counts + first, pieces);
        __syncwarp();
        if (!__any_sync(ALL_LANES, last)) {
            return false;
        }
        sum = Sum();
#pragma unroll 2
        for (int i = subwarp; i < pieces && column < p.k; i += HSP_WARP >> lane_bits) {
#pragma unroll
            for (int c = 0; c < V; c++) {
                sum.at[c] += __ldcg(sums + int64_t(i) * p.k + c);
            }
        }
        sum.add_lanes(1 << lane_bits, HSP_WARP);
        return true;
    }
};

#endif
