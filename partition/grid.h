/* The diagonals of a matrix, and the grid behind them, from a sample of its entries. */
#ifndef HSP_PARTITION_GRID_H
#define HSP_PARTITION_GRID_H

#include "partition/partitioner.h"

/* Row ((z * sizes[1] + y) * sizes[0] + x) * unknowns + u belongs to the node at (x, y, z). The last
 * plane may be incomplete. A flat grid has no y, and a line has only z. */
typedef struct hsp_grid {
    int unknowns; /* 0 if there is no grid */
    int64_t sizes[3];
} hsp_grid;

typedef struct hsp_structure {
    bool diagonal; /* nearly all entries lie on well-filled diagonals */
    hsp_grid grid;
} hsp_structure;

typedef struct hsp_position {
    int64_t row;
    int64_t column;
} hsp_position;

static inline void hsp_grid_place(const hsp_grid *grid, int64_t row, int64_t place[3]) {
    const int64_t node = row / grid->unknowns;
    const int64_t line = node / grid->sizes[0];
    place[0] = node % grid->sizes[0];
    place[1] = line % grid->sizes[1];
    place[2] = line / grid->sizes[1];
}

/* Collective, and agreed. The answer does not depend on the number of ranks. */
hsp_status hsp_find_structure(const hsp_partition_task *task, hsp_structure *structure);

/* The grid on which nearly all sampled entries join nearby nodes. Its strides are among the given
 * ascending distances between row and column. */
hsp_grid hsp_fit_grid(int64_t rows, const hsp_position *sample, int64_t count,
                      const int64_t *strides, int64_t stride_count);

#endif
