/* A node is a run of consecutive rows with the same columns, as the unknowns at one point of a mesh
 * are. */
#ifndef HSP_SPARSE_NODES_H
#define HSP_SPARSE_NODES_H

#include "kernels/loops/structure.h"
#include "sparse/subset.h"

typedef struct hsp_nodes {
    int32_t count;
    const int32_t *first_rows; /* on the device; count + 1 */
} hsp_nodes;

/* Longer runs are cut, so that a node of several rows has at most so many rows and entries. */
hsp_status hsp_find_nodes(hsp_pool *pool, const hsp_csr *csr, int32_t most_rows,
                          int32_t most_entries, hsp_nodes *nodes);

/* The graph of nodes that all have `size` rows, which is at most 16 and divides both dimensions.
 * For nodes of one row, that is the matrix itself. */
hsp_status hsp_make_node_graph(hsp_pool *pool, const hsp_csr *csr, int size, hsp_csr *graph);

/* For each size up to HSP_LARGEST_NODE, supposes nodes of that size from global row 0 on. Counts
 * the rows that are not a node's first, and do have the columns of the row before. */
hsp_status hsp_count_repeats(hsp_device *device, const hsp_csr *csr, int64_t first_row,
                             uint64_t repeats[HSP_LARGEST_NODE + 1]);

#endif
