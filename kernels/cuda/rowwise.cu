// The loops that run the row-wise kernels, with a thread per item.
#define HSP_LOOP_FUNCTION __device__ inline
#include "kernels/cuda/for_each.cuh"
#include "kernels/loops/rowwise.h"

namespace {

__global__ void __launch_bounds__(LOOP_THREADS)
    row_sizes(const __grid_constant__ hsp_rowwise p, bool single) {
    for_each(p.rows, [&](int64_t row) { hsp_row_sizes_item(&p, single, row); });
}

__global__ void __launch_bounds__(LOOP_THREADS)
    exact_residual(const __grid_constant__ hsp_rowwise p, bool single) {
    for_each(int64_t(p.rows) * p.k,
             [&](int64_t item) { hsp_exact_residual_item(&p, single, item); });
}

} // namespace

void hsp_cuda_row_sizes(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_rowwise &p = task->rowwise;
    launch(queue, row_sizes, grid_for(queue, p.rows), LOOP_THREADS, 0, p,
           task->precision == HSP_F32);
}

void hsp_cuda_exact_residual(const hsp_cuda_queue *queue, const hsp_task *task) {
    const hsp_rowwise &p = task->rowwise;
    launch(queue, exact_residual, grid_for(queue, int64_t(p.rows) * p.k), LOOP_THREADS, 0, p,
           task->precision == HSP_F32);
}
