// Moves a block and 2 bytes per stored link, 4 bytes per outer node, and per node x, y and 4 bytes.
#include "kernels/cuda/launch.cuh"
#include "kernels/layout/tiled.h"

namespace {

// A node's worth of numbers.
template <typename T, int SIZE>
struct node_vector {
    T at[SIZE];
};

// From Hopper on, a warp can have the L2 cache fetch its whole slice during the first barrier.
template <typename Item>
__device__ inline void prefetch(const Item *items, unsigned first, unsigned end) {
#if __CUDA_ARCH__ >= 900
    const uintptr_t start = uintptr_t(items + first) & ~uintptr_t(15);
    const unsigned bytes = unsigned(uintptr_t(items + end) - start) & ~15u;
    if (threadIdx.x % HSP_WARP == 0 && bytes > 0) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(bytes));
    }
#endif
}

// The sum of the counts of the lanes before this one.
__device__ inline int count_before(int count) {
    int sum = count;
#pragma unroll
    for (int distance = 1; distance < HSP_WARP; distance *= 2) {
        const int earlier = __shfl_up_sync(ALL_LANES, sum, distance);
        sum += int(threadIdx.x % HSP_WARP) >= distance ? earlier : 0;
    }
    return sum - count;
}

// A lane's way through the stored links of its node.
template <typename T, int SIZE>
struct link_reader {
    static constexpr int AREA = SIZE * SIZE;
    using vector = node_vector<T, SIZE>;
    vector *shared;
    unsigned first_cell;
    const uint16_t *places; // this lane's, at the next step
    const T *values;
    int left;
    vector own_x;
    vector sum = {};

    // Takes N steps, with all their loads in flight together. If FULL, every lane has that many.
    template <int N, bool FULL>
    __device__ void take_steps() {
        unsigned place[N] = {};
        T blocks[N][AREA] = {};
#pragma unroll
        for (int step = 0; step < N; step++) {
            const bool busy = FULL || step < left;
            const unsigned lanes = FULL ? HSP_WARP : __popc(__ballot_sync(ALL_LANES, busy));
            if (busy) {
                place[step] = __ldcs(places);
#pragma unroll
                for (int i = 0; i < AREA; i++) {
                    blocks[step][i] = __ldcs(values + i * lanes);
                }
            }
            places += lanes;
            values += AREA * lanes;
        }
#pragma unroll
        for (int step = 0; step < N; step++) {
            if (FULL || step < left) {
                multiply(blocks[step], place[step]);
            }
        }
        left -= N;
    }

    __device__ void multiply(const T (&block)[AREA], unsigned place) {
        const vector other_x = shared[place];
        vector sent = {};
#pragma unroll
        for (int i = 0; i < AREA; i++) {
            if (SIZE == 1 || !is_gap(block[i])) {
                sum.at[i / SIZE] += block[i] * other_x.at[i % SIZE];
                sent.at[i % SIZE] += block[i] * own_x.at[i / SIZE];
            }
        }
        if (place >= first_cell) {
            shared[place] = sent;
        }
    }

    // The last lane has the fewest links, and the first has the most.
    template <int BATCH>
    __device__ void take_all_steps() {
        const int fewest = __shfl_sync(ALL_LANES, left, HSP_WARP - 1);
#pragma unroll 1
        for (int steps = fewest; steps >= BATCH; steps -= BATCH) {
            take_steps<BATCH, true>();
        }
#pragma unroll 1
        while (__any_sync(ALL_LANES, left > 0)) {
            take_steps<BATCH, false>();
        }
    }
};

// Adds a node's cells to its sum, writes its rows, and returns their share of the dot product.
template <bool SWEEPS, typename T, int SIZE>
__device__ inline double finish_node(const hsp_product &p, int node, node_vector<T, SIZE> sum,
                                     const row_operands<T> (&operands)[SIZE],
                                     const node_vector<T, SIZE> *cells, int cell_count) {
#pragma unroll 2
    for (int cell = 0; cell < cell_count; cell++) {
#pragma unroll
        for (int i = 0; i < SIZE; i++) {
            sum.at[i] += cells[cell].at[i];
        }
    }
    double dot = 0;
#pragma unroll
    for (int i = 0; i < SIZE; i++) {
        const int row = node * SIZE + i;
        dot += dot_share(p, row, sum.at[i]);
        sum.at[i] = SWEEPS ? operands[i].result(p, sum.at[i])
                           : scale_and_add(p, sum.at[i], load_z<T>(p, row));
    }
    static_cast<node_vector<T, SIZE> *>(p.y)[node] = sum;
    return dot;
}

