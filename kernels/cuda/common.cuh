// What all kernels share. NVRTC compiles this too, so it includes no CUDA header.
#ifndef HSP_CUDA_COMMON_CUH
#define HSP_CUDA_COMMON_CUH

#include "kernels/layout/product.h"

constexpr unsigned ALL_LANES = 0xffffffffu;

// From Hopper on, a kernel is launched while the one before it is still running, which hides a
// microsecond or two. Before this call it may read only a block's index arrays, since the host has
// waited for the kernels that wrote those.
__device__ inline void await_inputs() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Returns whether the product is to run.
__device__ inline bool begin_product(const hsp_product &p) {
    await_inputs();
    return p.stop == nullptr || *p.stop == 0;
}

__device__ inline bool is_gap(double value) {
    return __double_as_longlong(value) == __double_as_longlong(HSP_GAP);
}

__device__ inline bool is_gap(float value) {
    return __float_as_int(value) == __float_as_int(HSP_GAP);
}

// A pointer that went through shared memory has lost its address space.
template <typename T>
__device__ inline const T *global(const void *address) {
    __builtin_assume(__isGlobal(address));
    return static_cast<const T *>(address);
}

// base + count * size, in one instruction.
template <typename T>
__device__ inline const T *advance(const void *base, unsigned count, unsigned size = sizeof(T)) {
    const void *address;
    asm("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(count), "r"(size), "l"(base));
    return global<T>(address);
}

// Every lane of each aligned subwarp gets the subwarp's sum.
template <typename T>
__device__ inline T subwarp_sum(T value, int subwarp = HSP_WARP) {
    for (int distance = subwarp / 2; distance > 0; distance /= 2) {
        value += __shfl_xor_sync(ALL_LANES, value, distance);
    }
    return value;
}

// A subwarp adds terms [begin, end). Ranges far longer than that take turns with the whole warp.
template <typename T>
__device__ inline T sum_range(const T *terms, int begin, int end, int subwarp) {
    const int lane = threadIdx.x % HSP_WARP;
    const int member = lane & (subwarp - 1);
    const bool crowded = subwarp <= 4 && end - begin > 32 * subwarp;
    T sum = 0;
    for (int i = crowded ? end : begin + member; i < end; i += subwarp) {
        sum += terms[i];
    }
    for (unsigned ranges = __ballot_sync(ALL_LANES, crowded && member == 0); ranges;
         ranges &= ranges - 1) {
        const int leader = __ffs(ranges) - 1;
        const int stop = __shfl_sync(ALL_LANES, end, leader);
        T part = 0;
        for (int i = __shfl_sync(ALL_LANES, begin, leader) + lane; i < stop; i += HSP_WARP) {
            part += terms[i];
        }
        part = subwarp_sum(part);
        sum = lane == leader ? part : sum;
    }
    return subwarp_sum(sum, subwarp);
}

// The first warp gets the block's sum. The block has whole warps, and may call this again at once.
template <typename T>
__device__ inline T block_sum(T value) {
    __shared__ T warp_sums[HSP_WARP];
    value = subwarp_sum(value);
    __syncthreads();
    if (threadIdx.x % HSP_WARP == 0) {
        warp_sums[threadIdx.x / HSP_WARP] = value;
    }
    __syncthreads();
    if (threadIdx.x < HSP_WARP) {
        value = subwarp_sum(threadIdx.x < blockDim.x / HSP_WARP ? warp_sums[threadIdx.x] : T(0));
    }
    return value;
}

// For one thread per party, after its writes. The last of them finds everyone's writes in L2, and
// leaves the counter at zero.
__device__ inline bool arrives_last(unsigned *counter, unsigned parties) {
    unsigned earlier;
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(counter), "r"(parties - 1)
                 : "memory");
    return earlier == parties - 1;
}

// Terms first, first + stride, ... below end, which other blocks wrote. Eight loads fly together.
__device__ inline double sum_strided(const double *terms, int first, int stride, int end) {
    double sum = 0;
#pragma unroll 1
    for (; first < end; first += 8 * stride) {
        double batch[8];
#pragma unroll
        for (int i = 0; i < 8; i++) {
            batch[i] = __ldcg(terms + min(first + i * stride, end - 1));
        }
#pragma unroll
        for (int i = 0; i < 8; i++) {
            sum += first + i * stride < end ? batch[i] : 0;
        }
    }
    return sum;
}

