#include "support/samples.h"

#include <math.h>
#include <stdlib.h>

sample generated_sample(const char *source) {
    hsp_context *alone;
    hsp_rows *rows;
    assert_ok(hsp_context_create(MPI_COMM_SELF, "device=cpu", &alone));
    assert_ok(hsp_rows_load(alone, source, &rows));
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    sample s = {source, (int)hsp_rows_global_size(rows, HSP_AXIS_ROWS),
                .width = (int)hsp_rows_global_size(rows, HSP_AXIS_COLUMNS)};
    for (int row = 0; row < s.rows; row++) {
        for (int64_t i = offsets[row]; i < offsets[row + 1]; i++) {
            add_entry(&s, row, (int)columns[i], values[i]);
        }
    }
    hsp_rows_destroy(rows);
    hsp_context_destroy(alone);
    return s;
}

sample dense_sample(int n, const double *values) {
    sample s = {"dense", n, .width = n};
    for (int i = 0; i < n * n; i++) {
        if (values[i] != 0) {
            add_entry(&s, i / n, i % n, values[i]);
        }
    }
    return s;
}

sample arrow_sample(int n) {
    sample s = {"arrow", n, .width = n};
    for (int column = 0; column < n; column++) {
        add_entry(&s, 0, column, column == 0 ? n : noise(1, column));
    }
    for (int row = 1; row < n; row++) {
        add_entry(&s, row, 0, noise(1, row));
        add_entry(&s, row, row, 2);
    }
    return s;
}

/* Values of five kinds, so that every encoding meets its own. */
static double value_of_kind(int kind, int seed, int row, int column) {
    const double random = noise(seed + row, column) - 0.5;
    const double choices[] = {random, 1, floor(5 * random) / 3, (float)random,
                              floor(900 * random) / 7};
    return choices[kind % 5];
}

/* Row lengths up to `longest`, crowded towards 0 by `skew`, within `reach` of the diagonal. */
static sample scattered(const char *name, int rows, int width, int longest, double skew, int reach,
                        int seed) {
    sample s = {name, rows, .width = width};
    for (int row = 0; row < rows; row++) {
        const double length = longest * pow(noise(seed, row), skew);
        const int centre = (int)((int64_t)row * width / rows);
        const int last = centre + reach < width ? centre + reach : width - 1;
        int column = centre > reach ? centre - reach : 0;
        const double gap = (last - column + 1) / length;
        for (int i = 0; length >= 1; i++, column++) {
            column += (int)(2 * fmax(gap - 0.5, 0) * noise(seed + row, -i - 1));
            if (column > last) {
                break;
            }
            add_entry(&s, row, column, value_of_kind(seed, seed, row, column));
        }
    }
    return s;
}

/* Diagonals that begin, end and have holes, with lone entries between them. */
static sample broken_diagonals(const char *name, int n, bool symmetric) {
    sample s = {name, n, .width = n};
    for (int row = 0; row < n; row++) {
        for (int column = row > 400 ? row - 400 : 0; column < n && column <= row + 400; column++) {
            const int low = symmetric && column < row ? column : row;
            const int high = row + column - low;
            const int offset = high - low;
            const bool present = offset == 0 || (offset == 1 && low % 17 != 0) ||
                                 (offset == 2 && low < n / 3) || (offset == -40 && low > n / 2) ||
                                 (offset == 300 && low / 700 % 2 == 0) || noise(low, high) < 1e-4;
            if (present) {
                add_entry(&s, row, column, offset == 1 ? -1 : noise(high, low) - 0.5);
            }
        }
    }
    return s;
}

/* Every entry of a scattered pattern becomes a full block. */
static sample blocked(const char *name, int size, int seed) {
    sample nodes = scattered(name, 300, 300, 9, 0.3, 100, seed);
    sample s = {name, 300 * size, .width = 300 * size};
    for (int begin = 0, end = 0; begin < nodes.count; begin = end) {
        while (end < nodes.count && nodes.row[end] == nodes.row[begin]) {
            end++;
        }
        for (int row = nodes.row[begin] * size; row < (nodes.row[begin] + 1) * size; row++) {
            for (int i = begin * size; i < end * size; i++) {
                const int column = nodes.column[i / size] * size + i % size;
                add_entry(&s, row, column, value_of_kind(seed, seed, row, column));
            }
        }
    }
    free_sample(&nodes);
    return s;
}

