#include "distributed/transpose.h"

#include "base/sort.h"
#include "distributed/ranges.h"

static int owner_of(const hsp_split *split, int32_t ghost) {
    return hsp_owner(split->column_starts, split->team->size, split->ghosts[ghost]);
}

/* Lists the remote entries by their owners, and for each owner by rows. Sets the owners' counts. */
static hsp_status list_outgoing(const hsp_split *split, hsp_transposition *way, hsp_arena *arena,
                                int64_t *counts, hsp_sent_entry *outgoing) {
    hsp_device *device = split->pool.device;
    hsp_csr remote = split->remote.csr;
    const int32_t *row_map = NULL;
    int64_t *next = HSP_ZEROS(arena, int64_t, split->team->size + 1);
    way->sent = HSP_ARRAY(&way->arena, int32_t, remote.entries);
    HSP_TRY(arena->status ? arena->status : way->arena.status);
    if (remote.entries == 0) {
        return HSP_OK;
    }
    HSP_TRY(HSP_FETCH(device, arena, remote.offsets, remote.rows + 1, &remote.offsets));
    HSP_TRY(HSP_FETCH(device, arena, remote.columns, remote.entries, &remote.columns));
    HSP_TRY(HSP_FETCH(device, arena, split->remote.row_map, remote.rows, &row_map));
    for (int32_t entry = 0; entry < remote.entries; entry++) {
        const int owner = owner_of(split, remote.columns[entry]);
        next[owner + 1] = ++counts[owner];
    }
    hsp_lengths_to_offsets(next, split->team->size);
    for (int32_t row = 0; row < remote.rows; row++) {
        for (int32_t entry = remote.offsets[row]; entry < remote.offsets[row + 1]; entry++) {
            const int32_t ghost = remote.columns[entry];
            const int owner = owner_of(split, ghost);
            way->sent[next[owner]] = entry;
            outgoing[next[owner]++] =
                (hsp_sent_entry){split->first_row + row_map[row],
                                 split->ghosts[ghost] - split->column_starts[owner]};
        }
    }
    return HSP_OK;
}

/* Collective, and agreed. */
static hsp_status exchange_entries(const hsp_split *split, hsp_transposition *way, hsp_arena *arena,
                                   hsp_sent_entry **incoming) {
    const hsp_team *team = split->team;
    int64_t *counts = HSP_ZEROS(arena, int64_t, team->size);
    hsp_sent_entry *outgoing = HSP_ARRAY(arena, hsp_sent_entry, split->remote.csr.entries);
    HSP_TRY(hsp_agree(team, list_outgoing(split, way, arena, counts, outgoing)));
    HSP_TRY(hsp_plan_exchange(team, counts, &way->arena, &way->plan));
    const int64_t received = hsp_peers_total(&way->plan.receive);
    HSP_TRY(hsp_agree(team, hsp_check_share(team, split->local.entries + received, "entries")));
    *incoming = HSP_ARRAY(arena, hsp_sent_entry, received);
    HSP_TRY(hsp_agree(team, arena->status));
    way->list = (hsp_entry_list){(int32_t)hsp_items_below_rank(&way->plan.receive, team->rank),
                                 split->local.entries};
    way->entries = split->local.entries + (int32_t)received;
    return hsp_agree(team, hsp_deliver(team, &way->plan, outgoing, *incoming, sizeof *outgoing));
}

static hsp_status sort_by_column(const hsp_split *split, const hsp_sent_entry *incoming,
                                 hsp_transposition *way, hsp_pool *scratch,
                                 hsp_csr_arrays *arrays) {
    hsp_device *device = scratch->device;
    const hsp_csr *local = &split->local;
    const int32_t count = way->entries - local->entries;
    const hsp_sent_entry *received = hsp_pool_reach(scratch, incoming, count, sizeof *incoming);
    int64_t *keys = HSP_TAKE(scratch, int64_t, way->entries);
    int64_t *rows = HSP_TAKE(scratch, int64_t, way->entries);
    int64_t *offsets = HSP_TAKE(scratch, int64_t, local->width + 1);
    HSP_TRY(scratch->status);
    HSP_FOR(device, list_local_entries, hsp_stretches(local->entries), .a = *local,
            .first_row = split->first_row, .list = way->list, .keys = keys, .rows = rows);
    HSP_FOR(device, list_received_entries, count, .received = received, .list = way->list,
            .keys = keys, .rows = rows);
    HSP_TRY(hsp_sort_on_device(
        device, (hsp_sort){.keys = keys,
                           .count = way->entries,
                           .first_bit = HSP_PLACE_BITS,
                           .end_bit = HSP_PLACE_BITS + hsp_bit_length(local->width)}));
    way->sources = HSP_TAKE(&way->pool, int32_t, way->entries);
    HSP_TRY(way->pool.status);
    HSP_FOR(device, offsets_from_keys, local->width + 1, .keys = keys, .count = way->entries,
            .offsets = offsets);
    HSP_FOR(device, transpose_columns, way->entries, .rows = rows, .keys = keys,
            .sources = way->sources);
    hsp_pool_drop(scratch, rows);
    *arrays = (hsp_csr_arrays){.offsets = {offsets, .wide = true}, .columns = {keys, .wide = true}};
    return HSP_OK;
}

hsp_status hsp_transpose_pattern(const hsp_split *split, hsp_transposition *way, hsp_pool *scratch,
                                 hsp_csr_arrays *arrays) {
    *way = (hsp_transposition){.pool = {scratch->device, .kind = HSP_CACHED}};
    hsp_arena arena = {0};
    hsp_sent_entry *incoming = NULL;
    hsp_status status = exchange_entries(split, way, &arena, &incoming);
    if (status == HSP_OK) {
        status = hsp_agree(split->team, sort_by_column(split, incoming, way, scratch, arrays));
    }
    hsp_arena_release(&arena);
    return status;
}

static hsp_status move_values(const hsp_team *team, const hsp_transposition *way,
                              hsp_split_values values, hsp_arena *arena, hsp_pool *scratch,
                              const double **result) {
    hsp_device *device = scratch->device;
    const int64_t sent = hsp_peers_total(&way->plan.send);
    const int64_t count = hsp_peers_total(&way->plan.receive);
    double *outgoing = HSP_ARRAY(arena, double, sent);
    double *incoming = HSP_ARRAY(arena, double, count);
    const double *remote = NULL;
    HSP_TRY(hsp_agree(team, HSP_FETCH(device, arena, values.remote, sent, &remote)));
    for (int64_t item = 0; item < sent; item++) {
        outgoing[item] = remote[way->sent[item]];
    }
    HSP_TRY(hsp_agree(team, hsp_deliver(team, &way->plan, outgoing, incoming, sizeof *outgoing)));
    const double *received = hsp_pool_reach(scratch, incoming, count, sizeof *incoming);
    double *moved = HSP_TAKE(scratch, double, way->entries);
    HSP_TRY(hsp_agree(team, scratch->status));
    HSP_FOR(device, transpose_values, way->entries, .sources = way->sources, .list = way->list,
            .local = values.local, .received = received, .values = moved);
    *result = moved;
    return HSP_OK;
}

hsp_status hsp_transpose_values(const hsp_team *team, const hsp_transposition *way,
                                hsp_split_values values, hsp_pool *scratch, const double **result) {
    hsp_arena arena = {0};
    const hsp_status status = move_values(team, way, values, &arena, scratch, result);
    hsp_arena_release(&arena);
    return status;
}

void hsp_transposition_release(hsp_transposition *way) {
    hsp_pool_release(&way->pool);
    hsp_arena_release(&way->arena);
}
