#include "io/generators/problems/problem.h"

#include <stdlib.h>

/* A problem with the neighbours that its pattern joins, in ascending order. */
typedef struct pattern {
    const hsp_grid_problem *problem;
    int count;
    int steps[HSP_NEIGHBOURS][3];
} pattern;

static void locate(const hsp_grid_problem *problem, int64_t row, int64_t point[3]) {
    int64_t rest = row / problem->unknowns;
    for (int axis = 0; axis < 3; axis++) {
        point[axis] = rest % problem->sizes[axis];
        rest /= problem->sizes[axis];
    }
}

static int64_t problem_row(const void *recipe, int64_t row, int64_t *columns, double *values) {
    const pattern *joined = recipe;
    const hsp_grid_problem *problem = joined->problem;
    hsp_grid_row own = {.unknown = (int)(row % problem->unknowns)};
    locate(problem, row, own.point);
    if (columns != NULL) {
        problem->fill(problem, &own);
    }
    int64_t length = 0;
    for (int i = 0; i < joined->count; i++) {
        const int *step = joined->steps[i];
        int64_t other[3];
        bool inside = true;
        for (int axis = 0; axis < 3; axis++) {
            other[axis] = own.point[axis] + step[axis];
            inside &= other[axis] >= 0 && other[axis] < problem->sizes[axis];
        }
        for (int unknown = 0; inside && unknown < problem->unknowns; unknown++, length++) {
            if (columns != NULL) {
                const int64_t number = hsp_point_number(problem->sizes, other);
                columns[length] = number * problem->unknowns + unknown;
                values[length] = own.towards[hsp_neighbour_at(step[0], step[1], step[2])][unknown];
            }
        }
    }
    return length;
}

/* Lists the steps, and returns the number of pairs of points that they join. */
static double find_pattern(pattern *joined) {
    const int64_t *sizes = joined->problem->sizes;
    double total = 0;
    for (int neighbour = 0; neighbour < HSP_NEIGHBOURS; neighbour++) {
        int *step = joined->steps[joined->count];
        double pairs = 1;
        for (int axis = 0, rest = neighbour; axis < 3; axis++, rest /= 3) {
            step[axis] = rest % 3 - 1;
            pairs *= (double)(sizes[axis] - abs(step[axis]));
        }
        if (joined->problem->joins(step)) {
            total += pairs;
            joined->count++;
        }
    }
    return total;
}

static hsp_status make_vectors(const hsp_generator_request *request,
                               const hsp_grid_problem *problem) {
    const hsp_slab *slab = request->slab;
    const int unknowns = problem->unknowns;
    hsp_generated_vectors *vectors = request->vectors;
    vectors->rhs = HSP_ARRAY(request->arena, double, slab->rows);
    if (unknowns > 1) {
        vectors->dimensions = unknowns;
        vectors->coordinates = HSP_ARRAY(request->arena, double, slab->rows);
    }
    HSP_TRY(request->arena->status);
#pragma omp parallel for
    for (int64_t row = 0; row < slab->rows; row++) {
        const int unknown = (int)(row % unknowns);
        vectors->rhs[row] = unknown == unknowns - 1;
        if (unknowns > 1) {
            int64_t point[3];
            locate(problem, slab->first_row + row, point);
            vectors->coordinates[row] = (double)point[unknown];
        }
    }
    return HSP_OK;
}

hsp_status hsp_generate_problem(const hsp_generator_request *request,
                                const hsp_grid_problem *problem) {
    const int64_t *sizes = problem->sizes;
    const int unknowns = problem->unknowns;
    pattern joined = {.problem = problem};
    const double entries = find_pattern(&joined) * unknowns * unknowns;
    const double rows = (double)sizes[0] * (double)sizes[1] * (double)sizes[2] * unknowns;
    HSP_TRY(hsp_shape_slab(request, rows, rows, entries));

    /* Deal points in place of rows, so that no rank holds a part of one. */
    hsp_slab *slab = request->slab;
    const hsp_client *client = request->client;
    const int64_t points = slab->global_rows / unknowns;
    const int64_t end = hsp_even_start(points, client->ranks, client->rank + 1) * unknowns;
    slab->first_row = hsp_even_start(points, client->ranks, client->rank) * unknowns;
    slab->rows = end - slab->first_row;

    HSP_TRY(hsp_make_rows(request, problem_row, &joined));
    return request->vectors ? make_vectors(request, problem) : HSP_OK;
}
