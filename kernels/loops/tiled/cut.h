/* Cutting the nodes into the tiles of kernels/layout/tiled.h.
 *
 * What a tile needs of shared memory is known only once its links are classified. So the first
 * tiles are cut by weight, which counts half-places: one for a link, as if all were in pairs, and
 * four for a node. Those that turn out too full are then halved. */
#ifndef HSP_LOOPS_TILED_CUT_H
#define HSP_LOOPS_TILED_CUT_H

#include "kernels/layout/cut.h"
#include "kernels/layout/product.h"
#include "kernels/layout/tiled.h"
#include "kernels/loops/subset.h"

typedef struct hsp_tile_rule {
    int32_t node_size;
    int32_t threads;
    int32_t places; /* the most in a tile */
    int32_t nodes;  /* likewise */
    int32_t weight; /* of a first tile */
} hsp_tile_rule;

HSP_INLINE int64_t hsp_tile_weight(int64_t nodes, int64_t links) {
    return 4 * nodes + links;
}

/* A node with more links shares its tile with none, so that one halving is mostly enough. */
HSP_INLINE int32_t hsp_most_links_in_company(hsp_tile_rule rule) {
    return rule.places / 4;
}

/* Each link of a piece may need a place. So do the threads, the zero, and the row's x and sum. */
HSP_INLINE int32_t hsp_links_per_piece(hsp_tile_rule rule) {
    return rule.places - HSP_TILED_THREADS(rule.node_size) - 3;
}

HSP_LOOP_FUNCTION int64_t weight_before(const hsp_csr *graph, int32_t node) {
    return hsp_tile_weight(node, graph->offsets[node]);
}

typedef struct start_tiles_arguments {
    hsp_csr graph;
    hsp_tile_rule rule;
    hsp_subset starts; /* the nodes that begin a tile */
} start_tiles_arguments;

HSP_LOOP(start_tiles) {
    const hsp_csr *graph = &p->graph;
    const int32_t node = (int32_t)item;
    if (node % p->rule.nodes == 0 ||
        weight_before(graph, node) / p->rule.weight >
            weight_before(graph, node - 1) / p->rule.weight ||
        HSP_MAX(hsp_csr_length(graph, node), hsp_csr_length(graph, node - 1)) >
            hsp_most_links_in_company(p->rule)) {
        subset_add(p->starts, node);
    }
}

/* Starts another tile in the middle of the weight of two nodes or more. */
HSP_LOOP_FUNCTION void halve_tile(const hsp_csr *graph, int32_t first, int32_t end,
                                  hsp_subset starts) {
    const int64_t half = (weight_before(graph, first) + weight_before(graph, end)) / 2;
    int32_t low = first + 1;
    int32_t high = end - 1;
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        const bool before = weight_before(graph, middle) < half;
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    subset_add(starts, low);
}

typedef struct count_tiles_arguments {
    hsp_csr graph;
    hsp_tile_rule rule;
    hsp_subset starts;
    int32_t *counts; /* of the tiles that each node begins */
} count_tiles_arguments;

HSP_LOOP(count_tiles) {
    const int32_t links = hsp_csr_length(&p->graph, (int32_t)item);
    p->counts[item] =
        subset_has(p->starts, item) ? HSP_MAX(links - 1, 0) / hsp_links_per_piece(p->rule) + 1 : 0;
}

typedef struct list_tiles_arguments {
    hsp_csr graph;
    hsp_tile_rule rule;
    const int32_t *tiles_before; /* each node */
    hsp_cut *cuts;
} list_tiles_arguments;

/* An item is a node, or the end of them all. */
HSP_LOOP(list_tiles) {
    const int32_t first = p->tiles_before[item];
    const int32_t count = item < p->graph.rows ? p->tiles_before[item + 1] - first : 1;
    for (int32_t piece = 0; piece < count; piece++) {
        p->cuts[first + piece].row = (int32_t)item;
        p->cuts[first + piece].entry =
            p->graph.offsets[item] + piece * hsp_links_per_piece(p->rule);
    }
}

typedef struct find_stretch_nodes_arguments {
    hsp_csr graph;
    int32_t *nodes;
} find_stretch_nodes_arguments;

HSP_LOOP(find_stretch_nodes) {
    p->nodes[item] = enter_stretch(&p->graph, item).row;
}

#endif
