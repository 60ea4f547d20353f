// Reading a packed slice. Each branch on an encoding is taken by the whole warp.
#ifndef HSP_CUDA_PACKED_CUH
#define HSP_CUDA_PACKED_CUH

#include "kernels/cuda/common.cuh"
#include "kernels/layout/packed.h"

template <int PATH, typename T>
__device__ inline T load_once(const T *address) {
    return PATH == 0 ? __ldcs(address) : PATH == 1 ? __ldg(address) : *address;
}

// One lane's view of its slice.
template <typename T, int PATH>
struct lane_reader {
    const hsp_slice &slice;
    const uint32_t *header;
    const uint32_t *columns;
    const T *values;
    int lists;
    int list;
    int member; // of that list

    __device__ lane_reader(const hsp_packed &a, const hsp_slice &s)
        : slice(s), header(a.stream + s.start), columns(header + HSP_HEADER_WORDS(s)),
          values(static_cast<const T *>(a.values)) {
        lists = __popc(s.lists);
        const unsigned begun = s.lists << (HSP_WARP - 1 - threadIdx.x % HSP_WARP);
        list = __popc(begun) - 1;
        member = __clz(begun);
    }

    // Lanes past the slice's rows repeat the last one's columns, and are not stored.
    __device__ int row() const {
        const int index = min(int(threadIdx.x % HSP_WARP) >> slice.team_bits, int(slice.rows) - 1);
        return slice.first_row +
               (slice.header == HSP_ROWS_LISTED
                    ? load_once<PATH>(reinterpret_cast<const uint16_t *>(header) + index)
                    : index);
    }

    __device__ unsigned padding() const {
        return ALL_LANES >> (32 - (8 << slice.column_bits));
    }

    template <typename Stored, typename Out, int N>
    __device__ void load_steps(const Stored *first, int stride, int count, Out filler,
                               Out (&out)[N]) const {
#pragma unroll
        for (int i = 0; i < N; i++) {
            out[i] = i < count ? Out(load_once<PATH>(first + i * stride)) : filler;
        }
    }

    // The stored numbers of the columns of N steps.
    template <int N>
    __device__ void load_columns(int step, unsigned (&out)[N]) const {
        const int first = step * lists + list;
        const int count = slice.steps - step;
        if (slice.column_bits == 1) {
            load_steps(reinterpret_cast<const uint16_t *>(columns) + first, lists, count, 0xffffu,
                       out);
        } else if (slice.column_bits == 2) {
            load_steps(columns + first, lists, count, ALL_LANES, out);
        } else {
            load_steps(reinterpret_cast<const uint8_t *>(columns) + first, lists, count, 0xffu,
                       out);
        }
    }

    // Padding gets a zero.
    template <int N>
    __device__ void load_values(int step, const unsigned (&stored_columns)[N], T (&out)[N]) const {
        const int first = step * HSP_WARP + threadIdx.x % HSP_WARP;
        const int count = slice.steps - step;
        const T *own = values + slice.slot;
        const uint32_t *extras = columns + HSP_COLUMN_WORDS(slice, lists);
        unsigned numbers[N];
        if (slice.values == HSP_VALUES_FULL) {
            load_steps(own + first, HSP_WARP, count, T(0), out);
        } else if (slice.values == HSP_VALUES_CODED) {
            load_steps(reinterpret_cast<const uint8_t *>(extras) + first, HSP_WARP, count, 0u,
                       numbers);
#pragma unroll
            for (int i = 0; i < N; i++) {
                out[i] = own[numbers[i]];
            }
        } else if (slice.values == HSP_VALUES_MIRRORED) {
            load_steps(extras + step * lists + list, lists, count, 0u, numbers);
#pragma unroll
            for (int i = 0; i < N; i++) {
                const unsigned stride = numbers[i] % (1 << HSP_PACKED_NODE_BITS) + 1;
                out[i] = values[(numbers[i] >> HSP_PACKED_NODE_BITS) + member * stride];
            }
        } else if (slice.values == HSP_VALUES_NARROW) {
            load_steps(reinterpret_cast<const float *>(own) + first, HSP_WARP, count, T(0), out);
        } else {
            const T constant = *own;
#pragma unroll
            for (int i = 0; i < N; i++) {
                out[i] = stored_columns[i] != padding() ? constant : T(0);
            }
        }
    }
};

#endif
