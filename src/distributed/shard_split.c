/* From a split to a shard, and back. */
#include "distributed/ranges.h"
#include "distributed/shard.h"
#include "kernels/loops/arrays.h"
#include "kernels/loops/shard.h"
#include "sparse/multiply.h"

/* Then the two forms are the same arrays. */
static bool is_plain(const hsp_shard *shard) {
    return hsp_shard_is_scalar(shard) && hsp_ghost_count(&shard->columns) == 0;
}

/* Both lists of ghosts ascend. */
static hsp_status match_ghosts(hsp_shard *shard, hsp_pool *pool, const hsp_split *split) {
    const hsp_numbering *nodes = &shard->columns.numbering;
    const int size = shard->blocks.height;
    const int32_t count = split->remote.csr.width;
    HSP_SCRATCH_STORE(scratch, pool->device);
    int32_t *unknowns = HSP_ARRAY(&scratch.arena, int32_t, count);
    HSP_TRY(scratch.arena.status);
    for (int32_t i = 0, node = 0; i < count; i++) {
        node += shard->columns.ghosts[node] < split->ghosts[i] / size;
        unknowns[i] = (node < nodes->lower ? node : node + nodes->own) * size +
                      (int)(split->ghosts[i] % size);
    }
    shard->split_ghosts = HSP_UPLOAD(pool, unknowns, count);
    return pool->status;
}

static hsp_status number_nodes(hsp_shard *shard, hsp_store *store, const hsp_split *split) {
    const hsp_team *team = split->team;
    const int size = shard->blocks.height;
    const int32_t count = split->remote.csr.width;
    HSP_SCRATCH_STORE(scratch, store->pool.device);
    int64_t *starts = HSP_ARRAY(&store->arena, int64_t, team->size + 1);
    int64_t *nodes = HSP_ARRAY(&scratch.arena, int64_t, count);
    HSP_TRY(hsp_agree(team, store->arena.status ? store->arena.status : scratch.arena.status));
    for (int rank = 0; rank <= team->size; rank++) {
        starts[rank] = split->row_starts[rank] / size;
    }
    for (int32_t ghost = 0; ghost < count; ghost++) {
        nodes[ghost] = split->ghosts[ghost] / size;
    }
    const int64_t *on_device = HSP_UPLOAD(&scratch.pool, nodes, count);
    HSP_TRY(hsp_agree(team, scratch.pool.status));
    shard->row_starts = starts;
    return hsp_index_map_create(&shard->columns, store, team, starts, on_device, count);
}

/* The pattern of a node is the union of those of its rows. That is a product, by the matrix which
 * has the rows of each node as its columns. */
static hsp_status unite_rows(hsp_pool *pool, const hsp_csr *rows, int size, hsp_csr *nodes) {
    HSP_SCRATCH_POOL(scratch, pool->device);
    const int32_t count = rows->rows / size;
    int32_t *offsets = HSP_TAKE(&scratch, int32_t, count + 1);
    int32_t *columns = HSP_TAKE(&scratch, int32_t, rows->rows);
    HSP_TRY(scratch.status);
    HSP_FOR(pool->device, fill_multiples, count + 1, .step = size, .array = offsets);
    HSP_FOR(pool->device, fill_multiples, rows->rows, .step = 1, .array = columns);
    const hsp_csr members = {count, rows->rows, rows->rows, offsets, columns, NULL};
    return hsp_multiply_pattern(pool, &members, rows, HSP_FOR_ANYTHING, nodes);
}

