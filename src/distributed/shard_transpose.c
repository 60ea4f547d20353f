/* The transpose of a shard. kernels/loops/shard_transpose.h describes the way. */
#include "kernels/loops/shard_transpose.h"

#include "base/sort.h"
#include "distributed/shard.h"

/* The entries in other ranks' columns, in the order of their rows. */
typedef struct leaving {
    int32_t count;
    const int32_t *entries; /* on the host */
    const int32_t *columns;
} leaving;

/* Also sets the row of each entry. */
static hsp_status find_leaving(const hsp_shard *shard, int32_t *rows, hsp_store *scratch,
                               leaving *found) {
    hsp_device *device = scratch->pool.device;
    const hsp_csr *a = &shard->blocks.csr;
    hsp_subset set;
    HSP_TRY(hsp_subset_start(&scratch->pool, a->entries, &set));
    HSP_FOR_LANES(device, mark_leaving_entries, a->rows, hsp_mean_length(a), .a = *a,
                  .columns = shard->columns.numbering, .rows = rows, .leaving = set);
    if (hsp_ghost_count(&shard->columns) == 0) {
        return HSP_OK;
    }
    HSP_TRY(hsp_subset_finish(device, &set));
    const int32_t *entries = hsp_subset_list(&scratch->pool, set);
    int32_t *columns = HSP_TAKE(&scratch->pool, int32_t, set.count);
    HSP_TRY(scratch->pool.status);
    hsp_pick_items(device, a->columns, entries, set.count, sizeof *columns, columns);
    found->count = set.count;
    HSP_TRY(HSP_FETCH(device, &scratch->arena, entries, set.count, &found->entries));
    return HSP_FETCH(device, &scratch->arena, columns, set.count, &found->columns);
}

static int owner_of(const hsp_index_map *map, int32_t column) {
    return hsp_owner(map->starts, map->channel.team->size,
                     map->ghosts[ghost_index(&map->numbering, column)]);
}

static hsp_status open_entries(hsp_channel *entries, hsp_store *store, const hsp_shard *shard,
                               int32_t *rows) {
    const hsp_team *team = hsp_shard_team(shard);
    HSP_SCRATCH_STORE(scratch, store->pool.device);
    leaving found = {0};
    HSP_TRY(hsp_agree(team, find_leaving(shard, rows, &scratch, &found)));
    int64_t *counts = HSP_ZEROS(&scratch.arena, int64_t, team->size);
    int64_t *next = HSP_ZEROS(&scratch.arena, int64_t, team->size + 1);
    int32_t *sent = HSP_ARRAY(&scratch.arena, int32_t, found.count);
    HSP_TRY(hsp_agree(team, scratch.arena.status));
    for (int32_t i = 0; i < found.count; i++) {
        const int owner = owner_of(&shard->columns, found.columns[i]);
        next[owner + 1] = ++counts[owner];
    }
    hsp_lengths_to_offsets(next, team->size);
    for (int32_t i = 0; i < found.count; i++) {
        sent[next[owner_of(&shard->columns, found.columns[i])]++] = found.entries[i];
    }
    hsp_exchange_plan plan;
    HSP_TRY(hsp_plan_exchange(team, counts, &store->arena, &plan));
    return hsp_channel_open(entries, store, team, plan, sent, shard->blocks.csr.entries);
}

/* Sends the row or the column of each leaving entry, as a global index. */
static hsp_status send_indices(const hsp_channel *entries, hsp_numbering numbering,
                               const int32_t *locals, hsp_pool *scratch, const int64_t **arrived) {
    int64_t *outgoing = HSP_TAKE(scratch, int64_t, entries->outgoing);
    int64_t *incoming = HSP_TAKE(scratch, int64_t, hsp_channel_incoming(entries));
    HSP_TRY(hsp_agree(entries->team, scratch->status));
    HSP_FOR(entries->device, globalize_indices, entries->outgoing, .numbering = numbering,
            .locals = locals, .places = entries->sent, .globals = outgoing);
    *arrived = incoming;
    return hsp_channel_deliver(entries, outgoing, incoming, sizeof *outgoing);
}

