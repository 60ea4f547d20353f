// Moves per entry 0 to 4 bytes of column and 0 to 8 of value, and per row x, y and up to 3 more.
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/packed.cuh"

namespace {

constexpr int THREADS = HSP_PACKED_WARPS * HSP_WARP;

template <typename T, int BATCH, int PATH>
__device__ inline double multiply_slice(const hsp_packed &a, const hsp_product &p,
                                        const opened_slice<T> &slice) {
    // Lanes past the slice's rows repeat the last one, and store nothing.
    const unsigned lane = threadIdx.x % HSP_WARP;
    const int index = min(lane >> slice.team_bits, slice.last_index);
    const int row = slice.first_row + (slice.header == HSP_ROWS_LISTED
                                           ? __ldcs(global<uint16_t>(slice.columns) - 1 - index)
                                           : index);
    const bool leads = lane == unsigned(index) << slice.team_bits;
    T sum = lane_reader<T, PATH>(slice, row).template sum_steps<BATCH>(slice.steps);
    if (slice.team_bits > 0) {
        sum = team_sum(sum, 1 << slice.team_bits);
        if (slice.header == HSP_ROWS_PIECE) {
            const hsp_piece piece = global<hsp_piece>(slice.columns)[-1];
            const double dot = leads ? dot_share(p, row, sum) : 0;
            if (join_pieces(a.piece_sums + piece.first, a.piece_counts + piece.first, piece.number,
                            piece.count, sum) &&
                leads) {
                write_row(p, row, sum);
            }
            return dot;
        }
    }
    return leads ? store_row(p, row, sum) : 0;
}

// The block opens its slices together, and its warps take them in turns.
template <typename T, int BATCH, int PATH>
__global__ void __launch_bounds__(THREADS, sizeof(T) * BATCH > 48   ? 8
                                           : sizeof(T) * BATCH > 32 ? 9
                                                                    : 10)
    packed(hsp_packed a, hsp_product p) {
    __shared__ opened_slice<T> slices[HSP_PACKED_ITEM];
    const int first = blockIdx.x * a.item_slices;
    const int count = min(a.item_slices, a.slice_count - first);
    if (int(threadIdx.x) < count) {
        slices[threadIdx.x].open(a, a.slices[first + threadIdx.x], p.x);
    }
    if (!begin_product(p)) {
        return;
    }
    __syncthreads();
    double dot = 0;
#pragma unroll 1
    for (int i = threadIdx.x / HSP_WARP; i < count; i += HSP_PACKED_WARPS) {
        dot += multiply_slice<T, BATCH, PATH>(a, p, slices[i]);
    }
    end_product(p, dot);
}

} // namespace

void hsp_cuda_packed(const hsp_cuda_queue *queue, const hsp_task *task) {
    const auto *a = static_cast<const hsp_packed *>(task->product.layout);
    void (*const doubles[3][5])(hsp_packed, hsp_product) = {
        {packed<double, 4, 0>},
        {packed<double, 6, 0>},
        {packed<double, 8, 0>, packed<double, 8, 1>, packed<double, 8, 2>, packed<double, 8, 3>,
         packed<double, 8, 4>}};
    launch_product(queue,
                   task->precision == HSP_F64 ? doubles[a->batch / 2 - 2][a->load_path]
                                              : packed<float, 8, 0>,
                   task->product, THREADS);
}
