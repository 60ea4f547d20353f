/* Host and device arrays that are released together. */
#ifndef HSP_CLI_SESSION_POOL_H
#define HSP_CLI_SESSION_POOL_H

#include "cli/output/failure.h"

enum {
    POOL_CAPACITY = 16
};

typedef struct pool {
    hsp_context *context;
    hsp_status status; /* the first failure on this rank */
    int host_count;
    int device_count;
    void *host[POOL_CAPACITY];
    void *device[POOL_CAPACITY];
} pool;

/* Uninitialised arrays. Use them only after agree(owner->status). */
void *pool_host(pool *owner, int64_t count, size_t size);
void *pool_device(pool *owner, int64_t count, size_t size);
/* Takes over an array from malloc. */
void pool_adopt(pool *owner, void *memory);
/* Leaves the pool ready for use again. */
void pool_release(pool *owner);

#endif
