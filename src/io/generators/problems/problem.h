/* Discretised equations on a grid, which come with a right-hand side. Point (x, y, z) has the
 * number x + nx (y + ny z), and its unknowns are adjacent. A problem gives only the coefficients of
 * one row towards the 27 points around its own, which are numbered in the same order and called
 * "neighbours". Those outside the grid are left out of the matrix. */
#ifndef HSP_IO_GENERATORS_PROBLEMS_PROBLEM_H
#define HSP_IO_GENERATORS_PROBLEMS_PROBLEM_H

#include "io/generators/chance.h"
#include "io/generators/recipe.h"

enum {
    HSP_NEIGHBOURS = 27,
    HSP_OWN_POINT = 13, /* the neighbour at the step (0, 0, 0) */
    HSP_MOST_UNKNOWNS = 3
};

typedef struct hsp_grid_row {
    int64_t point[3];
    int unknown;
    double towards[HSP_NEIGHBOURS][HSP_MOST_UNKNOWNS]; /* by neighbour and its unknown */
} hsp_grid_row;

typedef struct hsp_grid_problem {
    int64_t sizes[3];
    int unknowns; /* per point: 1, or 3 for a displacement */
    /* Whether the pattern joins points that are this step apart. */
    bool (*joins)(const int step[3]);
    /* Sets row->towards, which comes zeroed. */
    void (*fill)(const struct hsp_grid_problem *problem, hsp_grid_row *row);
    const void *constants; /* for fill */
} hsp_grid_problem;

/* Makes this rank's rows, in whole points, and their vectors. The right-hand side is 1 on the last
 * unknown of each point and 0 on the others. Displacements also get the points' coordinates. */
hsp_status hsp_generate_problem(const hsp_generator_request *request,
                                const hsp_grid_problem *problem);

/* Each part of the step is -1, 0 or 1. */
static inline int hsp_neighbour_at(int x, int y, int z) {
    return HSP_OWN_POINT + x + 3 * y + 9 * z;
}

static inline int64_t hsp_point_number(const int64_t sizes[3], const int64_t point[3]) {
    return point[0] + sizes[0] * (point[1] + sizes[1] * point[2]);
}

/* A random number in [0, 1) that depends only on the key. */
static inline double hsp_chance(int64_t key) {
    return (double)(int64_t)(hsp_draw((uint64_t)key, 0) >> 11) * 0x1p-53;
}

#endif
