#include "cli/session/pool.h"

#include <assert.h>
#include <stdlib.h>

/* Never 0, and more than any allocator gives if the product overflows. */
static size_t bytes_of(int64_t count, size_t size) {
    const size_t most = PTRDIFF_MAX;
    return count == 0 ? size : (size_t)count > most / size ? most : (size_t)count * size;
}

void pool_adopt(pool *owner, void *memory) {
    assert(owner->host_count < POOL_CAPACITY);
    owner->host[owner->host_count++] = memory;
}

void *pool_host(pool *owner, int64_t count, size_t size) {
    if (owner->status != HSP_OK) {
        return NULL;
    }
    void *memory = NULL;
    owner->status = hsp_alloc_host(bytes_of(count, size), &memory);
    failure_note(owner->status);
    pool_adopt(owner, memory);
    return memory;
}

void *pool_device(pool *owner, int64_t count, size_t size) {
    if (owner->status != HSP_OK) {
        return NULL;
    }
    void *memory = NULL;
    owner->status = hsp_alloc(owner->context, bytes_of(count, size), &memory);
    failure_note(owner->status);
    assert(owner->device_count < POOL_CAPACITY);
    owner->device[owner->device_count++] = memory;
    return memory;
}

void pool_release(pool *owner) {
    while (owner->host_count > 0) {
        free(owner->host[--owner->host_count]);
    }
    while (owner->device_count > 0) {
        hsp_free(owner->context, owner->device[--owner->device_count]);
    }
    owner->status = HSP_OK;
}
