#include "partition/partitioner.h"

#include "base/arithmetic.h"

static const struct {
    const char *name;
    hsp_splitter *split;
    bool keeps_column_order;
} partitioners[] = {
    [HSP_PARTITIONER_METIS] = {"metis", hsp_split_by_metis, false},
    [HSP_PARTITIONER_PTSCOTCH] = {"ptscotch", hsp_split_by_ptscotch, false},
    [HSP_PARTITIONER_BLOCK] = {"block", hsp_split_into_blocks, true},
    [HSP_PARTITIONER_BOX] = {"box", hsp_split_into_boxes, false},
};

const char *hsp_partitioner_name(int index) {
    return index < HSP_COUNT(partitioners) ? partitioners[index].name : NULL;
}

hsp_status hsp_run_partitioner(const hsp_partition_task *task, int partitioner,
                               hsp_partition *partition) {
    partition->partitioner = partitioners[partitioner].name;
    partition->row_parts = HSP_ZEROS(&partition->arena, int64_t, task->slab->rows);
    HSP_TRY(hsp_agree(task->team, partition->arena.status));
    HSP_TRY(partitioners[partitioner].split(task, partition));
    return hsp_place_columns(task, partitioners[partitioner].keeps_column_order, partition);
}
