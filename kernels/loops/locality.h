/* The loops of src/sparse/locality.c, which describes the method. */
#ifndef HSP_LOOPS_LOCALITY_H
#define HSP_LOOPS_LOCALITY_H

#include "kernels/loops/subset.h"

enum {
    HSP_NO_LEADER = -1,
    HSP_VERTICES_PER_SEED = 16,
    HSP_LINKS_SEEN = 256 /* of one vertex, so that a hub holds nothing up */
};

/* A graph of clusters. Its links go both ways, and a cluster may link to itself. */
typedef struct hsp_cluster_graph {
    hsp_csr graph;
    const uint64_t *weights; /* per link: the sampled links of the mesh that it stands for */
    const uint64_t *sizes;   /* per cluster, in vertices of the mesh */
} hsp_cluster_graph;

HSP_LOOP_FUNCTION int32_t end_of_seen(const hsp_csr *graph, int64_t vertex) {
    const int32_t length = hsp_csr_length(graph, (int32_t)vertex);
    return graph->offsets[vertex] + HSP_MIN(length, (int32_t)HSP_LINKS_SEEN);
}

/* A random number that both ends of a link agree on, above `choice`, which the greatest brings. */
HSP_LOOP_FUNCTION uint64_t link_lot(int64_t vertex, int32_t other, int32_t choice) {
    return hsp_mix((uint64_t)(vertex + other) << 32 | (vertex ^ other)) << 32 | (choice + 1U);
}

HSP_LOOP_FUNCTION int32_t choice_in(uint64_t lot) {
    return (int32_t)((uint32_t)lot - 1);
}

HSP_LOOP_FUNCTION int32_t seed_leader(int64_t vertex) {
    return hsp_mix(vertex + 1) % HSP_VERTICES_PER_SEED == 0 ? (int32_t)vertex : HSP_NO_LEADER;
}

typedef struct grow_clusters_arguments {
    hsp_csr graph;
    const int32_t *before; /* NULL while only the seeds have a leader */
    bool last;
    int32_t *leaders;
} grow_clusters_arguments;

/* A vertex with no leader takes that of a neighbour. In the end it leads itself. */
HSP_LANE_LOOP(grow_clusters) {
    int32_t leader = p->before ? p->before[item] : seed_leader(item);
    if (leader == HSP_NO_LEADER) {
        uint64_t best = 0;
        HSP_EACH(link, p->graph.offsets[item], end_of_seen(&p->graph, item)) {
            const int32_t other = p->graph.columns[link];
            const int32_t theirs = p->before ? p->before[other] : seed_leader(other);
            const uint64_t lot = theirs != HSP_NO_LEADER ? link_lot(item, other, theirs) : 0;
            best = HSP_MAX(best, lot);
        }
        leader = choice_in(lanes_greatest(lanes, best));
    }
    p->leaders[item] = leader == HSP_NO_LEADER && p->last ? (int32_t)item : leader;
}

typedef struct choose_partners_arguments {
    hsp_cluster_graph clusters;
    int32_t *partners;
} choose_partners_arguments;

/* Each cluster wants the neighbour with which it has the most links for their sizes. */
HSP_LANE_LOOP(choose_partners) {
    const hsp_cluster_graph *c = &p->clusters;
    uint64_t best = 0;
    HSP_EACH(link, c->graph.offsets[item], end_of_seen(&c->graph, item)) {
        const int32_t other = c->graph.columns[link];
        const double weight = (double)c->weights[link];
        const double affinity = weight * weight / (double)(c->sizes[item] * c->sizes[other]);
        const uint64_t lot = link_lot(item, other, other);
        const uint64_t tie_bits = UINT64_MAX >> 20; /* those after the affinity's first few */
        const uint64_t bid = (hsp_key_of(affinity) & ~tie_bits) | (lot & tie_bits);
        best = other != item ? HSP_MAX(best, bid) : best;
    }
    best = lanes_greatest(lanes, best);
    p->partners[item] = best != 0 ? choice_in(best) : (int32_t)item;
}

typedef struct merge_partners_arguments {
    const int32_t *partners;
    int32_t *leaders;
} merge_partners_arguments;

/* Two clusters that want each other merge, and those that want either of them come along. */
HSP_LOOP(merge_partners) {
    const int32_t wanted = p->partners[item];
    const int32_t theirs = p->partners[wanted];
    p->leaders[item] = p->partners[theirs] == wanted ? HSP_MIN(wanted, theirs) : (int32_t)item;
}

typedef struct mark_leaders_arguments {
    const int32_t *leaders;
    hsp_subset set;
} mark_leaders_arguments;

HSP_LOOP(mark_leaders) {
    if (p->leaders[item] == item) {
        subset_add(p->set, item);
    }
}

