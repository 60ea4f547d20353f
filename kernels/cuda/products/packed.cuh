// Reading a packed slice. Each branch on an encoding is taken by the whole warp.
//
// Short rows make this code bound by instructions before it is bound by memory. So a batch has an
// exact number of steps, with no test per load, and each address costs one instruction at most.
// The matrix is read once, by streaming loads, which were 4 to 6% faster than the other kinds.
#ifndef HSP_CUDA_PACKED_CUH
#define HSP_CUDA_PACKED_CUH

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/products/prefetch.cuh"
#include "kernels/layout/packed.h"

// A slice with its addresses worked out. One thread does that, in place of all 32 lanes.
template <typename T>
struct alignas(16) opened_slice {
    const char *columns;
    const char *values; // full or narrow ones, codes or places
    const T *table;     // what codes and places count from
    unsigned list_starts;
    unsigned lists;
    unsigned column_bits;
    unsigned kind;
    int first_row;
    int row_mask; // all ones if columns are relative to the row
    unsigned last_index;
    unsigned lane_bits;
    unsigned header;
    unsigned value_size; // from one lane's value or code to the next
    int steps;
    int base;

    __device__ void open(const hsp_packed &a, const hsp_slice slice) {
        const bool own_values =
            slice.values == HSP_VALUES_FULL || slice.values == HSP_VALUES_NARROW;
        const int list_count = __popc(slice.lists);
        const uint32_t *start = a.stream + slice.start;
        const T *slot = static_cast<const T *>(a.values) + slice.slot;
        *this = {
            reinterpret_cast<const char *>(start),
            own_values
                ? reinterpret_cast<const char *>(slot)
                : reinterpret_cast<const char *>(start + HSP_COLUMN_WORDS(slice, list_count)),
            slot,
            slice.lists,
            unsigned(list_count),
            slice.column_bits,
            slice.values,
            slice.first_row,
            -int(slice.relative),
            slice.rows - 1u,
            slice.lane_bits,
            slice.header,
            slice.values == HSP_VALUES_FULL    ? unsigned(sizeof(T))
            : slice.values == HSP_VALUES_CODED ? 1u
                                               : 4u,
            int(slice.steps),
            slice.base,
        };
    }
};

// One lane's place in its slice.
template <typename T>
struct lane_reader {
    const opened_slice<T> &slice;
    const void *columns; // this lane's, at the next step
    const void *values;
    unsigned column_bits;
    unsigned kind;
    unsigned lists;

    __device__ static unsigned lists_begun(const opened_slice<T> &s) {
        return s.list_starts << (HSP_WARP - 1 - threadIdx.x % HSP_WARP);
    }

    __device__ explicit lane_reader(const opened_slice<T> &s) : slice(s) {
        const unsigned list = __popc(lists_begun(s)) - 1;
        lists = s.lists;
        column_bits = s.column_bits;
        kind = s.kind;
        columns = s.columns + (list << column_bits);
        values = advance<char>(
            s.values, kind == HSP_VALUES_MIRRORED ? list : threadIdx.x % HSP_WARP, s.value_size);
    }

    template <typename Stored, int N>
    __device__ void load_listed(const void *&next, unsigned (&out)[N]) const {
#pragma unroll
        for (int i = 0; i < N; i++) {
            out[i] = __ldcs(i == 0 ? global<Stored>(next)
                                   : advance<Stored>(next, lists, i * sizeof(Stored)));
        }
        next = advance<Stored>(next, lists, N * sizeof(Stored));
    }

    template <typename Stored, typename Out, int N>
    __device__ void load_own(Out (&out)[N]) {
        const Stored *first = global<Stored>(values);
#pragma unroll
        for (int i = 0; i < N; i++) {
            out[i] = Out(__ldcs(first + i * HSP_WARP));
        }
        values = first + N * HSP_WARP;
    }

    // Padding gets a zero.
    template <int N>
    __device__ void load_values(const unsigned (&stored)[N], unsigned padding, T (&out)[N]) {
        const T *table = slice.table;
        unsigned numbers[N];
        if (kind == HSP_VALUES_FULL) {
            load_own<T>(out);
        } else if (kind == HSP_VALUES_CODED) {
            load_own<uint8_t>(numbers);
#pragma unroll
            for (int i = 0; i < N; i++) {
                out[i] = *advance<T>(table, numbers[i]);
            }
        } else if (kind == HSP_VALUES_MIRRORED) {
            load_listed<uint32_t>(values, numbers);
            const unsigned member = __clz(lists_begun(slice)); // of its list
#pragma unroll
            for (int i = 0; i < N; i++) {
                const unsigned further = numbers[i] % (1 << HSP_PACKED_NODE_BITS) * member + member;
                out[i] = *advance<T>(table, (numbers[i] >> HSP_PACKED_NODE_BITS) + further);
            }
        } else if (kind == HSP_VALUES_NARROW) {
            load_own<float>(out);
        } else {
            const T constant = *global<T>(table);
#pragma unroll
            for (int i = 0; i < N; i++) {
                out[i] = stored[i] != padding ? constant : T(0);
            }
        }
    }

