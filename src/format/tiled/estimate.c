/* The nodes and the size of the tiles, and what a sample says that they would take. */
#include "format/tiled/tiled.h"
#include "kernels/loops/arrays.h"
#include "kernels/loops/tiled/pad.h"
#include "kernels/loops/tiled/sample.h"
#include "sparse/nodes.h"

int64_t hsp_tiled_bytes(const hsp_source *source, const hsp_tiled_analysis *analysis) {
    const hsp_tile_rule rule = analysis->tiling.rule;
    const hsp_tile_counts counts = analysis->counts;
    const int64_t size = rule.node_size;
    const int64_t block_bytes = size * size * (int64_t)hsp_element_size(source->precision);
    const int64_t tile_bytes = (int64_t)(sizeof(hsp_tile) + rule.threads * sizeof(hsp_tiled_start));
    return counts.stored * (block_bytes + 2) + 4 * counts.outer_nodes +
           counts.nodes * (analysis->first_rows ? 6 : 2) + counts.tiles * tile_bytes;
}

/* A larger tile has more of its links inside. So a tile gets `weight_per_place` for each place that
 * its share of shared memory has. The tiles are then evened out to whole waves, which leave no
 * multiprocessor idle. */
static hsp_tile_rule choose_rule(const hsp_source *source, int node_size, hsp_tile_counts counts,
                                 double weight_per_place) {
    enum {
        BYTES_PER_BLOCK = 1280, /* that the driver and the dot product take */
        LEAST_WEIGHT = 2048,
        WEIGHT_PER_WARP = 768
    };
    const hsp_device *device = source->device;
    const int node_bytes = node_size * (int)hsp_element_size(source->precision);
    const int blocks = HSP_TILED_BLOCKS(node_bytes);
    const int threads = HSP_TILED_THREADS(node_size);
    const int places = HSP_MIN((device->shared_bytes / blocks - BYTES_PER_BLOCK) / node_bytes,
                               (int)HSP_TILED_MARK);
    const int64_t total = hsp_tile_weight(counts.nodes, counts.links);
    const int64_t wave = (int64_t)blocks * device->multiprocessors;
    const int64_t most = llround(weight_per_place * (places - threads));
    const int64_t even = hsp_divide_up(total, wave * hsp_divide_up(total, wave * most));
    const bool asked = source->options->tiled_nodes != HSP_AUTO;
    const int32_t nodes = asked ? source->options->tiled_nodes : INT32_MAX;
    const int64_t weight = asked ? most : HSP_MAX(even, LEAST_WEIGHT);
    const int64_t usual = HSP_MIN(weight, total / (counts.nodes / nodes + 1));
    return (hsp_tile_rule){
        .node_size = node_size,
        .threads = HSP_MIN((int)hsp_divide_up(usual, WEIGHT_PER_WARP) * HSP_WARP, threads),
        .places = places,
        .nodes = nodes,
        .weight = (int32_t)weight};
}

/* Where outer nodes would have most tiles halved, somewhat smaller tiles hold more. The mean tile
 * is left room to spare, since tiles differ. */
static double safe_weight_per_place(hsp_tile_counts counts) {
    const double mean_fill = 0.88;
    const int64_t places = 2 * counts.nodes + counts.pairs + counts.outer_nodes;
    return fmin(mean_fill * (double)hsp_tile_weight(counts.nodes, counts.links) / (double)places,
                2);
}

/* Estimates the tiles of a matrix with nodes of one size, and keeps them if they take the fewest
 * bytes so far. Only a node of one row can be cut into pieces, and a larger one may have as many
 * links as its rows have entries. */
