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

// By its 32-bit address, which the compiler would otherwise work out anew for each load. It also
// leaves such a load where it is written, and does not sink it into a branch.
template <typename Value>
__device__ inline Value load_shared(unsigned address) {
    constexpr int WORDS = sizeof(Value) / 4;
    unsigned w[WORDS];
    if constexpr (WORDS == 1) {
        asm volatile("ld.shared.b32 %0, [%1];" : "=r"(w[0]) : "r"(address));
    } else if constexpr (WORDS == 2) {
        asm volatile("ld.shared.v2.b32 {%0, %1}, [%2];" : "=r"(w[0]), "=r"(w[1]) : "r"(address));
    } else {
#pragma unroll
        for (int i = 0; i < WORDS; i += 4) {
            asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                         : "=r"(w[i]), "=r"(w[i + 1]), "=r"(w[i + 2]), "=r"(w[i + 3])
                         : "r"(address + 4 * i));
        }
    }
    Value value;
    memcpy(&value, w, sizeof value);
    return value;
}

__device__ inline unsigned shared_address(const void *place) {
    return in_register(unsigned(__cvta_generic_to_shared(place)));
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

    __device__ chunk<T, V> scaled(Sum factor) const {
        chunk<T, V> result;
#pragma unroll
        for (int c = 0; c < V; c++) {
            result.at[c] = T(factor * at[c]);
        }
        return result;
    }

    // Y is not read again here, so it is stored evict-first and leaves the caches to X.
    __device__ void store(const hsp_product &p, int row, int column) const {
        const Sum alpha = Sum(p.alpha);
        if constexpr (sizeof(T) * V == sizeof(int4)) {
            if (p.plain_stores) {
                const chunk<T, V> result = scaled(alpha);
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
