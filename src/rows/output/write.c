/* Writes rows and vectors in the caller's numbering, in the format that the extension names. */
#include "rows/output/write.h"

#include "base/arithmetic.h"
#include "comm/entry.h"
#include "rows/assembly/assemble.h"
#include "rows/assembly/deal.h"
#include "rows/common.h"

static hsp_status check_path(const hsp_team *team, const char *path) {
    return hsp_agree(team, path ? HSP_OK : hsp_fail(HSP_ERROR_INPUT, "the path is NULL"));
}

hsp_status hsp_agree_on_format(const hsp_team *team, const char *path, hsp_file_use use,
                               int64_t largest, hsp_output_format *format) {
    HSP_TRY(check_path(team, path));
    *format = (hsp_output_format){0};
    HSP_TRY(hsp_agree(team, team->rank == 0 ? hsp_format_of_name(path, use, format) : HSP_OK));
    HSP_TRY(hsp_team_broadcast(team, format, sizeof *format, 0));
    if (format->widths.index_bytes == 4 && largest > INT32_MAX) {
        return hsp_fail(HSP_ERROR_INPUT, "%s: the sizes exceed 32 bits; use .petsc-int64", path);
    }
    return HSP_OK;
}

static int64_t original_index(const hsp_rows *rows, hsp_axis axis, int64_t index) {
    const int64_t *original = rows->axes[axis].original;
    return original ? original[index - hsp_rows_first_index(rows, axis)] : index;
}

/* Lists the transpose, with the caller's numbers for what were rows. */
static hsp_status list_transpose(const hsp_rows *rows, hsp_entries *list) {
    const hsp_slab *slab = &rows->slab;
    HSP_TRY(hsp_entries_reserve(list, slab->offsets[slab->rows]));
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t original = original_index(rows, HSP_AXIS_ROWS, slab->first_row + row);
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            list->items[list->count++] =
                (hsp_entry){slab->columns[entry], original, slab->values[entry]};
        }
    }
    return HSP_OK;
}

/* Builds the slab that this rank had before partitioning, in the caller's numbering. Only the owner
 * of a column knows its original index. So each entry is first sent to that rank, as an entry of
 * the transpose, and from there to the rank that originally had its row. */
static hsp_status restore(const hsp_rows *rows, hsp_entries lists[2], hsp_arena *arena,
                          hsp_slab *slab) {
    const hsp_team *team = &rows->context->team;
    HSP_TRY(hsp_agree(team, list_transpose(rows, &lists[0])));
    hsp_dealer dealer = {.team = team, .starts = rows->axes[HSP_AXIS_COLUMNS].starts};
    HSP_TRY(hsp_deal(&dealer, &lists[0], &lists[1]));
    for (int64_t i = 0; i < lists[1].count; i++) {
        lists[1].items[i].row = original_index(rows, HSP_AXIS_COLUMNS, lists[1].items[i].row);
    }
    hsp_entries_transpose(&lists[1]);
    dealer.starts = hsp_original_starts(rows, HSP_AXIS_ROWS);
    HSP_TRY(hsp_deal(&dealer, &lists[1], &lists[0]));
    slab->first_row = dealer.starts[team->rank];
    slab->rows = dealer.starts[team->rank + 1] - slab->first_row;
    return hsp_agree(team, hsp_assemble(&lists[0], HSP_GENERAL, arena, slab));
}

