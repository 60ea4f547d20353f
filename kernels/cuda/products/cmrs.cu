// Moves per entry a value and a 4-byte word, per strip a pointer, and per row x and y.
#include "kernels/cuda/launch.cuh"
#include "kernels/layout/cmrs.h"

namespace {

constexpr int THREADS = HSP_CMRS_STRIPS * HSP_WARP;
constexpr int BATCHES = 8; // of 32 entries, in flight together

template <typename T, int SLOTS>
__device__ inline void add_entries(const hsp_cmrs &a, const T *x, int first, int end, T *buffer) {
    unsigned words[BATCHES];
    T products[BATCHES];
#pragma unroll
    for (int i = 0; i < BATCHES; i++) {
        const int entry = first + i * HSP_WARP;
        words[i] = entry < end ? __ldcs(a.words + entry) : HSP_CMRS_PADDING;
        products[i] = entry < end ? __ldcs(static_cast<const T *>(a.values) + entry) : T(0);
    }
#pragma unroll
    for (int i = 0; i < BATCHES; i++) {
        products[i] *= words[i] != HSP_CMRS_PADDING ? x[words[i] >> HSP_CMRS_ROW_BITS] : T(0);
    }
#pragma unroll
    for (int i = 0; i < BATCHES; i++) {
        if (words[i] != HSP_CMRS_PADDING) {
            buffer[words[i] % HSP_CMRS_TALLEST * SLOTS + threadIdx.x % SLOTS] += products[i];
        }
        if (SLOTS < HSP_WARP) {
            __syncwarp(); // another lane may have this slot in the next batch
        }
    }
}

template <typename T, int SLOTS>
__device__ inline double multiply_strip(const hsp_cmrs &a, const hsp_product &p, int strip,
                                        int begin, int end, T *buffer) {
    const int lane = threadIdx.x % HSP_WARP;
    for (int i = lane; i < a.height * SLOTS; i += HSP_WARP) {
        buffer[i] = 0;
    }
    __syncwarp();
    for (int first = begin; first < end; first += BATCHES * HSP_WARP) {
        add_entries<T, SLOTS>(a, static_cast<const T *>(p.x), first + lane, end, buffer);
    }
    __syncwarp();

    // Each row's subwarp starts at another slot, and so at another bank.
    const int lane_bits = min(__clz(a.height - 1) - __clz(HSP_WARP - 1), SLOTS == HSP_WARP ? 5 : 3);
    const int subwarp = 1 << lane_bits;
    const int i = lane >> lane_bits;
    T sum = 0;
    for (int slot = 0; i < a.height && slot < SLOTS; slot += subwarp) {
        sum += buffer[i * SLOTS + (lane + slot) % SLOTS];
    }
    sum = subwarp_sum(sum, subwarp);
    const int row = strip * a.height + i;
    return (lane & (subwarp - 1)) == 0 && i < a.height && row < a.rows ? store_row(p, row, sum) : 0;
}

template <typename T, int SLOTS, bool SWEEPS>
__global__ void HSP_LAUNCH_BOUNDS(THREADS, 10) cmrs(hsp_cmrs a, hsp_product p) {
    extern __shared__ double buffers[];
    settle_epilogue<SWEEPS>(p);
    const int warp = threadIdx.x / HSP_WARP;
    const int strip = blockIdx.x * HSP_CMRS_STRIPS + warp;
    const int begin = a.starts[min(strip, a.strips)];
    const int end = a.starts[min(strip + 1, a.strips)];
    if (begin_product(p)) {
        T *buffer = reinterpret_cast<T *>(buffers) + warp * a.height * SLOTS;
        end_product(p, multiply_strip<T, SLOTS>(a, p, strip, begin, end, buffer));
    }
}

template <typename T, bool SWEEPS>
auto kernel_for(const hsp_cmrs &a) {
    return a.slots == HSP_CMRS_FULL ? cmrs<T, HSP_CMRS_FULL, SWEEPS>
                                    : cmrs<T, HSP_CMRS_REDUCED, SWEEPS>;
}

} // namespace

void hsp_cuda_cmrs(const hsp_cuda_queue *queue, const hsp_task *task) {
    const auto *a = static_cast<const hsp_cmrs *>(task->product.layout);
    with_type(task->precision, [&](auto zero) {
        using T = decltype(zero);
        launch_product(queue,
                       task->product.epilogue.factors ? kernel_for<T, true>(*a)
                                                      : kernel_for<T, false>(*a),
                       task->product, THREADS, sizeof(T) * HSP_CMRS_STRIPS * a->height * a->slots);
    });
}
