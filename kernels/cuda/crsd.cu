#include "kernels/cuda/crsd.cuh"
#include "kernels/cuda/launch.cuh"

namespace {

template <typename T>
__global__ void __launch_bounds__(HSP_CRSD_THREADS) crsd(hsp_crsd a, hsp_product p) {
    const hsp_segment segment = a.segments[blockIdx.x];
    if (begin_product(p)) {
        end_product(p, run_tables<T>(a, p, segment));
    }
}

} // namespace

void hsp_cuda_crsd(const hsp_cuda_queue *queue, const hsp_task *task) {
    hsp_product product = task->product;
    hsp_crsd a = *static_cast<const hsp_crsd *>(product.layout);
    const int threads = HSP_MIN(1 << a.segment_bits, HSP_CRSD_THREADS);
    if (a.codelets != nullptr) {
        void *arguments[] = {&a, &product};
        hsp_cuda_launch_compiled(queue, a.codelets, unsigned(product.items), threads, arguments);
        hsp_cuda_finish_dot(queue, &product, product.items);
        return;
    }
    with_type(task->precision,
              [&](auto zero) { launch_product(queue, crsd<decltype(zero)>, product, threads); });
}
