/* What tiles would hold, from a sample of the entries. */
#ifndef HSP_LOOPS_TILED_SAMPLE_H
#define HSP_LOOPS_TILED_SAMPLE_H

#include "kernels/loops/tiled/classify.h"

enum {
    HSP_TILED_SAMPLES = 4096,
    HSP_NEAR_COLUMNS = 4,
    HSP_WHOLE_LINK = 2520 /* which the entries of a block, up to nine, share evenly */
};

/* Sums over sampled entries, each with its share of a link. */
typedef struct hsp_link_census {
    uint64_t links;
    uint64_t paired;
    uint64_t outer_nodes;
    uint64_t following; /* of those, the ones just after the entry before them */
} hsp_link_census;

typedef struct sample_links_arguments {
    hsp_csr a;
    hsp_tile_rule rule;
    hsp_link_census *census; /* zeroed */
} sample_links_arguments;

/* The first node with so much weight before it, if all blocks are full. */
HSP_LOOP_FUNCTION int32_t node_at_weight(const hsp_csr *a, int size, int64_t weight) {
    int32_t first = 0;
    int32_t end = a->rows / size;
    while (first < end) {
        const int32_t middle = first + (end - first) / 2;
        const int32_t links = a->offsets[(int64_t)middle * size] / (size * size);
        const bool before = hsp_tile_weight(middle, links) < weight;
        first = before ? middle + 1 : first;
        end = before ? end : middle;
    }
    return first;
}

/* An item is an entry. The links that share an outer node are counted in that
 * node's own row, as if the pattern were symmetric. */
HSP_LOOP(sample_links) {
    const hsp_csr *a = &p->a;
    const hsp_tile_rule rule = p->rule;
    const int size = rule.node_size;
    const int32_t entry = (int32_t)(hsp_mix(item + 1) % a->entries);
    const int32_t row = first_at_least(a->offsets, 1, a->rows, (int64_t)entry + 1) - 1;
    const int32_t node = row / size;
    const int32_t other = a->columns[entry] / size;
    int in_block = 0;
    for (int i = 0; i < size; i++) {
        const hsp_entry_span span = entries_in_node(a, node * size + i, other, size);
        in_block += span.end - span.first;
    }
    const int share = HSP_WHOLE_LINK / HSP_MAX(in_block, 1);
    const int64_t weight = hsp_tile_weight(node, a->offsets[(int64_t)node * size] / (size * size));
    const int64_t start = weight - weight % rule.weight;
    const bool alone = hsp_csr_length(a, row) > size * hsp_most_links_in_company(rule);
    const int64_t first = alone ? node : node_at_weight(a, size, start);
    const int64_t end = alone ? node + 1 : node_at_weight(a, size, start + rule.weight);
    hsp_link_census *census = p->census;
    atomic_add(&census->links, share);
    if (other >= first && other < end) {
        atomic_add(&census->paired, node != other && mirrors_entry(a, row, entry) ? share : 0);
    } else {
        const int32_t *theirs = a->offsets + (int64_t)other * size;
        const int32_t back = first_at_least(a->columns, theirs[0], theirs[1], end * size) -
                             first_at_least(a->columns, theirs[0], theirs[1], first * size);
        const int node_share = share / HSP_MAX(back / size, 1);
        const bool follows = entry > a->offsets[row] &&
                             a->columns[entry] - a->columns[entry - 1] <= HSP_NEAR_COLUMNS;
        atomic_add(&census->outer_nodes, node_share);
        atomic_add(&census->following, follows ? node_share : 0);
    }
}

#endif
