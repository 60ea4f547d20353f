#include "device/pool.h"

#include "base/arithmetic.h"
#include "kernels/loops/arrays.h"

#include <stdlib.h>
#include <string.h>

typedef struct hsp_holding {
    struct hsp_holding *older;
    hsp_memory kind;
    void *memory;
    int64_t bytes; /* on the device */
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
                        kind != HSP_PINNED && device->ops->gpu ? "GPU" : "host", bytes);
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
    held->bytes = kind != HSP_PINNED ? count * (int64_t)size : 0;
    pool->bytes += held->bytes;
    hsp_device_count_bytes(pool->device, held->bytes);
    return held->memory;
}

void *hsp_pool_take(hsp_pool *pool, int64_t count, size_t size) {
    return take(pool, pool->kind, count, size);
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

/* A copy from the host has to be waited for, so a few bytes go as a loop's arguments instead. */
static hsp_status upload(hsp_device *device, void *to, const void *from, size_t bytes) {
    write_bytes_arguments few = {.to = to};
    if (bytes > sizeof few.bytes || device->ops->holds(device, from)) {
        return hsp_device_transfer(device, to, from, bytes);
    }
    memcpy(few.bytes, from, bytes);
    hsp_launch_loop(device, HSP_LOOP_write_bytes, (hsp_loop_call){.items = (int64_t)bytes}, &few,
                    sizeof few);
    return hsp_device_status(device);
}

void *hsp_pool_upload(hsp_pool *pool, const void *host, int64_t count, size_t size) {
    void *memory = hsp_pool_take(pool, count, size);
    if (memory != NULL && count > 0) {
        pool->status = upload(pool->device, memory, host, count * size);
    }
    return pool->status == HSP_OK ? memory : NULL;
}

const void *hsp_pool_reach(hsp_pool *pool, const void *array, int64_t count, size_t size) {
    hsp_device *device = pool->device;
    return count == 0 || device->ops->holds(device, array)
               ? array
               : hsp_pool_upload(pool, array, count, size);
}

hsp_status hsp_device_fetch(hsp_device *device, hsp_arena *arena, const void *array, int64_t count,
                            size_t size, const void **fetched) {
    void *copy = device->ops->immediate ? NULL : hsp_arena_take(arena, count, size);
    HSP_TRY(arena->status);
    const void *result = copy ? copy : array;
    memcpy(fetched, &result, sizeof result); /* the caller's pointer may be of any type */
    return copy ? hsp_device_read(device, copy, array, count * size) : HSP_OK;
}

static void give_back(hsp_pool *pool, holding **link, hsp_memory kind) {
    holding *held = *link;
    *link = held->older;
    pool->device->ops->release(pool->device, kind, held->memory);
    pool->bytes -= held->bytes;
    hsp_device_count_bytes(pool->device, -held->bytes);
    free(held);
}

void hsp_pool_drop(hsp_pool *pool, const void *array) {
    holding **link = &pool->newest;
    while (*link != NULL && (*link)->memory != array) {
        link = &(*link)->older;
    }
    if (*link != NULL) {
        give_back(pool, link, HSP_SCRATCH);
    }
}

void hsp_pool_release(hsp_pool *pool) {
    if (pool->newest != NULL && pool->kind != HSP_SCRATCH) {
        hsp_device_drain(pool->device);
    }
    while (pool->newest != NULL) {
        give_back(pool, &pool->newest, pool->newest->kind);
    }
    pool->status = HSP_OK;
}

hsp_status hsp_sort_on_device(hsp_device *device, hsp_sort sort) {
    hsp_pool scratch = {device, .kind = HSP_SCRATCH};
    sort.spare = HSP_TAKE(&scratch, int64_t, sort.count);
    if (sort.spare != NULL && sort.count > 1 && sort.end_bit > sort.first_bit) {
        hsp_launch(device, &(hsp_task){HSP_KERNEL_sort, .sort = sort});
    }
    const hsp_status status = scratch.status;
    hsp_pool_release(&scratch);
    return status;
}
