/* Rows from the caller's CSR or COO arrays. */
#include "rows/input/assemble.h"
#include "rows/input/common.h"
#include "rows/input/deal.h"

#include "base/arithmetic.h"

#include <inttypes.h>

static hsp_status check_count(const hsp_team *team, int64_t count, bool has_arrays) {
    if (count < 0 || count > HSP_LOCAL_LIMIT) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "rank %d gives %" PRId64 " entries, and a rank takes from 0 to %" PRId64,
                        team->rank, count, HSP_LOCAL_LIMIT);
    }
    if (count > 0 && !has_arrays) {
        return hsp_fail(HSP_ERROR_INPUT, "rank %d gives %" PRId64 " entries and a NULL array",
                        team->rank, count);
    }
    return HSP_OK;
}

static hsp_status refuse_entry(const hsp_slab *slab, int64_t row, int64_t column) {
    return hsp_fail(HSP_ERROR_INPUT,
                    "entry (%" PRId64 ", %" PRId64 ") lies outside the %" PRId64 " x %" PRId64
                    " matrix; indices are global and count from 0",
                    row, column, slab->global_rows, slab->global_columns);
}

/* The slab's values are the numbers of the items that the route delivers. The real values take
 * the route, as later ones will, so that both give the same bits. */
static hsp_status finish_route(hsp_rows *rows, int64_t inputs, const double *values) {
    const hsp_team *team = &rows->context->team;
    hsp_route *route = rows->route;
    hsp_slab *slab = &rows->slab;
    route->inputs = inputs;
    route->targets = HSP_ARRAY(&route->arena, int32_t, slab->offsets[slab->rows]);
    bool repeats;
    HSP_TRY(hsp_agree(team, route->targets ? hsp_sort_rows(slab, &repeats) : HSP_ERROR_MEMORY));
    hsp_merge_rows(slab, route->targets);
    route->outputs = slab->offsets[slab->rows];
    HSP_TRY(hsp_rows_seal(rows));

    hsp_arena_drop(&rows->arena, slab->values);
    const double *moved = NULL;
    HSP_TRY(hsp_route_follow(team, route, values, &rows->arena, &moved));
    slab->values = (double *)moved;
    return HSP_OK;
}

static hsp_status check_offsets(const hsp_team *team, int64_t rows, const int64_t *offsets) {
    if (offsets == NULL || offsets[0] != 0) {
        return hsp_fail(HSP_ERROR_INPUT, "the offsets of rank %d %s", team->rank,
                        offsets ? "do not begin with 0" : "are NULL");
    }
    for (int64_t row = 0; row < rows; row++) {
        if (offsets[row + 1] < offsets[row]) {
            return hsp_fail(HSP_ERROR_INPUT, "the offsets of rank %d fall at local row %" PRId64,
                            team->rank, row);
        }
    }
    return HSP_OK;
}

/* Checks and copies in one pass. */
static hsp_status copy_csr(hsp_rows *rows, const int64_t *offsets, const int64_t *columns,
                           const double *values, bool *ascending) {
    hsp_slab *slab = &rows->slab;
    HSP_TRY(check_offsets(&rows->context->team, slab->rows, offsets));
    const int64_t count = offsets[slab->rows];
    HSP_TRY(check_count(&rows->context->team, count, columns && values));
    slab->offsets = HSP_ZEROS(&rows->arena, int64_t, slab->rows + 1);
    slab->columns = HSP_ARRAY(&rows->arena, int64_t, count);
    slab->values = HSP_ARRAY(&rows->arena, double, count);
    HSP_TRY(rows->arena.status);

    const uint64_t width = (uint64_t)slab->global_columns;
    int64_t stray = count;
    bool ordered = true;
#pragma omp parallel for schedule(dynamic, 4096) reduction(min : stray) reduction(& : ordered)
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t end = offsets[row + 1];
        int64_t previous = -1;
        for (int64_t entry = offsets[row]; entry < end; entry++) {
            const int64_t column = columns[entry];
            stray = (uint64_t)column < width ? stray : HSP_MIN(stray, entry);
            ordered &= column > previous;
            previous = column;
            slab->columns[entry] = column;
            slab->values[entry] = values[entry];
        }
        slab->offsets[row + 1] = end;
    }
    *ascending = ordered;
    if (stray < count) {
        const int row = hsp_owner(offsets, (int)slab->rows, stray);
        return refuse_entry(slab, slab->first_row + row, columns[stray]);
    }
    return HSP_OK;
}

