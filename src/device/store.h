/* Host and device memory with one owner, for set-up that needs some of each. */
#ifndef HSP_DEVICE_STORE_H
#define HSP_DEVICE_STORE_H

#include "device/pool.h"

typedef struct hsp_store {
    hsp_arena arena;
    hsp_pool pool;
} hsp_store;

static inline hsp_status hsp_store_status(const hsp_store *store) {
    return store->arena.status ? store->arena.status : store->pool.status;
}

static inline void hsp_store_release(hsp_store *store) {
    hsp_pool_release(&store->pool);
    hsp_arena_release(&store->arena);
}

/* Declares a store of scratch memory, which is released at the end of the enclosing block. */
#define HSP_SCRATCH_STORE(name, owner)                                                             \
    __attribute__((cleanup(hsp_store_release)))                                                    \
    hsp_store name = {.pool = {owner, .kind = HSP_SCRATCH}}

#endif