static hsp_status merge_pattern(hsp_shard *shard, hsp_pool *pool, const hsp_split *split) {
    const int size = shard->blocks.height;
    const int32_t rows = split->local.rows;
    const int32_t entries = split->local.entries + split->remote.csr.entries;
    HSP_SCRATCH_POOL(scratch, pool->device);
    HSP_TRY(match_ghosts(shard, pool, split));
    const hsp_csr *remote = &split->remote.csr;
    const hsp_rank_rows parts = {.blocks = {{.offsets = split->local.offsets, split->local.columns},
                                            {.offsets = remote->offsets, remote->columns}},
                                 .boundary = split->remote.rows};
    hsp_pool *owner = size == 1 ? pool : &scratch;
    int32_t *offsets = HSP_TAKE_ZEROS(owner, int32_t, rows + 1);
    int32_t *columns = HSP_TAKE(owner, int32_t, entries);
    HSP_TRY(pool->status ? pool->status : scratch.status);
    HSP_FOR_LANES(pool->device, merge_parts, rows, hsp_mean_length(&split->local), .split = parts,
                  .ghosts = shard->split_ghosts, .lower = shard->columns.numbering.lower,
                  .node_size = size, .offsets = offsets, .columns = columns);
    const hsp_csr merged = {rows, shard->columns.numbering.size, entries, offsets, columns, NULL};
    shard->blocks.csr = merged;
    return size == 1 ? HSP_OK : unite_rows(pool, &merged, size, &shard->blocks.csr);
}

hsp_status hsp_shard_from_split(hsp_shard *shard, hsp_store *store, const hsp_split *split,
                                int node_size) {
    *shard = (hsp_shard){.blocks = {split->local, .height = node_size, .breadth = node_size}};
    HSP_TRY(number_nodes(shard, store, split));
    return hsp_agree(split->team,
                     is_plain(shard) ? HSP_OK : merge_pattern(shard, &store->pool, split));
}

void hsp_shard_read(const hsp_shard *shard, hsp_rank_rows split, const hsp_bsr *slab,
                    double *values) {
    hsp_device *device = hsp_shard_device(shard);
    if (is_plain(shard)) {
        HSP_FOR(device, read_entries, slab->csr.entries, .entries = split.blocks[0].entries,
                .single = split.single, .first = slab->start.entry, .values = values);
        return;
    }
    HSP_FOR_LANES(device, merge_values, (int64_t)slab->csr.rows * slab->height,
                  hsp_mean_length(&shard->blocks.csr) * slab->height, .split = split,
                  .ghosts = shard->split_ghosts, .lower = shard->columns.numbering.lower,
                  .a = *slab, .values = values);
}

hsp_status hsp_shard_read_all(hsp_shard *shard, hsp_rank_rows split, hsp_pool *pool) {
    double *values = hsp_shard_take_values(shard, pool);
    HSP_TRY(hsp_agree(hsp_shard_team(shard), pool->status));
    hsp_shard_read(shard, split, &shard->blocks, values);
    return HSP_OK;
}

/* The split's ghosts are the unknowns of those nodes that some entry uses. */
static hsp_status list_ghosts(hsp_split *split, const hsp_shard *shard, hsp_subset used) {
    hsp_device *device = split->pool.device;
    const int breadth = shard->blocks.breadth;
    HSP_SCRATCH_STORE(scratch, device);
    const int32_t *list = hsp_subset_list(&scratch.pool, used);
    int64_t *ghosts = HSP_ARRAY(&split->arena, int64_t, (int64_t)used.count * breadth);
    HSP_TRY(scratch.pool.status ? scratch.pool.status : split->arena.status);
    HSP_TRY(HSP_FETCH(device, &scratch.arena, list, used.count, &list));
    for (int64_t i = 0; i < (int64_t)used.count * breadth; i++) {
        ghosts[i] = shard->columns.ghosts[list[i / breadth]] * breadth + i % breadth;
    }
    split->ghosts = ghosts;
    return HSP_OK;
}

