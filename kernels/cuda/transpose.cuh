// A transposition goes through shared memory, so that both sides are coalesced.
#ifndef HSP_CUDA_TRANSPOSE_CUH
#define HSP_CUDA_TRANSPOSE_CUH

#include "kernels/cuda/launch.cuh"

constexpr int TRANSPOSE_THREADS = 256;

// A thread's elements of a tile on one side. Adjacent lanes take adjacent addresses, and each
// thread goes across in equal steps.
template <typename T, int ROWS, int COLUMNS, bool BY_ROWS>
struct tile_walk {
    static constexpr int RUN = BY_ROWS ? COLUMNS : ROWS;
    static constexpr int STEP = TRANSPOSE_THREADS / RUN;
    static constexpr int PITCH = ROWS + HSP_WARP / COLUMNS; // of a column, against bank conflicts
    static constexpr int TILE_STEP = BY_ROWS ? STEP : STEP * PITCH;
    T *memory;
    int64_t memory_step;
    int in_tile;
    int count;

    __device__ tile_walk(T *all, hsp_strides strides, const hsp_gather &g, int first_row,
                         int first_column) {
        const int row = BY_ROWS ? threadIdx.x / RUN : threadIdx.x % RUN;
        const int column = BY_ROWS ? threadIdx.x % RUN : threadIdx.x / RUN;
        const int rows_left = int(g.count) - first_row - row;
        const int columns_left = g.k - first_column - column;
        memory =
            all + (first_row + row) * strides.by_row + (first_column + column) * strides.by_column;
        memory_step = STEP * (BY_ROWS ? strides.by_row : strides.by_column);
        in_tile = column * PITCH + row;
        count = min(rows_left, columns_left) > 0
                    ? ((BY_ROWS ? rows_left : columns_left) - 1) / STEP + 1
                    : 0;
    }
};

// The tiles of a row run side by side, so that it is moved whole.
template <typename T, int ROWS, int COLUMNS, bool TO_ROWS>
__global__ void HSP_LAUNCH_BOUNDS(TRANSPOSE_THREADS, 6)
    transpose(hsp_gather g, unsigned tiles_per_row) {
    constexpr int EACH = ROWS * COLUMNS / TRANSPOSE_THREADS;
    __shared__ T tile[ROWS * COLUMNS + HSP_WARP];
    const int row = blockIdx.x / tiles_per_row * ROWS;
    const int column = blockIdx.x % tiles_per_row * COLUMNS;
    tile_walk<const T, ROWS, COLUMNS, !TO_ROWS> from(static_cast<const T *>(g.from), g.from_strides,
                                                     g, row, column);
    await_inputs();
    T loaded[EACH] = {};
#pragma unroll
    for (int i = 0; i < EACH; i++, from.memory += from.memory_step) {
        if (i < from.count) {
            loaded[i] = *from.memory;
        }
    }
#pragma unroll
    for (int i = 0; i < EACH; i++) {
        tile[from.in_tile + i * from.TILE_STEP] = loaded[i];
    }
    __syncthreads();
    tile_walk<T, ROWS, COLUMNS, TO_ROWS> to(static_cast<T *>(g.to), g.to_strides, g, row, column);
#pragma unroll
    for (int i = 0; i < EACH; i++, to.memory += to.memory_step) {
        const T element = tile[to.in_tile + i * to.TILE_STEP];
        if (i < to.count) {
            *to.memory = element;
        }
    }
}

template <typename T, int COLUMNS>
void launch_transpose(const hsp_cuda_queue *queue, const hsp_gather &g, bool to_rows) {
    constexpr int ROWS = COLUMNS < 32 ? TRANSPOSE_THREADS : sizeof(T) < 8 ? 128 : 64;
    const unsigned tiles_per_row = unsigned(hsp_divide_up(g.k, COLUMNS));
    launch(queue, to_rows ? transpose<T, ROWS, COLUMNS, true> : transpose<T, ROWS, COLUMNS, false>,
           unsigned(hsp_divide_up(g.count, ROWS) * tiles_per_row), TRANSPOSE_THREADS, 0, g,
           tiles_per_row);
}

#endif
