/* The Laplacian of a point cloud: one point per cell, joined to those within sqrt(2.5). The cells
 * around the grid have points too, which are the Dirichlet boundary. Distances are in fixed point,
 * so both ends of an edge see the same one. */
#include "io/generators/chance.h"
#include "io/generators/recipe.h"

enum {
    CELL_BITS = 21,
    CELL = 1 << CELL_BITS,
    REACH = 2, /* in cells */
    SPAN = 2 * REACH + 1,
    MOST_NEAR = SPAN * SPAN * SPAN,
    POSITION_SEED = 1,
    WEIGHT_SEED = 2
};

#define RADIUS_SQUARED (INT64_C(5) * CELL * CELL / 2)

typedef struct cloud {
    int64_t sizes[3];
    bool shuffled;
    hsp_shuffle shuffle;
} cloud;

typedef struct neighbour {
    int64_t key;  /* its cell, in the grid with the surrounding cells */
    int64_t node; /* its cell in the grid itself, or -1 */
} neighbour;

static int64_t cell_key(const cloud *grid, int64_t x, int64_t y, int64_t z) {
    const int64_t line = (z + REACH) * (grid->sizes[1] + SPAN - 1) + y + REACH;
    return line * (grid->sizes[0] + SPAN - 1) + x + REACH;
}

static int64_t coordinate(uint64_t position, int axis) {
    return (int64_t)(position >> axis * CELL_BITS) & (CELL - 1);
}

/* The squared distance along one axis from a point to the cell `step` away. */
static int64_t squared_gap(int64_t point, int64_t step) {
    const int64_t gap = step > 0 ? step * CELL - point : step < 0 ? point - (step + 1) * CELL : 0;
    return gap * gap;
}

/* The points near that of the cell at `place`, itself included, in natural order. */
static int find_neighbours(const cloud *grid, const int64_t place[3], neighbour *near) {
    const uint64_t own = hsp_draw(POSITION_SEED, cell_key(grid, place[0], place[1], place[2]));
    int count = 0;
    for (int64_t dz = -REACH; dz <= REACH; dz++) {
        for (int64_t dy = -REACH; dy <= REACH; dy++) {
            if (squared_gap(coordinate(own, 2), dz) + squared_gap(coordinate(own, 1), dy) >
                RADIUS_SQUARED) {
                continue;
            }
            const int64_t y = place[1] + dy;
            const int64_t z = place[2] + dz;
            const bool inside = y >= 0 && y < grid->sizes[1] && z >= 0 && z < grid->sizes[2];
            const int64_t line_node = (z * grid->sizes[1] + y) * grid->sizes[0];
            const int64_t line_key = cell_key(grid, 0, y, z);
            for (int64_t dx = -REACH; dx <= REACH; dx++) {
                const int64_t x = place[0] + dx;
                const uint64_t other = hsp_draw(POSITION_SEED, line_key + x);
                const int64_t a = dx * CELL + coordinate(other, 0) - coordinate(own, 0);
                const int64_t b = dy * CELL + coordinate(other, 1) - coordinate(own, 1);
                const int64_t c = dz * CELL + coordinate(other, 2) - coordinate(own, 2);
                near[count].key = line_key + x;
                near[count].node = inside && x >= 0 && x < grid->sizes[0] ? line_node + x : -1;
                count += a * a + b * b + c * c <= RADIUS_SQUARED;
            }
        }
    }
    return count;
}

static void insert_entry(int64_t column, double value, int64_t length, int64_t *columns,
                         double *values) {
    for (; length > 0 && columns[length - 1] > column; length--) {
        columns[length] = columns[length - 1];
        values[length] = values[length - 1];
    }
    columns[length] = column;
    values[length] = value;
}

static int64_t cloud_row(const void *recipe, int64_t row, int64_t *columns, double *values) {
    const cloud *grid = recipe;
    const int64_t node = grid->shuffled ? hsp_unshuffled(&grid->shuffle, row) : row;
    const int64_t line = node / grid->sizes[0];
    const int64_t place[3] = {node % grid->sizes[0], line % grid->sizes[1], line / grid->sizes[1]};
    neighbour near[MOST_NEAR];
    const int count = find_neighbours(grid, place, near);
    int64_t length = 0;
    if (columns == NULL) {
        for (int i = 0; i < count; i++) {
            length += near[i].node >= 0;
        }
        return length;
    }

    const int64_t key = cell_key(grid, place[0], place[1], place[2]);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const int64_t other = near[i].node;
        const double weight = other == node ? 0 : hsp_pair_weight(WEIGHT_SEED, key, near[i].key);
        sum += weight;
        if (other >= 0 && other != node) {
            insert_entry(grid->shuffled ? hsp_shuffled(&grid->shuffle, other) : other, -weight,
                         length++, columns, values);
        }
    }
    insert_entry(row, sum, length, columns, values);
    return length + 1;
}

/* No more than the entries expected: the volume of a ball per point, less what leaves the grid. */
static double fewest_entries(const cloud *grid) {
    double entries = 16.5;
    for (int axis = 0; axis < 3; axis++) {
        entries *= (double)grid->sizes[axis] - 0.65;
    }
    return entries;
}

static hsp_status generate(const hsp_generator_request *request, bool shuffled) {
    cloud grid = {.shuffled = shuffled};
    HSP_TRY(hsp_read_grid(request->arguments, 3, grid.sizes));
    const double rows = (double)grid.sizes[0] * (double)grid.sizes[1] * (double)grid.sizes[2];
    HSP_TRY(hsp_shape_slab(request, rows, rows, fewest_entries(&grid)));
    grid.shuffle = hsp_shuffle_of(request->slab->global_rows);
    return hsp_make_rows(request, cloud_row, &grid);
}

hsp_status hsp_generate_cloud(const hsp_generator_request *request) {
    return generate(request, false);
}

hsp_status hsp_generate_shuffled_cloud(const hsp_generator_request *request) {
    return generate(request, true);
}