static hsp_status write_matrix(const hsp_rows *rows, const char *path, hsp_entries lists[2],
                               hsp_arena *arena) {
    const hsp_team *team = &rows->context->team;
    hsp_slab slab = rows->slab;
    const int64_t size = HSP_MAX(slab.global_rows, slab.global_columns);
    const int64_t largest = HSP_MAX(size, rows->global_entries);
    hsp_output_format format;
    HSP_TRY(hsp_agree_on_format(team, path, HSP_WRITE_MATRIX, largest, &format));
    if (rows->axes[HSP_AXIS_ROWS].original_starts || rows->axes[HSP_AXIS_COLUMNS].original_starts) {
        HSP_TRY(restore(rows, lists, arena, &slab));
    }
    const hsp_vector_slab rhs = {slab.global_rows, slab.first_row, slab.rows, rows->rhs_count,
                                 rows->rhs};
    HSP_TRY(hsp_agree(team, hsp_check_entries_fit(path, format, &slab)));
    HSP_TRY(hsp_agree(team, hsp_check_vectors_fit(path, format, &rhs)));
    hsp_writer writer;
    HSP_TRY(hsp_writer_open(&writer, team, path, format.packing));
    if (format.encoding == HSP_AS_MARKET) {
        hsp_write_market_matrix(&writer, &slab, rows->global_entries);
    } else if (format.encoding == HSP_AS_PLAIN_TEXT) {
        hsp_write_triplets(&writer, format.separator, &slab);
    } else if (format.encoding == HSP_AS_NUMPY) {
        hsp_write_scipy_matrix(&writer, &slab, rows->global_entries);
        if (rhs.k > 0) {
            hsp_write_numpy_vectors(&writer, "b.npy", &rhs);
        }
    } else {
        hsp_write_petsc_matrix(&writer, format.widths, &slab, rows->global_entries);
        hsp_write_petsc_vectors(&writer, format.widths, &rhs);
    }
    return hsp_writer_close(&writer);
}

hsp_status hsp_rows_write(const hsp_rows *rows, const char *path) {
    HSP_ENTER(rows);
    hsp_entries lists[2] = {0};
    hsp_arena arena = {0};
    const hsp_status status = write_matrix(rows, path, lists, &arena);
    hsp_entries_release(&lists[0]);
    hsp_entries_release(&lists[1]);
    hsp_arena_release(&arena);
    return status;
}

static hsp_status write_vectors(const hsp_rows *rows, hsp_axis axis, const char *path, int k,
                                const double *values, hsp_arena *arena) {
    const hsp_team *team = &rows->context->team;
    const int64_t *range = hsp_original_starts(rows, axis) + team->rank;
    hsp_vector_slab vectors = {hsp_rows_global_size(rows, axis), range[0], range[1] - range[0], k,
                               NULL};
    hsp_output_format format;
    HSP_TRY(hsp_agree_on_format(team, path, HSP_WRITE_VECTORS, vectors.global_rows, &format));
    if (!hsp_team_all(team, hsp_team_max(team, k) == k && k >= 1)) {
        return hsp_fail(HSP_ERROR_INPUT, "k must be at least 1, and the same on every rank");
    }
    const int64_t count = vectors.rows * k;
    double *original = HSP_ARRAY(arena, double, count);
    HSP_TRY(hsp_agree(team, arena->status));
    HSP_TRY(hsp_rows_from_partition(rows, axis, k, values, original));
    vectors.values = original;
    HSP_TRY(hsp_agree(team, hsp_check_vectors_fit(path, format, &vectors)));

    hsp_writer writer;
    HSP_TRY(hsp_writer_open(&writer, team, path, format.packing));
    if (format.encoding == HSP_AS_MARKET) {
        hsp_write_market_vectors(&writer, &vectors);
    } else if (format.encoding == HSP_AS_PLAIN_TEXT) {
        hsp_write_plain_vectors(&writer, format.separator, &vectors);
    } else if (format.encoding == HSP_AS_NUMPY) {
        /* That is the name which numpy.savez gives to an array without one. */
        hsp_write_numpy_vectors(&writer, format.packing == HSP_ZIP ? "arr_0.npy" : NULL, &vectors);
    } else {
        hsp_write_petsc_vectors(&writer, format.widths, &vectors);
    }
    return hsp_writer_close(&writer);
}

hsp_status hsp_rows_write_vectors(const hsp_rows *rows, hsp_axis axis, const char *path, int k,
                                  const double *values) {
    HSP_ENTER(rows);
    hsp_arena arena = {0};
    const hsp_status status = write_vectors(rows, axis, path, k, values, &arena);
    hsp_arena_release(&arena);
    return status;
}

hsp_status hsp_check_output(hsp_context *context, const char *path) {
    HSP_ENTER(context);
    const hsp_team *team = &context->team;
    HSP_TRY(check_path(team, path));
    return hsp_agree(team, team->rank == 0 ? hsp_output_check(path) : HSP_OK);
}