static hsp_status divide_pattern(hsp_split *split, const hsp_shard *shard) {
    hsp_pool *pool = &split->pool;
    hsp_device *device = pool->device;
    const hsp_bsr *a = &shard->blocks;
    const hsp_numbering *columns = &shard->columns.numbering;
    HSP_SCRATCH_POOL(scratch, device);
    int32_t *local_offsets = HSP_TAKE(pool, int32_t, a->csr.rows + 1);
    hsp_subset boundary;
    hsp_subset used;
    HSP_TRY(pool->status);
    HSP_TRY(hsp_subset_start(&scratch, a->csr.rows, &boundary));
    HSP_TRY(hsp_subset_start(&scratch, hsp_ghost_count(&shard->columns), &used));
    HSP_FOR(device, count_own_entries, a->csr.rows, .a = a->csr, .columns = *columns,
            .counts = local_offsets, .boundary = boundary, .used = used);
    HSP_SCAN(device, local_offsets, a->csr.rows);
    int32_t own = 0;
    HSP_TRY(HSP_READ(device, &own, local_offsets + a->csr.rows));
    HSP_TRY(hsp_subset_finish(device, &boundary));
    HSP_TRY(hsp_subset_finish(device, &used));

    int32_t *local_columns = HSP_TAKE(pool, int32_t, own);
    int32_t *remote_offsets = HSP_TAKE_ZEROS(pool, int32_t, boundary.count + 1);
    int32_t *remote_columns = HSP_TAKE(pool, int32_t, a->csr.entries - own);
    int32_t *row_map = HSP_TAKE(pool, int32_t, boundary.count);
    HSP_TRY(pool->status);
    HSP_FOR_LANES(device, divide_pattern, a->csr.rows, hsp_mean_length(&a->csr), .a = a->csr,
                  .columns = *columns, .boundary = boundary, .used = used,
                  .local_offsets = local_offsets, .local_columns = local_columns,
                  .remote_offsets = remote_offsets, .remote_columns = remote_columns,
                  .row_map = row_map);
    split->local.entries = own * hsp_block_area(a);
    split->local.offsets = local_offsets;
    split->local.columns = local_columns;
    split->remote.csr = (hsp_csr){boundary.count * a->height,
                                  used.count * a->breadth,
                                  (a->csr.entries - own) * hsp_block_area(a),
                                  remote_offsets,
                                  remote_columns,
                                  NULL};
    split->remote.row_map = row_map;
    return list_ghosts(split, shard, used);
}

hsp_status hsp_split_from_shard(hsp_split *split, const hsp_shard *shard) {
    const hsp_team *team = hsp_shard_team(shard);
    const hsp_bsr *a = &shard->blocks;
    const int64_t rows = (int64_t)a->csr.rows * a->height;
    const int64_t width = (int64_t)shard->columns.numbering.own * a->breadth;
    HSP_TRY(hsp_split_start(split, team, hsp_shard_device(shard), rows, width));
    HSP_TRY(hsp_agree(team, hsp_check_share(team, hsp_bsr_values(a), "entries")));
    if (!hsp_shard_is_scalar(shard)) {
        split->shape = (hsp_block_shape){a->height, a->breadth};
    }
    split->local = (hsp_csr){(int32_t)rows,  (int32_t)width, (int32_t)hsp_bsr_values(a),
                             a->csr.offsets, a->csr.columns, NULL};
    return hsp_agree(team,
                     hsp_ghost_count(&shard->columns) > 0 ? divide_pattern(split, shard) : HSP_OK);
}

hsp_status hsp_split_values_from_shard(const hsp_split *split, const hsp_shard *shard,
                                       hsp_pool *pool, hsp_split_values *values) {
    const hsp_bsr *a = &shard->blocks;
    *values = (hsp_split_values){.local = a->csr.values};
    if (hsp_ghost_count(&shard->columns) > 0) {
        double *local = HSP_TAKE(pool, double, split->local.entries);
        double *remote = HSP_TAKE(pool, double, split->remote.csr.entries);
        HSP_FOR_LANES(pool->device, divide_values, remote ? a->csr.rows : 0,
                      hsp_mean_length(&a->csr) * hsp_block_area(a), .a = *a,
                      .columns = shard->columns.numbering, .local_offsets = split->local.offsets,
                      .local = local, .remote = remote);
        *values = (hsp_split_values){local, remote};
    }
    return hsp_agree(split->team, pool->status);
}
