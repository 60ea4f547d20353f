#include "rows/input/arrays.h"

#include "rows/assembly/assemble.h"

#include <inttypes.h>

hsp_status hsp_refuse_entry(const hsp_slab *slab, int64_t row, int64_t column) {
    return hsp_fail(HSP_ERROR_INPUT,
                    "entry (%" PRId64 ", %" PRId64 ") lies outside the %" PRId64 " x %" PRId64
                    " matrix; indices are global and count from 0",
                    row, column, slab->global_rows, slab->global_columns);
}

hsp_status hsp_finish_route(hsp_rows *rows, int64_t inputs, const double *values) {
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
