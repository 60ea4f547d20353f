#include "kernels/loops/tiled.h"

#include "format/tiled/tiled.h"
#include "sparse/distinct.h"
#include "sparse/nodes.h"

#include <stdio.h>

/* Its arrays are in the plan's scratch. */
typedef struct analysis {
    hsp_tiling tiling;
    hsp_tile_counts counts;
    hsp_tile_peaks peaks;
} analysis;

static int64_t count_tiles(const hsp_tiling *tiling) {
    return hsp_divide_up(tiling->graph.rows, 1 << tiling->tile_bits);
}

static hsp_status list_outer_keys(hsp_pool *pool, hsp_subset outer, analysis *made) {
    hsp_tiling *tiling = &made->tiling;
    const hsp_csr *graph = &tiling->graph;
    HSP_SCRATCH_POOL(scratch, pool->device);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, outer.count);
    HSP_TRY(scratch.status);
    HSP_FOR_LANES(pool->device, key_outer_links, graph->rows, hsp_mean_length(graph),
                  .tiling = *tiling, .outer = outer, .keys = keys);
    int32_t count = 0;
    HSP_TRY(hsp_list_distinct(pool, keys, outer.count,
                              hsp_outer_key(graph->rows, count_tiles(tiling), 0),
                              &tiling->outer_keys, &count));
    made->counts.outer_nodes = count;
    return HSP_OK;
}

/* Finds the pairs and the outer nodes, for the tiling's size of tile. */
static hsp_status cut_tiles(hsp_pool *pool, analysis *made) {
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
    HSP_TRY(list_outer_keys(pool, outer, made));
    made->counts.tile_bits = tiling->tile_bits;
    made->counts.links = links;
    made->counts.pairs = tiling->received.count;
    made->counts.outer_links = outer.count;

    int32_t *first_outer = HSP_TAKE(pool, int32_t, count_tiles(tiling) + 1);
    hsp_tile_peaks *peaks = HSP_TAKE_ZEROS(&scratch, hsp_tile_peaks, 1);
    HSP_TRY(pool->status ? pool->status : scratch.status);
    HSP_FOR_WARPS(device, measure_tiles, count_tiles(tiling) + 1, .tiling = *tiling,
                  .outer_count = (int32_t)made->counts.outer_nodes, .first_outer = first_outer,
                  .peaks = peaks);
    tiling->first_outer = first_outer;
    return HSP_READ(device, &made->peaks, peaks);
}

static hsp_status refuse_long_rows(void) {
    return hsp_fail(HSP_ERROR_DECLINED, "tiled takes up to %d links per node; packed takes any",
                    HSP_TILED_MOST_LINKS);
}

/* Halves the tiles until the fullest one fits. */
static hsp_status analyse(const hsp_source *source, hsp_pool *pool, analysis *made) {
    hsp_tiling *tiling = &made->tiling;
    *tiling = (hsp_tiling){.a = source->csr,
                           .node_size = made->counts.node_size,
                           .tile_bits = made->counts.tile_bits,
                           .pairs = source->encodings & HSP_MIRRORED};
    HSP_TRY(hsp_make_node_graph(pool, &source->csr, tiling->node_size, &tiling->graph));
    const size_t place_bytes = tiling->node_size * hsp_element_size(source->precision);
    for (; 1 << tiling->tile_bits >= HSP_WARP; tiling->tile_bits--) {
        HSP_TRY(cut_tiles(pool, made));
        if (made->peaks.links > HSP_TILED_MOST_LINKS) {
            return refuse_long_rows();
        }
        if (made->peaks.places * place_bytes <= HSP_TILED_SHARED_BYTES) {
            return HSP_OK;
        }
    }
    return hsp_fail(HSP_ERROR_DECLINED,
                    "tiled cannot hold what %d nodes read of x in shared memory; packed needs none",
                    HSP_WARP);
}

static hsp_status plan_tiled(const hsp_source *source, hsp_plan *plan) {
    const hsp_csr *csr = &source->csr;
    if (csr->rows != csr->width) {
        return hsp_fail(HSP_ERROR_DECLINED, "tiled needs a square block; packed takes any");
    }
    if (source->attributes.longest_row > HSP_TILED_MOST_LINKS * HSP_TILED_LARGEST_NODE) {
        return refuse_long_rows();
    }
    if (source->competes && hsp_csr_bytes(csr, sizeof(double)) < source->device->cache_bytes) {
        return hsp_fail(HSP_ERROR_DECLINED, "tiled saves no time on a block that the cache holds");
    }
    analysis *made = plan->analysis = HSP_ZEROS(&plan->arena, analysis, 1);
    HSP_TRY(plan->arena.status);
    const hsp_tile_counts *counts = &made->counts;
    HSP_TRY(hsp_estimate_tiles(source, &made->counts));
    if (source->attributes.longest_row > HSP_TILED_MOST_LINKS * counts->node_size) {
        return refuse_long_rows();
    }
    /* With fewer pairs it is no faster than packed, which takes half the time to build. */
    if (source->competes && counts->node_size == 1 && 5 * counts->pairs < counts->links) {
        return hsp_fail(HSP_ERROR_DECLINED, "under 40%% of the links form pairs in tiled");
    }
    plan->estimated = source->may_estimate;
    HSP_TRY(plan->estimated ? HSP_OK : analyse(source, &plan->scratch, made));
    const int size = counts->node_size;
    plan->slots = hsp_tiled_slots(counts);
    plan->bytes = hsp_tiled_bytes(source, counts);
    plan->padding = HSP_MAX(counts->links * size * size - csr->entries, 0);
    plan->detours = counts->links + counts->outer_links;
    plan->encodings = counts->pairs > 0 ? HSP_MIRRORED : 0;
    snprintf(plan->variant, sizeof plan->variant,
             "%d nodes of %d row%s per tile, %.0f%% of the links in pairs", 1 << counts->tile_bits,
             size, size == 1 ? "" : "s", 200.0 * (double)counts->pairs / (double)counts->links);
    return hsp_check_padding(source, plan, size * size);
}

