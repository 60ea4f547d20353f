#include "io/files.h"

#include "base/arithmetic.h"
#include "base/number.h"
#include "rows/rows.h"

#include <stdio.h>
#include <stdlib.h>

const char *scratch_path(const char *name) {
    static char paths[8][256];
    static int turn;
    char *path = paths[turn++ % 8];
    snprintf(path, sizeof paths[0], "%s/%s", world.scratch, name);
    return path;
}

const char *put_bytes(const char *name, const void *bytes, size_t count) {
    const char *path = scratch_path(name);
    MPI_Barrier(MPI_COMM_WORLD);
    if (world.rank == 0) {
        remove(path); /* quicker than truncating, which some file systems follow with a flush */
        FILE *file = fopen(path, "wb");
        assert_non_null(file);
        assert_int_equal(fwrite(bytes, 1, count, file), count);
        assert_int_equal(fclose(file), 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return path;
}

const char *put_text(const char *name, const char *content) {
    return put_bytes(name, content, strlen(content));
}

char *get_bytes(const char *path, size_t *count) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    *count = (size_t)ftell(file);
    rewind(file);
    char *bytes = calloc(*count + 1, 1);
    assert_int_equal(fread(bytes, 1, *count, file), *count);
    fclose(file);
    MPI_Barrier(MPI_COMM_WORLD);
    return bytes;
}

hsp_rows *load(const char *path) {
    hsp_rows *rows;
    assert_ok(hsp_rows_load(world.context, path, &rows));
    return rows;
}

hsp_rows *empty_rows(int64_t size) {
    const int64_t share = hsp_even_start(size, world.ranks, world.rank + 1) -
                          hsp_even_start(size, world.ranks, world.rank);
    hsp_rows *rows;
    assert_ok(hsp_rows_from_coo(world.context, share, share, 0, NULL, NULL, NULL, &rows));
    return rows;
}

void check_dense(const hsp_rows *rows, int64_t height, int64_t width, const double *expected) {
    assert_int_equal(hsp_rows_global_size(rows, HSP_AXIS_ROWS), height);
    assert_int_equal(hsp_rows_global_size(rows, HSP_AXIS_COLUMNS), width);
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    expected += hsp_rows_first_index(rows, HSP_AXIS_ROWS) * width;
    for (int64_t row = 0; row < hsp_rows_local_size(rows, HSP_AXIS_ROWS); row++) {
        int64_t entry = offsets[row];
        for (int64_t column = 0; column < width; column++) {
            const bool stored = entry < offsets[row + 1] && columns[entry] == column;
            assert_int_equal(hsp_bits(stored ? values[entry++] : 0), hsp_bits(*expected++));
        }
        assert_int_equal(entry, offsets[row + 1]);
    }
}

void check_same_rows(const hsp_rows *rows, const hsp_rows *expected) {
    const hsp_slab *slab = &expected->slab;
    assert_int_equal(rows->slab.rows, slab->rows);
    const size_t entries = (size_t)slab->offsets[slab->rows];
    assert_memory_equal(rows->slab.offsets, slab->offsets, (slab->rows + 1) * sizeof(int64_t));
    assert_memory_equal(rows->slab.columns, slab->columns, entries * sizeof(int64_t));
    assert_memory_equal(rows->slab.values, slab->values, entries * sizeof(double));
}

void check_matrix(const char *path, int64_t height, int64_t width, int64_t entries,
                  const double *expected) {
    hsp_rows *rows = load(path);
    assert_int_equal(hsp_rows_first_index(rows, HSP_AXIS_ROWS),
                     hsp_even_start(height, world.ranks, world.rank));
    assert_int_equal(hsp_rows_first_index(rows, HSP_AXIS_COLUMNS),
                     hsp_even_start(width, world.ranks, world.rank));
    assert_int_equal(hsp_rows_global_entries(rows), entries);
    check_dense(rows, height, width, expected);
    hsp_rows_destroy(rows);
}

static void check_and_free(hsp_rows *rows, int k, double *values, const double *expected) {
    const int64_t first = hsp_rows_first_index(rows, HSP_AXIS_ROWS) * k;
    for (int64_t i = 0; i < hsp_rows_local_size(rows, HSP_AXIS_ROWS) * k; i++) {
        assert_int_equal(hsp_bits(values[i]), hsp_bits(expected[first + i]));
    }
    free(values);
    hsp_rows_destroy(rows);
}

void check_vectors(const char *path, int64_t length, int k, const double *expected) {
    hsp_rows *rows = empty_rows(length);
    int count;
    double *values;
    assert_ok(hsp_rows_read_vectors(rows, HSP_AXIS_ROWS, path, &count, &values));
    assert_int_equal(count, k);
    check_and_free(rows, k, values, expected);
}

void check_stored_rhs(const char *path, int k, const double *expected) {
    hsp_rows *rows = load(path);
    int count;
    double *values;
    assert_ok(hsp_rows_stored_rhs(rows, &count, &values));
    assert_int_equal(count, k);
    check_and_free(rows, k, values, expected);
}

static void check_refusal(hsp_status status, const char *path, const char *phrase) {
    assert_fails(status, HSP_ERROR_INPUT, phrase);
    assert_fails(status, HSP_ERROR_INPUT, "; ");
    assert_int_equal(strncmp(hsp_last_error(), path, strlen(path)), 0);
}

void check_refused(const char *path, const char *phrase) {
    hsp_rows *rows;
    check_refusal(hsp_rows_load(world.context, path, &rows), path, phrase);
    assert_null(rows);
}

void check_vectors_refused(const char *path, int64_t length, const char *phrase) {
    hsp_rows *rows = empty_rows(length);
    int k;
    double *values;
    check_refusal(hsp_rows_read_vectors(rows, HSP_AXIS_ROWS, path, &k, &values), path, phrase);
    assert_null(values);
    hsp_rows_destroy(rows);
}
