/* Linear elasticity on unit cubes with trilinear elements. The grid's points are the free nodes.
 * One more layer of elements lies before x = 0, and its far nodes are clamped. An element's corner
 * (x, y, z) is written as x + 2 y + 4 z.
 *
 * Two rows visit the elements that they share in the same order, so the matrix is symmetric to the
 * bit. */
#include "io/generators/problems/problem.h"

#define POISSON_RATIO 0.3

enum {
    CORNERS = 8
};

/* An element's matrix for a Young's modulus of 1, by corner, axis, other corner and other axis. */
typedef struct stiffness {
    double of[CORNERS][3][CORNERS][3];
} stiffness;

static int side_of(int corner, int axis) {
    return corner >> axis & 1;
}

/* The integral over the cube of du/da dv/db, where u and v are the basis functions of two corners.
 * Each is a product of t or 1 - t along the three axes, so the integral is a product too. */
static double slope_integral(int u, int a, int v, int b) {
    double product = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int u_slope = 2 * side_of(u, axis) - 1;
        const int v_slope = 2 * side_of(v, axis) - 1;
        if (axis == a && axis == b) {
            product *= u_slope * v_slope;
        } else if (axis == a || axis == b) {
            product *= 0.5 * (axis == a ? u_slope : v_slope);
        } else {
            product /= u_slope == v_slope ? 3 : 6;
        }
    }
    return product;
}

/* Hooke's law with Lamé's constants: the energy is lambda (div u)^2 / 2 + mu strain : strain. */
static double stiffness_entry(int u, int a, int v, int b) {
    const double lambda = POISSON_RATIO / ((1 + POISSON_RATIO) * (1 - 2 * POISSON_RATIO));
    const double mu = 1 / (2 * (1 + POISSON_RATIO));
    double shear = slope_integral(u, b, v, a);
    for (int axis = 0; a == b && axis < 3; axis++) {
        shear += slope_integral(u, axis, v, axis);
    }
    return lambda * slope_integral(u, a, v, b) + mu * shear;
}

static void make_stiffness(stiffness *unit) {
    for (int row = 0; row < 3 * CORNERS; row++) {
        for (int column = 0; column < 3 * CORNERS; column++) {
            unit->of[row / 3][row % 3][column / 3][column % 3] =
                stiffness_entry(row / 3, row % 3, column / 3, column % 3);
        }
    }
}

/* From 1 to 2 for the element that has the node at this corner, or 0 if there is none. Elements
 * are numbered like points, and those at x = 0 are the clamped layer. */
static double young_modulus(const int64_t sizes[3], const int64_t node[3], int corner) {
    int64_t element[3];
    for (int axis = 0; axis < 3; axis++) {
        const int clamped = axis == 0;
        element[axis] = node[axis] - side_of(corner, axis) + clamped;
        if (element[axis] < 0 || element[axis] >= sizes[axis] - 1 + clamped) {
            return 0;
        }
    }
    return 1 + hsp_chance(hsp_point_number(sizes, element));
}

static void fill_solid(const hsp_grid_problem *problem, hsp_grid_row *row) {
    const stiffness *unit = problem->constants;
    for (int own = CORNERS - 1; own >= 0; own--) {
        const double modulus = young_modulus(problem->sizes, row->point, own);
        for (int other = 0; other < CORNERS; other++) {
            const int neighbour = hsp_neighbour_at(side_of(other, 0) - side_of(own, 0),
                                                   side_of(other, 1) - side_of(own, 1),
                                                   side_of(other, 2) - side_of(own, 2));
            for (int axis = 0; axis < 3; axis++) {
                row->towards[neighbour][axis] += modulus * unit->of[own][row->unknown][other][axis];
            }
        }
    }
}

static bool shares_element(const int step[3]) {
    (void)step;
    return true;
}

hsp_status hsp_generate_solid(const hsp_generator_request *request) {
    stiffness unit;
    make_stiffness(&unit);
    hsp_grid_problem problem = {
        .unknowns = 3, .joins = shares_element, .fill = fill_solid, .constants = &unit};
    HSP_TRY(hsp_read_grid(request->arguments, 3, problem.sizes));
    if (problem.sizes[1] < 2 || problem.sizes[2] < 2) {
        return hsp_fail(HSP_ERROR_INPUT, "an element needs at least 2 nodes along y and z");
    }
    return hsp_generate_problem(request, &problem);
}
