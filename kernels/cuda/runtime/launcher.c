/* Launching a kernel. A small product takes no longer than the host needs to launch it, and the
 * runtime adds some 7% to the driver's time. So only a kernel's first launch, which loads it, goes
 * through the runtime. */
#include "base/arithmetic.h"
#include "kernels/cuda/runtime/state.h"

#include <cuda.h>

void hsp_cuda_launch_function(const hsp_cuda_queue *queue, cudaFunction_t function, dim3 grid,
                              int threads, size_t shared_bytes, void **arguments) {
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig configuration = {
        grid.x, grid.y,       grid.z,        threads,  1,
        1,      shared_bytes, queue->stream, &overlap, queue->overlaps};
    hsp_cuda_check(queue->device, hsp_cuda_driver_launch(&configuration, function, arguments),
                   "launching a kernel");
}

static cudaError_t load_and_launch(const hsp_cuda_queue *queue, const void *kernel, dim3 grid,
                                   int threads, size_t shared_bytes, void **arguments) {
    cudaLaunchAttribute overlap = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                   .val.programmaticStreamSerializationAllowed = 1};
    const cudaLaunchConfig_t configuration = {grid,          {threads, 1, 1}, shared_bytes,
                                              queue->stream, &overlap,        queue->overlaps};
    return cudaLaunchKernelExC(&configuration, kernel, arguments);
}

void hsp_cuda_launch(const hsp_cuda_queue *queue, const void *kernel, dim3 grid, int threads,
                     size_t shared_bytes, void **arguments) {
    if (grid.x == 0 || !hsp_cuda_may_launch(queue, kernel)) {
        return;
    }
    /* A kernel must ask for over 48 KiB, its static memory included. It always asks for the most,
     * since a graph may hold an earlier launch of it. */
    if (shared_bytes >> 10 >= 47) {
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             HSP_MAX((int)shared_bytes, queue->device->shared_bytes));
    }
    hsp_cuda *cuda = queue->device->state;
    hsp_loaded_kernel *loaded = &cuda->loaded[hsp_mix((uintptr_t)kernel) % HSP_COUNT(cuda->loaded)];
    if (loaded->kernel == kernel) {
        hsp_cuda_launch_function(queue, loaded->function, grid, threads, shared_bytes, arguments);
    } else if (load_and_launch(queue, kernel, grid, threads, shared_bytes, arguments) ==
                   cudaSuccess &&
               !hsp_cuda_is_recording(cuda)) {
        const bool found = cudaGetFuncBySymbol(&loaded->function, kernel) == cudaSuccess;
        loaded->kernel = found ? kernel : NULL;
    }
}
