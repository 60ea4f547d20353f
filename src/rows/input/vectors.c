/* Vectors from files and generators, in the rows' present distribution. */
#include "comm/entry.h"
#include "rows/common.h"
#include "rows/input/loader.h"

#include <inttypes.h>
#include <stdlib.h>

/* Gives the caller, in memory of its own, vectors that are in the original distribution. */
static hsp_status hand_over(const hsp_rows *rows, hsp_axis axis, int count, const double *original,
                            int *k, double **values) {
    const size_t elements = (size_t)hsp_rows_local_size(rows, axis) * (size_t)count;
    void *moved;
    hsp_status status =
        hsp_agree(&rows->context->team, hsp_alloc_host(elements * sizeof(double), &moved));
    if (status == HSP_OK) {
        status = hsp_rows_to_partition(rows, axis, count, original, moved);
    }
    if (status != HSP_OK) {
        free(moved);
        return status;
    }
    *k = count;
    *values = moved;
    return HSP_OK;
}

static hsp_status read_vectors(const hsp_rows *rows, hsp_axis axis, hsp_loader *loader,
                               hsp_arena *arena, int *k, double **values) {
    int count;
    double *original;
    const int64_t *starts = hsp_original_starts(rows, axis);
    HSP_TRY(hsp_loader_read_dense(loader, starts, arena, &count, &original));
    HSP_TRY(hsp_loader_verify(loader));
    return hand_over(rows, axis, count, original, k, values);
}

hsp_status hsp_rows_read_vectors(const hsp_rows *rows, hsp_axis axis, const char *path, int *k,
                                 double **values) {
    HSP_ENTER(rows);
    HSP_REQUIRE(k);
    HSP_REQUIRE(values);
    *k = 0;
    *values = NULL;
    hsp_loader loader;
    hsp_arena arena = {0};
    hsp_status status =
        hsp_loader_open(&loader, &rows->context->team, path, hsp_rows_global_size(rows, axis));
    if (status == HSP_OK) {
        status = read_vectors(rows, axis, &loader, &arena, k, values);
    }
    hsp_loader_close(&loader);
    hsp_arena_release(&arena);
    return status;
}

static hsp_status hand_over_stored(const hsp_rows *rows, hsp_axis axis, int count,
                                   const double *stored, int *k, double **values) {
    HSP_REQUIRE(k);
    HSP_REQUIRE(values);
    *k = 0;
    *values = NULL;
    return count == 0 ? HSP_OK : hand_over(rows, axis, count, stored, k, values);
}

hsp_status hsp_rows_stored_rhs(const hsp_rows *rows, int *k, double **values) {
    HSP_ENTER(rows);
    return hand_over_stored(rows, HSP_AXIS_ROWS, rows->rhs_count, rows->rhs, k, values);
}

hsp_status hsp_rows_stored_guess(const hsp_rows *rows, int *k, double **values) {
    HSP_ENTER(rows);
    return hand_over_stored(rows, HSP_AXIS_COLUMNS, rows->guess_count, rows->guess, k, values);
}

/* Only a partition from a file can divide a node. A rank's original indices ascend, so it is enough
 * to look at each node's first and last row. */
static hsp_status check_whole_nodes(const hsp_rows *rows) {
    const int64_t *original = rows->axes[HSP_AXIS_ROWS].original;
    const int size = rows->dimensions;
    for (int64_t row = 0; original != NULL && row < rows->slab.rows; row += size) {
        const int64_t last = row + size - 1;
        if (last >= rows->slab.rows || original[last] / size != original[row] / size) {
            return hsp_fail(HSP_ERROR_DECLINED,
                            "the partition divides node %" PRId64 " between ranks, so the "
                            "coordinates cannot follow; give each %d rows of a node one part",
                            original[row] / size, size);
        }
    }
    return HSP_OK;
}

hsp_status hsp_rows_stored_coordinates(const hsp_rows *rows, int *dimensions, int64_t *local_nodes,
                                       double **coordinates) {
    HSP_ENTER(rows);
    HSP_REQUIRE(dimensions);
    HSP_REQUIRE(local_nodes);
    HSP_REQUIRE(coordinates);
    *dimensions = 0;
    *local_nodes = 0;
    *coordinates = NULL;
    if (rows->dimensions == 0) {
        return HSP_OK;
    }
    HSP_TRY(hsp_agree(&rows->context->team, check_whole_nodes(rows)));
    int k;
    HSP_TRY(hand_over(rows, HSP_AXIS_ROWS, 1, rows->coordinates, &k, coordinates));
    *dimensions = rows->dimensions;
    *local_nodes = rows->slab.rows / rows->dimensions;
    return HSP_OK;
}
