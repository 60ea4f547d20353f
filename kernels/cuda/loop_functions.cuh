// What kernels/loops/common.h leaves to each device. It must be the first header of its file.
#ifndef HSP_CUDA_LOOP_FUNCTIONS_CUH
#define HSP_CUDA_LOOP_FUNCTIONS_CUH

#define HSP_INLINE __host__ __device__ inline
#define HSP_LOOP_FUNCTION __device__ inline
#define HSP_UNROLLED _Pragma("unroll")
#define HSP_WORDS_AT_ONCE 8

#include "kernels/cuda/for_each.cuh"

template <typename Arguments>
Arguments arguments_of(const hsp_task *task) {
    Arguments arguments;
    memcpy(&arguments, task->loop.arguments, sizeof arguments);
    return arguments;
}

using atomic_word = unsigned long long;

__device__ inline uint64_t atomic_peek(const uint64_t *word) {
    return *static_cast<const volatile uint64_t *>(word);
}

// Few items raise a peak or set a new bit. The others only look, which they can do from their own
// cache.
__device__ inline void atomic_raise(uint64_t *peak, uint64_t value) {
    if (value > *peak) {
        atomicMax(reinterpret_cast<atomic_word *>(peak), value);
    }
}

__device__ inline void atomic_set_bits(uint64_t *word, uint64_t bits) {
    if (bits != 0 && (bits & ~*word) != 0) {
        atomicOr(reinterpret_cast<atomic_word *>(word), bits);
    }
}

__device__ inline void atomic_add(uint64_t *total, uint64_t value) {
    if (value != 0) {
        atomicAdd(reinterpret_cast<atomic_word *>(total), value);
    }
}

__device__ inline int count_bits(uint64_t word) {
    return __popcll(word);
}

__device__ inline void publish_word(uint64_t *word, uint64_t value) {
    *static_cast<volatile uint64_t *>(word) = value;
}

// From Volta on, a lane that waits does not hold up another of its warp.
__device__ inline uint64_t await_word(const uint64_t *word) {
    uint64_t value = atomic_peek(word);
    while (value == 0) {
        value = atomic_peek(word);
    }
    return value;
}

__device__ inline void order_memory() {
    __threadfence();
}

__device__ inline int first_lane_of(hsp_lanes lanes) {
    return int(threadIdx.x % HSP_WARP) - lanes.own;
}

__device__ inline unsigned mask_of(hsp_lanes lanes) {
    return ALL_LANES >> (HSP_WARP - lanes.count) << first_lane_of(lanes);
}

__device__ inline uint64_t lanes_other(hsp_lanes lanes, uint64_t value, int distance) {
    return __shfl_xor_sync(mask_of(lanes), value, distance);
}

__device__ inline uint64_t lanes_pick(hsp_lanes lanes, uint64_t value, int lane) {
    return __shfl_sync(mask_of(lanes), value, lane, lanes.count);
}

__device__ inline uint32_t lanes_vote(hsp_lanes lanes, bool condition) {
    return lanes.count == 1 ? condition
                            : (__ballot_sync(mask_of(lanes), condition) & mask_of(lanes)) >>
                                  first_lane_of(lanes);
}

__device__ inline void lanes_meet(hsp_lanes lanes) {
    __syncwarp(mask_of(lanes));
}

#endif
