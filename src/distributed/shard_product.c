/* The product of two shards, and the other ranks' rows that it needs. */
#include "distributed/shard.h"
#include "kernels/loops/arrays.h"

/* Lists the entries of the rows that other ranks want, and counts them for each rank. */
static hsp_status list_sent_entries(const hsp_csr *b, const hsp_channel *rows, hsp_store *scratch,
                                    int64_t *counts, int32_t **entries) {
    hsp_device *device = rows->device;
    const hsp_peers *peers = &rows->plan.send;
    if (peers->count == 0) {
        return hsp_store_status(scratch);
    }
    int64_t *starts = HSP_TAKE(&scratch->pool, int64_t, rows->outgoing + 1);
    HSP_TRY(hsp_store_status(scratch));
    HSP_FOR(device, list_entries_of_rows, rows->outgoing, .a = *b, .rows = rows->sent,
            .starts = starts);
    HSP_SCAN(device, starts, rows->outgoing);
    int64_t total = 0;
    for (int peer = 0; peer < peers->count; peer++) {
        const int64_t before = total;
        HSP_TRY(HSP_READ(device, &total, starts + peers->starts[peer + 1]));
        counts[peers->ranks[peer]] = total - before;
    }
    *entries = HSP_TAKE(&scratch->pool, int32_t, total);
    HSP_TRY(scratch->pool.status);
    HSP_FOR(device, list_entries_of_rows, rows->outgoing, .a = *b, .rows = rows->sent,
            .starts = starts, .entries = *entries);
    return HSP_OK;
}

static hsp_status open_entries(hsp_channel *entries, hsp_store *store, const hsp_csr *b,
                               const hsp_channel *rows) {
    const hsp_team *team = rows->team;
    HSP_SCRATCH_STORE(scratch, rows->device);
    int64_t *counts = HSP_ZEROS(&scratch.arena, int64_t, team->size);
    int32_t *sent = NULL;
    HSP_TRY(hsp_agree(team, list_sent_entries(b, rows, &scratch, counts, &sent)));
    hsp_exchange_plan plan;
    HSP_TRY(hsp_plan_exchange(team, counts, &store->arena, &plan));
    return hsp_channel_open(entries, store, team, plan, sent, b->entries);
}

static hsp_status extend_offsets(hsp_csr *extended, hsp_pool *pool, const hsp_csr *b,
                                 const hsp_index_map *rows) {
    int32_t *offsets = HSP_TAKE(pool, int32_t, extended->rows + 1);
    HSP_TRY(hsp_agree(rows->channel.team, pool->status));
    HSP_FOR(pool->device, list_row_lengths, b->rows, .a = *b,
            .lengths = offsets + rows->numbering.lower);
    HSP_TRY(HSP_SHARE(rows, offsets));
    HSP_SCAN(pool->device, offsets, extended->rows);
    extended->offsets = offsets;
    return HSP_OK;
}

/* The rows that arrive bring ghosts of their own, so all columns are numbered anew. */
static hsp_status extend_columns(hsp_extension *extension, hsp_store *store,
                                 const hsp_shard *shard) {
    const hsp_channel *entries = &extension->entries;
    hsp_device *device = entries->device;
    const hsp_numbering *before = &shard->columns.numbering;
    const hsp_numbering *after = &extension->columns.numbering;
    const int32_t *own = shard->blocks.csr.columns;
    const int64_t incoming = hsp_channel_incoming(entries);
    const int64_t old_ghosts = hsp_ghost_count(&shard->columns);
    HSP_SCRATCH_POOL(scratch, device);
    int64_t *outgoing = HSP_TAKE(&scratch, int64_t, entries->outgoing);
    int64_t *globals = HSP_TAKE(&scratch, int64_t, incoming + old_ghosts);
    int32_t *columns = HSP_TAKE(&store->pool, int32_t, extension->blocks.csr.entries);
    HSP_TRY(hsp_agree(entries->team, scratch.status ? scratch.status : store->pool.status));
    HSP_FOR(device, globalize_indices, entries->outgoing, .numbering = *before, .locals = own,
            .places = entries->sent, .globals = outgoing);
    HSP_TRY(hsp_channel_deliver(entries, outgoing, globals, sizeof *globals));
    hsp_device_copy(device, globals + incoming, before->ghosts, old_ghosts * sizeof *globals);
    HSP_TRY(hsp_index_map_create(&extension->columns, store, entries->team, shard->columns.starts,
                                 globals, incoming + old_ghosts));

    HSP_FOR(device, localize_indices, entries->lower, .numbering = *after, .globals = globals,
            .locals = columns);
    HSP_FOR(device, renumber_indices, entries->own, .before = *before, .after = *after, .from = own,
            .to = columns + entries->lower);
    HSP_FOR(device, localize_indices, entries->higher, .numbering = *after,
            .globals = globals + entries->lower, .locals = columns + entries->lower + entries->own);
    extension->blocks.csr.columns = columns;
    extension->blocks.csr.width = after->size;
    return HSP_OK;
}

hsp_status hsp_extend(hsp_extension *extension, hsp_store *store, const hsp_shard *shard,
                      const hsp_index_map *rows) {
    const hsp_csr *b = &shard->blocks.csr;
    *extension = (hsp_extension){.blocks = shard->blocks, .columns = shard->columns};
    HSP_TRY(open_entries(&extension->entries, store, b, &rows->channel));
    if (hsp_shard_team(shard)->size == 1) {
        return HSP_OK;
    }
    hsp_csr *extended = &extension->blocks.csr;
    extended->rows = rows->numbering.size;
    extended->entries += hsp_channel_incoming(&extension->entries);
    HSP_TRY(extend_offsets(extended, &store->pool, b, rows));
    return extend_columns(extension, store, shard);
}

double *hsp_extension_take_values(hsp_extension *extension, hsp_shard *shard, hsp_pool *pool) {
    double *values = HSP_TAKE(pool, double, hsp_bsr_values(&extension->blocks));
    const int64_t lower = (int64_t)extension->entries.lower * hsp_block_area(&extension->blocks);
    double *own = values ? values + lower : NULL;
    extension->blocks.csr.values = values;
    shard->blocks.csr.values = own;
    return own;
}

hsp_status hsp_extension_fetch_values(const hsp_extension *extension) {
    return hsp_channel_fill(&extension->entries, (double *)extension->blocks.csr.values,
                            hsp_block_area(&extension->blocks) * sizeof(double));
}

hsp_status hsp_extension_copy_values(hsp_extension *extension, const hsp_shard *shard,
                                     hsp_pool *pool) {
    const hsp_team *team = hsp_shard_team(shard);
    if (team->size == 1) {
        extension->blocks.csr.values = shard->blocks.csr.values;
        return HSP_OK;
    }
    hsp_shard copy = *shard;
    double *own = hsp_extension_take_values(extension, &copy, pool);
    HSP_TRY(hsp_agree(team, pool->status));
    hsp_device_copy(pool->device, own, shard->blocks.csr.values,
                    hsp_bsr_values(&shard->blocks) * sizeof *own);
    return hsp_extension_fetch_values(extension);
}

hsp_status hsp_shard_multiply(hsp_shard *c, hsp_store *store, const hsp_shard *a,
                              const hsp_extension *b, hsp_product_use use) {
    *c = (hsp_shard){{.height = a->blocks.height, .breadth = b->blocks.breadth},
                     a->row_starts,
                     .columns = b->columns};
    return hsp_agree(hsp_shard_team(a), hsp_multiply_pattern(&store->pool, &a->blocks.csr,
                                                             &b->blocks.csr, use, &c->blocks.csr));
}
