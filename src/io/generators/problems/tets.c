/* Laplace's equation with linear elements on tetrahedra. The grid has one more layer of points all
 * around, whose values are fixed, and every point is moved a little at random. Each cube is cut
 * into six tetrahedra: one for each order in which a path along its edges can take the three axes,
 * from the lowest corner to the highest.
 *
 * Two rows visit the tetrahedra that they share in the same order, and compute each from the same
 * first vertex. So the matrix is symmetric to the bit. */
#include "io/generators/problems/problem.h"

#include <math.h>

/* A point moves by up to half of this along each axis. */
#define DISPLACEMENT_RANGE 0.3

typedef struct vector {
    double x, y, z;
} vector;

/* The paths, with a cube's corner (x, y, z) written as x + 2 y + 4 z. */
static const int tetrahedra[6][4] = {{0, 1, 3, 7}, {0, 1, 5, 7}, {0, 2, 3, 7},
                                     {0, 2, 6, 7}, {0, 4, 5, 7}, {0, 4, 6, 7}};

static vector difference(vector a, vector b) {
    return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* An edge of a path never rises along one axis and falls along another. */
static bool shares_edge(const int step[3]) {
    return step[0] * step[1] >= 0 && step[0] * step[2] >= 0 && step[1] * step[2] >= 0;
}

static vector place_of(const hsp_grid_problem *problem, const int64_t own[3], const int step[3]) {
    int64_t sizes[3]; /* these two count the fixed layer too */
    int64_t point[3];
    for (int axis = 0; axis < 3; axis++) {
        sizes[axis] = problem->sizes[axis] + 2;
        point[axis] = own[axis] + step[axis] + 1;
    }
    const int64_t key = 3 * hsp_point_number(sizes, point);
    double place[3];
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = (double)point[axis] + DISPLACEMENT_RANGE * (hsp_chance(key + axis) - 0.5);
    }
    return (vector){place[0], place[1], place[2]};
}

/* Adds the integrals of grad u . grad v, where u is the basis function of the row's own point. A
 * vertex's gradient is the normal of the opposite face over the determinant of the edges, and the
 * volume is a sixth of that determinant. */
static void add_tetrahedron(const vector *places, const int vertices[4], int own,
                            hsp_grid_row *row) {
    const vector a = difference(places[vertices[1]], places[vertices[0]]);
    const vector b = difference(places[vertices[2]], places[vertices[0]]);
    const vector c = difference(places[vertices[3]], places[vertices[0]]);
    vector normals[4] = {{0, 0, 0}, cross(b, c), cross(c, a), cross(a, b)};
    for (int i = 1; i < 4; i++) {
        normals[0] = difference(normals[0], normals[i]);
    }
    const double scale = 1 / (6 * fabs(dot(a, normals[1])));
    for (int i = 0; i < 4; i++) {
        row->towards[vertices[i]][0] += dot(normals[own], normals[i]) * scale;
    }
}

/* How much the number of a neighbour grows from a cube's lowest corner to this one. */
static int corner_offset(int corner) {
    return hsp_neighbour_at(corner & 1, corner >> 1 & 1, corner >> 2) - HSP_OWN_POINT;
}

static void fill_tets(const hsp_grid_problem *problem, hsp_grid_row *row) {
    vector places[HSP_NEIGHBOURS] = {{0, 0, 0}};
    for (int neighbour = 0; neighbour < HSP_NEIGHBOURS; neighbour++) {
        const int step[3] = {neighbour % 3 - 1, neighbour / 3 % 3 - 1, neighbour / 9 - 1};
        if (shares_edge(step)) {
            places[neighbour] = place_of(problem, row->point, step);
        }
    }
    /* The point is a different corner of each of the eight cubes around it. */
    for (int corner = 7; corner >= 0; corner--) {
        const int lowest = HSP_OWN_POINT - corner_offset(corner);
        for (int i = 0; i < HSP_COUNT(tetrahedra); i++) {
            int vertices[4];
            int own = -1;
            for (int vertex = 0; vertex < 4; vertex++) {
                vertices[vertex] = lowest + corner_offset(tetrahedra[i][vertex]);
                own = tetrahedra[i][vertex] == corner ? vertex : own;
            }
            if (own >= 0) {
                add_tetrahedron(places, vertices, own, row);
            }
        }
    }
}

hsp_status hsp_generate_tets(const hsp_generator_request *request) {
    hsp_grid_problem problem = {.unknowns = 1, .joins = shares_edge, .fill = fill_tets};
    HSP_TRY(hsp_read_grid(request->arguments, 3, problem.sizes));
    return hsp_generate_problem(request, &problem);
}
