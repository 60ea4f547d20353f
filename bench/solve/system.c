#include "system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
        for (int32_t entry = system->host.offsets[row]; entry < system->host.offsets[row + 1];
             entry++) {
            const uint64_t j = 2 * (uint64_t)system->host.columns[entry];
            const double term = system->host.values[entry] *
                                (scrambled(i) * scrambled(j + 1) - scrambled(i + 1) * scrambled(j));
            sums[0] += term;
            sums[1] += term * term;
        }
    }
    sum_over_ranks(sums, 2);
    return fabs(sums[0]) <= 1e-9 * sqrt(sums[1]);
}

/* The path of a file beside the source, to be freed, or NULL if there is none. */
static char *find_companion(const char *source, const char *suffix) {
    const char *extension = strrchr(source, '.');
    char *path = NULL;
    if (extension == NULL || strcmp(extension, ".npz") != 0) {
        return NULL;
    }
    if (asprintf(&path, "%.*s%s", (int)(extension - source), source, suffix) < 0) {
        give_up("out of memory");
    }
    if (access(path, F_OK) != 0) {
        free(path);
        return NULL;
    }
    return path;
}

static double *read_rhs(const linear_system *system, const char *source) {
    char *path = find_companion(source, ".b.npy");
    int k;
    double *stored;
    require(path ? hsp_rows_read_vectors(system->rows, HSP_AXIS_ROWS, path, &k, &stored)
                 : hsp_rows_stored_rhs(system->rows, &k, &stored));
    double *b = allocate(system->count, sizeof *b);
    for (int64_t row = 0; row < system->count; row++) {
        b[row] = k > 0 ? stored[row * k] : 1;
    }
    free(stored);
    free(path);
    return b;
}

void *system_upload(const linear_system *system, const void *array, int64_t count, size_t size) {
    void *copy;
    require(hsp_alloc(system->context, count * size, &copy));
    require(hsp_copy(system->context, copy, array, count * size));
    return copy;
}

static system_arrays upload_arrays(const linear_system *system) {
    const system_arrays *host = &system->host;
    const int32_t entries = host->offsets[system->count];
    return (system_arrays){system_upload(system, host->offsets, system->count + 1, sizeof(int32_t)),
                           system_upload(system, host->columns, entries, sizeof(int32_t)),
                           system_upload(system, host->values, entries, sizeof(double)),
                           system_upload(system, host->b, system->count, sizeof(double)),
                           system_upload(system, host->x, system->count, sizeof(double))};
}

linear_system system_create(const comparison *self, const char *source) {
    linear_system made = {self->context, .rows = load_square(self, source)};
    if (hsp_rows_global_size(made.rows, HSP_AXIS_ROWS) > INT32_MAX) {
        give_up("the columns of %s do not fit into 32 bits", source);
    }
    char *coordinates = find_companion(source, ".xyz.npy");
    require(coordinates ? hsp_rows_read_coordinates(made.rows, coordinates) : HSP_OK);
    free(coordinates);
    require(hsp_rows_partition(made.rows, NULL));
    made.first = (int32_t)hsp_rows_first_index(made.rows, HSP_AXIS_ROWS);
    made.count = (int32_t)hsp_rows_local_size(made.rows, HSP_AXIS_ROWS);
    const int64_t *offsets;
    const int64_t *columns;
    hsp_rows_view(made.rows, &offsets, &columns, &made.host.values);
    made.host.offsets = narrowed(offsets, made.count + 1);
    made.host.columns = narrowed(columns, offsets[made.count]);
    made.symmetric = is_symmetric(&made);
    require(
        hsp_rows_stored_coordinates(made.rows, &made.dimensions, &made.nodes, &made.coordinates));
    made.host.b = read_rhs(&made, source);
    made.host.x = allocate(made.count, sizeof *made.host.x);
    made.device = upload_arrays(&made);
    return made;
}

void system_destroy(linear_system *system) {
    free(system->host.offsets);
    free(system->host.columns);
    free(system->coordinates);
    free(system->host.b);
    free(system->host.x);
    const system_arrays *device = &system->device;
    void *const copies[] = {device->offsets, device->columns, (void *)device->values, device->b,
                            device->x};
    for (size_t i = 0; i < sizeof copies / sizeof *copies; i++) {
        hsp_free(system->context, copies[i]);
    }
    hsp_rows_destroy(system->rows);
}

void system_clear_x(const linear_system *system) {
    require(hsp_copy(system->context, system->device.x, system->host.x,
                     system->count * sizeof(double)));
}

double system_residual(const linear_system *system) {
    /* Each rank gives its own part of x and zeros elsewhere, so the sum is the whole of x. */
    const int size = (int)hsp_rows_global_size(system->rows, HSP_AXIS_ROWS);
    double *x = allocate(size, sizeof *x);
    require(
        hsp_copy(system->context, x + system->first, system->device.x, system->count * sizeof *x));
    sum_over_ranks(x, size);
    double squares[2] = {0, 0}; /* of the residual, and of b */
#pragma omp parallel for reduction(+ : squares[:2])
    for (int32_t row = 0; row < system->count; row++) {
        double residual = system->host.b[row];
        for (int32_t entry = system->host.offsets[row]; entry < system->host.offsets[row + 1];
             entry++) {
            residual -= system->host.values[entry] * x[system->host.columns[entry]];
        }
        squares[0] += residual * residual;
        squares[1] += system->host.b[row] * system->host.b[row];
    }
    free(x);
    sum_over_ranks(squares, 2);
    return sqrt(squares[0] / squares[1]);
}
