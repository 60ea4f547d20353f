/* Partitioners: each deals the rows of a distributed matrix to parts, and moves nothing. */
#ifndef HSP_PARTITION_PARTITIONER_H
#define HSP_PARTITION_PARTITIONER_H

#include "base/csr.h"
#include "comm/team.h"

/* A distributed matrix, and the number of parts wanted. */
typedef struct hsp_partition_task {
    const hsp_team *team;
    const hsp_slab *slab;
    int64_t entries; /* on all ranks together */
    int parts;
} hsp_partition_task;

typedef struct hsp_partitioner {
    const char *name;
    /* Collective, and agreed. Writes the part of each local row. */
    hsp_status (*split)(const hsp_partition_task *task, int32_t *row_parts);
} hsp_partitioner;

hsp_status hsp_split_blocks(const hsp_partition_task *task, int32_t *row_parts);

#endif
