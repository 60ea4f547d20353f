/* Cuts chains into pieces with equal numbers of entries. A chain is a set of rows in ascending
 * order, which need not be contiguous: all rows for `block`, and one pencil of a grid for `box`. */
#ifndef HSP_PARTITION_CHAINS_H
#define HSP_PARTITION_CHAINS_H

#include "partition/partitioner.h"

/* Collective, and agreed. On entry row_parts holds each row's chain. Every chain is cut into
 * parts / chains pieces, between nodes, and a row's part becomes piece * chains + chain. */
hsp_status hsp_cut_chains(const hsp_partition_task *task, int chains, int node_size,
                          int64_t *row_parts);

#endif
