// Having the L2 cache fetch memory that will soon be read.
#ifndef HSP_CUDA_PREFETCH_CUH
#define HSP_CUDA_PREFETCH_CUH

#include <cstdint>

template <typename T>
__device__ inline void prefetch(const T *element) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(element));
}

// The elements [begin, end), but for a few at either end. Hopper takes them on one instruction;
// older GPUs go without.
template <typename T>
__device__ inline void prefetch([[maybe_unused]] const T *array, [[maybe_unused]] int64_t begin,
                                [[maybe_unused]] int64_t end) {
#if __CUDA_ARCH__ >= 900
    const uintptr_t first = (reinterpret_cast<uintptr_t>(array + begin) + 15) & ~uintptr_t(15);
    const uintptr_t last = reinterpret_cast<uintptr_t>(array + end) & ~uintptr_t(15);
    if (first < last) {
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(first),
                     "r"(unsigned(last - first)));
    }
#endif
}

#endif