    // Adds the next N steps to sum, with all their loads in flight together.
    template <int N, typename Sum>
    __device__ void add_steps(Sum &sum) {
        unsigned stored[N];
        if (column_bits == 1) {
            load_listed<uint16_t>(columns, stored);
        } else if (column_bits == 2) {
            load_listed<uint32_t>(columns, stored);
        } else {
            load_listed<uint8_t>(columns, stored);
        }
        const unsigned padding = ALL_LANES >> (32 - (8 << column_bits));
        T value[N];
        load_values(stored, padding, value);
        sum.add(stored, padding, value);
    }

    // Adds a number of steps from LOW to HIGH.
    template <int LOW, int HIGH, typename Sum>
    __device__ void add_last_steps(int steps, Sum &sum) {
        if constexpr (LOW == HIGH) {
            add_steps<LOW>(sum);
        } else if (steps <= (LOW + HIGH) / 2) {
            add_last_steps<LOW, (LOW + HIGH) / 2>(steps, sum);
        } else {
            add_last_steps<(LOW + HIGH) / 2 + 1, HIGH>(steps, sum);
        }
    }

    template <int BATCH, typename Sum>
    __device__ void add_all_steps(Sum &sum) {
        int steps = slice.steps;
#pragma unroll 1
        for (; steps >= BATCH; steps -= BATCH) {
            add_steps<BATCH>(sum);
        }
        if (steps > 0) {
            add_last_steps<1, BATCH - 1>(steps, sum);
        }
    }
};

// join_pieces, for one column of a slice that is a piece.
template <typename T>
__device__ inline bool join_row(const hsp_packed &a, const opened_slice<T> &slice, int column,
                                T &sum) {
    const hsp_piece piece = global<hsp_piece>(slice.columns)[-1];
    const int64_t first = int64_t(column) * a.pieces + piece.first;
    return join_pieces(a.piece_sums + first, a.piece_counts + first, piece.number, piece.count,
                       sum);
}

// A lane's sum for one column.
template <typename T>
struct one_column {
    const T *x;
    T sum = 0;

    __device__ one_column(const hsp_packed &, const hsp_product &p, int origin)
        : x(static_cast<const T *>(p.x) + origin) {
    }

    template <int N>
    __device__ void add(const unsigned (&stored)[N], unsigned padding, const T (&values)[N]) {
        T elements[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            elements[i] = stored[i] != padding ? *advance<T>(x, stored[i]) : T(0);
        }
#pragma unroll
        for (int i = 0; i < N; i++) {
            sum += values[i] * elements[i];
        }
    }

    __device__ double finish(const hsp_packed &a, const hsp_product &p,
                             const opened_slice<T> &slice, int row, bool leads) {
        if (row < a.announcing_rows) {
            prefetch(static_cast<const T *>(p.x) + a.rows_ahead + row);
        }
        if (slice.lane_bits > 0) {
            sum = subwarp_sum(sum, 1 << slice.lane_bits);
            if (slice.header == HSP_ROWS_PIECE) {
                const double dot = leads ? dot_share(p, row, sum) : 0;
                if (join_row(a, slice, 0, sum) && leads) {
                    write_row(p, row, sum);
                }
                return dot;
            }
        }
        return leads ? store_row(p, row, sum) : 0;
    }
};

template <typename T, typename Sum, int BATCH>
__device__ inline double multiply_slice(const hsp_packed &a, const hsp_product &p,
                                        const opened_slice<T> &slice) {
    // Lanes past the slice's rows repeat the last one, and store nothing.
    const unsigned lane = threadIdx.x % HSP_WARP;
    const int index = min(lane >> slice.lane_bits, slice.last_index);
    const int row = slice.first_row + (slice.header == HSP_ROWS_LISTED
                                           ? __ldcs(global<uint16_t>(slice.columns) - 1 - index)
                                           : index);
    const bool leads = lane == unsigned(index) << slice.lane_bits;
    Sum sum(a, p, slice.base + (row & slice.row_mask));
    lane_reader<T>(slice).template add_all_steps<BATCH>(sum);
    return sum.finish(a, p, slice, row, leads);
}

// The kernel of packed_hot.cu.
void launch_with_hot_columns(const hsp_cuda_queue *queue, const hsp_task *task);

#endif
