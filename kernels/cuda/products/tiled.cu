// Moves a block and 2 bytes per stored link, 4 bytes per outer node, and per node x, y and 2 bytes.
// Where most links form pairs, the bank conflicts of shared memory bound it before memory does.
#include "kernels/cuda/products/tiled_links.cuh"

namespace {

// The rows' other operands are wanted last, when nothing is left to hide the wait for them.
template <typename T>
__device__ inline void announce_operands(const hsp_product &p, int first_row, int end_row) {
    const hsp_epilogue &e = p.epilogue;
    const void *operands[] = {p.w, p.beta != 0 ? p.z : nullptr, e.factors ? e.diagonal : nullptr,
                              e.factors && e.factors[HSP_MOMENTUM] != 0 ? p.y : nullptr};
#pragma unroll
    for (const void *operand : operands) {
        if (operand != nullptr) {
            prefetch(static_cast<const T *>(operand), first_row, end_row);
        }
    }
}

// Adds the cells first, first + stride, and so on.
template <typename T, int SIZE>
__device__ inline void add_cells(const node_vector<T, SIZE> *shared, int first, int stride, int end,
                                 node_vector<T, SIZE> &sum) {
    constexpr int IN_FLIGHT = SIZE == 1 ? 4 : 2;
#pragma unroll 1
    for (; first < end; first += IN_FLIGHT * stride) {
        node_vector<T, SIZE> cells[IN_FLIGHT] = {};
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            if (first + i * stride < end) {
                cells[i] = shared[first + i * stride];
            }
        }
#pragma unroll
        for (int i = 0; i < IN_FLIGHT * SIZE; i++) {
            sum.at[i % SIZE] += cells[i / SIZE].at[i % SIZE];
        }
    }
}

// For whole warps. A lone node may have a cell of each thread, so the lanes share those.
template <typename T, int SIZE>
__device__ inline node_vector<T, SIZE> sum_node(const hsp_tile &tile, int node, cell_range cells,
                                                const node_vector<T, SIZE> *shared) {
    node_vector<T, SIZE> sum =
        node < tile.nodes ? shared[HSP_TILED_FIRST_SUM(tile) + node] : node_vector<T, SIZE>{};
    if (tile.nodes > 1) {
        add_cells(shared, cells.first, 1, cells.end, sum);
        return sum;
    }
    add_cells(shared, HSP_TILED_FIRST_CELL(tile) + node, HSP_WARP, HSP_TILED_FIRST_SUM(tile), sum);
#pragma unroll
    for (int i = 0; i < SIZE; i++) {
        sum.at[i] = subwarp_sum(sum.at[i]);
    }
    return sum;
}

// For whole warps. Writes a node's rows, and returns their share of the dot product.
template <bool SWEEPS, typename T, int SIZE>
__device__ inline double finish_node(const hsp_tiled &a, const hsp_product &p, const hsp_tile &tile,
                                     int node, cell_range cells,
                                     const node_vector<T, SIZE> *shared) {
    const int number = tile.first_node + (node < tile.nodes ? node : 0);
    const int first_row = first_row_of<SIZE>(a, number);
    const int rows = node < tile.nodes ? first_row_of<SIZE>(a, number + 1) - first_row : 0;
    row_operands<T> operands[SIZE];
#pragma unroll
    for (int i = 0; SWEEPS && i < SIZE; i++) {
        operands[i] = row_operands<T>(p, first_row + (i < rows ? i : 0));
    }
    node_vector<T, SIZE> sum = sum_node(tile, node, cells, shared);
    double dot = 0;
#pragma unroll
    for (int i = 0; i < SIZE; i++) {
        dot += i < rows ? dot_share(p, first_row + i, sum.at[i]) : 0;
    }
    if (SIZE == 1 && tile.pieces > 1) {
        const int first = blockIdx.x - tile.piece;
        if (!join_pieces(a.piece_sums + first, a.piece_counts + first, tile.piece, tile.pieces,
                         sum.at[0])) {
            return dot;
        }
    }
#pragma unroll
    for (int i = 0; i < SIZE; i++) {
        if (i < rows) {
            sum.at[i] = SWEEPS ? operands[i].result(p, sum.at[i])
                               : scale_and_add(p, sum.at[i], load_z<T>(p, first_row + i));
        }
    }
#pragma unroll
    for (int i = 0; i < SIZE; i++) {
        if (i < rows) {
            static_cast<T *>(p.y)[first_row + i] = sum.at[i];
        }
    }
    return dot;
}

template <typename T, int SIZE, bool SWEEPS>
__global__ void HSP_LAUNCH_BOUNDS(HSP_TILED_THREADS(SIZE), HSP_TILED_BLOCKS(SIZE * sizeof(T)))
    tiled(hsp_tiled a, hsp_product p) {
    constexpr unsigned TILES_AHEAD = 64;
    using vector = node_vector<T, SIZE>;
    extern __shared__ int4 memory[];
    auto *shared = reinterpret_cast<vector *>(memory);
    settle_epilogue<SWEEPS>(p);
    const hsp_tile tile = a.tiles[blockIdx.x];
    const hsp_tiled_start start = a.starts[size_t(blockIdx.x) * blockDim.x + threadIdx.x];
    // The shuffle lets the compiler use the warp's uniform registers, and so have more loads in
    // flight.
    const unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / HSP_WARP, 0);
    unsigned batch = tile.first_batch + warp * tile.warp_batches;
    const unsigned end = min(batch + tile.warp_batches, tile.first_batch + tile.batches);
    if (!begin_product(p)) {
        return;
    }

    if (SIZE == 1 && threadIdx.x == blockDim.x - 1 && blockIdx.x + TILES_AHEAD < gridDim.x) {
        announce_tile(a, static_cast<const T *>(p.x), blockIdx.x + TILES_AHEAD);
    }
    link_batch<T, SIZE> links;
    load_x(a, tile, x_reader<T, SIZE>{static_cast<const T *>(p.x), a.rows - 1}, shared, [&] {
        if (batch < end) {
            links.load(a, batch);
        }
    });
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) {
        announce_operands<T>(p, first_row_of<SIZE>(a, tile.first_node),
                             first_row_of<SIZE>(a, tile.first_node + tile.nodes));
    }

    if (batch < end) {
        link_walk<T, SIZE> walk(shared, tile, start);
        walk.multiply(links);
#pragma unroll 1
        while (++batch < end) {
            links.load(a, batch);
            walk.multiply(links);
        }
        walk.leave_sum();
    }
    cell_range cells(a, tile, threadIdx.x);
    __syncthreads();

    double dot = 0;
#pragma unroll 1
    for (int node = threadIdx.x; node - int(threadIdx.x % HSP_WARP) < tile.nodes;
         node += blockDim.x) {
        const cell_range next(a, tile, node + blockDim.x);
        dot += finish_node<SWEEPS>(a, p, tile, node, cells, shared);
        cells = next;
    }
    end_product(p, dot);
}

template <typename T, bool SWEEPS>
auto kernel_for(int node_size) {
    return node_size == 1   ? tiled<T, 1, SWEEPS>
           : node_size == 2 ? tiled<T, 2, SWEEPS>
                            : tiled<T, 3, SWEEPS>;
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
                       p, a->threads, size_t(a->most_places) * a->node_size * sizeof(T));
    });
}
