#include "device/pool.h"

#include "base/arithmetic.h"

#include <stdlib.h>

typedef struct hsp_holding {
    struct hsp_holding *older;
    hsp_memory kind;
    void *memory;
} holding;

hsp_status hsp_device_allocate(hsp_device *device, hsp_memory kind, size_t bytes, void **memory) {
    *memory = NULL;
    HSP_TRY(hsp_device_status(device));
    if (bytes < (size_t)1 << 62) {
        *memory = device->ops->allocate(device, kind, hsp_round_up(HSP_MAX((int64_t)bytes, 1), 16));
    }
    if (*memory == NULL) {
        HSP_TRY(hsp_device_status(device));
        return hsp_fail(HSP_ERROR_MEMORY, "out of %s memory: %zu more bytes needed",
                        kind == HSP_RESIDENT && device->ops->gpu ? "GPU" : "host", bytes);
    }
    return HSP_OK;
}

static void *take(hsp_pool *pool, hsp_memory kind, int64_t count, size_t size) {
    if (pool->status != HSP_OK) {
        return NULL;
    }
    holding *held = malloc(sizeof *held);
    if (held == NULL) {
        pool->status = hsp_fail(HSP_ERROR_MEMORY, "out of host memory");
        return NULL;
    }
    pool->status = hsp_device_allocate(pool->device, kind, count * size, &held->memory);
    if (pool->status != HSP_OK) {
        free(held);
        return NULL;
    }
    held->kind = kind;
    held->older = pool->newest;
    pool->newest = held;
    pool->bytes += kind == HSP_RESIDENT ? count * (int64_t)size : 0;
    return held->memory;
}

void *hsp_pool_take(hsp_pool *pool, int64_t count, size_t size) {
    return take(pool, HSP_RESIDENT, count, size);
}

void *hsp_pool_take_pinned(hsp_pool *pool, int64_t count, size_t size) {
    return take(pool, HSP_PINNED, count, size);
}

void *hsp_pool_take_zeros(hsp_pool *pool, int64_t count, size_t size) {
    void *memory = hsp_pool_take(pool, count, size);
    if (memory != NULL) {
        pool->device->ops->clear(pool->device, memory, count * size);
    }
    return memory;
}

void *hsp_pool_upload(hsp_pool *pool, const void *host, int64_t count, size_t size) {
    void *memory = hsp_pool_take(pool, count, size);
    if (memory != NULL) {
        pool->status = hsp_device_transfer(pool->device, memory, host, count * size);
    }
    return pool->status == HSP_OK ? memory : NULL;
}

void hsp_pool_release(hsp_pool *pool) {
    hsp_device *device = pool->device;
    if (pool->newest != NULL) {
        hsp_device_drain(device);
    }
    while (pool->newest != NULL) {
        holding *held = pool->newest;
        pool->newest = held->older;
        device->ops->release(device, held->kind, held->memory);
        free(held);
    }
    *pool = (hsp_pool){.device = device};
}
