// CRSD's table-driven kernel, and the pieces that generated codelets are made of.
// Per row it moves x, y, a mask if there are constants, and a value per stored diagonal.
#ifndef HSP_CUDA_CRSD_CUH
#define HSP_CUDA_CRSD_CUH

#include "kernels/cuda/common.cuh"
#include "kernels/layout/crsd.h"

__device__ inline unsigned row_mask(const hsp_crsd &a, int mask_bytes, int row) {
    return mask_bytes == 1   ? __ldcs(static_cast<const uint8_t *>(a.masks) + row)
           : mask_bytes == 4 ? __ldcs(static_cast<const unsigned *>(a.masks) + row)
                             : 0;
}

// Skips padding with no branch, so that the loads of value and x wait for nothing.
template <typename T>
__device__ inline T add_unless(bool absent, T value, T x, T sum) {
    const T added = fma(value, x, sum);
    return absent ? sum : added;
}

__device__ inline int clamp_column(const hsp_crsd &a, int row, int offset) {
    return min(unsigned(row) + unsigned(offset), unsigned(a.width - 1));
}

// The value of row t of a segment on one of its diagonals, which may be a gap.
template <typename T>
__device__ inline T load_value(const hsp_crsd &a, hsp_segment segment, hsp_pattern pattern,
                               hsp_diagonal d, int t, unsigned mask) {
    const bool constant = d.kind == HSP_DIAGONAL_CONSTANT;
    const int owner = d.kind == HSP_DIAGONAL_MIRRORED ? t + d.offset : t;
    const int slot = segment.slot + HSP_CRSD_SLOT(owner, d.place, pattern.stored, a.segment_bits);
    const T value = static_cast<const T *>(a.values)[constant ? d.place : slot];
    return constant && !(mask >> d.place & 1) ? T(HSP_GAP) : value;
}

// Any pattern, from the tables.
template <typename T>
__device__ inline double run_tables(const hsp_crsd &a, const hsp_product &p, hsp_segment segment) {
    const hsp_pattern pattern = a.patterns[segment.pattern];
    const int first = blockIdx.x << a.segment_bits;
    double dot = 0;
    for (int t = threadIdx.x; t < min(1 << a.segment_bits, a.rows - first); t += blockDim.x) {
        const unsigned mask = row_mask(a, a.mask_bytes, first + t);
        T sum = 0;
#pragma unroll 4
        for (int i = 0; i < pattern.count; i++) {
            const hsp_diagonal d = a.diagonals[pattern.first + i];
            const T value = load_value<T>(a, segment, pattern, d, t, mask);
            const T x = static_cast<const T *>(p.x)[clamp_column(a, first + t, d.offset)];
            sum = add_unless(is_gap(value), value, x, sum);
        }
        dot += store_row(p, first + t, sum);
    }
    return dot;
}

// Writes a thread's rows, which lie THREADS apart. What `load` gets for a few of them is all loaded
// before `result` turns any into its element of y.
template <int ROWS, int THREADS, bool EDGE, typename T, typename Load, typename Result>
__device__ inline void write_rows(const hsp_crsd &a, const hsp_product &p, int row, const T *sums,
                                  Load load, Result result) {
    constexpr int BATCH = ROWS < 4 ? ROWS : 4;
#pragma unroll
    for (int first = 0; first < ROWS; first += BATCH) {
        decltype(load(0)) operands[BATCH];
#pragma unroll
        for (int i = first; i < first + BATCH; i++) {
            operands[i - first] =
                load(EDGE ? min(row + i * THREADS, a.rows - 1) : row + i * THREADS);
        }
#pragma unroll
        for (int i = first; i < first + BATCH; i++) {
            if (!EDGE || row + i * THREADS < a.rows) {
                static_cast<T *>(p.y)[row + i * THREADS] = result(sums[i], operands[i - first]);
            }
        }
    }
}

// Writes them as the product asks, and returns their share of the dot product.
template <int ROWS, int THREADS, bool EDGE, typename T>
__device__ inline double finish_rows(const hsp_crsd &a, const hsp_product &p, int row,
                                     const T *sums) {
    double dot = 0;
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        dot += !EDGE || row + i * THREADS < a.rows ? dot_share(p, row + i * THREADS, sums[i]) : 0;
    }
    if (p.epilogue.factors == nullptr) {
        write_rows<ROWS, THREADS, EDGE>(
            a, p, row, sums, [&](int own) { return load_z<T>(p, own); },
            [&](T sum, T z) { return scale_and_add(p, sum, z); });
    } else {
        write_rows<ROWS, THREADS, EDGE>(
            a, p, row, sums, [&](int own) { return row_operands<T>(p, own); },
            [&](T sum, row_operands<T> operands) { return operands.result(p, sum); });
    }
    return dot;
}

// A thread's rows of one segment. A codelet calls one method per diagonal, with literals, so all
// addresses are constant distances from two pointers. Only at the EDGE can a column be missing.
template <typename T, int BITS, int THREADS, int MASK_BYTES, bool EDGE>
struct codelet_rows {
    static constexpr int ROWS = (1 << BITS) / THREADS;
    const hsp_crsd &a;
    const hsp_product &p;
    const T *values;
    const int row = (blockIdx.x << BITS) + threadIdx.x;
    unsigned masks[ROWS];
    T sums[ROWS];

    __device__ codelet_rows(const hsp_crsd &layout, const hsp_product &product, int slot)
        : a(layout), p(product), values(static_cast<const T *>(layout.values) + slot) {
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            masks[i] = row_mask(a, MASK_BYTES, row + i * THREADS);
            sums[i] = 0;
        }
    }

    __device__ T x(int i, int offset) const {
        const T *vector = static_cast<const T *>(p.x);
        return EDGE ? vector[clamp_column(a, row + i * THREADS, offset)]
                    : (vector + row)[i * THREADS + offset];
    }

    __device__ void constant(int offset, int place) {
        const T value = static_cast<const T *>(a.values)[place];
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            sums[i] = add_unless(!(masks[i] >> place & 1), value, x(i, offset), sums[i]);
        }
    }

    // Values that no mirror will read again are loaded evict-first.
    __device__ void stored(int offset, int place, bool read_again) {
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            const T *at = values + threadIdx.x + ((place << BITS) + i * THREADS);
            const T value = read_again ? *at : __ldcs(at);
            sums[i] = add_unless(is_gap(value), value, x(i, offset), sums[i]);
        }
    }

    __device__ void mirrored(int offset, int place, int stored_count) {
#pragma unroll
        for (int i = 0; i < ROWS; i++) {
            const int source = int(threadIdx.x % THREADS) + i * THREADS + offset;
            const T value = values[HSP_CRSD_SLOT(source, place, stored_count, BITS)];
            sums[i] = add_unless(is_gap(value), value, x(i, offset), sums[i]);
        }
    }

    __device__ double finish() const {
        return finish_rows<ROWS, THREADS, EDGE>(a, p, row, sums);
    }
};

// Whether a pattern with these extreme offsets reaches outside the matrix in this segment.
__device__ inline bool at_edge(const hsp_crsd &a, int bits, int lowest, int highest) {
    const long long first = blockIdx.x << bits;
    const long long end = first + (1 << bits);
    return first + lowest < 0 || end + highest > a.width || end > a.rows;
}

#endif
