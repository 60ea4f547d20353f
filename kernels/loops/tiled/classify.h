/* Finding the pairs and the outer nodes of tiles that have been cut, and so what each tile takes.
 */
#ifndef HSP_LOOPS_TILED_CLASSIFY_H
#define HSP_LOOPS_TILED_CLASSIFY_H

#include "kernels/loops/tiled/cut.h"

typedef struct hsp_tiling {
    hsp_csr a;
    hsp_csr graph; /* of the nodes: its entries are the links */
    hsp_tile_rule rule;
    bool pairs;                   /* may be formed */
    const int32_t *stretch_nodes; /* of the first link of each stretch */
    const int32_t *tiles_before;  /* each node */
    const hsp_cut *cuts;          /* where each tile begins in the graph, and where the last ends */
    hsp_subset received;          /* the links that their transposes stand for */
    const int32_t *stored_before; /* each node: links, with the padding of nodes that store none */
} hsp_tiling;

/* share_stretch, without the search that takes up to a third of these loops' time. */
HSP_LOOP_FUNCTION hsp_cursor share_links(const hsp_tiling *t, int64_t stretch, hsp_lanes lanes) {
    const int32_t first = (int32_t)(stretch * HSP_STRETCH);
    const int32_t node = t->stretch_nodes[stretch];
    hsp_cursor at = {first, first + HSP_MIN((int32_t)HSP_STRETCH, t->graph.entries - first), node,
                     t->graph.offsets[node + 1]};
    skip_entries(&t->graph, &at, lanes.own);
    return at;
}

HSP_LOOP_FUNCTION int32_t tile_of_link(const hsp_tiling *t, int32_t node, int32_t link) {
    const int32_t first = t->tiles_before[node];
    const int32_t last = t->tiles_before[node + 1] - 1;
    return last <= first ? last
                         : first + (link - t->graph.offsets[node]) / hsp_links_per_piece(t->rule);
}

HSP_LOOP_FUNCTION int32_t end_of_nodes(const hsp_tiling *t, int64_t tile) {
    return HSP_MAX(t->cuts[tile + 1].row, t->cuts[tile].row + 1);
}

/* One thread fills a node's cells, so a node with many more links than the other sends. Among
 * equals, each receives about half of its pairs, wherever in the tile it lies. */
HSP_LOOP_FUNCTION bool would_receive(const hsp_csr *graph, int32_t node, int32_t other) {
    const int own_class = hsp_bit_length(hsp_csr_length(graph, node) / HSP_WARP);
    const int other_class = hsp_bit_length(hsp_csr_length(graph, other) / HSP_WARP);
    if (own_class != other_class) {
        return own_class < other_class;
    }
    return (node ^ other) & 1 ? node < other : node > other;
}

HSP_LOOP_FUNCTION bool mirrors_entry(const hsp_csr *a, int32_t row, int32_t entry) {
    const int32_t mirror = hsp_csr_find(a, a->columns[entry], row);
    return mirror >= 0 && hsp_key_of(a->values[mirror]) == hsp_key_of(a->values[entry]);
}

/* The entries of a row in the columns of a node. */
HSP_LOOP_FUNCTION hsp_entry_span entries_in_node(const hsp_csr *a, int32_t row, int32_t node,
                                                 int size) {
    const int32_t end = a->offsets[row + 1];
    const int32_t first = first_at_least(a->columns, a->offsets[row], end, (int64_t)node * size);
    hsp_entry_span span = {first, first};
    while (span.end < end && a->columns[span.end] < (node + 1) * size) {
        span.end++;
    }
    return span;
}

/* Whether two links are each other's transposes, in their gaps too. */
HSP_LOOP_FUNCTION bool forms_pair(const hsp_tiling *t, int32_t node, int32_t other, int32_t link) {
    const int size = t->rule.node_size;
    if (size == 1) {
        return mirrors_entry(&t->a, node, link);
    }
    uint64_t block[HSP_TILED_LARGEST_NODE][HSP_TILED_LARGEST_NODE] = {{0}};
    unsigned unmatched = 0; /* a bit for each position in the block */
    for (int i = 0; i < size; i++) {
        const hsp_entry_span own = entries_in_node(&t->a, node * size + i, other, size);
        for (int32_t entry = own.first; entry < own.end; entry++) {
            const int j = t->a.columns[entry] - other * size;
            block[i][j] = hsp_key_of(t->a.values[entry]);
            unmatched |= 1U << (i * size + j);
        }
    }
    bool equal = true;
    for (int j = 0; j < size; j++) {
        const hsp_entry_span theirs = entries_in_node(&t->a, other * size + j, node, size);
        for (int32_t entry = theirs.first; entry < theirs.end; entry++) {
            const int i = t->a.columns[entry] - node * size;
            equal &= block[i][j] == hsp_key_of(t->a.values[entry]);
            unmatched ^= 1U << (i * size + j);
        }
    }
    return equal && unmatched == 0;
}

typedef struct classify_links_arguments {
    hsp_tiling tiling;
    hsp_subset outer; /* the links to other tiles */
} classify_links_arguments;

