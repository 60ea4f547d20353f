#include "system.h"

#include <math.h>
#include <stdlib.h>

static void sum_over_ranks(double *values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static int32_t *narrowed(const int64_t *wide, int64_t count) {
    int32_t *indices = allocate(count, sizeof *indices);
    for (int64_t i = 0; i < count; i++) {
        indices[i] = (int32_t)wide[i];
    }
    return indices;
}

/* A number from -0.5 to 0.5 that looks random. */
static double scrambled(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return (double)(bits >> 11) * 0x1p-53 - 0.5;
}

/* Compares u . A v with v . A u for two random vectors, which needs no transpose. */
static bool is_symmetric(const linear_system *system) {
    double sums[2] = {0, 0}; /* the difference, and the squares of its terms */
    for (int32_t row = 0; row < system->count; row++) {
        const uint64_t i = 2 * (uint64_t)(system->first + row);
        for (int32_t entry = system->offsets[row]; entry < system->offsets[row + 1]; entry++) {
            const uint64_t j = 2 * (uint64_t)system->columns[entry];
            const double term = system->values[entry] *
                                (scrambled(i) * scrambled(j + 1) - scrambled(i + 1) * scrambled(j));
            sums[0] += term;
            sums[1] += term * term;
        }
    }
    sum_over_ranks(sums, 2);
    return fabs(sums[0]) <= 1e-9 * sqrt(sums[1]);
}

linear_system system_create(const comparison *self, const char *source) {
    linear_system made = {.rows = load_square(self, source)};
    if (hsp_rows_global_size(made.rows, HSP_AXIS_ROWS) > INT32_MAX) {
        give_up("the columns of %s do not fit into 32 bits", source);
    }
    require(hsp_rows_partition(made.rows, NULL));
    made.first = (int32_t)hsp_rows_first_index(made.rows, HSP_AXIS_ROWS);
    made.count = (int32_t)hsp_rows_local_size(made.rows, HSP_AXIS_ROWS);
    const int64_t *offsets;
    const int64_t *columns;
    hsp_rows_view(made.rows, &offsets, &columns, &made.values);
    made.offsets = narrowed(offsets, made.count + 1);
    made.columns = narrowed(columns, offsets[made.count]);
    made.symmetric = is_symmetric(&made);
    require(
        hsp_rows_stored_coordinates(made.rows, &made.dimensions, &made.nodes, &made.coordinates));

    int k;
    double *stored;
    require(hsp_rows_stored_rhs(made.rows, &k, &stored));
    made.b = allocate(made.count, sizeof *made.b);
    made.x = allocate(made.count, sizeof *made.x);
    for (int64_t row = 0; row < made.count; row++) {
        made.b[row] = k > 0 ? stored[row * k] : 1;
    }
    free(stored);
    return made;
}

void system_destroy(linear_system *system) {
    free(system->offsets);
    free(system->columns);
    free(system->coordinates);
    free(system->b);
    free(system->x);
    hsp_rows_destroy(system->rows);
}

double system_residual(const linear_system *system) {
    /* Each rank gives its own part of x and zeros elsewhere, so the sum is the whole of x. */
    const int size = (int)hsp_rows_global_size(system->rows, HSP_AXIS_ROWS);
    double *x = allocate(size, sizeof *x);
    for (int32_t row = 0; row < system->count; row++) {
        x[system->first + row] = system->x[row];
    }
    sum_over_ranks(x, size);
    double squares[2] = {0, 0}; /* of the residual, and of b */
    for (int32_t row = 0; row < system->count; row++) {
        double residual = system->b[row];
        for (int32_t entry = system->offsets[row]; entry < system->offsets[row + 1]; entry++) {
            residual -= system->values[entry] * x[system->columns[entry]];
        }
        squares[0] += residual * residual;
        squares[1] += system->b[row] * system->b[row];
    }
    free(x);
    sum_over_ranks(squares, 2);
    return sqrt(squares[0] / squares[1]);
}
