/* Picking some of a matrix's entries or rows, on the device. kernels/loops/subset.h defines a
 * subset. Its life is: start it, let a loop add the members, and finish it. */
#ifndef HSP_SPARSE_SUBSET_H
#define HSP_SPARSE_SUBSET_H

#include "device/pool.h"
#include "kernels/loops/subset.h"

/* Makes an empty subset. */
hsp_status hsp_subset_start(hsp_pool *pool, int64_t universe, hsp_subset *set);
/* Works out the ranks and the count, for which it waits. */
hsp_status hsp_subset_finish(hsp_device *device, hsp_subset *set);
void hsp_subset_drop(hsp_pool *pool, hsp_subset *set);

/* The members in order, and after them the universe. NULL if the pool has failed. */
const int32_t *hsp_subset_list(hsp_pool *pool, hsp_subset set);

/* Some of a matrix's entries, as a matrix of just the rows that have any. */
typedef struct hsp_submatrix {
    hsp_subset entries;
    hsp_subset rows;
    hsp_csr csr;
    const int32_t *row_map; /* the whole matrix's row for each of these */
} hsp_submatrix;

/* Given the finished subset of entries, finds the rows. That sets the sizes of part->csr. */
hsp_status hsp_submatrix_find_rows(hsp_pool *pool, const hsp_csr *whole, hsp_submatrix *part);

/* Then makes the pattern and the row map, with columns that count from `first_column`. Unless
 * `rest` is NULL, it receives the pattern of the other entries, in all rows. */
hsp_status hsp_submatrix_extract(hsp_pool *pool, const hsp_csr *whole, uint32_t first_column,
                                 hsp_submatrix *part, hsp_csr *rest);

#endif
