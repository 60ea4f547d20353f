/* From nodes to tiles that fit in shared memory. */
#include "format/tiled/tiled.h"
#include "sparse/distinct.h"
#include "sparse/nodes.h"

static hsp_status list_tiles(hsp_pool *pool, hsp_subset starts, hsp_tiled_analysis *made) {
    hsp_device *device = pool->device;
    hsp_tiling *tiling = &made->tiling;
    const int32_t nodes = tiling->graph.rows;
    int32_t *tiles_before = HSP_TAKE(pool, int32_t, nodes + 1);
    HSP_TRY(pool->status);
    HSP_FOR(device, count_tiles, nodes, .graph = tiling->graph, .rule = tiling->rule,
            .starts = starts, .counts = tiles_before);
    HSP_SCAN(device, tiles_before, nodes);
    int32_t tiles = 0;
    HSP_TRY(HSP_READ(device, &tiles, tiles_before + nodes));
    hsp_cut *cuts = HSP_TAKE(pool, hsp_cut, tiles + 1);
    HSP_TRY(pool->status);
    HSP_FOR(device, list_tiles, nodes + 1, .graph = tiling->graph, .rule = tiling->rule,
            .tiles_before = tiles_before, .cuts = cuts);
    tiling->tiles_before = tiles_before;
    tiling->cuts = cuts;
    made->counts.tiles = tiles;
    return HSP_OK;
}

/* Finds the received links, and each tile's outer nodes. */
static hsp_status classify(hsp_pool *pool, hsp_tiled_analysis *made) {
    hsp_device *device = pool->device;
    hsp_tiling *tiling = &made->tiling;
    const int32_t links = tiling->graph.entries;
    HSP_SCRATCH_POOL(scratch, device);
    hsp_subset outer;
    HSP_TRY(hsp_subset_start(pool, links, &tiling->received));
    HSP_TRY(hsp_subset_start(&scratch, links, &outer));
    HSP_FOR_LANES(device, classify_links, hsp_stretches(links), HSP_STRETCH / 2, .tiling = *tiling,
                  .outer = outer);
    HSP_TRY(hsp_subset_finish(device, &tiling->received));
    HSP_TRY(hsp_subset_finish(device, &outer));
    int64_t *keys = HSP_TAKE(&scratch, int64_t, outer.count);
    HSP_TRY(scratch.status);
    HSP_FOR_LANES(device, key_outer_links, hsp_stretches(links), HSP_STRETCH / 4, .tiling = *tiling,
                  .outer = outer, .keys = keys);
    int32_t outer_nodes = 0;
    HSP_TRY(hsp_list_distinct(pool, keys, outer.count,
                              hsp_outer_key(tiling->graph.rows, made->counts.tiles, 0),
                              &made->outer_keys, &outer_nodes));
    made->counts.links = links;
    made->counts.pairs = tiling->received.count;
    made->counts.outer_nodes = outer_nodes;
    return HSP_OK;
}

/* Tiles that are too full add to the starts. */
static hsp_status measure(hsp_pool *pool, hsp_subset starts, hsp_tiled_analysis *made) {
    hsp_device *device = pool->device;
    hsp_tiling *tiling = &made->tiling;
    const int32_t nodes = tiling->graph.rows;
    const int64_t count = made->counts.tiles;
    int32_t *stored_before = HSP_TAKE(pool, int32_t, nodes + 1);
    hsp_tile *tiles = HSP_TAKE(pool, hsp_tile, count);
    int32_t *batches = HSP_TAKE(pool, int32_t, count + 1);
    uint64_t *most_places = HSP_TAKE_ZEROS(pool, uint64_t, 1);
    HSP_TRY(pool->status);
    HSP_FOR(device, count_stored_links, nodes, .tiling = *tiling, .counts = stored_before);
    HSP_SCAN(device, stored_before, nodes);
    tiling->stored_before = stored_before;
    HSP_FOR_LARGE(device, measure_tiles, count, .tiling = *tiling, .outer_keys = made->outer_keys,
                  .outer_count = (int32_t)made->counts.outer_nodes, .starts = starts,
                  .tiles = tiles, .batches = batches, .most_places = most_places);
    HSP_SCAN(device, batches, count);
    int32_t total = 0;
    HSP_TRY(HSP_READ(device, &total, batches + count));
    made->counts.stored = (int64_t)total * hsp_links_per_batch(tiling->rule);
    made->tiles = tiles;
    made->first_batches = batches;
    return HSP_READ(device, &made->most_places, most_places);
}

static void forget_tiles(hsp_pool *pool, hsp_tiled_analysis *made) {
    hsp_pool_drop(pool, made->tiling.tiles_before);
    hsp_pool_drop(pool, made->tiling.stored_before);
    hsp_pool_drop(pool, made->outer_keys);
    hsp_subset_drop(pool, &made->tiling.received);
}

hsp_status hsp_analyse_tiles(const hsp_source *source, hsp_pool *scratch,
                             hsp_tiled_analysis *analysis) {
    hsp_tiling *tiling = &analysis->tiling;
    tiling->pairs = source->encodings & HSP_MIRRORED;
    HSP_TRY(hsp_make_node_graph(scratch, &tiling->a, tiling->rule.node_size, &tiling->graph));
    const int64_t stretches = hsp_stretches(tiling->graph.entries);
    int32_t *stretch_nodes = HSP_TAKE(scratch, int32_t, stretches);
    tiling->stretch_nodes = stretch_nodes;
    hsp_subset starts;
    HSP_TRY(hsp_subset_start(scratch, tiling->graph.rows, &starts));
    HSP_FOR(scratch->device, find_stretch_nodes, stretches, .graph = tiling->graph,
            .nodes = stretch_nodes);
    HSP_FOR(scratch->device, start_tiles, tiling->graph.rows, .graph = tiling->graph,
            .rule = tiling->rule, .starts = starts);
    while (true) {
        HSP_TRY(list_tiles(scratch, starts, analysis));
        HSP_TRY(classify(scratch, analysis));
        HSP_TRY(measure(scratch, starts, analysis));
        if (analysis->most_places <= (uint64_t)tiling->rule.places) {
            return HSP_OK;
        }
        forget_tiles(scratch, analysis);
    }
}
