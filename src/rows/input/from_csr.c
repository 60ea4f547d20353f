/* Rows from the caller's CSR arrays. */
#include "base/arithmetic.h"
#include "comm/entry.h"
#include "rows/input/arrays.h"

#include <inttypes.h>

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
    HSP_TRY(slab->rows > 0 ? check_offsets(&rows->context->team, slab->rows, offsets) : HSP_OK);
    const int64_t count = slab->rows > 0 ? offsets[slab->rows] : 0;
    HSP_TRY(hsp_check_given(&rows->context->team, count, columns && values));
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
        return hsp_refuse_entry(slab, slab->first_row + row, columns[stray]);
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
    const int64_t count = rows->slab.offsets[rows->slab.rows];
    int64_t *counts = HSP_ZEROS(&rows->arena, int64_t, team->size);
    HSP_TRY(hsp_agree(team, counts ? hsp_route_create(NULL, &rows->route) : HSP_ERROR_MEMORY));
    counts[team->rank] = count;
    HSP_TRY(hsp_plan_exchange(team, counts, &rows->route->arena, &rows->route->plan));
#pragma omp parallel for
    for (int64_t entry = 0; entry < count; entry++) {
        rows->slab.values[entry] = (double)entry;
    }
    return hsp_finish_route(rows, count, values);
}

hsp_status hsp_rows_from_csr(hsp_context *context, int64_t local_rows, int64_t local_columns,
                             const int64_t *offsets, const int64_t *columns, const double *values,
                             hsp_rows **rows) {
    HSP_REQUIRE(rows);
    *rows = NULL;
    HSP_ENTER(context);
    HSP_TRY(hsp_rows_create(context, local_rows, local_columns, rows));
    return hsp_keep_rows(fill_from_csr(*rows, offsets, columns, values), rows);
}
