#include "kernels/cuda/columns.cuh"
#include "kernels/cuda/crsd.cuh"

namespace {

template <typename T>
__global__ void __launch_bounds__(HSP_CRSD_THREADS) crsd(hsp_crsd a, hsp_product p) {
    const hsp_segment segment = a.segments[blockIdx.x];
    if (begin_product(p)) {
        end_product(p, run_tables<T>(a, p, segment));
    }
}

// A few columns: a thread per row and chunk. It moves no indices, and X and Y once.
template <typename T, int V>
__global__ void HSP_LAUNCH_BOUNDS(HSP_CRSD_THREADS, 5) crsd_columns(hsp_crsd a, hsp_product p) {
    constexpr int BATCH = 4;
    __shared__ hsp_diagonal diagonals[HSP_CRSD_DIAGONALS + BATCH];
    const hsp_segment segment = a.segments[blockIdx.x];
    const hsp_pattern pattern = a.patterns[segment.pattern];
    if (int(threadIdx.x) < pattern.count + BATCH && pattern.count > 0) {
        diagonals[threadIdx.x] =
            a.diagonals[pattern.first + min(int(threadIdx.x), pattern.count - 1)];
    }
    if (!begin_product(p)) {
        return;
    }
    __syncthreads();
    const int chunks = p.k / V;
    const int first = blockIdx.x << a.segment_bits;
    for (int task = threadIdx.x; task < min(1 << a.segment_bits, a.rows - first) * chunks;
         task += HSP_CRSD_THREADS) {
        const int t = task / chunks;
        const int column = (task - t * chunks) * V;
        const unsigned mask = row_mask(a, a.mask_bytes, first + t);
        const T *x = static_cast<const T *>(p.x) + column;
        chunk_sum<T, V> sum;
        for (int done = 0; done < pattern.count; done += BATCH) {
            T values[BATCH];
            chunk<T, V> rows[BATCH];
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                const hsp_diagonal d = diagonals[done + i];
                values[i] = load_value<T>(a, segment, pattern, d, t, mask);
                rows[i] = *advance<chunk<T, V>>(x, clamp_column(a, first + t, d.offset),
                                                unsigned(p.x_stride * sizeof(T)));
            }
#pragma unroll
            for (int i = 0; i < BATCH; i++) {
                if (done + i < pattern.count && !is_gap(values[i])) {
                    sum.add(values[i], rows[i]);
                }
            }
        }
        sum.store(p, first + t, column);
    }
}

} // namespace

void hsp_cuda_crsd(const hsp_cuda_queue *queue, const hsp_task *task) {
    hsp_product product = task->product;
    hsp_crsd a = *static_cast<const hsp_crsd *>(product.layout);
    const int threads = HSP_MIN(1 << a.segment_bits, HSP_CRSD_THREADS);
    if (a.codelets != nullptr && product.k == 1) {
        void *arguments[] = {&a, &product};
        hsp_cuda_launch_compiled(queue, a.codelets, unsigned(product.items), threads, arguments);
        hsp_cuda_finish_dot(queue, &product, product.items);
        return;
    }
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        if (product.k == 1) {
            launch_product(queue, crsd<T>, product, threads);
            return;
        }
        with_chunk<T>(product, [&](auto width) {
            launch_product(queue, crsd_columns<T, decltype(width)::value>, product,
                           HSP_CRSD_THREADS);
        });
    });
}
