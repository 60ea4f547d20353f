/* METIS's partition file: one part number per line. It is read as any vector is. */
#include "base/arithmetic.h"
#include "rows/common.h"
#include "rows/output/write.h"
#include "rows/renumber/renumber.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* A file whose last parts are empty is accepted only if the matrix has fewer rows per part than
 * this. On so small a matrix, a partitioner may well have left them empty. */
enum {
    ROWS_THAT_FILL_A_PART = 16
};

static hsp_status take_numbers(const hsp_rows *rows, const char *path, int k, const double *values,
                               int64_t *row_parts) {
    if (k != 1) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s: there are %d numbers per row, and a partition has one", path, k);
    }
    const int64_t *original = rows->axes[HSP_AXIS_ROWS].original;
    for (int64_t row = 0; row < rows->slab.rows; row++) {
        const double value = values[row];
        if (!(value >= 0 && value < HSP_MOST_PARTS && value == floor(value))) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "%s: number %" PRId64 " is not a part; parts are whole numbers from 0",
                            path, 1 + (original ? original[row] : rows->slab.first_row + row));
        }
        row_parts[row] = (int64_t)value;
    }
    return HSP_OK;
}

/* A file made for fewer ranks would silently leave some idle. */
static hsp_status check_range(const hsp_rows *rows, const char *path, int parts,
                              const int64_t *row_parts) {
    int64_t lowest = HSP_MOST_PARTS;
    int64_t highest = 0;
    for (int64_t row = 0; row < rows->slab.rows; row++) {
        lowest = HSP_MIN(lowest, row_parts[row]);
        highest = HSP_MAX(highest, row_parts[row]);
    }
    lowest = -hsp_team_max(&rows->context->team, -lowest);
    highest = hsp_team_max(&rows->context->team, highest);
    HSP_TRY(hsp_team_check(&rows->context->team, 0));
    if (lowest == 1 && highest == parts) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s: the parts go from 1 to %d, and must count from 0; subtract 1", path,
                        parts);
    }
    const bool could_fill = rows->slab.global_rows / parts >= ROWS_THAT_FILL_A_PART;
    if (highest >= parts || (highest < parts - 1 && could_fill)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s: the partition has %" PRId64 " part%s, not %d; use one rank per part, "
                        "or partition again",
                        path, highest + 1, highest > 0 ? "s" : "", parts);
    }
    return HSP_OK;
}

hsp_status hsp_read_parts(const hsp_rows *rows, const char *path, int parts, int64_t *row_parts) {
    int k;
    double *values;
    HSP_TRY(hsp_rows_read_vectors(rows, HSP_AXIS_ROWS, path, &k, &values));
    const hsp_status status = take_numbers(rows, path, k, values, row_parts);
    free(values);
    HSP_TRY(hsp_agree(&rows->context->team, status));
    return check_range(rows, path, parts, row_parts);
}

static char *print_parts(const void *data, int64_t first, int64_t last, char *bytes) {
    const int64_t *parts = data;
    for (int64_t row = first; row < last; row++) {
        bytes = hsp_print_integer(bytes, parts[row], '\n');
    }
    return bytes;
}

static hsp_status write_in_callers_order(const hsp_rows *rows, const char *path,
                                         const int64_t *row_parts, hsp_arena *arena) {
    const hsp_team *team = &rows->context->team;
    const int64_t *range = hsp_original_starts(rows, HSP_AXIS_ROWS) + team->rank;
    int64_t *parts = HSP_ARRAY(arena, int64_t, range[1] - range[0]);
    HSP_TRY(hsp_agree(team, arena->status));
    HSP_TRY(hsp_move_items(rows, HSP_AXIS_ROWS, false, row_parts, parts, sizeof *parts));
    hsp_output_format format;
    HSP_TRY(hsp_agree_on_format(team, path, HSP_WRITE_PARTITION, 0, &format));
    hsp_writer writer;
    HSP_TRY(hsp_writer_open(&writer, team, path, format.packing));
    if (format.encoding == HSP_AS_MARKET) {
        hsp_write_market_array_header(&writer, rows->slab.global_rows, 1);
    }
    hsp_write_items(&writer, print_parts, parts, range[1] - range[0]);
    return hsp_writer_close(&writer);
}

hsp_status hsp_write_parts(const hsp_rows *rows, const char *path, const int64_t *row_parts) {
    hsp_arena arena = {0};
    const hsp_status status = write_in_callers_order(rows, path, row_parts, &arena);
    hsp_arena_release(&arena);
    return status;
}
