/* A node's unknowns stay together, so that formats and preconditioners still find whole blocks,
 * and the graph to partition is smaller by the square of their number. */
#include "partition/partitioner.h"

#include <string.h>

enum {
    LARGEST_NODE = 8,
    FEWEST_NODES_PER_PART = 32 /* below this, whole nodes would spoil the balance */
};

/* Bit s is set if s divides the index. */
static unsigned small_divisors(int64_t index) {
    unsigned divisors = 0;
    for (int size = 2; size <= LARGEST_NODE; size++) {
        divisors |= (unsigned)(index % size == 0) << size;
    }
    return divisors;
}

static bool repeats_row_before(const hsp_slab *slab, int64_t row) {
    const int64_t length = hsp_slab_length(slab, row);
    const int64_t *columns = slab->columns + slab->offsets[row];
    return length == hsp_slab_length(slab, row - 1) &&
           memcmp(columns, columns - length, length * sizeof *columns) == 0;
}

int hsp_find_node_size(const hsp_partition_task *task) {
    const hsp_slab *slab = task->slab;
    const bool matters = hsp_task_is_square(task) && task->parts > 1;
    unsigned sizes = matters ? small_divisors(slab->global_rows) : 0;
    for (int64_t row = 1; sizes != 0 && row < slab->rows; row++) {
        if (!repeats_row_before(slab, row)) {
            sizes &= small_divisors(slab->first_row + row);
        }
    }
    if (hsp_team_reduce(task->team, &sizes, 1, MPI_UNSIGNED, MPI_BAND) != HSP_OK) {
        return 1;
    }
    for (int size = LARGEST_NODE; size > 1; size--) {
        if ((sizes >> size & 1) &&
            slab->global_rows / size / task->parts >= FEWEST_NODES_PER_PART) {
            return size;
        }
    }
    return 1;
}
