// Moves per entry 0 to 4 bytes of column and 0 to 8 of value, and per row x, y and up to 3 more.
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/packed.cuh"

namespace {

constexpr int THREADS = HSP_PACKED_SLICES * HSP_WARP;

__device__ inline void prefetch_lines(const void *begin, const void *end) {
    const char *line = static_cast<const char *>(begin) + threadIdx.x % HSP_WARP * 128;
    for (; line < end; line += HSP_WARP * 128) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(line));
    }
}

template <typename T, int N, int PATH>
__device__ inline double multiply_slice(const hsp_packed &a, const hsp_product &p,
                                        const hsp_slice &slice) {
    const lane_reader<T, PATH> reader(a, slice);
    const int lane = threadIdx.x % HSP_WARP;
    const int row = reader.row();
    const unsigned padding = reader.padding();
    T sum = 0;
    for (int step = 0; step < int(slice.steps); step += N) {
        unsigned columns[N];
        T values[N];
        T x[N];
        reader.load_columns(step, columns);
        reader.load_values(step, columns, values);
        const unsigned origin = slice.base + (slice.relative ? row : 0);
#pragma unroll
        for (int i = 0; i < N; i++) {
            x[i] = columns[i] != padding ? static_cast<const T *>(p.x)[origin + columns[i]] : T(0);
        }
#pragma unroll
        for (int i = 0; i < N; i++) {
            sum += values[i] * x[i];
        }
    }
    const int team = 1 << slice.team_bits;
    sum = team_sum(sum, team);
    const bool leads = (lane & (team - 1)) == 0 && lane >> slice.team_bits < int(slice.rows);
    const double dot = leads ? dot_share(p, row, sum) : 0;
    if (slice.header == HSP_ROWS_PIECE) {
        const hsp_piece piece = *reinterpret_cast<const hsp_piece *>(reader.header);
        if (!join_pieces(a.piece_sums + piece.first, a.piece_counts + piece.first, piece.number,
                         piece.count, sum)) {
            return dot;
        }
    }
    if (leads) {
        write_row(p, row, sum);
    }
    return dot;
}

template <typename T, int N, int PATH>
__global__ void __launch_bounds__(THREADS, sizeof(T) * N > 32 ? 8 : 10)
    packed(hsp_packed a, hsp_product p) {
    const int number = min(blockIdx.x * HSP_PACKED_SLICES + threadIdx.x / HSP_WARP, a.slice_count);
    const hsp_slice slice = a.slices[number];
    if (a.ahead > 0) {
        const hsp_slice *next = a.slices + min(number + (a.ahead >> 2), a.slice_count - 1);
        const T *values = static_cast<const T *>(a.values);
        const int begin = next->slot;
        const int end = begin + (next->values == HSP_VALUES_FULL ? next->steps * HSP_WARP : 0);
        if (a.ahead & 1) {
            prefetch_lines(a.stream + next[0].start, a.stream + next[1].start);
            prefetch_lines(values + begin, values + end);
        } else if (threadIdx.x % HSP_WARP == 0) {
            prefetch(a.stream + next[0].start, 4 * (next[1].start - next[0].start));
            prefetch(values + begin, (end - begin) * sizeof(T));
        }
    }
    if (begin_product(p)) {
        end_product(p, multiply_slice<T, N, PATH>(a, p, slice));
    }
}

} // namespace

void hsp_cuda_packed(const hsp_cuda_queue *queue, const hsp_task *task) {
    const auto *a = static_cast<const hsp_packed *>(task->product.layout);
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        void (*const kernels[2][3])(hsp_packed, hsp_product) = {
            {packed<T, 4, 0>, packed<T, 4, 1>, packed<T, 4, 2>},
            {packed<T, 8, 0>, packed<T, 8, 1>, packed<T, 8, 2>}};
        launch_product(queue, kernels[a->batch == 8][a->load_path], task->product, THREADS);
    });
}
