/* Dealing each tile's stored links to its threads, and giving them their places and slots. Stored
 * links are numbered from their tile's first. */
#ifndef HSP_LOOPS_TILED_DEAL_H
#define HSP_LOOPS_TILED_DEAL_H

#include "kernels/loops/tiled/classify.h"

typedef struct keep_tiles_arguments {
    const hsp_tile *measured;
    const int32_t *first_batches;
    hsp_tile *tiles;
} keep_tiles_arguments;

HSP_LOOP(keep_tiles) {
    p->tiles[item] = p->measured[item];
    p->tiles[item].first_batch = p->first_batches[item];
}

typedef struct list_outer_nodes_arguments {
    const int64_t *keys;
    int32_t nodes;
    hsp_tiled layout;
    int32_t *outer_rows;
} list_outer_nodes_arguments;

HSP_LOOP(list_outer_nodes) {
    const int32_t node = (int32_t)(p->keys[item] % p->nodes);
    p->outer_rows[item] = HSP_TILED_FIRST_ROW(p->layout, node);
}

/* A tile, with what the tiles before it have. */
typedef struct opened_tile {
    hsp_tile tile;
    int batch_bits; /* a lane has 2^bits links in a batch */
    int32_t stored_before;
    int32_t received_before;
} opened_tile;

HSP_LOOP_FUNCTION opened_tile open_tile(const hsp_tiling *t, const hsp_tile *tiles,
                                        int64_t number) {
    const opened_tile opened = {
        tiles[number], hsp_bit_length(HSP_TILED_BATCH(t->rule.node_size) - 1),
        stored_before_tile(t, number), subset_rank(t->received, t->cuts[number].entry)};
    return opened;
}

HSP_LOOP_FUNCTION int32_t first_stored(const hsp_tiling *t, const opened_tile *o, int32_t node) {
    return t->stored_before[node] - o->stored_before;
}

/* Each of a warp's lanes takes this many. It is 0 or less for a warp with no batch. */
HSP_LOOP_FUNCTION int32_t links_per_lane(const opened_tile *o, int32_t warp) {
    const int32_t most = o->tile.warp_batches;
    return HSP_MIN(most, o->tile.batches - warp * most) * (1 << o->batch_bits);
}

typedef struct dealt_link {
    int32_t thread;
    int32_t position; /* in the layout's array of places */
} dealt_link;

HSP_LOOP_FUNCTION dealt_link deal_link(const opened_tile *o, uint32_t stored) {
    const uint32_t warp_links = links_per_lane(o, 0) * HSP_WARP;
    const uint32_t warp = stored / warp_links;
    const uint32_t lane_links = links_per_lane(o, (int32_t)warp);
    const uint32_t lane = stored % warp_links / lane_links;
    const uint32_t step = stored % warp_links % lane_links;
    const uint32_t batch =
        o->tile.first_batch + warp * o->tile.warp_batches + (step >> o->batch_bits);
    const dealt_link dealt = {(int32_t)(warp * HSP_WARP + lane),
                              (int32_t)(((batch * HSP_WARP + lane) << o->batch_bits) +
                                        (step & ((1U << o->batch_bits) - 1)))};
    return dealt;
}

typedef struct start_threads_arguments {
    hsp_tiling tiling;
    const hsp_tile *tiles;
    hsp_tiled_start *starts;
} start_threads_arguments;

/* An item is a thread of a tile. It starts in the node that has the link before its first. */
HSP_LOOP(start_threads) {
    const hsp_tiling *t = &p->tiling;
    const opened_tile o = open_tile(t, p->tiles, item / t->rule.threads);
    const int32_t thread = (int32_t)(item % t->rule.threads);
    const int32_t warp = thread / HSP_WARP;
    const int32_t stored =
        warp * HSP_WARP * links_per_lane(&o, 0) + thread % HSP_WARP * links_per_lane(&o, warp);
    const int32_t first = o.tile.first_node;
    const int32_t end = thread == 0 ? first
                                    : first_at_least(t->stored_before, first, first + o.tile.nodes,
                                                     (int64_t)o.stored_before + stored);
    const int32_t received = subset_rank(t->received, t->graph.offsets[end]) - o.received_before;
    p->starts[item].node = (uint16_t)(end - first);
    p->starts[item].cell = (uint16_t)(HSP_TILED_FIRST_CELL(o.tile) + received + thread);
}

typedef struct open_nodes_arguments {
    hsp_tiling tiling;
    const hsp_tile *tiles;
    uint16_t *first_cells;
    uint16_t *places; /* zeroed */
} open_nodes_arguments;

