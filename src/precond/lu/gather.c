#include "precond/lu/gather.h"

hsp_status hsp_plan_gather(const hsp_team *team, int64_t count, hsp_arena *arena,
                           hsp_exchange_plan *plan) {
    int64_t *counts = HSP_ZEROS(arena, int64_t, team->size);
    HSP_TRY(hsp_agree(team, arena->status));
    counts[0] = count;
    return hsp_plan_exchange(team, counts, arena, plan);
}

static void take_arrays(hsp_triplets *triplets, hsp_arena *arena, int64_t count) {
    triplets->rows = HSP_ARRAY(arena, int32_t, count);
    triplets->columns = HSP_ARRAY(arena, int32_t, count);
    triplets->values = HSP_ARRAY(arena, double, count);
}

/* Appends the local part of the split, or the remote one, from the device. */
static hsp_status append_part(const hsp_split *split, bool remote, const double *part_values,
                              hsp_arena *arena, hsp_triplets *own) {
    hsp_device *device = split->pool.device;
    const hsp_csr *csr = remote ? &split->remote.csr : &split->local;
    const int32_t *offsets = NULL;
    const int32_t *columns = NULL;
    const int32_t *boundary = NULL;
    const double *values = NULL;
    if (csr->entries == 0) {
        return HSP_OK;
    }
    HSP_TRY(HSP_FETCH(device, arena, csr->offsets, (int64_t)csr->rows + 1, &offsets));
    HSP_TRY(HSP_FETCH(device, arena, csr->columns, csr->entries, &columns));
    HSP_TRY(HSP_FETCH(device, arena, part_values, csr->entries, &values));
    HSP_TRY(remote ? HSP_FETCH(device, arena, split->remote.row_map, csr->rows, &boundary)
                   : HSP_OK);
    for (int32_t i = 0; i < csr->rows; i++) {
        const int64_t row = split->first_row + (boundary ? boundary[i] : i);
        for (int32_t entry = offsets[i]; entry < offsets[i + 1]; entry++) {
            const int64_t column =
                remote ? split->ghosts[columns[entry]] : split->first_column + columns[entry];
            if (!own->symmetric || column <= row) {
                own->rows[own->count] = (int32_t)row + 1;
                own->columns[own->count] = (int32_t)column + 1;
                own->values[own->count++] = values[entry];
            }
        }
    }
    return HSP_OK;
}

static hsp_status list_own_entries(const hsp_operator *matrix, hsp_arena *arena,
                                   hsp_triplets *own) {
    const hsp_split *split = &matrix->split;
    HSP_SCRATCH_POOL(scratch, matrix->context->device);
    hsp_split_values values = {0};
    HSP_TRY(hsp_operator_recall(matrix, &scratch, &values));
    take_arrays(own, arena, (int64_t)split->local.entries + split->remote.csr.entries);
    HSP_TRY(arena->status);
    HSP_TRY(append_part(split, false, values.local, arena, own));
    return append_part(split, true, values.remote, arena, own);
}

static hsp_status gather(const hsp_operator *matrix, hsp_arena *work, hsp_arena *arena,
                         hsp_triplets *whole) {
    const hsp_team *team = &matrix->context->team;
    hsp_triplets own = {.symmetric = whole->symmetric};
    hsp_exchange_plan plan;
    HSP_TRY(hsp_agree(team, list_own_entries(matrix, work, &own)));
    HSP_TRY(hsp_plan_gather(team, own.count, work, &plan));
    if (whole->values == NULL) {
        whole->size = (int32_t)matrix->split.global_rows;
        whole->count = hsp_peers_total(&plan.receive);
        take_arrays(whole, arena, whole->count);
        HSP_TRY(hsp_agree(team, arena->status));
        HSP_TRY(hsp_deliver(team, &plan, own.rows, whole->rows, sizeof *own.rows));
        HSP_TRY(hsp_deliver(team, &plan, own.columns, whole->columns, sizeof *own.columns));
    }
    return hsp_deliver(team, &plan, own.values, whole->values, sizeof *own.values);
}

hsp_status hsp_gather_triplets(const hsp_operator *matrix, hsp_arena *arena, hsp_triplets *whole) {
    hsp_arena work = {0};
    const hsp_status status = gather(matrix, &work, arena, whole);
    hsp_team_release(&matrix->context->team, &work);
    return status;
}
