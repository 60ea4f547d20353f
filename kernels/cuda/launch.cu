#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/runtime/overlap.h"

namespace {

constexpr int THREADS = 256;

// The second stage of a large grid's dot product. Its own partial sums lie in the header.
__global__ void __launch_bounds__(THREADS) finish_dot(hsp_product p, int count) {
    if (!begin_product(p)) {
        return;
    }
    const double *partials = p.dot.scratch + HSP_SCRATCH_HEADER;
    const double sum =
        sum_strided(partials, blockIdx.x * THREADS + threadIdx.x, gridDim.x * THREADS, count);
    grid_sum(block_sum(sum), p.dot.scratch + 1, p.dot);
}

} // namespace

void hsp_cuda_finish_dot(const hsp_cuda_queue *queue, const hsp_product *product, int64_t blocks) {
    if (product->w != nullptr && (blocks == 0 || blocks > HSP_DIRECT_BLOCKS)) {
        const int grid = int(HSP_MIN(blocks / (8 * THREADS) + 1, HSP_SCRATCH_HEADER - 1));
        launch(queue, finish_dot, grid, THREADS, 0, *product, int(blocks));
    }
}

cudaError_t hsp_cuda_kernels_overlap(bool *overlap) {
    cudaFuncAttributes attributes{};
    const cudaError_t error = cudaFuncGetAttributes(&attributes, finish_dot);
    int driver = 0;
    cudaDriverGetVersion(&driver);
    *overlap = hsp_launches_may_overlap(attributes.ptxVersion, CUDART_VERSION, driver);
    return error;
}
