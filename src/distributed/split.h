/* One rank's share of a matrix, on the device, split by column:
 *
 *     local    all of its rows, in the columns that it owns
 *     remote   its boundary rows, in the other columns that they use: its ghosts
 *
 * So the caller's vectors need no room for ghosts, and the local part keeps its diagonals and its
 * symmetry. A split holds the pattern, and takes any values that come for it to the two parts. */
#ifndef HSP_DISTRIBUTED_SPLIT_H
#define HSP_DISTRIBUTED_SPLIT_H

#include "comm/team.h"
#include "kernels/loops/assembly.h"
#include "kernels/loops/bsr.h"
#include "sparse/subset.h"

/* A rank's rows as a caller has them, on the host or the device. Columns are global, in any order,
 * and may repeat. */
typedef struct hsp_csr_arrays {
    hsp_indices offsets;
    hsp_indices columns;
    const void *values;
    bool single;    /* the values are floats */
    bool own_first; /* they are those of the local part, and then those of the remote one */
} hsp_csr_arrays;

typedef struct hsp_split {
    hsp_arena arena;
    hsp_pool pool;
    const hsp_team *team;
    int64_t global_rows;
    int64_t global_columns;
    int64_t first_row;
    int64_t first_column;
    int64_t *row_starts; /* per rank, and one more */
    int64_t *column_starts;

    int32_t given;  /* entries in the caller's arrays */
    bool own_first; /* as they have it */
    hsp_assembly assembly;
    /* Zeros, unless it is made from a shard of blocks. Its sizes then still count unknowns, but its
     * offsets, columns and row map are those of nodes, and its values come in blocks. */
    hsp_block_shape shape;
    hsp_csr local;
    hsp_submatrix remote;  /* of the assembled entries; all zeros if it has none */
    const int64_t *ghosts; /* on the host: the global index of each column of remote, ascending */
} hsp_split;

/* Collective, and agreed. A split with its ranges, and no pattern yet. */
hsp_status hsp_split_start(hsp_split *split, const hsp_team *team, hsp_device *device,
                           int64_t local_rows, int64_t local_columns);

/* Collective, and agreed. Reads and checks the pattern. Release the split after a failure too. */
hsp_status hsp_split_create(hsp_split *split, const hsp_team *team, hsp_device *device,
                            int64_t local_rows, int64_t local_columns,
                            const hsp_csr_arrays *arrays);
void hsp_split_release(hsp_split *split);

/* The same pattern with no memory of its own. It must not outlive the original. */
static inline hsp_split hsp_split_borrow(const hsp_split *split) {
    hsp_split view = *split;
    view.arena = (hsp_arena){0};
    view.pool = (hsp_pool){.device = split->pool.device};
    return view;
}

static inline bool hsp_ranks_hold_whole_nodes(const hsp_split *split, int size) {
    bool whole = true;
    for (int rank = 1; rank <= split->team->size; rank++) {
        whole &= split->row_starts[rank] % size == 0;
    }
    return whole;
}

/* On the device, with a double per entry. */
typedef struct hsp_split_values {
    const double *local;
    const double *remote;
} hsp_split_values;

/* Takes values on the host or the device, in the order of the caller's arrays. The result lies in
 * `scratch`, or is the caller's own array where that will do. */
hsp_status hsp_split_take_values(const hsp_split *split, const void *values, bool single,
                                 hsp_pool *scratch, hsp_split_values *result);

#endif