/* A node's cells are those of the links that it receives, and then those of the threads that start
 * inside it. So before them lie the cells of all threads up to the one that has its first link.
 * That link gets its mark here if it is padding. */
HSP_LOOP(open_nodes) {
    const hsp_tiling *t = &p->tiling;
    const int32_t node = (int32_t)item;
    const int32_t link = t->graph.offsets[node];
    const opened_tile o = open_tile(t, p->tiles, tile_of_link(t, node, link));
    const dealt_link first = deal_link(&o, first_stored(t, &o, node));
    p->first_cells[node] =
        (uint16_t)(subset_rank(t->received, link) - o.received_before + first.thread + 1);
    if (stored_in_node(t, node, t->graph.offsets[node + 1]) == 0) {
        p->places[first.position] = HSP_TILED_MARK;
    }
}

/* The slot of the i-th value of the block at a position. */
HSP_LOOP_FUNCTION int32_t slot_of_value(int node_size, uint32_t position, uint32_t i) {
    const uint32_t area = node_size * node_size;
    const uint32_t links = HSP_TILED_BATCH(node_size);
    const uint32_t in_batch = position & (HSP_WARP * links - 1);
    return (int32_t)((position - in_batch) * area +
                     HSP_TILED_VALUE(in_batch / links, in_batch % links * area + i));
}

typedef struct place_links_arguments {
    hsp_tiling tiling;
    const hsp_tile *tiles;
    const int32_t *first_rows;
    const int32_t *outer_rows;
    const uint16_t *first_cells;
    uint16_t *places;
    int32_t *positions; /* per link. For nodes of one row they become slots at once. */
} place_links_arguments;

/* Gives a stored link its place, and its position to it and to the link that it stands for. */
HSP_LOOP_FUNCTION void place_link(const place_links_arguments *p, int32_t node, int32_t link) {
    const hsp_tiling *t = &p->tiling;
    const opened_tile o = open_tile(t, p->tiles, tile_of_link(t, node, link));
    const int32_t in_node = stored_in_node(t, node, link);
    const int32_t stored = first_stored(t, &o, node) + in_node;
    const int32_t position = deal_link(&o, stored).position;
    const int32_t result = t->rule.node_size == 1 ? slot_of_value(1, position, 0) : position;
    const int32_t other = t->graph.columns[link];
    int32_t place = 1 + other - o.tile.first_node;
    if (place < 1 || place > o.tile.nodes) {
        const int32_t row = p->first_rows ? p->first_rows[other] : other * t->rule.node_size;
        place = HSP_TILED_FIRST_OUTER(o.tile) +
                first_at_least(p->outer_rows + o.tile.first_outer, 0, o.tile.outer_nodes, row);
    } else if (t->received.count > 0 && would_receive(&t->graph, other, node)) {
        const int32_t mirror = hsp_csr_find(&t->graph, other, node);
        if (mirror >= 0 && subset_has(t->received, mirror)) {
            place = HSP_TILED_FIRST_CELL(o.tile) + p->first_cells[other] +
                    received_in_node(t, other, mirror);
            p->positions[mirror] = result;
        }
    }
    p->places[position] = (uint16_t)(in_node == 0 || stored == 0 ? place + HSP_TILED_MARK : place);
    p->positions[link] = result;
}

/* An item is a stretch of links. */
HSP_LANE_LOOP(place_links) {
    const hsp_csr *graph = &p->tiling.graph;
    for (hsp_cursor at = share_links(&p->tiling, item, lanes); at.entry < at.end;
         skip_entries(graph, &at, lanes.count)) {
        if (!subset_has(p->tiling.received, at.entry)) {
            place_link(p, at.row, at.entry);
        }
    }
}

typedef struct slot_block_entries_arguments {
    hsp_tiling tiling;
    const int32_t *positions;
    int32_t *slots;
} slot_block_entries_arguments;

/* An item is a row of the matrix. */
HSP_LANE_LOOP(slot_block_entries) {
    const hsp_tiling *t = &p->tiling;
    const int size = t->rule.node_size;
    const int32_t node = (int32_t)item / size;
    const int i = (int32_t)item % size;
    HSP_EACH_ENTRY(entry, &t->a, item) {
        const int32_t other = t->a.columns[entry] / size;
        const int j = t->a.columns[entry] - other * size;
        const int32_t link = hsp_csr_find(&t->graph, node, other);
        p->slots[entry] = slot_of_value(
            size, p->positions[link], subset_has(t->received, link) ? j * size + i : i * size + j);
    }
}

#endif
