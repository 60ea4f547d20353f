/* Stencils on a grid. Each is a weighted graph Laplacian: an edge gives minus its weight off the
 * diagonal and plus its weight on it. An edge that leaves the grid gives only the second, which
 * is a Dirichlet boundary. */
#include "io/generators/chance.h"
#include "io/generators/recipe.h"

#include <stdlib.h>

enum {
    MOST_POINTS = 27,
    SLOTS_PER_POINT = 4 /* one per unknown at the far end of an edge, rounded up */
};

typedef enum weighting {
    CONSTANT,
    SYMMETRIC,
    UPWIND
} weighting;

typedef struct stencil_point {
    int64_t offset; /* in nodes */
    int faces;      /* the faces of the grid through which this step would leave it */
} stencil_point;

typedef struct stencil {
    int dimensions;
    bool corners;
    int unknowns;
    weighting weights;

    int64_t sizes[3];
    int count;
    stencil_point points[MOST_POINTS]; /* in natural order: point count - 1 - p is opposite p */
} stencil;

static int face_bits(int axis, bool low, bool high) {
    return (low | high << 1) << 2 * axis;
}

static int faces_of_node(const stencil *grid, int64_t node) {
    const int64_t line = node / grid->sizes[0];
    const int64_t place[3] = {node % grid->sizes[0], line % grid->sizes[1], line / grid->sizes[1]};
    int faces = 0;
    for (int axis = 0; axis < 3; axis++) {
        faces |= face_bits(axis, place[axis] == 0, place[axis] == grid->sizes[axis] - 1);
    }
    return faces;
}

static double edge_weight(int64_t row, int point, int unknown) {
    const uint64_t edge = ((uint64_t)row * MOST_POINTS + point) * SLOTS_PER_POINT + unknown;
    return hsp_weight(hsp_draw(0, edge));
}

static int64_t stencil_row(const void *recipe, int64_t row, int64_t *columns, double *values) {
    const stencil *grid = recipe;
    const int unknowns = grid->unknowns;
    const int64_t node = unknowns == 1 ? row : row / unknowns;
    const int own = (int)(row - node * unknowns);
    const int faces = faces_of_node(grid, node);
    int64_t length = 0;
    if (columns == NULL) {
        for (int point = 0; point < grid->count; point++) {
            length += (grid->points[point].faces & faces) == 0;
        }
        return length * unknowns;
    }

    const int centre = grid->count / 2;
    int64_t diagonal = 0;
    double sum = 0;
    for (int point = 0; point < grid->count; point++) {
        const bool inside = (grid->points[point].faces & faces) == 0;
        for (int other = 0; other < unknowns; other++) {
            const int64_t column = (node + grid->points[point].offset) * unknowns + other;
            double weight = 1;
            if (point == centre && other == own) {
                diagonal = length;
                weight = 0;
            } else if (grid->weights == UPWIND) {
                weight = edge_weight(row, point, other) + (point < centre ? 0.25 : 0);
            } else if (grid->weights == SYMMETRIC) {
                /* The lower end of an edge names it. */
                weight = inside && column < row ? edge_weight(column, grid->count - 1 - point, own)
                                                : edge_weight(row, point, other);
            }
            sum += weight;
            if (inside) {
                columns[length] = column;
                values[length++] = -weight;
            }
        }
    }
    values[diagonal] = sum;
    return length;
}

static hsp_status generate(const hsp_generator_request *request, stencil grid) {
    HSP_TRY(hsp_read_grid(request->arguments, grid.dimensions, grid.sizes));
    int steps[MOST_POINTS][3];
    double edges = 0;
    for (int cell = 0; cell < MOST_POINTS; cell++) {
        int *step = steps[grid.count];
        int moves = 0;
        double pairs = 1;
        for (int axis = 0, rest = cell; axis < 3; axis++, rest /= 3) {
            step[axis] = rest % 3 - 1;
            moves += abs(step[axis]);
            pairs *= (double)(grid.sizes[axis] - abs(step[axis]));
        }
        if ((grid.corners || moves <= 1) && (grid.dimensions == 3 || step[2] == 0)) {
            edges += pairs;
            grid.count++;
        }
    }
    const double rows =
        (double)grid.sizes[0] * (double)grid.sizes[1] * (double)grid.sizes[2] * grid.unknowns;
    HSP_TRY(hsp_shape_slab(request, rows, rows, edges * grid.unknowns * grid.unknowns));

    for (int point = 0; point < grid.count; point++) {
        const int *step = steps[point];
        grid.points[point].offset = (step[2] * grid.sizes[1] + step[1]) * grid.sizes[0] + step[0];
        for (int axis = 0; axis < 3; axis++) {
            grid.points[point].faces |= face_bits(axis, step[axis] == -1, step[axis] == 1);
        }
    }
    return hsp_make_rows(request, stencil_row, &grid);
}

hsp_status hsp_generate_poisson2d(const hsp_generator_request *request) {
    return generate(request, (stencil){.dimensions = 2, .unknowns = 1, .weights = CONSTANT});
}

hsp_status hsp_generate_poisson3d(const hsp_generator_request *request) {
    return generate(request, (stencil){.dimensions = 3, .unknowns = 1, .weights = CONSTANT});
}

hsp_status hsp_generate_diffusion7(const hsp_generator_request *request) {
    return generate(request, (stencil){.dimensions = 3, .unknowns = 1, .weights = SYMMETRIC});
}

hsp_status hsp_generate_diffusion27(const hsp_generator_request *request) {
    return generate(
        request, (stencil){.dimensions = 3, .corners = true, .unknowns = 1, .weights = SYMMETRIC});
}

hsp_status hsp_generate_convection7(const hsp_generator_request *request) {
    return generate(request, (stencil){.dimensions = 3, .unknowns = 1, .weights = UPWIND});
}

hsp_status hsp_generate_elasticity(const hsp_generator_request *request) {
    return generate(
        request, (stencil){.dimensions = 3, .corners = true, .unknowns = 3, .weights = SYMMETRIC});
}
