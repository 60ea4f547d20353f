// Launching from C++.
#ifndef HSP_CUDA_LAUNCH_CUH
#define HSP_CUDA_LAUNCH_CUH

#include "base/arithmetic.h"
#include "kernels/cuda/common.cuh"
#include "kernels/cuda/launch.h"

#include <cuda_fp16.h>
#include <type_traits>

// The most threads that a multiprocessor holds at once.
#if __CUDA_ARCH__ == 750
#define HSP_RESIDENT_THREADS 1024
#elif __CUDA_ARCH__ <= 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
#define HSP_RESIDENT_THREADS 2048
#else
#define HSP_RESIDENT_THREADS 1536
#endif

// Limits a kernel's registers so that a multiprocessor runs this many blocks, or as many as it
// holds. Asked for more than that, ptxas warns and applies no limit.
#define HSP_LAUNCH_BOUNDS(threads, blocks)                                                         \
    __launch_bounds__(threads, HSP_MIN(blocks, HSP_RESIDENT_THREADS / (threads)))

// If the queue overlaps kernels, this one must call await_inputs.
template <typename... Parameters>
void launch(const hsp_cuda_queue *queue, void (*kernel)(Parameters...), dim3 grid, int threads,
            size_t shared_bytes, std::common_type_t<Parameters>... parameters) {
    void *arguments[] = {&parameters...};
    hsp_cuda_launch(queue, reinterpret_cast<const void *>(kernel), grid, threads, shared_bytes,
                    arguments);
}

// A product kernel takes its layout and the product by value, and a block per item. With no items
// there is still a dot product to write, which the last stage does.
template <typename Layout>
void launch_product(const hsp_cuda_queue *queue, void (*kernel)(Layout, hsp_product),
                    const hsp_product &product, int threads, size_t shared_bytes = 0) {
    launch(queue, kernel, unsigned(product.items), threads, shared_bytes,
           *static_cast<const Layout *>(product.layout), product);
    hsp_cuda_finish_dot(queue, &product, product.items);
}

// Calls function with a value of the precision's type.
template <typename Function>
void with_type(hsp_precision precision, Function function) {
    if (precision == HSP_F64) {
        function(double());
    } else {
        function(float());
    }
}

template <typename Function>
void with_any_type(hsp_precision precision, Function function) {
    if (precision == HSP_F16) {
        function(__half());
    } else {
        with_type(precision, function);
    }
}

#endif
