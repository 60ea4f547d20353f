#include "base/arithmetic.h"
#include "partition/partitioner.h"

hsp_status hsp_split_blocks(const hsp_partition_task *task, int32_t *row_parts) {
    const hsp_slab *slab = task->slab;
    int64_t before = 0;
    MPI_Scan(&slab->offsets[slab->rows], &before, 1, MPI_INT64_T, MPI_SUM, task->team->comm);
    before -= slab->offsets[slab->rows];
    for (int64_t row = 0; row < slab->rows; row++) {
        const double middle = (double)(2 * before + slab->offsets[row] + slab->offsets[row + 1]);
        const double share = middle / 2 / (double)HSP_MAX(task->entries, 1);
        row_parts[row] = HSP_MIN((int32_t)(share * task->parts), task->parts - 1);
    }
    return HSP_OK;
}
