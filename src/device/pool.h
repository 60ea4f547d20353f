/* Device and pinned memory with one owner: the device's counterpart of hsp_arena. */
#ifndef HSP_DEVICE_POOL_H
#define HSP_DEVICE_POOL_H

#include "device/device.h"

typedef struct hsp_pool {
    hsp_device *device; /* all else starts as zero */
    struct hsp_holding *newest;
    int64_t bytes;     /* on the device */
    hsp_status status; /* the first failure; every request after it gives NULL too */
} hsp_pool;

/* NULL only on failure. Memory is aligned to 16 bytes, and may be read up to a multiple of that. */
void *hsp_pool_take(hsp_pool *pool, int64_t count, size_t size);
void *hsp_pool_take_zeros(hsp_pool *pool, int64_t count, size_t size);
void *hsp_pool_take_pinned(hsp_pool *pool, int64_t count, size_t size);
void *hsp_pool_upload(hsp_pool *pool, const void *host, int64_t count, size_t size);

#define HSP_UPLOAD(pool, array, count) hsp_pool_upload(pool, array, count, sizeof *(array))

/* Waits for queued work, frees everything and forgets a failure. */
void hsp_pool_release(hsp_pool *pool);

/* Memory outside any pool. */
hsp_status hsp_device_allocate(hsp_device *device, hsp_memory kind, size_t bytes, void **memory);

#endif
