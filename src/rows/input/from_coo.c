/* Rows from the caller's lists of entries. */
#include "base/arithmetic.h"
#include "comm/entry.h"
#include "rows/assembly/assemble.h"
#include "rows/assembly/deal.h"
#include "rows/input/arrays.h"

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
    return stray < count ? hsp_refuse_entry(slab, row_indices[stray], column_indices[stray])
                         : HSP_OK;
}

/* Leaves the slab as hsp_finish_route wants it. */
static hsp_status route_coo(hsp_rows *rows, hsp_entries *batch, hsp_entries *received) {
    const hsp_team *team = &rows->context->team;
    HSP_TRY(hsp_agree(team, hsp_route_create(NULL, &rows->route)));
    const hsp_dealer dealer = {team, rows->axes[HSP_AXIS_ROWS].starts, .route = rows->route};
    HSP_TRY(hsp_deal(&dealer, batch, received));
#pragma omp parallel for
    for (int64_t i = 0; i < received->count; i++) {
        received->items[i].value = (double)i;
    }
    return hsp_agree(team, hsp_scatter_entries(received, HSP_GENERAL, &rows->arena, &rows->slab));
}

static hsp_status fill_from_coo(hsp_rows *rows, int64_t count, const int64_t *row_indices,
                                const int64_t *column_indices, const double *values) {
    const hsp_team *team = &rows->context->team;
    HSP_TRY(hsp_agree(team, hsp_check_given(team, count, row_indices && column_indices && values)));
    hsp_entries batch = {0};
    hsp_entries received = {0};
    hsp_status status = hsp_agree(team, list_coo(rows, count, row_indices, column_indices, &batch));
    if (status == HSP_OK) {
        status = route_coo(rows, &batch, &received);
    }
    hsp_entries_release(&batch);
    hsp_entries_release(&received);
    HSP_TRY(status);
    return hsp_finish_route(rows, count, values);
}

hsp_status hsp_rows_from_coo(hsp_context *context, int64_t local_rows, int64_t local_columns,
                             int64_t count, const int64_t *row_indices,
                             const int64_t *column_indices, const double *values, hsp_rows **rows) {
    HSP_REQUIRE(rows);
    *rows = NULL;
    HSP_ENTER(context);
    HSP_TRY(hsp_rows_create(context, local_rows, local_columns, rows));
    return hsp_keep_rows(fill_from_coo(*rows, count, row_indices, column_indices, values), rows);
}
