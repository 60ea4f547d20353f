#ifndef HSP_SPARSE_DISTINCT_H
#define HSP_SPARSE_DISTINCT_H

#include "sparse/subset.h"

/* Sorts keys that lie in [0, bound), and lists the distinct ones in the pool. */
hsp_status hsp_list_distinct(hsp_pool *pool, int64_t *keys, int32_t count, int64_t bound,
                             const int64_t **list, int32_t *length);

#endif
