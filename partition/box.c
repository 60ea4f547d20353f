/* Cuts a grid into boxes. Rows are in natural order: x varies fastest, and z slowest. First the x
 * and y axes are cut evenly, which gives "pencils" that run the whole length of z. Then each pencil
 * is cut into ranges of rows with equal entries. A pencil is a grid of its own, so any range of its
 * rows has constant diagonals, and a cut may fall in the middle of a plane. */
#include "base/arithmetic.h"
#include "partition/chains.h"
#include "partition/grid.h"
#include "partition/quality.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define TOLERATED_IMBALANCE 1.04

/* Pencils with equal numbers of nodes may still differ in entries, and then the next best layout is
 * tried. After this many tries, only z is cut. */
enum {
    MOST_TRIES = 8
};

typedef struct layout {
    int boxes[3];
    double surface; /* the cuts' area, as a share of the nodes */
} layout;

static double unevenness(int64_t size, int boxes) {
    return (double)hsp_divide_up(size, boxes) * boxes / (double)size;
}

/* Among equal surfaces, fewer cuts across x and y leave longer runs of rows. */
static bool precedes(const layout *one, const layout *other) {
    if (fabs(one->surface - other->surface) > 1e-9 * other->surface) {
        return one->surface < other->surface;
    }
    return one->boxes[0] != other->boxes[0] ? one->boxes[0] < other->boxes[0]
                                            : one->boxes[1] < other->boxes[1];
}

static layout make_layout(const hsp_grid *grid, int x, int y, int z) {
    layout made = {{x, y, z}, 0};
    for (int axis = 0; axis < 3; axis++) {
        made.surface += (made.boxes[axis] - 1) / (double)grid->sizes[axis];
    }
    return made;
}

/* The best layout that is worse than `rejected`, or the best of all if that is NULL. The last
 * resort is to cut only z. */
static layout next_layout(const hsp_grid *grid, int parts, const layout *rejected) {
    layout best = make_layout(grid, 1, 1, parts);
    for (int x = 1; x <= HSP_MIN(parts, grid->sizes[0]); x++) {
        for (int y = 1; parts % x == 0 && y <= HSP_MIN(parts / x, grid->sizes[1]); y++) {
            if (parts / x % y != 0 ||
                unevenness(grid->sizes[0], x) * unevenness(grid->sizes[1], y) >
                    TOLERATED_IMBALANCE) {
                continue;
            }
            const layout candidate = make_layout(grid, x, y, parts / x / y);
            if (precedes(&candidate, &best) && (!rejected || precedes(rejected, &candidate))) {
                best = candidate;
            }
        }
    }
    return best;
}

static void label_pencils(const hsp_slab *slab, const hsp_grid *grid, const layout *cuts,
                          int64_t *row_parts) {
#pragma omp parallel for
    for (int64_t row = 0; row < slab->rows; row++) {
        int64_t place[3];
        hsp_grid_place(grid, slab->first_row + row, place);
        row_parts[row] = place[1] * cuts->boxes[1] / grid->sizes[1] * cuts->boxes[0] +
                         place[0] * cuts->boxes[0] / grid->sizes[0];
    }
}

static hsp_status cut_grid(const hsp_partition_task *task, const hsp_grid *grid, int64_t *row_parts,
                           layout *cuts) {
    *cuts = next_layout(grid, task->parts, NULL);
    for (int tries = 1;; tries++) {
        const int pencils = cuts->boxes[0] * cuts->boxes[1];
        double imbalance;
        label_pencils(task->slab, grid, cuts, row_parts);
        HSP_TRY(hsp_measure_imbalance(task, row_parts, pencils, &imbalance));
        if (imbalance <= TOLERATED_IMBALANCE) {
            return hsp_cut_chains(task, pencils, grid->unknowns, row_parts);
        }
        *cuts = tries < MOST_TRIES ? next_layout(grid, task->parts, cuts)
                                   : make_layout(grid, 1, 1, task->parts);
    }
}

hsp_status hsp_split_into_boxes(const hsp_partition_task *task, hsp_partition *partition) {
    hsp_structure structure;
    HSP_TRY(hsp_find_structure(task, &structure));
    const hsp_grid *grid = &structure.grid;
    if (grid->unknowns == 0) {
        return hsp_fail(HSP_ERROR_DECLINED, "box declines: %s; metis and block take any matrix",
                        hsp_task_is_square(task) ? "the entries show no grid in natural order"
                                                 : "the matrix is not square");
    }
    layout cuts = make_layout(grid, 1, 1, 1);
    if (task->parts > 1) {
        HSP_TRY(cut_grid(task, grid, partition->row_parts, &cuts));
    }
    snprintf(partition->reason, HSP_PARTITION_REASON_SIZE,
             "%dx%dx%d boxes of a %" PRId64 "x%" PRId64 "x%" PRId64
             " grid with %d unknown%s per node",
             cuts.boxes[0], cuts.boxes[1], cuts.boxes[2], grid->sizes[0], grid->sizes[1],
             grid->sizes[2], grid->unknowns, grid->unknowns > 1 ? "s" : "");
    return HSP_OK;
}
