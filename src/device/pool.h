/* Device and pinned memory with one owner: the device's counterpart of hsp_arena. */
#ifndef HSP_DEVICE_POOL_H
#define HSP_DEVICE_POOL_H

#include "device/device.h"

typedef struct hsp_pool {
    hsp_device *device;
    hsp_memory kind; /* of its memory on the device. All else starts as zero. */
    struct hsp_holding *newest;
    int64_t bytes;     /* on the device */
    hsp_status status; /* the first failure; every request after it gives NULL too */
} hsp_pool;

/* Declares a pool of scratch memory, which is released at the end of the enclosing block. */
#define HSP_SCRATCH_POOL(name, owner)                                                              \
    __attribute__((cleanup(hsp_pool_release))) hsp_pool name = {owner, .kind = HSP_SCRATCH}

/* NULL only on failure. Memory is aligned to 16 bytes, and may be read up to a multiple of that. */
void *hsp_pool_take(hsp_pool *pool, int64_t count, size_t size);
void *hsp_pool_take_zeros(hsp_pool *pool, int64_t count, size_t size);
void *hsp_pool_take_pinned(hsp_pool *pool, int64_t count, size_t size);
void *hsp_pool_upload(hsp_pool *pool, const void *host, int64_t count, size_t size);

#define HSP_TAKE(pool, type, count) ((type *)hsp_pool_take(pool, count, sizeof(type)))
#define HSP_TAKE_ZEROS(pool, type, count) ((type *)hsp_pool_take_zeros(pool, count, sizeof(type)))
#define HSP_UPLOAD(pool, array, count) hsp_pool_upload(pool, array, count, sizeof *(array))

/* An array of the host or the device, where kernels can read it: itself, or a copy in the pool. */
const void *hsp_pool_reach(hsp_pool *pool, const void *array, int64_t count, size_t size);

/* Frees one array of cached or scratch memory, after the work queued so far. It ignores an array
 * that is not the pool's. */
void hsp_pool_drop(hsp_pool *pool, const void *array);

/* Frees everything and forgets a failure. Unless it is scratch, it waits for queued work first. */
void hsp_pool_release(hsp_pool *pool);

/* An array of the device, where the host can read it: itself, or a copy in the arena. */
hsp_status hsp_device_fetch(hsp_device *device, hsp_arena *arena, const void *array, int64_t count,
                            size_t size, const void **fetched);
#define HSP_FETCH(device, arena, array, count, fetched)                                            \
    hsp_device_fetch(device, arena, array, count, sizeof **(fetched), (const void **)(fetched))

/* Queues an hsp_sort, with a spare array of scratch memory. */
hsp_status hsp_sort_on_device(hsp_device *device, hsp_sort sort);

/* Memory outside any pool. */
hsp_status hsp_device_allocate(hsp_device *device, hsp_memory kind, size_t bytes, void **memory);

#endif