template <typename T, int SIZE, int BATCH, int BLOCKS, bool SWEEPS>
__global__ void HSP_LAUNCH_BOUNDS(1 << HSP_TILED_MOST_BITS, BLOCKS)
    tiled(hsp_tiled a, hsp_product p) {
    using vector = node_vector<T, SIZE>;
    extern __shared__ int4 memory[];
    auto *shared = reinterpret_cast<vector *>(memory);
    vector *sums = shared + blockDim.x;
    vector *outer_x = sums + blockDim.x;
    settle_epilogue<SWEEPS>(p);
    const unsigned node = blockIdx.x * blockDim.x + threadIdx.x;
    const bool exists = node < unsigned(a.node_count);
    const hsp_tiled_thread own = a.threads[node];
    const hsp_tiled_slice slice = a.slices[node / HSP_WARP];
    const unsigned end_link = a.slices[node / HSP_WARP + 1].first_link;
    const int32_t *outer_nodes = a.outer_nodes + a.first_outer[blockIdx.x];
    const unsigned outer_count = a.first_outer[blockIdx.x + 1] - a.first_outer[blockIdx.x];
    if (!begin_product(p)) {
        return;
    }

    const auto *x = static_cast<const vector *>(p.x);
    const auto *blocks = static_cast<const node_vector<T, SIZE * SIZE> *>(a.values);
    const vector own_x = x[exists ? node : 0];
    if (SIZE == 1) { // blocks keep enough loads in flight by themselves, and lose 9% by this
        prefetch(blocks, slice.first_link, end_link);
        prefetch(a.places, slice.first_link, end_link);
    }
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < outer_count; i += 2 * blockDim.x) {
        const unsigned second = i + blockDim.x < outer_count ? i + blockDim.x : i;
        const vector both[] = {x[__ldcs(outer_nodes + i)], x[__ldcs(outer_nodes + second)]};
        outer_x[i] = both[0];
        outer_x[second] = both[1];
    }
    shared[threadIdx.x] = own_x;
    vector *cells = shared + slice.first_cell + count_before(own.cells);
#pragma unroll 2
    for (int i = 0; i < own.cells; i++) {
        cells[i] = own_x;
    }
    __syncthreads();

    const unsigned lane = threadIdx.x % HSP_WARP;
    link_reader<T, SIZE> reader{shared,
                                2 * blockDim.x + outer_count,
                                a.places + slice.first_link + lane,
                                blocks[slice.first_link].at + lane,
                                own.links,
                                shared[own.node]};
    reader.template take_all_steps<BATCH>();
    sums[own.node] = reader.sum;
    row_operands<T> operands[SIZE];
#pragma unroll
    for (int i = 0; SWEEPS && i < SIZE; i++) {
        operands[i] = row_operands<T>(p, exists ? node * SIZE + i : 0);
    }
    __syncthreads();

    end_product(p, exists
                       ? finish_node<SWEEPS>(p, node, sums[threadIdx.x], operands, cells, own.cells)
                       : 0);
}

// Each has the longest batch that leaves its registers room for enough blocks.
template <typename T, bool SWEEPS>
auto kernel_for(int node_size) {
    constexpr bool WIDE = sizeof(T) == sizeof(double);
    constexpr int SCALAR_BATCH = WIDE ? 4 : 3;
    constexpr int SCALAR_BLOCKS = WIDE ? 3 : 4;
    return node_size == 1   ? tiled<T, 1, SCALAR_BATCH, SCALAR_BLOCKS, SWEEPS>
           : node_size == 2 ? tiled<T, 2, 2, 2, SWEEPS>
                            : tiled<T, 3, 2, 1, SWEEPS>;
}

} // namespace

void hsp_cuda_tiled(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_product &p = task->product;
    const auto *a = static_cast<const hsp_tiled *>(p.layout);
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        launch_product(queue,
                       p.epilogue.factors ? kernel_for<T, true>(a->node_size)
                                          : kernel_for<T, false>(a->node_size),
                       p, 1 << a->tile_bits, size_t(a->most_places) * a->node_size * sizeof(T));
    });
}