static hsp_status sort_by_column(hsp_transpose *transpose, hsp_pool *pool, const hsp_shard *shard,
                                 hsp_extended_entries list) {
    hsp_device *device = pool->device;
    const hsp_numbering *new_columns = &transpose->shard.columns.numbering;
    const int32_t rows = shard->columns.numbering.own;
    const int32_t listed = list.own + hsp_channel_incoming(&transpose->entries);
    const int32_t count = listed - transpose->entries.outgoing;
    HSP_SCRATCH_POOL(scratch, device);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, listed);
    HSP_TRY(scratch.status);
    HSP_FOR(device, key_entries, listed, .list = list, .columns = shard->columns.numbering,
            .keys = keys);
    HSP_TRY(
        hsp_sort_on_device(device, (hsp_sort){.keys = keys,
                                              .count = listed,
                                              .first_bit = HSP_PLACE_BITS,
                                              .end_bit = HSP_PLACE_BITS + hsp_bit_length(rows)}));
    int32_t *offsets = HSP_TAKE(pool, int32_t, rows + 1);
    int32_t *columns = HSP_TAKE(pool, int32_t, count);
    int32_t *sources = HSP_TAKE(pool, int32_t, count);
    HSP_TRY(pool->status);
    HSP_FOR(device, find_row_starts, rows + 1, .keys = keys, .count = listed, .offsets = offsets);
    HSP_FOR(device, transpose_pattern, count, .list = list, .keys = keys, .rows = *new_columns,
            .sources = sources, .columns = columns);
    transpose->shard.blocks.csr = (hsp_csr){rows, new_columns->size, count, offsets, columns, NULL};
    transpose->sources = sources;
    return HSP_OK;
}

hsp_status hsp_shard_transpose(hsp_transpose *transpose, hsp_store *store, const hsp_shard *shard) {
    const hsp_team *team = hsp_shard_team(shard);
    const hsp_bsr *a = &shard->blocks;
    const hsp_channel *entries = &transpose->entries;
    *transpose = (hsp_transpose){.shard = {.blocks = {.height = a->breadth, .breadth = a->height},
                                           .row_starts = shard->columns.starts}};
    HSP_SCRATCH_POOL(scratch, store->pool.device);
    int32_t *rows = HSP_TAKE(&scratch, int32_t, a->csr.entries);
    HSP_TRY(hsp_agree(team, scratch.status));
    HSP_TRY(open_entries(&transpose->entries, store, shard, rows));

    const hsp_numbering own_rows = {.first = shard->row_starts[team->rank], .own = a->csr.rows};
    hsp_extended_entries list = {entries->lower, entries->own, rows, .own_columns = a->csr.columns};
    HSP_TRY(send_indices(entries, own_rows, rows, &scratch, &list.arrived_rows));
    HSP_TRY(send_indices(entries, shard->columns.numbering, a->csr.columns, &scratch,
                         &list.arrived_columns));
    HSP_TRY(hsp_index_map_create(&transpose->shard.columns, store, team, shard->row_starts,
                                 list.arrived_rows, hsp_channel_incoming(entries)));
    return hsp_agree(team, sort_by_column(transpose, &store->pool, shard, list));
}

hsp_status hsp_shard_transpose_values(hsp_transpose *transpose, const hsp_shard *shard,
                                      hsp_pool *pool) {
    const hsp_channel *entries = &transpose->entries;
    const size_t block_bytes = hsp_block_area(&shard->blocks) * sizeof(double);
    HSP_SCRATCH_POOL(scratch, pool->device);
    double *arrived = hsp_pool_take(&scratch, hsp_channel_incoming(entries), block_bytes);
    double *values = hsp_shard_take_values(&transpose->shard, pool);
    HSP_TRY(hsp_agree(entries->team, scratch.status ? scratch.status : pool->status));
    HSP_TRY(hsp_channel_send(entries, shard->blocks.csr.values, arrived, block_bytes));
    HSP_FOR_LANES(pool->device, transpose_blocks, transpose->shard.blocks.csr.entries,
                  hsp_block_area(&shard->blocks), .original = shard->blocks,
                  .lower = entries->lower, .arrived = arrived, .sources = transpose->sources,
                  .values = values);
    return HSP_OK;
}
