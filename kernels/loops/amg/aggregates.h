/* Aggregates. Their roots are a maximal set of nodes that lie over two mutual links apart (Bell,
 * Dalton and Olson, 2012). A node's key is its priority while it is undecided. In each round, a
 * node whose key is the greatest within two links becomes a root, and one that sees a root there is
 * passed over. Nothing depends on how the nodes are dealt to ranks or threads.
 *
 * A node's label is the global index of its aggregate, or -1. All arrays are extended. */
#ifndef HSP_LOOPS_AMG_AGGREGATES_H
#define HSP_LOOPS_AMG_AGGREGATES_H

#include "kernels/loops/amg/links.h"

#define HSP_ROOT_KEY UINT32_MAX
#define HSP_PASSED_KEY 0U

typedef struct hsp_root_search {
    hsp_csr graph;
    hsp_numbering nodes;
    const uint8_t *flags;
    uint32_t *keys;
    uint32_t *near_keys; /* the greatest within one link */
} hsp_root_search;

HSP_LOOP_FUNCTION bool is_undecided(uint32_t key) {
    return key != HSP_ROOT_KEY && key != HSP_PASSED_KEY;
}

/* The greatest of the keys of a node and of those that it has mutual links to. */
HSP_LOOP_FUNCTION uint32_t greatest_around(const hsp_root_search *search, const uint32_t *keys,
                                           int64_t node, hsp_lanes lanes) {
    const hsp_csr *graph = &search->graph;
    uint32_t greatest = keys[search->nodes.lower + node];
    HSP_EACH_ENTRY(entry, graph, node) {
        const uint32_t is_mutual = search->flags[entry] / HSP_MUTUAL % 2;
        const uint32_t key = keys[graph->columns[entry]] * is_mutual;
        greatest = HSP_MAX(greatest, key);
    }
    return (uint32_t)lanes_greatest(lanes, greatest);
}

typedef struct draw_keys_arguments {
    hsp_root_search search;
    const int32_t *roles;
} draw_keys_arguments;

HSP_LANE_LOOP(draw_keys) {
    const hsp_root_search *search = &p->search;
    const int64_t self = search->nodes.lower + item;
    int flags = 0;
    HSP_EACH_ENTRY(entry, &search->graph, item) {
        flags |= search->flags[entry];
    }
    const bool is_linked = lanes_any(lanes, flags & HSP_MUTUAL);
    const uint32_t priority = (uint32_t)(hsp_mix(search->nodes.first + item + 1) >> 33) + 1;
    search->keys[self] = p->roles[self] == HSP_HUB_NODE ? HSP_ROOT_KEY
                         : is_linked                    ? priority
                                                        : HSP_PASSED_KEY;
    search->near_keys[self] = priority;
}

typedef struct spread_keys_arguments {
    hsp_root_search search;
} spread_keys_arguments;

/* Once a node sees a root, or only nodes that were passed over, that cannot change. */
HSP_LANE_LOOP(spread_keys) {
    uint32_t *near_key = &p->search.near_keys[p->search.nodes.lower + item];
    if (is_undecided(*near_key)) {
        *near_key = greatest_around(&p->search, p->search.keys, item, lanes);
    }
}

typedef struct elect_roots_arguments {
    hsp_root_search search;
    int round;           /* counting from 1 */
    uint64_t *undecided; /* the last round after which some node still was */
} elect_roots_arguments;

HSP_LANE_LOOP(elect_roots) {
    uint32_t *own = &p->search.keys[p->search.nodes.lower + item];
    const uint32_t key = *own;
    if (is_undecided(key)) {
        const uint32_t greatest = greatest_around(&p->search, p->search.near_keys, item, lanes);
        if (greatest == key || greatest == HSP_ROOT_KEY) {
            *own = greatest == key ? HSP_ROOT_KEY : HSP_PASSED_KEY;
        } else {
            atomic_raise(p->undecided, p->round);
        }
    }
}

typedef struct mark_roots_arguments {
    const uint32_t *keys; /* of the rank's own nodes */
    hsp_subset roots;
} mark_roots_arguments;

HSP_LOOP(mark_roots) {
    if (p->keys[item] == HSP_ROOT_KEY) {
        subset_add(p->roots, item);
    }
}

typedef struct label_roots_arguments {
    hsp_subset roots;
    int64_t first_label;
    int64_t *labels; /* of the rank's own nodes */
} label_roots_arguments;

HSP_LOOP(label_roots) {
    p->labels[item] =
        subset_has(p->roots, item) ? p->first_label + subset_rank(p->roots, item) : -1;
}

typedef struct join_aggregates_arguments {
    hsp_links links;
    const uint8_t *flags;
    int wanted; /* flag */
    const int64_t *labels;
    int64_t *new_labels;
    int round;         /* counting from 1 */
    uint64_t *waiting; /* the last round after which a node with a strong link had no aggregate */
} join_aggregates_arguments;

/* A node with no aggregate joins that of the neighbour to which it has its heaviest link, or the
 * first of several. */
HSP_LANE_LOOP(join_aggregates) {
    const hsp_csr *graph = &p->links.graph;
    int64_t label = p->labels[p->links.first_own + item];
    if (label < 0) {
        const double factor = weight_factor(&p->links, item);
        double heaviest = 0;
        int64_t best = 0; /* entry */
        int flags = 0;
        HSP_EACH_ENTRY(entry, graph, item) {
            const bool offers = p->labels[graph->columns[entry]] >= 0;
            const double weight = factor * graph->values[entry];
            const bool is_better =
                ((p->flags[entry] & p->wanted) != 0) & offers & (weight > heaviest);
            best = is_better ? entry : best;
            heaviest = is_better ? weight : heaviest;
            flags |= p->flags[entry];
        }
        const double of_all = lanes_largest(lanes, heaviest);
        if (of_all > 0) {
            best = lanes_lowest(lanes, heaviest == of_all ? best : INT32_MAX);
            label = p->labels[graph->columns[best]];
        } else if (flags & HSP_STRONG) {
            atomic_raise(p->waiting, p->round);
        }
    }
    p->new_labels[p->links.first_own + item] = label;
}

#endif
