// Bringing a tile's part of x into its places in shared memory.
#ifndef HSP_CUDA_TILED_PLACES_CUH
#define HSP_CUDA_TILED_PLACES_CUH

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/products/prefetch.cuh"
#include "kernels/layout/tiled.h"

// A node's worth of numbers.
template <typename T, int SIZE>
struct node_vector {
    T at[SIZE];
};

template <int SIZE>
__device__ inline int first_row_of(const hsp_tiled &a, int node) {
    return SIZE > 1 && a.first_rows ? a.first_rows[node] : node * SIZE;
}

// What lies past the rows of a small node meets only gaps.
template <typename T, int SIZE>
struct x_reader {
    const T *x;
    int last_row;

    __device__ node_vector<T, SIZE> operator()(int first_row) const {
        node_vector<T, SIZE> node;
#pragma unroll
        for (int i = 0; i < SIZE; i++) {
            node.at[i] = x[i == 0 ? first_row : min(first_row + i, last_row)];
        }
        return node;
    }
};

// The places of a node's cells. One past the tile's nodes has none.
struct cell_range {
    int first;
    int end;

    __device__ cell_range(const hsp_tiled &a, const hsp_tile &tile, int node) {
        const uint16_t *first_cells = a.first_cells + tile.first_node;
        first = HSP_TILED_FIRST_CELL(tile) + (node < tile.nodes ? first_cells[node] : tile.cells);
        end = HSP_TILED_FIRST_CELL(tile) +
              (node + 1 < tile.nodes ? first_cells[node + 1] : tile.cells);
    }
};

template <typename T, int SIZE>
__device__ inline void load_outer_nodes(const int32_t *first_rows, int count, x_reader<T, SIZE> x,
                                        node_vector<T, SIZE> *to) {
    using vector = node_vector<T, SIZE>;
    constexpr int IN_FLIGHT = sizeof(vector) <= sizeof(double) ? 4 : 2;
    const int threads = blockDim.x;
#pragma unroll 1
    for (int first = threadIdx.x; first < count; first += IN_FLIGHT * threads) {
        int rows[IN_FLIGHT];
        vector loaded[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            rows[i] = first + i * threads < count ? __ldcs(first_rows + first + i * threads) : -1;
        }
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            loaded[i] = rows[i] >= 0 ? x(rows[i]) : vector{};
        }
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            if (rows[i] >= 0) {
                to[first + i * threads] = loaded[i];
            }
        }
    }
}

// One of the tile's nodes, on its way into shared memory.
template <typename T, int SIZE>
struct own_node {
    cell_range cells;
    node_vector<T, SIZE> x;

    __device__ own_node(const hsp_tiled &a, const hsp_tile &tile, x_reader<T, SIZE> read, int node)
        : cells(a, tile, node),
          x(read(first_row_of<SIZE>(a, tile.first_node + min(node, tile.nodes - 1)))) {
    }

    // A lone node is in no pair, so none of its many cells needs x.
    __device__ void store(const hsp_tile &tile, int node, node_vector<T, SIZE> *shared) const {
        if (node < tile.nodes) {
            shared[1 + node] = x;
        }
#pragma unroll 1
        for (int cell = cells.first; cell < cells.end && tile.nodes > 1; cell += 4) {
#pragma unroll
            for (int i = 0; i < 4; i++) {
                if (cell + i < cells.end) {
                    shared[cell + i] = x;
                }
            }
        }
    }
};

// Fills all places but the sums. `meanwhile` runs while most threads wait for their last loads.
template <typename T, int SIZE, typename Function>
__device__ inline void load_x(const hsp_tiled &a, const hsp_tile &tile, x_reader<T, SIZE> x,
                              node_vector<T, SIZE> *shared, Function meanwhile) {
    const int node = threadIdx.x;
    const int threads = blockDim.x;
    const own_node<T, SIZE> early[] = {{a, tile, x, node}, {a, tile, x, node + threads}};
    load_outer_nodes(a.outer_rows + tile.first_outer, tile.outer_nodes, x,
                     shared + HSP_TILED_FIRST_OUTER(tile));
    meanwhile();
    if (node == 0) {
        shared[0] = {};
    }
    early[0].store(tile, node, shared);
    early[1].store(tile, node + threads, shared);
#pragma unroll 1
    for (int late = node + 2 * threads; late < tile.nodes; late += threads) {
        own_node<T, SIZE>(a, tile, x, late).store(tile, late, shared);
    }
}

// A block's start is a chain of loads, in which it has few in flight. So an earlier block has L2
// fetch what those read. Fetching the links too gains nothing.
template <typename T>
__device__ inline void announce_tile(const hsp_tiled &a, const T *x, unsigned number) {
    const hsp_tile tile = a.tiles[number];
    prefetch(a.outer_rows + tile.first_outer, 0, tile.outer_nodes);
    prefetch(a.first_cells + tile.first_node, 0, tile.nodes);
    prefetch(x + tile.first_node, 0, tile.nodes);
    prefetch(a.starts + size_t(number) * blockDim.x, 0, blockDim.x);
}

#endif
