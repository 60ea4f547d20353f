/* Contiguous ranges of rows. */
#include "base/arithmetic.h"
#include "partition/chains.h"
#include "partition/quality.h"

#include <stdio.h>
#include <string.h>

/* Rows come dealt evenly, and a better balance than this does not repay moving them. */
#define TOLERATED_IMBALANCE 1.02

/* Deals the rows as they are now, or evenly, and says whether that will do. */
static hsp_status try_ranges(const hsp_partition_task *task, int64_t *row_parts, bool *good) {
    const hsp_slab *slab = task->slab;
    bool whole_nodes = true;
    for (int64_t part = 0, row = 0; part < task->parts; part++) {
        const int64_t end = task->for_ranks
                                ? task->row_starts[part + 1]
                                : hsp_even_start(slab->global_rows, task->parts, part + 1);
        whole_nodes &= end % task->node_size == 0;
        for (; row < slab->rows && slab->first_row + row < end; row++) {
            row_parts[row] = part;
        }
    }
    double imbalance;
    HSP_TRY(hsp_measure_imbalance(task, row_parts, task->parts, &imbalance));
    *good = task->entries == 0 || (whole_nodes && imbalance <= TOLERATED_IMBALANCE);
    return HSP_OK;
}

hsp_status hsp_split_into_blocks(const hsp_partition_task *task, hsp_partition *partition) {
    bool good = task->parts == 1;
    if (!good) {
        HSP_TRY(try_ranges(task, partition->row_parts, &good));
    }
    snprintf(partition->reason, HSP_PARTITION_REASON_SIZE, "ranges of rows with equal entries");
    if (good) {
        return HSP_OK;
    }
    memset(partition->row_parts, 0, task->slab->rows * sizeof *partition->row_parts);
    return hsp_cut_chains(task, 1, task->node_size, partition->row_parts);
}
