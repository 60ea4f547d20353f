/* What follows from a header alone. */
#include "io/reader/file_format.h"

#include <inttypes.h>

/* Rows and columns cost memory even if they are empty, so a tiny file with a wrong header could ask
 * for any amount. Each size may therefore be at most UNVOUCHED_SIZE, plus SIZE_PER_ENTRY for each
 * entry. The entries can vouch for the sizes, because they are counted before the sizes are
 * used. */
enum {
    UNVOUCHED_SIZE = 30000000,
    SIZE_PER_ENTRY = 16
};

void hsp_set_dense_shape(hsp_shape *shape, int64_t rows, int64_t columns, hsp_entry_order order) {
    shape->rows = rows;
    shape->columns = columns;
    shape->order = order;
    if ((double)rows * (double)columns > 0x1p60) {
        shape->entries = INT64_C(1) << 60;
    } else if (shape->symmetry == HSP_GENERAL) {
        shape->entries = rows * columns;
    } else {
        shape->entries = rows * (columns + shape->symmetry) / 2;
    }
}

double hsp_mirrored_entries(const hsp_shape *shape) {
    const bool mirrored = shape->symmetry != HSP_GENERAL && shape->entries > shape->rows;
    return (double)shape->entries + (mirrored ? (double)(shape->entries - shape->rows) : 0);
}

double hsp_loading_bytes(const hsp_shape *shape) {
    return (double)shape->entries * sizeof(hsp_entry) + (double)shape->rows * sizeof(int64_t) +
           hsp_mirrored_entries(shape) * (sizeof(int64_t) + sizeof(double));
}

static hsp_status check_vouched(const hsp_shape *shape, double size) {
    if (size > UNVOUCHED_SIZE + SIZE_PER_ENTRY * (double)shape->entries) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a size of %" PRId64 " x %" PRId64 " is too large for %" PRId64
                        " entries (the limit is %d, and %d more for each entry), and would need "
                        "at least %.0f bytes; correct the header, or number the rows and columns "
                        "without gaps",
                        shape->rows, shape->columns, shape->entries, UNVOUCHED_SIZE, SIZE_PER_ENTRY,
                        size * sizeof(double));
    }
    return HSP_OK;
}

hsp_status hsp_check_shape(hsp_shape *shape, int64_t length) {
    if (shape->symmetry != HSP_GENERAL && shape->rows != shape->columns) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a %" PRId64 " x %" PRId64 " matrix is not square, so it can have no "
                        "symmetry; correct the sizes, or call it general",
                        shape->rows, shape->columns);
    }
    if (length == HSP_ANY_MATRIX) {
        HSP_TRY(check_vouched(shape, (double)shape->rows));
        return check_vouched(shape, (double)shape->columns);
    }
    shape->transposed = shape->rows == 1 && shape->columns == length && length != 1;
    if (shape->transposed) {
        return HSP_OK;
    }
    if (shape->rows != length) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the vector has length %" PRId64 ", and the matrix needs %" PRId64
                        "; give a file with one row for each",
                        shape->rows, length);
    }
    if (shape->columns < 1 || shape->columns > UNVOUCHED_SIZE) {
        return hsp_fail(
            HSP_ERROR_INPUT,
            "the file holds %" PRId64 " vectors, which need %.0f bytes; give from 1 to %d",
            shape->columns, (double)shape->rows * (double)shape->columns * sizeof(double),
            UNVOUCHED_SIZE);
    }
    return check_vouched(shape, (double)shape->rows * (double)(shape->columns - 1));
}

hsp_status hsp_check_diagonal(hsp_symmetry symmetry, const hsp_entry *entry) {
    if (symmetry == HSP_SKEW && entry->row == entry->column && entry->value != 0) {
        return hsp_fail(HSP_ERROR_INPUT, "a skew-symmetric matrix has zeros on its diagonal; "
                                         "remove this entry, or store the matrix as general");
    }
    return HSP_OK;
}

/* The first row that is stored in a column. */
static int64_t top_row(const hsp_shape *shape, int64_t column) {
    return shape->symmetry == HSP_GENERAL ? 0 : column + (shape->symmetry == HSP_SKEW);
}

static void place_by_columns(const hsp_shape *shape, int64_t before, hsp_entries *batch) {
    int64_t column = shape->symmetry == HSP_GENERAL ? before / shape->rows : 0;
    int64_t row = top_row(shape, column) + before - column * shape->rows;
    for (int64_t i = 0; i < batch->count; i++, row++) {
        while (row >= shape->rows) {
            column++;
            row += top_row(shape, column) - shape->rows;
        }
        batch->items[i].row = row;
        batch->items[i].column = column;
    }
}

void hsp_place_entries(const hsp_shape *shape, int64_t before, hsp_entries *batch) {
    if (shape->order == HSP_BY_COLUMNS && batch->count > 0) {
        place_by_columns(shape, before, batch);
    }
    for (int64_t i = 0; shape->order == HSP_BY_ROWS && i < batch->count; i++) {
        batch->items[i].row = (before + i) / shape->columns;
        batch->items[i].column = (before + i) % shape->columns;
    }
    if (shape->transposed) {
        hsp_entries_transpose(batch);
    }
}
