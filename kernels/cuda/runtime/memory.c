/* The CUDA device's memory. Its cache is one of CUDA's stream-ordered pools, which takes
 * microseconds where cudaMalloc and cudaFree take up to milliseconds, and wait. */
#include "kernels/cuda/runtime/state.h"

enum {
    KEPT_SHARE = 8 /* the cache gives freed memory back while it holds over 1/8 of the GPU's */
};

/* Pinning takes a millisecond. So small arrays come from pages that are pinned once, and the first
 * of those serves short reads. */
void hsp_cuda_pin_pages(hsp_device *device) {
    hsp_cuda *cuda = device->state;
    void *pages = NULL;
    hsp_cuda_check(device, cudaMallocHost(&pages, (size_t)HSP_PINNED_PAGES * HSP_PINNED_PAGE),
                   "setting up");
    device->read_page = cuda->pinned_pages = pages;
}

static void *take_page(hsp_cuda *cuda) {
    for (size_t page = 1; page < HSP_PINNED_PAGES; page++) {
        if (!cuda->page_is_taken[page]) {
            cuda->page_is_taken[page] = true;
            return cuda->pinned_pages + page * HSP_PINNED_PAGE;
        }
    }
    return NULL;
}

static bool return_page(hsp_cuda *cuda, const void *memory) {
    const uintptr_t page = ((uintptr_t)memory - (uintptr_t)cuda->pinned_pages) / HSP_PINNED_PAGE;
    if (page < HSP_PINNED_PAGES) {
        cuda->page_is_taken[page] = false;
    }
    return page < HSP_PINNED_PAGES;
}

cudaMemPool_t hsp_cuda_open_cache(hsp_device *device) {
    const hsp_cuda *cuda = device->state;
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = cuda->ordinal}};
    cudaMemPool_t cache = NULL;
    if (cudaMemPoolCreate(&cache, &properties) != cudaSuccess) { /* as on some virtual GPUs */
        cudaGetLastError();
        return NULL;
    }
    uint64_t kept = cuda->memory_bytes / KEPT_SHARE;
    hsp_cuda_check(device, cudaMemPoolSetAttribute(cache, cudaMemPoolAttrReleaseThreshold, &kept),
                   "setting up");
    return cache;
}

void hsp_cuda_close_cache(hsp_cuda *cuda) {
    if (cuda->queues[HSP_SIDE].cache != NULL) {
        cudaMemPoolDestroy(cuda->queues[HSP_SIDE].cache);
    }
}

cudaError_t hsp_cuda_take_cached(const hsp_cuda_queue *queue, size_t bytes, void **memory) {
    return queue->cache ? cudaMallocFromPoolAsync(memory, bytes, queue->cache, queue->stream)
                        : cudaMalloc(memory, bytes);
}

cudaError_t hsp_cuda_free_cached(const hsp_cuda_queue *queue, void *memory) {
    return queue->cache ? cudaFreeAsync(memory, queue->stream) : cudaFree(memory);
}

void *hsp_cuda_allocate(hsp_device *device, hsp_memory kind, size_t bytes) {
    hsp_cuda *cuda = hsp_cuda_enter(device);
    const hsp_cuda_queue *queue = &cuda->queues[HSP_MAIN];
    void *memory = kind == HSP_PINNED && bytes <= HSP_PINNED_PAGE ? take_page(cuda) : NULL;
    if (memory != NULL) {
        return memory;
    }
    const cudaError_t error = kind == HSP_RESIDENT ? cudaMalloc(&memory, bytes)
                              : kind == HSP_PINNED ? cudaMallocHost(&memory, bytes)
                                                   : hsp_cuda_take_cached(queue, bytes, &memory);
    if (error == cudaErrorMemoryAllocation) {
        cudaGetLastError(); /* the caller reports it, and the device goes on working */
        return NULL;
    }
    return hsp_cuda_check(device, error, "allocating") ? memory : NULL;
}

/* Cached memory goes back on the side queue, since the caller's stream may be gone by now. */
void hsp_cuda_release(hsp_device *device, hsp_memory kind, void *memory) {
    hsp_cuda *cuda = hsp_cuda_enter(device);
    const hsp_cuda_queue *queue = &cuda->queues[kind == HSP_SCRATCH ? HSP_MAIN : HSP_SIDE];
    if (!cuda->abandoned && !return_page(cuda, memory)) {
        hsp_cuda_check(device,
                       kind == HSP_RESIDENT ? cudaFree(memory)
                       : kind == HSP_PINNED ? cudaFreeHost(memory)
                                            : hsp_cuda_free_cached(queue, memory),
                       "freeing memory");
    }
}

bool hsp_cuda_holds(hsp_device *device, const void *memory) {
    const hsp_cuda *cuda = hsp_cuda_enter(device);
    struct cudaPointerAttributes about = {0};
    hsp_cuda_check(device, cudaPointerGetAttributes(&about, memory), "looking up a pointer");
    return about.type == cudaMemoryTypeManaged ||
           (about.type == cudaMemoryTypeDevice && about.device == cuda->ordinal);
}