/* An item is a stretch of links. */
HSP_LANE_LOOP(classify_links) {
    const hsp_tiling *t = &p->tiling;
    uint64_t received = 0;
    uint64_t outer = 0;
    for (hsp_cursor at = share_links(t, item, lanes); at.entry < at.end;
         skip_entries(&t->graph, &at, lanes.count)) {
        const int32_t other = t->graph.columns[at.entry];
        const int32_t tile = tile_of_link(t, at.row, at.entry);
        if (other < t->cuts[tile].row || other >= end_of_nodes(t, tile)) {
            outer |= bit_of(at.entry);
        } else if (t->pairs && would_receive(&t->graph, at.row, other) &&
                   forms_pair(t, at.row, other, at.entry)) {
            received |= bit_of(at.entry);
        }
    }
    t->received.words[item] = lanes_union(lanes, received);
    p->outer.words[item] = lanes_union(lanes, outer);
}

HSP_INLINE int64_t hsp_outer_key(int32_t nodes, int64_t tile, int32_t node) {
    return tile * nodes + node;
}

typedef struct key_outer_links_arguments {
    hsp_tiling tiling;
    hsp_subset outer;
    int64_t *keys;
} key_outer_links_arguments;

/* An item is a stretch of links. */
HSP_LANE_LOOP(key_outer_links) {
    const hsp_csr *graph = &p->tiling.graph;
    if (p->outer.words[item] == 0) {
        return;
    }
    for (hsp_cursor at = share_links(&p->tiling, item, lanes); at.entry < at.end;
         skip_entries(graph, &at, lanes.count)) {
        if (subset_has(p->outer, at.entry)) {
            p->keys[subset_rank(p->outer, at.entry)] = hsp_outer_key(
                graph->rows, tile_of_link(&p->tiling, at.row, at.entry), graph->columns[at.entry]);
        }
    }
}

/* Of a node's links before this one, those that it receives, and those that it stores. */
HSP_LOOP_FUNCTION int32_t received_in_node(const hsp_tiling *t, int32_t node, int32_t link) {
    return subset_rank(t->received, link) - subset_rank(t->received, t->graph.offsets[node]);
}

HSP_LOOP_FUNCTION int32_t stored_in_node(const hsp_tiling *t, int32_t node, int32_t link) {
    return link - t->graph.offsets[node] - received_in_node(t, node, link);
}

typedef struct count_stored_links_arguments {
    hsp_tiling tiling;
    int32_t *counts;
} count_stored_links_arguments;

HSP_LOOP(count_stored_links) {
    const int32_t links =
        stored_in_node(&p->tiling, (int32_t)item, p->tiling.graph.offsets[item + 1]);
    p->counts[item] = HSP_MAX(links, 1);
}

/* No link of a row in pieces is received. */
HSP_LOOP_FUNCTION int32_t stored_before_tile(const hsp_tiling *t, int64_t tile) {
    const hsp_cut cut = t->cuts[tile];
    return t->stored_before[cut.row] + (cut.entry - t->graph.offsets[cut.row]);
}

HSP_INLINE int32_t hsp_links_per_batch(hsp_tile_rule rule) {
    return HSP_WARP * HSP_TILED_BATCH(rule.node_size);
}

typedef struct measure_tiles_arguments {
    hsp_tiling tiling;
    const int64_t *outer_keys; /* distinct, and ascending */
    int32_t outer_count;
    hsp_subset starts;
    hsp_tile *tiles; /* which get all but their first batch */
    int32_t *batches;
    uint64_t *most_places; /* zeroed */
} measure_tiles_arguments;

/* Halves a tile that is too full. */
HSP_LOOP(measure_tiles) {
    const hsp_tiling *t = &p->tiling;
    const hsp_cut from = t->cuts[item];
    const int32_t end = end_of_nodes(t, item);
    const int32_t first_outer =
        first_key_at_least(p->outer_keys, p->outer_count, hsp_outer_key(t->graph.rows, item, 0));
    const int32_t end_outer = first_key_at_least(p->outer_keys, p->outer_count,
                                                 hsp_outer_key(t->graph.rows, item + 1, 0));
    const int32_t links = stored_before_tile(t, item + 1) - stored_before_tile(t, item);
    const int32_t batches = (int32_t)hsp_divide_up(links, hsp_links_per_batch(t->rule));
    const int32_t warp_batches = (int32_t)hsp_divide_up(batches, t->rule.threads / HSP_WARP);
    const int32_t cells = (int32_t)hsp_divide_up(batches, warp_batches) * HSP_WARP +
                          subset_rank(t->received, t->cuts[item + 1].entry) -
                          subset_rank(t->received, from.entry);
    const int32_t places = 1 + 2 * (end - from.row) + end_outer - first_outer + cells;
    atomic_raise(p->most_places, places);
    if (places > t->rule.places) {
        halve_tile(&t->graph, from.row, end, p->starts);
    }
    hsp_tile *tile = &p->tiles[item];
    tile->first_node = from.row;
    tile->first_outer = first_outer;
    tile->piece = (int32_t)item - t->tiles_before[from.row];
    tile->pieces = t->tiles_before[from.row + 1] - t->tiles_before[from.row];
    tile->nodes = (uint16_t)(end - from.row);
    tile->outer_nodes = (uint16_t)(end_outer - first_outer);
    tile->cells = (uint16_t)cells;
    tile->batches = (uint16_t)batches;
    tile->warp_batches = (uint16_t)warp_batches;
    p->batches[item] = batches;
}

#endif