static hsp_status fill_from_csr(hsp_rows *rows, const int64_t *offsets, const int64_t *columns,
                                const double *values) {
    const hsp_team *team = &rows->context->team;
    bool ascending = true;
    HSP_TRY(hsp_agree(team, copy_csr(rows, offsets, columns, values, &ascending)));
    if (hsp_team_all(team, ascending)) {
        return hsp_rows_seal(rows);
    }
    const int64_t count = offsets[rows->slab.rows];
    int64_t *counts = HSP_ZEROS(&rows->arena, int64_t, team->size);
    HSP_TRY(hsp_agree(team, counts ? hsp_route_create(NULL, &rows->route) : HSP_ERROR_MEMORY));
    counts[team->rank] = count;
    HSP_TRY(hsp_mail_plan(team, counts, &rows->route->arena, &rows->route->mail));
#pragma omp parallel for
    for (int64_t entry = 0; entry < count; entry++) {
        rows->slab.values[entry] = (double)entry;
    }
    return finish_route(rows, count, values);
}

static hsp_status list_coo(const hsp_rows *rows, int64_t count, const int64_t *row_indices,
                           const int64_t *column_indices, hsp_entries *batch) {
    const hsp_slab *slab = &rows->slab;
    HSP_TRY(hsp_entries_reserve(batch, count));
    int64_t stray = count;
#pragma omp parallel for reduction(min : stray)
    for (int64_t i = 0; i < count; i++) {
        batch->items[i] = (hsp_entry){row_indices[i], column_indices[i], 0};
        if ((uint64_t)row_indices[i] >= (uint64_t)slab->global_rows ||
            (uint64_t)column_indices[i] >= (uint64_t)slab->global_columns) {
            stray = HSP_MIN(stray, i);
        }
    }
    batch->count = count;
    return stray < count ? refuse_entry(slab, row_indices[stray], column_indices[stray]) : HSP_OK;
}

/* Leaves the slab as finish_route wants it. */
static hsp_status route_coo(hsp_rows *rows, hsp_entries *batch, hsp_entries *pile) {
    const hsp_team *team = &rows->context->team;
    HSP_TRY(hsp_agree(team, hsp_route_create(NULL, &rows->route)));
    const hsp_dealer dealer = {team, rows->axes[HSP_AXIS_ROWS].starts, HSP_GENERAL, rows->route};
    HSP_TRY(hsp_deal(&dealer, batch, pile));
#pragma omp parallel for
    for (int64_t i = 0; i < pile->count; i++) {
        pile->items[i].value = (double)i;
    }
    return hsp_agree(team, hsp_scatter_entries(pile, HSP_GENERAL, &rows->arena, &rows->slab));
}

static hsp_status fill_from_coo(hsp_rows *rows, int64_t count, const int64_t *row_indices,
                                const int64_t *column_indices, const double *values) {
    const hsp_team *team = &rows->context->team;
    HSP_TRY(hsp_agree(team, check_count(team, count, row_indices && column_indices && values)));
    hsp_entries batch = {0};
    hsp_entries pile = {0};
    hsp_status status = hsp_agree(team, list_coo(rows, count, row_indices, column_indices, &batch));
    if (status == HSP_OK) {
        status = route_coo(rows, &batch, &pile);
    }
    hsp_entries_release(&batch);
    hsp_entries_release(&pile);
    HSP_TRY(status);
    return finish_route(rows, count, values);
}

hsp_status hsp_rows_from_csr(hsp_context *context, int64_t local_rows, int64_t local_columns,
                             const int64_t *offsets, const int64_t *columns, const double *values,
                             hsp_rows **rows) {
    static const int64_t no_rows[1] = {0};
    HSP_TRY(hsp_rows_create(context, local_rows, local_columns, rows));
    offsets = offsets == NULL && local_rows == 0 ? no_rows : offsets;
    return hsp_keep_rows(fill_from_csr(*rows, offsets, columns, values), rows);
}

hsp_status hsp_rows_from_coo(hsp_context *context, int64_t local_rows, int64_t local_columns,
                             int64_t count, const int64_t *row_indices,
                             const int64_t *column_indices, const double *values, hsp_rows **rows) {
    HSP_TRY(hsp_rows_create(context, local_rows, local_columns, rows));
    return hsp_keep_rows(fill_from_coo(*rows, count, row_indices, column_indices, values), rows);
}
