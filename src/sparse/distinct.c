#include "sparse/distinct.h"

#include "kernels/loops/assembly.h"

hsp_status hsp_list_distinct(hsp_pool *pool, int64_t *keys, int32_t count, int64_t bound,
                             const int64_t **list, int32_t *length) {
    hsp_device *device = pool->device;
    HSP_SCRATCH_POOL(scratch, device);
    hsp_subset distinct;
    HSP_TRY(hsp_subset_start(&scratch, count, &distinct));
    HSP_TRY(hsp_sort_on_device(
        device, (hsp_sort){.keys = keys, .count = count, .end_bit = hsp_bit_length(bound)}));
    HSP_FOR(device, mark_distinct_keys, count, .keys = keys, .distinct = distinct);
    HSP_TRY(hsp_subset_finish(device, &distinct));
    int64_t *made = HSP_TAKE(pool, int64_t, distinct.count);
    HSP_TRY(pool->status);
    HSP_FOR(device, list_distinct_keys, count, .keys = keys, .distinct = distinct, .list = made);
    *list = made;
    *length = distinct.count;
    return HSP_OK;
}
