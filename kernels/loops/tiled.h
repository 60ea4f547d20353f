/* Building the format of kernels/layout/tiled.h. */
#ifndef HSP_LOOPS_TILED_H
#define HSP_LOOPS_TILED_H

#include "kernels/layout/product.h"
#include "kernels/layout/tiled.h"
#include "kernels/loops/subset.h"

typedef struct hsp_tiling {
    hsp_csr a;
    hsp_csr graph; /* of the nodes: its entries are the links */
    int node_size;
    int tile_bits;
    bool pairs;          /* may be formed */
    hsp_subset received; /* the links that their transposes stand for */
    /* Each tile's outer nodes in turn, as keys that have the tile above the node. */
    const int64_t *outer_keys;
    const int32_t *first_outer;
} hsp_tiling;

HSP_LOOP_FUNCTION bool in_one_tile(int tile_bits, int32_t node, int32_t other) {
    return (node ^ other) >> tile_bits == 0;
}

/* Every node receives about half of its pairs, wherever in the tile it lies. */
HSP_LOOP_FUNCTION bool would_receive(int32_t node, int32_t other) {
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
    const int size = t->node_size;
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
    for (hsp_cursor at = share_stretch(&t->graph, item, lanes); at.entry < at.end;
         skip_entries(&t->graph, &at, lanes.count)) {
        const int32_t other = t->graph.columns[at.entry];
        if (!in_one_tile(t->tile_bits, at.row, other)) {
            outer |= bit_of(at.entry);
        } else if (t->pairs && would_receive(at.row, other) &&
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

HSP_LANE_LOOP(key_outer_links) {
    const hsp_csr *graph = &p->tiling.graph;
    HSP_EACH_ENTRY(link, graph, item) {
        if (subset_has(p->outer, link)) {
            p->keys[subset_rank(p->outer, link)] =
                hsp_outer_key(graph->rows, item >> p->tiling.tile_bits, graph->columns[link]);
        }
    }
}

/* The first link of a node, which may lie past the last one. */
HSP_LOOP_FUNCTION int32_t first_link_of(const hsp_tiling *t, int64_t node) {
    return t->graph.offsets[HSP_MIN(node, (int64_t)t->graph.rows)];
}

HSP_LOOP_FUNCTION int32_t cells_before(const hsp_tiling *t, int64_t node) {
    return subset_rank(t->received, first_link_of(t, node));
}

HSP_LOOP_FUNCTION int32_t cells_of(const hsp_tiling *t, int64_t node) {
    return cells_before(t, node + 1) - cells_before(t, node);
}

/* The place of a tile's cell, given how many cells the matrix has before it. */
HSP_LOOP_FUNCTION int32_t place_of_cell(const hsp_tiling *t, int64_t tile, int32_t cell) {
    return (2 << t->tile_bits) + t->first_outer[tile + 1] - t->first_outer[tile] + cell -
           cells_before(t, tile << t->tile_bits);
}

typedef struct hsp_tile_peaks {
    uint64_t places;
    uint64_t links;
} hsp_tile_peaks;

typedef struct measure_tiles_arguments {
    hsp_tiling tiling;
    int32_t outer_count;
    int32_t *first_outer;
    hsp_tile_peaks *peaks; /* zeroed */
} measure_tiles_arguments;

/* The last item lies past the tiles. */
HSP_LANE_LOOP(measure_tiles) {
    const hsp_tiling *t = &p->tiling;
    const int32_t nodes = t->graph.rows;
    const int64_t first = item << t->tile_bits;
    const int64_t end = (item + 1) << t->tile_bits;
    const int32_t first_outer =
        first_key_at_least(t->outer_keys, p->outer_count, hsp_outer_key(nodes, item, 0));
    const int32_t end_outer =
        first_key_at_least(t->outer_keys, p->outer_count, hsp_outer_key(nodes, item + 1, 0));
    p->first_outer[item] = first_outer;
    atomic_raise(&p->peaks->places, 2 * (end - first) + end_outer - first_outer +
                                        cells_before(t, end) - cells_before(t, first));
    HSP_EACH(node, first, HSP_MIN(end, (int64_t)nodes)) {
        atomic_raise(&p->peaks->links, hsp_csr_length(&t->graph, (int32_t)node));
    }
}

typedef struct list_outer_nodes_arguments {
    const int64_t *keys;
    int32_t nodes;
    int32_t *outer_nodes;
} list_outer_nodes_arguments;

HSP_LOOP(list_outer_nodes) {
    p->outer_nodes[item] = (int32_t)(p->keys[item] % p->nodes);
}

typedef struct key_by_links_arguments {
    hsp_tiling tiling;
    int64_t *keys;
} key_by_links_arguments;

/* From the top: the tile, how few links the node stores, and its number in the tile. */
HSP_LOOP(key_by_links) {
    const hsp_tiling *t = &p->tiling;
    const int32_t links = first_link_of(t, item + 1) - first_link_of(t, item) - cells_of(t, item);
    const int64_t key = (item >> t->tile_bits << 8) + HSP_TILED_MOST_LINKS - links;
    p->keys[item] = key << t->tile_bits | (item & ((1 << t->tile_bits) - 1));
}

typedef struct assign_threads_arguments {
    hsp_tiling tiling;
    const int64_t *keys; /* sorted */
    hsp_tiled_thread *threads;
    int32_t *links;
} assign_threads_arguments;

HSP_LOOP(assign_threads) {
    const int bits = p->tiling.tile_bits;
    const hsp_tiled_thread thread = {
        (uint16_t)(p->keys[item] & ((1 << bits) - 1)),
        (uint8_t)(HSP_TILED_MOST_LINKS - (p->keys[item] >> bits & 255)),
        (uint8_t)cells_of(&p->tiling, item)};
    p->threads[item] = thread;
    p->links[item] = thread.links;
}

typedef struct open_slices_arguments {
    hsp_tiling tiling;
    const int32_t *first_links; /* per thread */
    hsp_tiled_slice *slices;
} open_slices_arguments;

/* A slice that has no nodes has no cells either. */
HSP_LOOP(open_slices) {
    const hsp_tiling *t = &p->tiling;
    const int64_t first = item * HSP_WARP;
    const hsp_tiled_slice slice = {
        p->first_links[first], first < t->graph.rows
                                   ? place_of_cell(t, first >> t->tile_bits, cells_before(t, first))
                                   : 0};
    p->slices[item] = slice;
}

/* A stored link's lane, and how many its step has. */
typedef struct hsp_step_share {
    uint8_t lane;
    uint8_t lanes;
} hsp_step_share;

typedef struct deal_links_arguments {
    hsp_tiling tiling;
    const hsp_tiled_slice *slices;
    const hsp_tiled_thread *threads;
    const int32_t *outer_nodes;
    int32_t *positions;     /* per link: its number among the stored ones */
    hsp_step_share *shares; /* per link; NULL for nodes of one row */
    uint16_t *places;
} deal_links_arguments;

/* An item is a thread. Gives each of its links a position, and the place of its other end's x. */
HSP_LOOP(deal_links) {
    const hsp_tiling *t = &p->tiling;
    const int64_t tile = item >> t->tile_bits;
    const int32_t first_node = (int32_t)(tile << t->tile_bits);
    const int32_t *outer = t->first_outer + tile;
    const hsp_tiled_thread own = p->threads[item];
    hsp_step_share share = {(uint8_t)(item % HSP_WARP), HSP_WARP};
    const hsp_tiled_thread *warp = p->threads + item - share.lane;
    int32_t position = p->slices[item / HSP_WARP].first_link + share.lane;
    int32_t link = first_link_of(t, (int64_t)first_node + own.node);
    for (int step = 0; step < own.links; step++, link++, position += share.lanes) {
        while (warp[share.lanes - 1].links <= step) {
            share.lanes--;
        }
        while (subset_has(t->received, link)) {
            link++;
        }
        const int32_t other = t->graph.columns[link];
        p->positions[link] = position;
        p->places[position] =
            (uint16_t)(in_one_tile(t->tile_bits, first_node, other)
                           ? other - first_node
                           : (2 << t->tile_bits) - outer[0] +
                                 first_at_least(p->outer_nodes, outer[0], outer[1], other));
        if (p->shares != NULL) {
            p->shares[link] = share;
        }
    }
}

typedef struct place_pairs_arguments {
    hsp_tiling tiling;
    int32_t *positions;
    hsp_step_share *shares;
    uint16_t *places;
} place_pairs_arguments;

/* Each received link turns its sender to its cell, and takes the sender's position. */
HSP_LANE_LOOP(place_pairs) {
    const hsp_tiling *t = &p->tiling;
    const int32_t origin = place_of_cell(t, item >> t->tile_bits, 0);
    HSP_EACH_ENTRY(link, &t->graph, item) {
        if (subset_has(t->received, link)) {
            const int32_t sent = hsp_csr_find(&t->graph, t->graph.columns[link], (int32_t)item);
            p->places[p->positions[sent]] = (uint16_t)(origin + subset_rank(t->received, link));
            p->positions[link] = p->positions[sent];
            if (p->shares != NULL) {
                p->shares[link] = p->shares[sent];
            }
        }
    }
}

typedef struct slot_block_entries_arguments {
    hsp_tiling tiling;
    const int32_t *positions;
    const hsp_step_share *shares;
    int32_t *slots;
} slot_block_entries_arguments;

/* An item is a row of the matrix. */
HSP_LANE_LOOP(slot_block_entries) {
    const hsp_tiling *t = &p->tiling;
    const int size = t->node_size;
    const int32_t node = (int32_t)item / size;
    const int i = (int32_t)item % size;
    HSP_EACH_ENTRY(entry, &t->a, item) {
        const int32_t other = t->a.columns[entry] / size;
        const int j = t->a.columns[entry] - other * size;
        const int32_t link = hsp_csr_find(&t->graph, node, other);
        const hsp_step_share share = p->shares[link];
        const int inside = subset_has(t->received, link) ? j * size + i : i * size + j;
        p->slots[entry] =
            (p->positions[link] - share.lane) * size * size + inside * share.lanes + share.lane;
    }
}

enum {
    HSP_TILED_SAMPLES = 4096,
    HSP_WHOLE_LINK = 2520 /* which the entries of a block, up to nine, share evenly */
};

/* Sums over sampled entries, each with its share of a link. */
typedef struct hsp_link_census {
    uint64_t links;
    uint64_t paired;
    uint64_t outer;
} hsp_link_census;

typedef struct sample_links_arguments {
    hsp_csr a;
    int tile_bits[HSP_TILED_LARGEST_NODE]; /* by the size of a node, less 1 */
    hsp_link_census *censuses;             /* likewise; zeroed */
} sample_links_arguments;

/* An item is a size of node, and an entry. */
HSP_LOOP(sample_links) {
    const int size = (int)(item / HSP_TILED_SAMPLES) + 1;
    if (p->a.rows % size != 0) {
        return;
    }
    const int32_t entry = (int32_t)(hsp_mix(item % HSP_TILED_SAMPLES + 1) % p->a.entries);
    const int32_t row = first_at_least(p->a.offsets, 1, p->a.rows, (int64_t)entry + 1) - 1;
    const int32_t node = row / size;
    const int32_t other = p->a.columns[entry] / size;
    int in_block = 0;
    for (int i = 0; i < size; i++) {
        const hsp_entry_span span = entries_in_node(&p->a, node * size + i, other, size);
        in_block += span.end - span.first;
    }
    const int share = HSP_WHOLE_LINK / HSP_MAX(in_block, 1);
    const bool inner = in_one_tile(p->tile_bits[size - 1], node, other);
    hsp_link_census *census = &p->censuses[size - 1];
    atomic_add(&census->links, share);
    atomic_add(&census->outer, inner ? 0 : share);
    atomic_add(&census->paired,
               inner && node != other && mirrors_entry(&p->a, row, entry) ? share : 0);
}

#endif
