/* A partitioner assigns each row of a distributed matrix to a part, and moves nothing. A column
 * that a part uses but does not own is a "ghost" of that part, and the ghosts make up its halo. A
 * "node" is a run of consecutive rows that belong together, such as the unknowns of one mesh point.
 *
 * Every function here is collective, and agreed: it returns the same status on every rank. */
#ifndef HSP_PARTITION_PARTITIONER_H
#define HSP_PARTITION_PARTITIONER_H

#include "base/csr.h"
#include "comm/team.h"

enum {
    HSP_MOST_PARTS = 1 << 24,
    HSP_PARTITION_REASON_SIZE = 256
};

/* A distributed matrix, and the number of parts wanted. */
typedef struct hsp_partition_task {
    const hsp_team *team;
    const hsp_slab *slab;
    const int64_t *row_starts;
    const int64_t *column_starts;
    int64_t entries; /* on all ranks together */
    int parts;
    bool for_ranks;       /* the parts are the ranks, so rows that stay where they are cost least */
    bool staged;          /* halos will pass through host memory */
    int node_size;        /* consecutive rows that must share a part: see hsp_find_node_size */
    int64_t serial_edges; /* the largest graph that auto gathers on one rank */
} hsp_partition_task;

typedef struct hsp_partition {
    hsp_arena arena;
    int64_t *row_parts;    /* of the local rows */
    int64_t *column_parts; /* of the local columns; may be the same array */
    const char *partitioner;
    char reason[HSP_PARTITION_REASON_SIZE];
} hsp_partition;

/* Fills row_parts, which come zeroed, and the reason. */
typedef hsp_status hsp_splitter(const hsp_partition_task *task, hsp_partition *partition);

hsp_splitter hsp_split_by_metis;
hsp_splitter hsp_split_by_ptscotch;
hsp_splitter hsp_split_into_blocks;
hsp_splitter hsp_split_into_boxes;

/* Places in the list of partitioners. */
enum {
    HSP_PARTITIONER_METIS,
    HSP_PARTITIONER_PTSCOTCH,
    HSP_PARTITIONER_BLOCK,
    HSP_PARTITIONER_BOX
};

/* Both fill a zeroed partition, whose arena the caller releases even after a failure. */
hsp_status hsp_run_partitioner(const hsp_partition_task *task, int partitioner,
                               hsp_partition *partition);
hsp_status hsp_choose_partition(const hsp_partition_task *task, hsp_partition *partition);

/* Sets column_parts from row_parts. In a square matrix, column i joins row i. Otherwise a column
 * joins one of the rows that use it, or with `in_order` the columns are dealt evenly. */
hsp_status hsp_place_columns(const hsp_partition_task *task, bool in_order,
                             hsp_partition *partition);

/* The interleaved unknowns per node of a square matrix, whose rows share one pattern; or 1. */
int hsp_find_node_size(const hsp_partition_task *task);

static inline bool hsp_task_is_square(const hsp_partition_task *task) {
    return task->slab->global_rows == task->slab->global_columns;
}

static inline int64_t hsp_task_local_columns(const hsp_partition_task *task) {
    return task->column_starts[task->team->rank + 1] - task->column_starts[task->team->rank];
}

static inline int64_t hsp_slab_length(const hsp_slab *slab, int64_t row) {
    return slab->offsets[row + 1] - slab->offsets[row];
}

#endif