/* Symmetric, with no diagonal. One vertex in 701 is a hub, and one is linked to most others. */
static sample graph_with_hubs(int n) {
    sample s = {"a graph with hubs", n, .width = n};
    for (int row = 0; row < n; row++) {
        for (int column = 0; column < n; column++) {
            const int low = column < row ? column : row;
            const int high = row + column - low;
            const double chance = low == n / 2 || high == n / 2       ? 0.9
                                  : low % 701 == 0 || high % 701 == 0 ? 0.1
                                  : high - low < 30                   ? 0.03
                                                                      : 2.0 / n;
            if (low < high && noise(low, high) < chance) {
                add_entry(&s, row, column, noise(high, low) - 0.5);
            }
        }
    }
    return s;
}

static sample fixed_sample(int index) {
    switch (index) {
    case 0:
        return (sample){"no rows", 0, .width = 5};
    case 1:
        return (sample){"no entries", 37, .width = 41};
    case 2:
        return dense_sample(1, (const double[]){-3});
    case 3:
        return arrow_sample(9000);
    case 4:
        return scattered("mostly empty rows", 5000, 5000, 12, 40, 5000, 5);
    case 5:
        return scattered("wide", 33, 150000, 9000, 3, 150000, 10);
    case 6:
        return scattered("tall", 4001, 7, 7, 1, 7, 6);
    case 7:
        return scattered("skewed", 3000, 3000, 1500, 60, 3000, 15);
    case 8:
        return broken_diagonals("broken diagonals", 4100, false);
    case 9:
        return broken_diagonals("symmetric broken diagonals", 4100, true);
    case 10:
        return blocked("2 x 2 blocks", 2, 2);
    case 11:
        return graph_with_hubs(4000);
    default:
        return blocked("6 x 6 blocks", 6, 5);
    }
}

bool awkward_sample(int index, sample *made) {
    static const char *const sources[] = {"poisson3d:14,13,12", "diffusion27:10", "convection7:13",
                                          "elasticity:6", "cloud:11"};
    enum {
        FIXED = 13,
        GENERATED = FIXED + sizeof sources / sizeof *sources,
        RANDOM = GENERATED + 5
    };
    if (index < FIXED) {
        *made = fixed_sample(index);
    } else if (index < GENERATED) {
        *made = generated_sample(sources[index - FIXED]);
    } else if (index < RANDOM) {
        const int rows = 1 + (int)(2000 * noise(index, 1));
        *made = scattered("random", rows, 1 + (int)(2 * rows * noise(index, 2)),
                          2 + (int)(60 * noise(index, 3)), 2 * noise(index, 4),
                          20 + (int)(300 * noise(index, 5)), index);
    }
    return index < RANDOM;
}

sample saddle_sample(int side, double weight) {
    sample grid = generated_sample(text("poisson2d:%d", side));
    const int constraints = grid.rows / 4;
    sample a = {"saddle", grid.rows + constraints, .width = grid.rows + constraints};
    for (int row = 0, i = 0; row < grid.rows; row++) {
        for (; i < grid.count && grid.row[i] == row; i++) {
            add_entry(&a, row, grid.column[i], grid.value[i]);
        }
        if (row % 4 < 2 && row / 4 < constraints) {
            add_entry(&a, row, grid.rows + row / 4, row % 4 ? -weight : weight);
        }
    }
    for (int constraint = 0; constraint < constraints; constraint++) {
        add_entry(&a, grid.rows + constraint, 4 * constraint, weight);
        add_entry(&a, grid.rows + constraint, 4 * constraint + 1, -weight);
    }
    free_sample(&grid);
    return a;
}

int cube_point(int node, int axis) {
    const int number = node * 625 % CUBE_NODES;
    return (axis == 0   ? number
            : axis == 1 ? number / CUBE_SIDE
                        : number / CUBE_SIDE / CUBE_SIDE) %
           CUBE_SIDE;
}

static int distance(int node, int other) {
    int sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        sum += abs(cube_point(node, axis) - cube_point(other, axis));
    }
    return sum;
}

sample scattered_cube(int size, double gaps) {
    sample a = {"a scattered cube", CUBE_NODES * size, .width = CUBE_NODES * size};
    for (int row = 0; row < a.rows; row++) {
        for (int other = 0; other < CUBE_NODES; other++) {
            const bool linked = distance(row / size, other) <= 1;
            for (int column = other * size; linked && column < (other + 1) * size; column++) {
                const int64_t both = (int64_t)row * column;
                if (row == column) {
                    add_entry(&a, row, column, 7 * size - 1);
                } else if (noise(row + column, both + 1) >= gaps) {
                    add_entry(&a, row, column, -0.9 - noise(row + column, both) / 10);
                }
            }
        }
    }
    return a;
}
