#include "kernels/cuda/products/columns.cuh"
#include "kernels/cuda/products/crsd.cuh"

namespace {

// A diagonal as the kernel for one column wants it. Row t of a segment finds its value at
// slot + u + (u >> bits) * lead, where u = t + shift.
struct __align__(16) diagonal_access {
    int offset;
    int shift;    // the offset, for a mirror
    int slot;     // for a constant, that of its value
    unsigned bit; // of a constant in the rows' masks, or else 0
};

// The rows of a segment that has all its columns, ROWS for each thread. The loads for a batch of
// diagonals fly together. A pattern may have CONSTANTS, and diagonals that are STORED or mirrored.
template <typename T, int ROWS, int BATCH, bool CONSTANTS, bool STORED>
__device__ inline double run_batches(const hsp_crsd &a, const hsp_product &p, hsp_pattern pattern,
                                     const diagonal_access *diagonals) {
    const int row = (blockIdx.x << a.segment_bits) + threadIdx.x;
    const int lead = (pattern.stored - 1) * (1 << a.segment_bits);
    const T *values = static_cast<const T *>(a.values);
    const T *x = static_cast<const T *>(p.x) + row;
    unsigned masks[ROWS];
    T sums[ROWS];
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        masks[i] = CONSTANTS ? row_mask(a, a.mask_bytes, row + i * HSP_CRSD_THREADS) : 0;
        sums[i] = 0;
    }
#pragma unroll 1
    for (int done = 0; done < pattern.count; done += BATCH) {
        T entries[BATCH][ROWS];
        T elements[BATCH][ROWS];
        unsigned bits[BATCH];
#pragma unroll
        for (int j = 0; j < BATCH; j++) {
            const diagonal_access d = diagonals[done + j];
            bits[j] = d.bit;
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                const int u = int(threadIdx.x) + i * HSP_CRSD_THREADS + d.shift;
                const bool constant = !STORED || (CONSTANTS && d.bit != 0);
                entries[j][i] = values[d.slot + (constant ? 0 : u + (u >> a.segment_bits) * lead)];
                elements[j][i] = (x + d.offset)[i * HSP_CRSD_THREADS];
            }
        }
#pragma unroll
        for (int j = 0; j < BATCH; j++) {
#pragma unroll
            for (int i = 0; i < ROWS; i++) {
                const bool absent = (BATCH > 1 && done + j >= pattern.count) ||
                                    (CONSTANTS && (bits[j] & ~masks[i]) != 0) ||
                                    (STORED && is_gap(entries[j][i]));
                sums[i] = add_unless(absent, entries[j][i], elements[j][i], sums[i]);
            }
        }
    }
    return finish_rows<ROWS, HSP_CRSD_THREADS, false>(a, p, row, sums);
}

// One column, for any pattern, with no code generated. Doubles that come from memory gain more from
// many loads in flight than from many resident blocks.
template <typename T, int ROWS, bool CONSTANTS, bool STORED>
__global__ void HSP_LAUNCH_BOUNDS(HSP_CRSD_THREADS, STORED && sizeof(T) > 4 ? 2 : 4)
    crsd(hsp_crsd a, hsp_product p) {
    constexpr int LOADS = STORED ? 28 : 16; // in flight for each thread
    constexpr int BATCH = HSP_MAX(LOADS / (ROWS * (STORED ? 2 : 1) + (CONSTANTS ? 1 : 0)), 1);
    __shared__ diagonal_access diagonals[HSP_CRSD_DIAGONALS + BATCH];
    const hsp_segment segment = a.segments[blockIdx.x];
    const hsp_pattern pattern = a.patterns[segment.pattern];
    for (int i = threadIdx.x; pattern.count > 0 && i < pattern.count + BATCH; i += blockDim.x) {
        const hsp_diagonal d = a.diagonals[pattern.first + min(i, pattern.count - 1)];
        const bool constant = d.kind == HSP_DIAGONAL_CONSTANT;
        diagonals[i] = {d.offset, d.kind == HSP_DIAGONAL_MIRRORED ? d.offset : 0,
                        constant ? d.place : segment.slot + (d.place << a.segment_bits),
                        constant ? 1U << d.place : 0};
    }
    if (!begin_product(p)) {
        return;
    }
    __syncthreads();
    const bool inside =
        pattern.count > 0 && (1 << a.segment_bits) <= ROWS * HSP_CRSD_THREADS &&
        !at_edge(a, a.segment_bits, diagonals[0].offset, diagonals[pattern.count - 1].offset);
    end_product(p, inside ? run_batches<T, ROWS, BATCH, CONSTANTS, STORED>(a, p, pattern, diagonals)
                          : run_tables<T>(a, p, segment));
}

template <typename T, int ROWS>
auto kernel_for_kinds(const hsp_crsd &a) {
    return a.mask_bytes == 0 ? crsd<T, ROWS, false, true>
           : a.stores        ? crsd<T, ROWS, true, true>
                             : crsd<T, ROWS, true, false>;
}

template <typename T>
auto kernel_for(const hsp_crsd &a) {
    const int rows = (1 << a.segment_bits) / HSP_CRSD_THREADS;
    return rows >= 8   ? kernel_for_kinds<T, 8>(a)
           : rows == 4 ? kernel_for_kinds<T, 4>(a)
           : rows == 2 ? kernel_for_kinds<T, 2>(a)
                       : kernel_for_kinds<T, 1>(a);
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
            launch_product(queue, kernel_for<T>(a), product, threads);
            return;
        }
        with_chunk<T>(product, [&](auto width) {
            launch_product(queue, crsd_columns<T, decltype(width)::value>, product,
                           HSP_CRSD_THREADS);
        });
    });
}