// For a whole warp that holds the sum of one piece of a long row. Returns true to the last piece
// that finishes, and gives it the row's sum, added in the order of the pieces.
template <typename T>
__device__ inline bool join_pieces(double *sums, unsigned *counter, int piece, int pieces, T &sum) {
    const int lane = threadIdx.x % HSP_WARP;
    bool last = false;
    if (lane == 0) {
        sums[piece] = sum;
        last = arrives_last(counter, pieces);
    }
    __syncwarp();
    if (!__any_sync(ALL_LANES, last)) {
        return false;
    }
    sum = T(subwarp_sum(sum_strided(sums, lane, HSP_WARP, pieces)));
    return true;
}

// Adds up one number per block, held by its first thread. The last block to arrive does it, in an
// order that does not depend on which block that is.
__device__ inline void grid_sum(double value, double *partials, const hsp_reduction &reduction) {
    bool last = false;
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = value;
        last = arrives_last(reinterpret_cast<unsigned *>(reduction.scratch), gridDim.x);
    }
    if (!__syncthreads_or(last)) {
        return;
    }
    const double total = block_sum(sum_strided(partials, threadIdx.x, blockDim.x, gridDim.x));
    if (threadIdx.x == 0) {
        *reduction.sums = reduction.add ? *reduction.sums + total : total;
    }
}

// The end of a product kernel, for all threads, each with its share of the dot product.
__device__ inline void end_product(const hsp_product &p, double dot) {
    if (p.w == nullptr) {
        return;
    }
    double *partials = p.dot.scratch + HSP_SCRATCH_HEADER;
    dot = block_sum(dot);
    if (gridDim.x <= HSP_DIRECT_BLOCKS) {
        grid_sum(dot, partials, p.dot);
    } else if (threadIdx.x == 0) {
        partials[blockIdx.x] = dot; // a fence in each of so many blocks costs more than a launch
    }
}

// A row's share of the dot product, from all or part of its sum. This and write_row say what is
// fused, so that shipped and generated kernels round alike.
template <typename T>
__device__ inline double dot_share(const hsp_product &p, int row, T sum) {
    return p.w ? __dmul_rn(static_cast<const T *>(p.w)[row], T(p.alpha) * sum) : 0.0;
}

// A kernel whose rows are short is compiled with the epilogue and without, since even passing it by
// costs 5% or more. This tells the compiler which it is.
template <bool SWEEPS>
__device__ inline void settle_epilogue(hsp_product &p) {
    if (SWEEPS) {
        __builtin_assume(p.epilogue.factors != nullptr);
    } else {
        p.epilogue.factors = nullptr;
    }
}

template <typename T>
__device__ inline T load_z(const hsp_product &p, int row) {
    return p.beta != 0 ? static_cast<const T *>(p.z)[row] : 0;
}

template <typename T>
__device__ inline T scale_and_add(const hsp_product &p, T sum, T z) {
    const T scaled = T(p.alpha) * sum;
    return p.beta != 0 ? fma(T(p.beta), z, scaled) : scaled;
}

// What a row's epilogue needs besides its sum. A thread with several rows loads all of these before
// it stores any, since a load cannot pass a store.
template <typename T>
struct row_operands {
    T z;
    T y;
    T x; // the epilogue's, or y if it has none
    T d;

    row_operands() = default;

    __device__ row_operands(const hsp_product &p, int row) {
        const hsp_epilogue &e = p.epilogue;
        z = load_z<T>(p, row);
        x = static_cast<const T *>(e.iterate ? e.iterate : p.y)[row];
        d = e.diagonal ? static_cast<const T *>(e.diagonal)[row] : 1;
        y = e.iterate && e.factors[HSP_MOMENTUM] != 0 ? static_cast<const T *>(p.y)[row] : x;
    }

    __device__ T result(const hsp_product &p, T sum) const {
        const double *factors = p.epilogue.factors;
        const T start = y != x ? fma(T(factors[HSP_MOMENTUM]), x - y, x) : x;
        return fma(T(factors[HSP_WEIGHT]) * d, scale_and_add(p, sum, z), start);
    }
};

template <typename T>
__device__ inline void write_row(const hsp_product &p, int row, T sum) {
    static_cast<T *>(p.y)[row] = p.epilogue.factors ? row_operands<T>(p, row).result(p, sum)
                                                    : scale_and_add(p, sum, load_z<T>(p, row));
}

// Writes a row, and returns its share of the dot product.
template <typename T>
__device__ inline double store_row(const hsp_product &p, int row, T sum) {
    const double share = dot_share(p, row, sum);
    write_row(p, row, sum);
    return share;
}

#endif