static hsp_status try_nodes(const hsp_source *source, hsp_csr a, int size,
                            const int32_t *first_rows, hsp_tiled_analysis *best) {
    hsp_tile_counts counts = {.nodes = a.rows / size, .links = a.entries / (size * size)};
    hsp_tile_rule rule = choose_rule(source, size, counts, 2);
    if (size > 1 && (int64_t)size * source->attributes.longest_row > hsp_links_per_piece(rule)) {
        return HSP_OK;
    }
    hsp_device *device = source->builder;
    HSP_SCRATCH_POOL(scratch, device);
    hsp_link_census *on_device = HSP_TAKE_ZEROS(&scratch, hsp_link_census, 1);
    HSP_TRY(scratch.status);
    HSP_FOR_LARGE(device, sample_links, HSP_TILED_SAMPLES, .a = a, .rule = rule,
                  .census = on_device);
    hsp_link_census census = {0};
    HSP_TRY(HSP_READ(device, &census, on_device));

    const double scale = (double)a.entries / HSP_TILED_SAMPLES / HSP_WHOLE_LINK;
    counts.links = llround(scale * (double)census.links);
    counts.pairs =
        source->encodings & HSP_MIRRORED ? llround(scale * (double)census.paired / 2) : 0;
    counts.stored = counts.links - counts.pairs + source->attributes.empty_rows / size;
    counts.outer_nodes = llround(scale * (double)census.outer_nodes);
    counts.scattered = llround(scale * (double)(census.outer_nodes - census.following));
    rule = choose_rule(source, size, counts, safe_weight_per_place(counts));
    counts.tiles = hsp_divide_up(hsp_tile_weight(counts.nodes, counts.links), rule.weight);
    const hsp_tiled_analysis found = {{.a = a, .rule = rule}, counts, .first_rows = first_rows};
    if (size == 1 || hsp_tiled_bytes(source, &found) < hsp_tiled_bytes(source, best)) {
        *best = found;
    }
    return HSP_OK;
}

/* Takes runs of rows with the same columns as nodes. */
static hsp_status try_padded_nodes(const hsp_source *source, hsp_pool *scratch, int size,
                                   hsp_tiled_analysis *best) {
    const hsp_csr *csr = &source->csr;
    hsp_nodes nodes;
    HSP_TRY(hsp_find_nodes(scratch, csr, size, INT32_MAX, &nodes));
    const int64_t rows = (int64_t)nodes.count * size;
    if (rows > INT32_MAX - csr->entries) {
        return HSP_OK;
    }
    int32_t *offsets = HSP_TAKE(scratch, int32_t, rows + 1);
    int32_t *padded_rows = HSP_TAKE(scratch, int32_t, csr->rows);
    int32_t *columns = HSP_TAKE(scratch, int32_t, csr->entries);
    HSP_TRY(scratch->status);
    HSP_FOR(source->builder, pad_nodes, nodes.count, .offsets = csr->offsets,
            .first_rows = nodes.first_rows, .size = size, .padded_offsets = offsets,
            .padded_rows = padded_rows);
    HSP_FOR(source->builder, gather_indices, csr->entries, .from = padded_rows,
            .places = csr->columns, .to = columns);
    const hsp_csr padded = {(int32_t)rows, (int32_t)rows, csr->entries,
                            offsets,       columns,       csr->values};
    HSP_TRY(try_nodes(source, padded, size, nodes.first_rows, best));
    if (best->first_rows == NULL) {
        hsp_pool_drop(scratch, columns);
    }
    return HSP_OK;
}

hsp_status hsp_estimate_tiles(const hsp_source *source, hsp_pool *scratch,
                              hsp_tiled_analysis *analysis) {
    const hsp_csr *csr = &source->csr;
    for (int size = 1; size <= HSP_TILED_LARGEST_NODE; size++) {
        HSP_TRY(csr->rows % size == 0 ? try_nodes(source, *csr, size, NULL, analysis) : HSP_OK);
    }
    const int64_t size = analysis->tiling.rule.node_size;
    const bool full_blocks =
        size > 1 && (double)(analysis->counts.links * size * size) < 1.1 * csr->entries;
    const long usual_rows = lround(source->attributes.node_size);
    return full_blocks || usual_rows < 2
               ? HSP_OK
               : try_padded_nodes(source, scratch, usual_rows == 2 || usual_rows == 4 ? 2 : 3,
                                  analysis);
}