/* Fills the layout's threads and slices. */
static hsp_status deal_nodes(const hsp_tiling *tiling, hsp_pool *pool, hsp_tiled *layout) {
    hsp_device *device = pool->device;
    const int64_t tiles = count_tiles(tiling);
    const int64_t count = tiles << tiling->tile_bits;
    HSP_SCRATCH_POOL(scratch, device);
    hsp_tiled_thread *threads = HSP_TAKE(pool, hsp_tiled_thread, count);
    hsp_tiled_slice *slices = HSP_TAKE(pool, hsp_tiled_slice, count / HSP_WARP + 1);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, count);
    int32_t *links = HSP_TAKE(&scratch, int32_t, count + 1);
    HSP_TRY(pool->status ? pool->status : scratch.status);
    HSP_FOR(device, key_by_links, count, .tiling = *tiling, .keys = keys);
    HSP_TRY(hsp_sort_on_device(device, (hsp_sort){.keys = keys,
                                                  .count = (int32_t)count,
                                                  .first_bit = tiling->tile_bits,
                                                  .end_bit = hsp_bit_length(count) + 8}));
    HSP_FOR(device, assign_threads, count, .tiling = *tiling, .keys = keys, .threads = threads,
            .links = links);
    HSP_SCAN(device, links, count);
    HSP_FOR(device, open_slices, count / HSP_WARP + 1, .tiling = *tiling, .first_links = links,
            .slices = slices);
    layout->threads = threads;
    layout->slices = slices;
    return HSP_OK;
}

/* Fills the layout's places, and the block's slots. */
static hsp_status lay_out_links(const hsp_tiling *tiling, int64_t stored, hsp_block *block,
                                hsp_tiled *layout) {
    hsp_pool *pool = &block->pool;
    hsp_device *device = pool->device;
    const hsp_csr *graph = &tiling->graph;
    const bool scalar = tiling->node_size == 1;
    HSP_SCRATCH_POOL(scratch, device);
    uint16_t *places = HSP_TAKE(pool, uint16_t, stored);
    block->slots = HSP_TAKE(pool, int32_t, block->entries);
    int32_t *positions = scalar ? block->slots : HSP_TAKE(&scratch, int32_t, graph->entries);
    hsp_step_share *shares = scalar ? NULL : HSP_TAKE(&scratch, hsp_step_share, graph->entries);
    HSP_TRY(pool->status ? pool->status : scratch.status);
    HSP_FOR(device, deal_links, graph->rows, .tiling = *tiling, .slices = layout->slices,
            .threads = layout->threads, .outer_nodes = layout->outer_nodes, .positions = positions,
            .shares = shares, .places = places);
    HSP_FOR_LANES(device, place_pairs, graph->rows, hsp_mean_length(graph), .tiling = *tiling,
                  .positions = positions, .shares = shares, .places = places);
    HSP_FOR_LANES(device, slot_block_entries, scalar ? 0 : tiling->a.rows,
                  hsp_mean_length(&tiling->a), .tiling = *tiling, .positions = positions,
                  .shares = shares, .slots = block->slots);
    layout->places = places;
    return HSP_OK;
}

static hsp_status build_tiled(const hsp_source *source, hsp_plan *plan, hsp_block *block) {
    const analysis *made = plan->analysis;
    const hsp_tiling *tiling = &made->tiling;
    hsp_device *device = source->builder;
    const int64_t tiles = count_tiles(tiling);
    int32_t *first_outer = HSP_TAKE(&block->pool, int32_t, tiles + 1);
    int32_t *outer_nodes = HSP_TAKE(&block->pool, int32_t, made->counts.outer_nodes);
    HSP_TRY(block->pool.status);
    hsp_device_copy(device, first_outer, tiling->first_outer, (tiles + 1) * sizeof *first_outer);
    HSP_FOR(device, list_outer_nodes, made->counts.outer_nodes, .keys = tiling->outer_keys,
            .nodes = tiling->graph.rows, .outer_nodes = outer_nodes);
    hsp_tiled layout = {
        .node_count = tiling->graph.rows,
        .node_size = tiling->node_size,
        .tile_bits = tiling->tile_bits,
        .most_places = (int32_t)made->peaks.places,
        .first_outer = first_outer,
        .outer_nodes = outer_nodes,
        .values = block->values,
    };
    HSP_TRY(deal_nodes(tiling, &block->pool, &layout));
    HSP_TRY(lay_out_links(tiling, made->counts.links - made->counts.pairs, block, &layout));
    hsp_block_add_pass(block, HSP_KERNEL_tiled,
                       hsp_arena_copy(&block->arena, &layout, sizeof layout), tiles);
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
