// Moves per entry its value, and per block a 4-byte column.
#include "kernels/cuda/launch.cuh"
#include "kernels/layout/bsr.h"

namespace {

constexpr int THREADS = 256;
constexpr int WHOLE_BLOCK = 8; // as a number of lane bits
constexpr int BATCH = 4;       // loads of a lane that fly together

// What a lane loads at once: two neighbours in a row of a block, if its breadth is even.
template <typename T, int BREADTH>
struct alignas(sizeof(T) * (2 - BREADTH % 2)) piece {
    static constexpr int SIZE = 2 - BREADTH % 2;
    T elements[SIZE];
};

__device__ inline int first_row(const hsp_bsr_layout &a, int node) {
    return (a.row_map ? a.row_map[node] : node) * a.height;
}

// The values of a row of nodes are contiguous, so its lanes load them as one array of pieces.
template <typename T, int HEIGHT, int BREADTH>
__device__ inline void add_pieces(const hsp_bsr_layout &a, const hsp_product &p, int node, int lane,
                                  int lanes, T (&sums)[HEIGHT]) {
    using piece_type = piece<T, BREADTH>;
    constexpr unsigned PER_ROW = BREADTH / piece_type::SIZE;
    constexpr unsigned PER_BLOCK = HEIGHT * PER_ROW;
    const unsigned end = a.offsets[node + 1] * PER_BLOCK;
    for (unsigned first = a.offsets[node] * PER_BLOCK + lane; first < end; first += BATCH * lanes) {
        piece_type values[BATCH];
        unsigned columns[BATCH];
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const unsigned place = min(first + n * lanes, end - 1);
            values[n] = static_cast<const piece_type *>(a.values)[place];
            columns[n] = a.columns[place / PER_BLOCK] * PER_ROW + place % PER_ROW;
        }
#pragma unroll
        for (int n = 0; n < BATCH; n++) {
            const unsigned place = first + n * lanes;
            const piece_type x = static_cast<const piece_type *>(p.x)[columns[n]];
            const int row = place < end ? int(place % PER_BLOCK / PER_ROW) : -1;
            T term = 0;
#pragma unroll
            for (int j = 0; j < piece_type::SIZE; j++) {
                term = fma(values[n].elements[j], x.elements[j], term);
            }
#pragma unroll
            for (int i = 0; i < HEIGHT; i++) {
                sums[i] = row == i ? sums[i] + term : sums[i];
            }
        }
    }
}

// A subwarp takes a node, or else the whole thread block does.
template <typename T, int HEIGHT, int BREADTH>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, sizeof(T) > 4 ? 4 : 6)
    bsr_nodes(hsp_bsr_layout a, hsp_product p, int lane_bits) {
    if (!begin_product(p)) {
        return;
    }
    const int lanes = 1 << lane_bits;
    const int lane = threadIdx.x & (lanes - 1);
    const int64_t node = (int64_t(blockIdx.x) * THREADS + threadIdx.x) >> lane_bits;
    T sums[HEIGHT] = {};
    if (node < a.nodes) {
        add_pieces<T, HEIGHT, BREADTH>(a, p, int(node), lane, lanes, sums);
    }
    T mine = 0;
#pragma unroll
    for (int i = 0; i < HEIGHT; i++) {
        const T sum = lane_bits == WHOLE_BLOCK ? block_sum(sums[i]) : subwarp_sum(sums[i], lanes);
        mine = lane == i ? sum : mine;
    }
    const bool stores = node < a.nodes && lane < HEIGHT;
    end_product(p, stores ? store_row(p, first_row(a, int(node)) + lane, mine) : 0);
}