typedef struct number_clusters_arguments {
    hsp_subset set;
    const uint64_t *sizes; /* NULL for ones */
    int32_t *parents;      /* enter as the leaders */
    uint64_t *parent_sizes;
} number_clusters_arguments;

HSP_LOOP(number_clusters) {
    const int32_t parent = subset_rank(p->set, p->parents[item]);
    p->parents[item] = parent;
    atomic_add(&p->parent_sizes[parent], p->sizes ? p->sizes[item] : 1);
}

/* A link between two clusters is a key, with its start above its end. */
typedef struct key_cluster_links_arguments {
    hsp_csr graph;
    const int32_t *parents;
    int bits; /* of a cluster's number */
    int64_t *keys;
} key_cluster_links_arguments;

HSP_LANE_LOOP(key_cluster_links) {
    HSP_EACH_ENTRY(link, &p->graph, item) {
        p->keys[link] = (int64_t)p->parents[item] << p->bits | p->parents[p->graph.columns[link]];
    }
}

typedef key_cluster_links_arguments sample_cluster_links_arguments;

/* Of the mesh, each vertex gives only one of its links to other clusters, in both directions. */
HSP_LANE_LOOP(sample_cluster_links) {
    const int64_t own = p->parents[item];
    uint64_t best = 0;
    HSP_EACH(link, p->graph.offsets[item], end_of_seen(&p->graph, item)) {
        const int32_t theirs = p->parents[p->graph.columns[link]];
        const uint64_t lot = theirs != own ? link_lot(item, (int32_t)link, theirs) : 0;
        best = HSP_MAX(best, lot);
    }
    best = lanes_greatest(lanes, best);
    const int64_t other = best != 0 ? choice_in(best) : own;
    p->keys[2 * item] = own << p->bits | other;
    p->keys[2 * item + 1] = other << p->bits | own;
}

typedef struct unpack_cluster_links_arguments {
    const int64_t *keys; /* distinct, and in order */
    int32_t clusters;
    int32_t links;
    int bits;
    int32_t *offsets;
    int32_t *columns;
} unpack_cluster_links_arguments;

HSP_LOOP(unpack_cluster_links) {
    if (item <= p->clusters) {
        p->offsets[item] = first_key_at_least(p->keys, p->links, item << p->bits);
    }
    if (item < p->links) {
        p->columns[item] = (int32_t)(p->keys[item] & ((INT64_C(1) << p->bits) - 1));
    }
}

typedef struct weigh_cluster_links_arguments {
    hsp_csr graph;
    const int64_t *keys;
    int bits;
    const uint64_t *key_weights; /* NULL for ones */
    uint64_t *weights;           /* zeroed */
} weigh_cluster_links_arguments;

HSP_LOOP(weigh_cluster_links) {
    const int32_t from = (int32_t)(p->keys[item] >> p->bits);
    const int32_t to = (int32_t)(p->keys[item] & ((INT64_C(1) << p->bits) - 1));
    if (from != to) {
        atomic_add(&p->weights[hsp_csr_find(&p->graph, from, to)],
                   p->key_weights ? p->key_weights[item] : 1);
    }
}

typedef struct key_children_arguments {
    hsp_cluster_graph children;
    const int32_t *parents;
    const int32_t *parent_places;
    int pull_bits; /* 0 for the vertices of the mesh, which keep their order */
    int64_t *keys;
} key_children_arguments;

/* Children take their parent's place. Among them, those come first that links pull towards the
 * parents just before it, and those last that they pull towards the next ones. */
HSP_LANE_LOOP(key_children) {
    const hsp_cluster_graph *c = &p->children;
    const int32_t place = p->parent_places[p->parents[item]];
    int64_t pull = 0;
    int64_t total = 0;
    HSP_EACH(link, 0, p->pull_bits ? end_of_seen(&c->graph, item) - c->graph.offsets[item] : 0) {
        const int64_t at = c->graph.offsets[item] + link;
        const int32_t distance = p->parent_places[p->parents[c->graph.columns[at]]] - place;
        pull += distance != 0 ? (int64_t)c->weights[at] * (1024 / distance) : 0;
        total += (int64_t)c->weights[at] * 1024;
    }
    uint32_t share = 0;
    if (p->pull_bits > 0) {
        total = lanes_total(lanes, total);
        share = (uint32_t)(((lanes_total(lanes, pull) + total) << p->pull_bits) / (2 * total + 1));
    }
    p->keys[item] = key_with_place((uint32_t)place << p->pull_bits | share, item);
}

typedef struct place_by_keys_arguments {
    const int64_t *keys; /* sorted, and each with a node as its place */
    int size;            /* of a node */
    int32_t *places;
} place_by_keys_arguments;

HSP_LOOP(place_by_keys) {
    const int32_t node = place_in_key(p->keys[item / p->size]);
    p->places[(int64_t)node * p->size + item % p->size] = (int32_t)item;
}

#endif
