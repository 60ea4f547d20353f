// From memory: a value and a byte per entry, and each row of X and Y. From L2: a row of X per
// cluster that uses it. From shared memory: a row of X per column of a group.
#include "kernels/cuda/products/clustered.cuh"

#include <cuda_pipeline.h>

namespace {

constexpr int THREADS = 128;

// A subwarp of lanes covers a tile of adjacent columns. The blocks of a cluster's tiles run side by
// side, so that its entries come from memory once.
struct tiling {
    int lane_bits;
    int side_by_side; // in blockIdx.x; blockIdx.y counts the rest
};

__device__ inline void stage(void *to, const void *from, int bytes) {
#pragma unroll 1
    for (int i = threadIdx.x * 16; i < bytes; i += THREADS * 16) {
        __pipeline_memcpy_async(static_cast<char *>(to) + i, static_cast<const char *>(from) + i,
                                16);
    }
}

// Each lane names a row of X, and the warp's subwarps copy them in turns.
template <typename Chunk>
__device__ inline void stage_rows(Chunk *to, const void *x, unsigned pitch, int mine,
                                  int lane_bits) {
#pragma unroll 2
    for (int turn = 0; turn < 1 << lane_bits; turn++) {
        const int place = turn * HSP_WARP + threadIdx.x % HSP_WARP;
        const int row = __shfl_sync(ALL_LANES, mine, place >> lane_bits);
        if (row >= 0) {
            __pipeline_memcpy_async(to + place, advance<Chunk>(x, row, pitch), sizeof(Chunk));
        }
    }
}

template <typename T, int V, int R>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, 5)
    clustered(const __grid_constant__ hsp_clustered a, const __grid_constant__ hsp_product p,
              tiling tiles) {
    using Staged = staged_cluster<T, V, R>;
    constexpr int ROUNDS = HSP_CLUSTER_COLUMNS / THREADS;
    extern __shared__ __align__(128) char memory[];
    const size_t item = blockIdx.x / tiles.side_by_side;
    const int tile = blockIdx.y * tiles.side_by_side + blockIdx.x % tiles.side_by_side;
    const int member = threadIdx.x & ((1 << tiles.lane_bits) - 1);
    const int column = ((tile << tiles.lane_bits) + member) * V;
    const hsp_cluster cluster = a.clusters[item];
    int rows[ROUNDS];
#pragma unroll
    for (int i = 0; i < ROUNDS; i++) {
        rows[i] = __ldcs(a.columns + item * HSP_CLUSTER_COLUMNS + i * THREADS + threadIdx.x);
    }
    if (!begin_product(p) || (tile * V << tiles.lane_bits) >= p.k) {
        return;
    }

    const unsigned line = sizeof(chunk<T, V>) << tiles.lane_bits;
    char *values = memory + HSP_CLUSTER_COLUMNS * line;
    char *words = values + cluster.quads * Staged::QUAD_BYTES;
#pragma unroll
    for (int i = 0; i < ROUNDS; i++) {
        const int first = i * THREADS + threadIdx.x / HSP_WARP * HSP_WARP;
        stage_rows(reinterpret_cast<chunk<T, V> *>(memory + first * line),
                   static_cast<const T *>(p.x) + min(column, p.k - V),
                   in_register(unsigned(p.x_stride * sizeof(T))), rows[i], tiles.lane_bits);
    }
    stage(values, advance<char>(a.values, cluster.first_quad, Staged::QUAD_BYTES), words - values);
    stage(words, a.words + cluster.first_word, 4 * (cluster.quads + cluster.groups * (1 + R)));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();

    const Staged staged{shared_address(memory + member * sizeof(chunk<T, V>)), line,
                        shared_address(values), shared_address(words)};
#pragma unroll 1
    for (int group = threadIdx.x >> tiles.lane_bits; group < cluster.groups && column < p.k;
         group += THREADS >> tiles.lane_bits) {
        staged.multiply_group(a, p, cluster.quads + group * (1 + R), column);
    }
}

// A thread per long row and chunk.
template <typename T, int V>
__global__ void __launch_bounds__(THREADS) add_pieces(hsp_clustered a, hsp_product p) {
    const int64_t task = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    const int chunks = p.k / V;
    if (!begin_product(p) || task >= p.items * chunks) {
        return;
    }
    const hsp_long_row row = a.long_rows[task / chunks];
    const int place = int(task % chunks);
    const auto *sums = static_cast<const chunk<T, V> *>(a.piece_sums) + place;
    chunk_sum<T, V> sum;
#pragma unroll 8
    for (int64_t piece = row.first_piece; piece < row.end_piece; piece++) {
        sum.add(1, sums[piece * chunks]);
    }
    sum.store(p, row.row, place * V);
}

template <typename Function>
void with_type_and_chunk(const hsp_task *task, Function function) {
    with_type(task->precision, [&](auto zero) {
        with_chunk<decltype(zero)>(task->product, [&](auto width) { function(zero, width); });
    });
}

} // namespace

void hsp_cuda_clustered(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_product &p = task->product;
    const auto &a = *static_cast<const hsp_clustered *>(p.layout);
    with_type_and_chunk(task, [&](auto zero, auto width) {
        using T = decltype(zero);
        constexpr int V = decltype(width)::value;
        int lane_bits = 0;
        while (V << lane_bits < HSP_MIN(p.k, HSP_CLUSTER_LINE / int(sizeof(T)))) {
            lane_bits++;
        }
        const int64_t count = hsp_divide_up(p.k, V << lane_bits);
        const tiling tiles{lane_bits, int(HSP_MIN(count, 32))};
        const dim3 grid(unsigned(p.items * tiles.side_by_side),
                        unsigned(hsp_divide_up(count, tiles.side_by_side)));
        const auto kernel = a.height == 1   ? clustered<T, V, 1>
                            : a.height == 2 ? clustered<T, V, 2>
                                            : clustered<T, V, 3>;
        launch(queue, kernel, grid, THREADS,
               (HSP_CLUSTER_COLUMNS * sizeof(T) * V << lane_bits) + a.most_bytes, a, p, tiles);
    });
}

void hsp_cuda_clustered_pieces(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_product &p = task->product;
    with_type_and_chunk(task, [&](auto zero, auto width) {
        launch(queue, add_pieces<decltype(zero), decltype(width)::value>,
               unsigned(hsp_divide_up(p.items * (p.k / width), THREADS)), THREADS, 0,
               *static_cast<const hsp_clustered *>(p.layout), p);
    });
}