// For any shape and any k. A subwarp takes one element of Y, and its lanes take whole blocks.
template <typename T>
__global__ void __launch_bounds__(THREADS)
    bsr_elements(hsp_bsr_layout a, hsp_product p, int lane_bits) {
    if (!begin_product(p)) {
        return;
    }
    const int lanes = 1 << lane_bits;
    const int lane = threadIdx.x & (lanes - 1);
    const int64_t element = (int64_t(blockIdx.x) * THREADS + threadIdx.x) >> lane_bits;
    const int64_t node = element / p.k / a.height;
    const int i = int(element / p.k % a.height);
    const int column = int(element % p.k);
    const bool exists = node < a.nodes;
    const int64_t end = exists ? a.offsets[node + 1] : 0;
    T sum = 0;
    for (int64_t entry = exists ? a.offsets[node] + lane : 0; entry < end; entry += lanes) {
        const T *values = static_cast<const T *>(a.values) + (entry * a.height + i) * a.breadth;
        const T *x = static_cast<const T *>(p.x) + a.columns[entry] * a.breadth * p.x_stride;
        for (int j = 0; j < a.breadth; j++) {
            sum = fma(values[j], x[j * p.x_stride + column], sum);
        }
    }
    sum = subwarp_sum(sum, lanes);
    double dot = 0;
    if (exists && lane == 0) {
        const int64_t place = (first_row(a, int(node)) + i) * p.y_stride;
        hsp_product of_row = p;
        of_row.y = static_cast<T *>(p.y) + (p.k > 1 ? place : 0);
        of_row.z = static_cast<const T *>(p.z) + (p.k > 1 ? place : 0);
        dot = store_row(of_row, p.k > 1 ? column : int(place), sum);
    }
    end_product(p, dot);
}

void launch_items(const hsp_cuda_queue *queue, void (*kernel)(hsp_bsr_layout, hsp_product, int),
                  const hsp_product &p, int64_t items, int lane_bits) {
    const int64_t blocks = hsp_divide_up(items << lane_bits, THREADS);
    launch(queue, kernel, unsigned(blocks), THREADS, 0,
           *static_cast<const hsp_bsr_layout *>(p.layout), p, lane_bits);
    hsp_cuda_finish_dot(queue, &p, blocks);
}

// A lane takes one or two batches. Nodes that are too few to fill the GPU get more lanes.
template <typename T, int HEIGHT, int BREADTH>
void launch_nodes(const hsp_cuda_queue *queue, const hsp_bsr_layout &a, const hsp_product &p) {
    const int64_t pieces = int64_t(a.mean_length) * HEIGHT * BREADTH / piece<T, BREADTH>::SIZE;
    const int wanted = hsp_bit_length(HSP_MAX((pieces - 1) / (2 * BATCH), HEIGHT - 1));
    const bool few = a.nodes < 24 * queue->multiprocessors;
    launch_items(queue, bsr_nodes<T, HEIGHT, BREADTH>, p, a.nodes,
                 few && wanted > 5 ? WHOLE_BLOCK : HSP_MIN(wanted, 5));
}

// The dot product has room for one thread block per node.
template <typename T>
void launch_elements(const hsp_cuda_queue *queue, const hsp_bsr_layout &a, const hsp_product &p) {
    const int64_t elements = int64_t(a.nodes) * a.height * p.k;
    const int64_t idle = int64_t(1024) * queue->multiprocessors / HSP_MAX(elements, 1);
    const int64_t wanted = p.k == 1 ? HSP_MAX(idle, a.mean_length / 8) : idle;
    const int lane_bits = hsp_bit_length(HSP_MIN(wanted, THREADS / HSP_BSR_LARGEST - 1));
    launch_items(queue, bsr_elements<T>, p, elements, lane_bits);
}

} // namespace

void hsp_cuda_bsr(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_product &p = task->product;
    const auto &a = *static_cast<const hsp_bsr_layout *>(p.layout);
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
#define IF_SHAPE(rows, columns)                                                                    \
    if (p.k == 1 && a.height == (rows) && a.breadth == (columns)) {                                \
        return launch_nodes<T, rows, columns>(queue, a, p);                                        \
    }
        HSP_BSR_SHAPES(IF_SHAPE)
        launch_elements<T>(queue, a, p);
    });
}
