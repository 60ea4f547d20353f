/* What a partition costs. Every function here is collective, and agreed. */
#ifndef HSP_PARTITION_QUALITY_H
#define HSP_PARTITION_QUALITY_H

#include "partition/partitioner.h"

/* The most entries in a part over the mean, with row_parts in [0, parts). */
hsp_status hsp_measure_imbalance(const hsp_partition_task *task, const int64_t *row_parts,
                                 int parts, double *imbalance);

/* The columns that a part uses and does not own, summed over the parts. */
hsp_status hsp_measure_halo(const hsp_partition_task *task, const hsp_partition *partition,
                            int64_t *halo);

/* The edges between parts in the graph of A + A^T, or for a rectangular matrix in the bipartite
 * graph of its rows and columns. */
hsp_status hsp_measure_edge_cut(const hsp_partition_task *task, const hsp_partition *partition,
                                int64_t *edge_cut);

#endif
