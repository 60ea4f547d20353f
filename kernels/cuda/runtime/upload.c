/* Large copies from ordinary host memory. The driver passes those through pinned buffers with one
 * thread, at a fraction of the bus's speed. Here all threads fill one buffer while another leaves.
 */
#include "base/arithmetic.h"
#include "kernels/cuda/runtime/state.h"

#include <omp.h>
#include <string.h>

enum {
    BUFFER_BYTES = 4 << 20,
    SHARE_BYTES = 256 << 10, /* that a thread copies at a time */
    /* With less, or with fewer threads, pinning the buffers would cost more than it saves. */
    FEWEST_BYTES = 64 << 20,
    FEWEST_THREADS = 3
};

static enum cudaMemoryType type_of(const void *memory) {
    struct cudaPointerAttributes about = {0};
    cudaPointerGetAttributes(&about, memory);
    return about.type;
}

static void fill_buffer(char *buffer, const char *from, size_t bytes) {
#pragma omp parallel for
    for (size_t first = 0; first < bytes; first += SHARE_BYTES) {
        memcpy(buffer + first, from + first, HSP_MIN(bytes - first, (size_t)SHARE_BYTES));
    }
}

bool hsp_cuda_upload(hsp_device *device, cudaStream_t stream, void *to, const void *from,
                     size_t bytes) {
    if (bytes < FEWEST_BYTES || omp_get_max_threads() < FEWEST_THREADS ||
        type_of(from) != cudaMemoryTypeUnregistered || type_of(to) != cudaMemoryTypeDevice) {
        return false;
    }
    char *buffers = hsp_cuda_allocate(device, HSP_PINNED, (size_t)2 * BUFFER_BYTES);
    if (buffers == NULL) {
        return false;
    }
    for (size_t first = 0; first < bytes && device->status == HSP_OK; first += BUFFER_BYTES) {
        char *buffer = buffers + first % ((size_t)2 * BUFFER_BYTES);
        const size_t part = HSP_MIN(bytes - first, (size_t)BUFFER_BYTES);
        fill_buffer(buffer, (const char *)from + first, part);
        hsp_cuda_check(device, cudaStreamSynchronize(stream), "copying");
        hsp_cuda_check(device,
                       cudaMemcpyAsync((char *)to + first, buffer, part, cudaMemcpyDefault, stream),
                       "copying");
    }
    hsp_cuda_check(device, cudaStreamSynchronize(stream), "copying");
    hsp_cuda_release(device, HSP_PINNED, buffers);
    return true;
}
