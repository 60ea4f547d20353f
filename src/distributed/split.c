#include "distributed/split.h"

#include "distributed/arrays.h"
#include "distributed/ranges.h"

static hsp_status split_pattern(hsp_split *split, const hsp_csr_arrays *arrays, hsp_csr whole) {
    hsp_pool *pool = &split->pool;
    hsp_submatrix *remote = &split->remote;
    HSP_TRY(hsp_read_pattern(arrays, split, &whole));
    if (remote->entries.count == 0) {
        hsp_subset_drop(pool, &remote->entries);
        split->local = whole;
        return HSP_OK;
    }
    const int32_t ghosts = remote->csr.width;
    HSP_TRY(hsp_submatrix_find_rows(pool, &whole, remote));
    HSP_TRY(hsp_submatrix_extract(pool, &whole, whole.width, remote, &split->local));
    remote->csr.width = ghosts;
    hsp_pool_drop(pool, whole.offsets);
    hsp_pool_drop(pool, whole.columns);
    return HSP_OK;
}

hsp_status hsp_split_start(hsp_split *split, const hsp_team *team, hsp_device *device,
                           int64_t local_rows, int64_t local_columns) {
    *split = (hsp_split){.pool = {device, .kind = HSP_CACHED}, .team = team};
    HSP_TRY(hsp_agree(team, hsp_check_share(team, local_rows, "rows")));
    HSP_TRY(hsp_agree(team, hsp_check_share(team, local_columns, "columns")));
    split->row_starts = HSP_ARRAY(&split->arena, int64_t, team->size + 1);
    split->column_starts = HSP_ARRAY(&split->arena, int64_t, team->size + 1);
    HSP_TRY(hsp_agree(team, split->arena.status));
    HSP_TRY(hsp_gather_starts(team, local_rows, split->row_starts));
    HSP_TRY(hsp_gather_starts(team, local_columns, split->column_starts));
    split->global_rows = split->row_starts[team->size];
    split->global_columns = split->column_starts[team->size];
    split->first_row = split->row_starts[team->rank];
    split->first_column = split->column_starts[team->rank];
    return HSP_OK;
}

hsp_status hsp_split_create(hsp_split *split, const hsp_team *team, hsp_device *device,
                            int64_t local_rows, int64_t local_columns,
                            const hsp_csr_arrays *arrays) {
    HSP_TRY(hsp_split_start(split, team, device, local_rows, local_columns));
    const hsp_csr sizes = {.rows = (int32_t)local_rows, .width = (int32_t)local_columns};
    return hsp_agree(team, split_pattern(split, arrays, sizes));
}

void hsp_split_release(hsp_split *split) {
    hsp_pool_release(&split->pool);
    hsp_arena_release(&split->arena);
}

hsp_status hsp_split_take_values(const hsp_split *split, const void *values, bool single,
                                 hsp_pool *scratch, hsp_split_values *result) {
    hsp_device *device = scratch->device;
    const int32_t entries = split->local.entries + split->remote.csr.entries;
    values = hsp_pool_reach(scratch, values, split->given, single ? sizeof(float) : sizeof(double));
    if (single || split->assembly.sources != NULL) {
        double *assembled = HSP_TAKE(scratch, double, entries);
        HSP_TRY(scratch->status);
        HSP_FOR(device, assemble_values, split->given, .assembly = split->assembly, .given = values,
                .single = single, .values = assembled);
        hsp_pool_drop(scratch, values);
        values = assembled;
    }
    *result = (hsp_split_values){.local = values};
    if (split->remote.csr.entries > 0 && split->own_first) {
        result->remote = result->local + split->local.entries;
    } else if (split->remote.csr.entries > 0) {
        double *local = HSP_TAKE(scratch, double, split->local.entries);
        double *remote = HSP_TAKE(scratch, double, split->remote.csr.entries);
        HSP_TRY(scratch->status);
        HSP_FOR(device, split_values, entries, .entries = split->remote.entries, .values = values,
                .of_members = remote, .of_others = local);
        hsp_pool_drop(scratch, values);
        *result = (hsp_split_values){local, remote};
    }
    return scratch->status;
}
