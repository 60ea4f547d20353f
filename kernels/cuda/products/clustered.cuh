// Multiplying the groups of a cluster that is in shared memory.
#ifndef HSP_CUDA_CLUSTERED_CUH
#define HSP_CUDA_CLUSTERED_CUH

#include "kernels/cuda/products/columns.cuh"
#include "kernels/layout/clustered.h"

// The members are 32-bit addresses.
template <typename T, int V, int R>
struct staged_cluster {
    static constexpr unsigned QUAD_BYTES = R * HSP_QUAD * sizeof(T);
    unsigned x;    // at this lane's chunk
    unsigned line; // from one row of X to the next
    unsigned values;
    unsigned words;

    __device__ unsigned word(unsigned index) const {
        return load_shared<unsigned>(words + 4 * index);
    }

    __device__ void add_quad(unsigned quad, unsigned places, chunk_sum<T, V> (&sums)[R]) const {
        chunk<T, V> rows[HSP_QUAD];
#pragma unroll
        for (int i = 0; i < HSP_QUAD; i++) {
            rows[i] = load_shared<chunk<T, V>>(x + __byte_perm(places, 0, 0x4440 + i) * line);
        }
#pragma unroll
        for (int r = 0; r < R; r++) {
            const auto four =
                load_shared<chunk<T, HSP_QUAD>>(values + quad * QUAD_BYTES + r * QUAD_BYTES / R);
#pragma unroll
            for (int i = 0; i < HSP_QUAD; i++) {
                if (!is_gap(four.at[i])) {
                    sums[r].add(four.at[i], rows[i]);
                }
            }
        }
    }

    __device__ void multiply_group(const hsp_clustered &a, const hsp_product &p, unsigned header,
                                   int column) const {
        const unsigned span = word(header);
        unsigned places = word(span & 0xffff);
        chunk_sum<T, V> sums[R];
#pragma unroll 1
        for (unsigned quad = span & 0xffff; quad < span >> 16; quad++) {
            const unsigned next = word(quad + 1);
            add_quad(quad, places, sums);
            places = next;
        }
#pragma unroll
        for (int r = 0; r < R; r++) {
            const int target = int(word(header + 1 + r));
            if (target >= 0) {
                sums[r].store(p, target, column);
            } else if (target != HSP_NO_TARGET) {
                T *place = static_cast<T *>(a.piece_sums) + int64_t(~target) * p.k + column;
                *reinterpret_cast<chunk<T, V> *>(place) = sums[r].scaled(1);
            }
        }
    }
};

#endif
