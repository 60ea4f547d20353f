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

typedef struct hsp_sample {
    int64_t rows; /* of the matrix */
    const hsp_position *entries;
    int64_t count;
    const int64_t *strides; /* ascending distances of frequent diagonals from the main one */
    int64_t stride_count;
} hsp_sample;

static inline void hsp_grid_place(const hsp_grid *grid, int64_t row, int64_t place[3]) {
    const int64_t node = row / grid->unknowns;
    const int64_t line = node / grid->sizes[0];
    place[0] = node % grid->sizes[0];
    place[1] = line % grid->sizes[1];
    place[2] = line / grid->sizes[1];
}

/* Collective, and agreed. The answer does not depend on the number of ranks. */
hsp_status hsp_find_structure(const hsp_partition_task *task, hsp_structure *structure);

/* The simplest grid on which nearly all sampled entries join nodes at most `longest_reach` steps
 * apart along each axis. */
hsp_grid hsp_fit_grid(const hsp_sample *sample, int longest_reach);

#endif
