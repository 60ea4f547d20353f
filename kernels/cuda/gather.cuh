// One element of an hsp_gather, counting along its rows.
#ifndef HSP_CUDA_GATHER_CUH
#define HSP_CUDA_GATHER_CUH

#include "kernels/cuda/launch.cuh"

template <typename T>
__device__ inline void gather_element(const hsp_gather &g, int64_t element) {
    const int64_t i = g.k == 1 ? element : element / g.k;
    const int64_t c = element - i * g.k;
    const int64_t row = g.rows ? g.rows[i] : i;
    static_cast<T *>(g.to)[i * g.to_strides.by_row + c * g.to_strides.by_column] =
        static_cast<const T *>(g.from)[row * g.from_strides.by_row + c * g.from_strides.by_column];
}

#endif
