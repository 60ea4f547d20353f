/* Problems in which a cell exchanges heat with the six that share a face with it. */
#include "io/generators/problems/problem.h"

#include <math.h>
#include <stdlib.h>

enum {
    BLOCK_EDGE = 8 /* in cells, of the blocks of `jumps` */
};

typedef struct medium {
    double (*conductivity)(const int64_t sizes[3], const int64_t cell[3]);
    double z_factor; /* on the faces across z */
} medium;

static bool shares_face(const int step[3]) {
    return abs(step[0]) + abs(step[1]) + abs(step[2]) <= 1;
}

static int neighbour_along(int axis, int direction) {
    return hsp_neighbour_at(direction * (axis == 0), direction * (axis == 1),
                            direction * (axis == 2));
}

/* From 1 to 10^4, with an evenly distributed logarithm. */
static double block_conductivity(const int64_t sizes[3], const int64_t cell[3]) {
    const int64_t block[3] = {cell[0] / BLOCK_EDGE, cell[1] / BLOCK_EDGE, cell[2] / BLOCK_EDGE};
    return pow(10, 4 * hsp_chance(hsp_point_number(sizes, block)));
}

static double cell_conductivity(const int64_t sizes[3], const int64_t cell[3]) {
    return 1 + hsp_chance(hsp_point_number(sizes, cell));
}

/* Finite volumes. A face conducts with the harmonic mean of its two cells. The wall at x = 0 has a
 * fixed temperature, half a cell away, and the other walls insulate. */
static void fill_diffusion(const hsp_grid_problem *problem, hsp_grid_row *row) {
    const medium *material = problem->constants;
    const double own = material->conductivity(problem->sizes, row->point);
    double diagonal = row->point[0] == 0 ? 2 * own : 0;
    for (int axis = 0; axis < 3; axis++) {
        for (int direction = 1; direction >= -1; direction -= 2) {
            int64_t cell[3] = {row->point[0], row->point[1], row->point[2]};
            cell[axis] += direction;
            if (cell[axis] < 0 || cell[axis] == problem->sizes[axis]) {
                continue;
            }
            const double other = material->conductivity(problem->sizes, cell);
            const double mean = 2 * own * other / (own + other);
            const double weight = axis == 2 ? mean * material->z_factor : mean;
            row->towards[neighbour_along(axis, direction)][0] = -weight;
            diagonal += weight;
        }
    }
    row->towards[HSP_OWN_POINT][0] = diagonal;
}

/* Unit diffusion and a flow that circles in the box (-1, 1)^3, whose walls have a fixed value. The
 * flow couples a point only to the neighbours from which it comes. */
static void fill_upwind(const hsp_grid_problem *problem, hsp_grid_row *row) {
    double place[3];
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = 2 * (double)(row->point[axis] + 1) / (double)(problem->sizes[axis] + 1) - 1;
    }
    const double x = place[0];
    const double y = place[1];
    const double z = place[2];
    const double flow[3] = {10 * y * (1 - x * x), -10 * x * (1 - y * y), 5 * x * y * (1 - z * z)};
    for (int axis = 0; axis < 3; axis++) {
        for (int direction = 1; direction >= -1; direction -= 2) {
            const double weight = 1 + fmax(0, -direction * flow[axis]);
            row->towards[neighbour_along(axis, direction)][0] = -weight;
            row->towards[HSP_OWN_POINT][0] += weight;
        }
    }
}

static hsp_status generate(const hsp_generator_request *request,
                           void (*fill)(const hsp_grid_problem *, hsp_grid_row *),
                           const medium *material) {
    hsp_grid_problem problem = {
        .unknowns = 1, .joins = shares_face, .fill = fill, .constants = material};
    HSP_TRY(hsp_read_grid(request->arguments, 3, problem.sizes));
    return hsp_generate_problem(request, &problem);
}

hsp_status hsp_generate_jumps(const hsp_generator_request *request) {
    return generate(request, fill_diffusion, &(medium){block_conductivity, .z_factor = 1});
}

hsp_status hsp_generate_layers(const hsp_generator_request *request) {
    return generate(request, fill_diffusion, &(medium){cell_conductivity, .z_factor = 100});
}

hsp_status hsp_generate_upwind(const hsp_generator_request *request) {
    return generate(request, fill_upwind, NULL);
}
