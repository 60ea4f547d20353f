/* Vectors from files and generators, in the rows' present distribution. */
#include "comm/entry.h"
#include "rows/common.h"
#include "rows/input/loader.h"

#include <stdlib.h>

hsp_status hsp_rows_hand_over(const hsp_rows *rows, hsp_axis axis, int count,
                              const double *original, int *k, double **values) {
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
    return hsp_rows_hand_over(rows, axis, count, original, k, values);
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
    return count == 0 ? HSP_OK : hsp_rows_hand_over(rows, axis, count, stored, k, values);
}

hsp_status hsp_rows_stored_rhs(const hsp_rows *rows, int *k, double **values) {
    HSP_ENTER(rows);
    return hand_over_stored(rows, HSP_AXIS_ROWS, rows->rhs_count, rows->rhs, k, values);
}

hsp_status hsp_rows_stored_guess(const hsp_rows *rows, int *k, double **values) {
    HSP_ENTER(rows);
    return hand_over_stored(rows, HSP_AXIS_COLUMNS, rows->guess_count, rows->guess, k, values);
}
