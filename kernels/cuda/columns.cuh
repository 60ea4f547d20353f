// What kernels for several columns share. A lane owns a chunk: V adjacent columns of X and Y.
#ifndef HSP_CUDA_COLUMNS_CUH
#define HSP_CUDA_COLUMNS_CUH

#include "kernels/cuda/launch.cuh"

template <typename T>
using sum_type = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <typename T, int V>
struct alignas(sizeof(T) * V) chunk {
    T at[V];
};

// Keeps a value that all lanes share in an ordinary register, where a multiply-add can use it.
__device__ inline unsigned in_register(unsigned value) {
    return __shfl_sync(ALL_LANES, value, threadIdx.x % HSP_WARP);
}

template <typename T, int V>
struct chunk_sum {
    using Sum = sum_type<T>;
    Sum at[V] = {};

    template <typename Element>
    __device__ void add(Sum value, const chunk<Element, V> &x) {
#pragma unroll
        for (int c = 0; c < V; c++) {
            at[c] += value * Sum(x.at[c]);
        }
    }

    // Adds up the lanes that differ in the bits from `low` up to `high`.
    __device__ void add_lanes(int low, int high) {
        for (int distance = low; distance < high; distance *= 2) {
#pragma unroll
            for (int c = 0; c < V; c++) {
                at[c] += __shfl_xor_sync(ALL_LANES, at[c], distance);
            }
        }
    }

    // Y is not read again here, so it is stored evict-first and leaves the caches to X.
    __device__ void store(const hsp_product &p, int row, int column) const {
        const Sum alpha = Sum(p.alpha);
        if constexpr (sizeof(T) * V == sizeof(int4)) {
            if (p.plain_stores) {
                chunk<T, V> result;
#pragma unroll
                for (int c = 0; c < V; c++) {
                    result.at[c] = T(alpha * at[c]);
                }
                const int4 *place = advance<int4>(static_cast<T *>(p.y) + column, row,
                                                  unsigned(p.y_stride * sizeof(T)));
                __stcs(const_cast<int4 *>(place), *reinterpret_cast<const int4 *>(&result));
                return;
            }
        }
        const int64_t step = p.column_major ? p.y_stride : 1;
        const int64_t first = p.column_major ? row + column * step : row * p.y_stride + column;
        Sum earlier[V] = {};
#pragma unroll
        for (int c = 0; c < V && p.beta != 0; c++) {
            earlier[c] = Sum(p.beta) * Sum(static_cast<const T *>(p.z)[first + c * step]);
        }
#pragma unroll
        for (int c = 0; c < V; c++) {
            static_cast<T *>(p.y)[first + c * step] = T(alpha * at[c] + earlier[c]);
        }
    }
};

// Calls function with V as a constant: 16 bytes' worth if X allows such loads, or else 1.
template <typename T, typename Function>
void with_chunk(const hsp_product &p, Function function) {
    constexpr int WIDE = 16 / sizeof(T);
    if (p.k % WIDE == 0 && p.x_stride % WIDE == 0 && reinterpret_cast<uintptr_t>(p.x) % 16 == 0) {
        function(std::integral_constant<int, WIDE>());
    } else {
        function(std::integral_constant<int, 1>());
    }
}

#endif
