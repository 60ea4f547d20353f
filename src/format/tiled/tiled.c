#include "format/tiled/tiled.h"

#include "kernels/loops/tiled/deal.h"

#include <stdio.h>

/* Each cache line that a tile's outer nodes lie in is a request to L2. */
static int64_t count_outer_lines(const hsp_source *source, hsp_tile_counts counts) {
    const double span_bytes =
        source->attributes.mean_span * (double)hsp_element_size(source->precision);
    return HSP_MIN(counts.scattered, counts.tiles * (int64_t)(span_bytes / 128));
}

static hsp_status plan_tiled(const hsp_source *source, hsp_plan *plan) {
    const hsp_csr *csr = &source->csr;
    if (csr->rows != csr->width) {
        return hsp_fail(HSP_ERROR_DECLINED, "tiled needs a square block; packed takes any");
    }
    if ((int64_t)csr->entries + csr->rows > INT32_MAX) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "tiled cannot index a block this large; csr-adaptive can");
    }
    if (source->competes && hsp_csr_bytes(csr, sizeof(double)) < source->device->cache_bytes) {
        return hsp_fail(HSP_ERROR_DECLINED, "tiled saves no time on a block that the cache holds");
    }
    hsp_tiled_analysis *made = plan->analysis = HSP_ZEROS(&plan->arena, hsp_tiled_analysis, 1);
    HSP_TRY(plan->arena.status);
    HSP_TRY(hsp_estimate_tiles(source, &plan->scratch, made));
    if (source->competes && made->tiling.rule.node_size == 1 && hsp_needs_ordering(source)) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "tiled is to have this block in the order for locality");
    }
    if (source->competes && 2 * count_outer_lines(source, made->counts) > made->counts.links) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "the links of tiled's tiles would share too little of x");
    }
    plan->estimated = source->may_estimate;
    HSP_TRY(plan->estimated ? HSP_OK : hsp_analyse_tiles(source, &plan->scratch, made));

    const hsp_tile_counts counts = made->counts;
    const int size = made->tiling.rule.node_size;
    plan->slots = counts.stored * size * size;
    plan->bytes = hsp_tiled_bytes(source, made);
    plan->padding = HSP_MAX((counts.stored + counts.pairs) * size * size - csr->entries, 0);
    plan->detours = count_outer_lines(source, counts);
    plan->encodings = counts.pairs > 0 ? HSP_MIRRORED : 0;
    snprintf(plan->variant, sizeof plan->variant,
             "%d nodes of %s%d row%s per tile, %.0f%% of the links in pairs",
             (int)(counts.nodes / counts.tiles), made->first_rows ? "up to " : "", size,
             size == 1 ? "" : "s", 200.0 * (double)counts.pairs / (double)counts.links);
    return hsp_check_padding(source, plan, 2 * size * size);
}

/* Fills the layout's tiles and outer nodes, and the starts of its threads. */
static hsp_status lay_out_tiles(const hsp_tiled_analysis *made, hsp_pool *pool, hsp_tiled *layout) {
    const hsp_tile_counts counts = made->counts;
    hsp_tile *tiles = HSP_TAKE(pool, hsp_tile, counts.tiles);
    int32_t *outer_rows = HSP_TAKE(pool, int32_t, counts.outer_nodes);
    hsp_tiled_start *starts = HSP_TAKE(pool, hsp_tiled_start, counts.tiles * layout->threads);
    layout->first_rows =
        made->first_rows ? HSP_UPLOAD(pool, made->first_rows, counts.nodes + 1) : NULL;
    layout->piece_sums = HSP_TAKE(pool, double, counts.tiles);
    layout->piece_counts = HSP_TAKE_ZEROS(pool, uint32_t, counts.tiles);
    HSP_TRY(pool->status);
    HSP_FOR(pool->device, keep_tiles, counts.tiles, .measured = made->tiles,
            .first_batches = made->first_batches, .tiles = tiles);
    HSP_FOR(pool->device, list_outer_nodes, counts.outer_nodes, .keys = made->outer_keys,
            .nodes = made->tiling.graph.rows, .layout = *layout, .outer_rows = outer_rows);
    HSP_FOR(pool->device, start_threads, counts.tiles * layout->threads, .tiling = made->tiling,
            .tiles = tiles, .starts = starts);
    layout->tiles = tiles;
    layout->outer_rows = outer_rows;
    layout->starts = starts;
    return HSP_OK;
}

/* Fills the layout's first cells and places, and the block's slots. */
static hsp_status lay_out_links(const hsp_tiled_analysis *made, hsp_block *block,
                                hsp_tiled *layout) {
    hsp_pool *pool = &block->pool;
    hsp_device *device = pool->device;
    const hsp_tiling *tiling = &made->tiling;
    const hsp_csr *graph = &tiling->graph;
    const bool scalar = layout->node_size == 1;
    HSP_SCRATCH_POOL(scratch, device);
    uint16_t *first_cells = HSP_TAKE(pool, uint16_t, graph->rows);
    uint16_t *places = HSP_TAKE_ZEROS(pool, uint16_t, made->counts.stored);
    block->slots = HSP_TAKE(pool, int32_t, block->entries);
    int32_t *positions = scalar ? block->slots : HSP_TAKE(&scratch, int32_t, graph->entries);
    HSP_TRY(pool->status ? pool->status : scratch.status);
    HSP_FOR(device, open_nodes, graph->rows, .tiling = *tiling, .tiles = layout->tiles,
            .first_cells = first_cells, .places = places);
    HSP_FOR_LANES(device, place_links, hsp_stretches(graph->entries), HSP_STRETCH / 2,
                  .tiling = *tiling, .tiles = layout->tiles, .first_rows = layout->first_rows,
                  .outer_rows = layout->outer_rows, .first_cells = first_cells, .places = places,
                  .positions = positions);
    HSP_FOR_LANES(device, slot_block_entries, scalar ? 0 : tiling->a.rows,
                  hsp_mean_length(&tiling->a), .tiling = *tiling, .positions = positions,
                  .slots = block->slots);
    layout->first_cells = first_cells;
    layout->places = places;
    return HSP_OK;
}

static hsp_status build_tiled(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const hsp_tiled_analysis *made = plan->analysis;
    hsp_tiled layout = {
        .node_size = made->tiling.rule.node_size,
        .threads = made->tiling.rule.threads,
        .most_places = (int32_t)made->most_places,
        .rows = source->csr.rows,
        .values = block->values,
    };
    HSP_TRY(lay_out_tiles(made, &block->pool, &layout));
    hsp_pool_drop(&plan->scratch, made->outer_keys);
    HSP_TRY(lay_out_links(made, block, &layout));
    hsp_block_add_pass(block, HSP_KERNEL_tiled,
                       hsp_arena_copy(&block->arena, &layout, sizeof layout), made->counts.tiles);
    return hsp_build_status(plan, block);
}

static bool narrow_tiled(const hsp_block *original, hsp_block *copy) {
    hsp_tiled layout = *(const hsp_tiled *)original->passes[0].layout;
    layout.values = copy->values;
    hsp_block_add_pass(copy, HSP_KERNEL_tiled, hsp_arena_copy(&copy->arena, &layout, sizeof layout),
                       original->passes[0].items);
    return true;
}

const hsp_format hsp_tiled_format = {
    .name = "tiled",
    .needs = HSP_NEEDS_LOCALITY,
    .fuses = true,
    .plan = plan_tiled,
    .build = build_tiled,
    .narrow = narrow_tiled,
};
