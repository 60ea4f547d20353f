/* The strength of links. A link is an entry off the diagonal of the matrix of nodes. Its weight is
 * -a_ij for scalars, with the sign that makes a_ii positive, and the Frobenius norm for blocks. A
 * node's peak is the greatest weight among its links to free nodes. */
#ifndef HSP_LOOPS_AMG_LINKS_H
#define HSP_LOOPS_AMG_LINKS_H

#include "kernels/loops/amg/rows.h"

/* The flags of an entry. */
enum {
    HSP_STRONG = 1, /* it weighs at least a threshold times its row's peak */
    HSP_MUTUAL = 2, /* and its column's, and both ends are free */
    HSP_KEPT = 4    /* it takes part in smoothing the prolongator */
};

typedef struct hsp_links {
    hsp_csr graph;          /* with a value per link */
    int32_t first_own;      /* column */
    const double *diagonal; /* NULL if the values are the weights */
    const int32_t *roles;   /* extended */
} hsp_links;

/* What a row's values are multiplied by to give its weights. */
HSP_LOOP_FUNCTION double weight_factor(const hsp_links *links, int64_t node) {
    return links->diagonal != NULL && links->diagonal[node] > 0 ? -1 : 1;
}

typedef struct weigh_blocks_arguments {
    hsp_bsr a;          /* a slab */
    const double *sums; /* per row: they keep the squares from overflowing */
    double *weights;
} weigh_blocks_arguments;

HSP_LANE_LOOP(weigh_blocks) {
    const int area = hsp_block_area(&p->a);
    double largest = 0x1p-1000;
    for (int i = 0; i < p->a.height; i++) {
        largest = fmax(largest, p->sums[(p->a.start.row + item) * p->a.height + i]);
    }
    const double scale = 1 / largest;
    HSP_EACH_ENTRY(entry, &p->a.csr, item) {
        const double *block = block_of_entry(&p->a, entry);
        double squares = 0;
        for (int i = 0; i < area; i++) {
            squares += (scale * block[i]) * (scale * block[i]);
        }
        p->weights[entry] = largest * sqrt(squares);
    }
}

typedef struct add_mirrors_arguments {
    hsp_csr a;
    hsp_numbering columns;
    hsp_csr transposed;
    hsp_numbering transposed_columns;
    double *sums;
} add_mirrors_arguments;

/* The values of A + A^T, on the pattern of A. */
HSP_LANE_LOOP(add_mirrors) {
    const hsp_csr *t = &p->transposed;
    const int32_t end = t->offsets[item + 1];
    int32_t other = t->offsets[item];
    HSP_EACH_ENTRY(entry, &p->a, item) {
        const int64_t column = global_index(&p->columns, p->a.columns[entry]);
        double sum = p->a.values[entry];
        for (; other < end; other++) {
            const int64_t candidate = global_index(&p->transposed_columns, t->columns[other]);
            if (candidate >= column) {
                sum += candidate == column ? t->values[other] : 0;
                break;
            }
        }
        p->sums[entry] = sum;
    }
}

typedef struct find_link_peaks_arguments {
    hsp_links links;
    double *peaks; /* extended */
} find_link_peaks_arguments;

HSP_LANE_LOOP(find_link_peaks) {
    const hsp_csr *graph = &p->links.graph;
    const int64_t self = p->links.first_own + item;
    const double factor = weight_factor(&p->links, item);
    double peak = 0;
    HSP_EACH_ENTRY(entry, graph, item) {
        const int32_t other = graph->columns[entry];
        const bool counts = (other != self) & (p->links.roles[other] == HSP_FREE_NODE);
        const double weight = counts ? factor * graph->values[entry] : 0;
        peak = weight > peak ? weight : peak;
    }
    p->peaks[self] = lanes_largest(lanes, peak);
}

typedef struct flag_links_arguments {
    hsp_links links;
    const double *peaks;
    double threshold;
    bool keeps_weak; /* links too */
    uint8_t *flags;
} flag_links_arguments;

/* Only a free node has strong links, and keeps more than its diagonal. It keeps its links to fixed
 * nodes, as if those had been eliminated. */
HSP_LANE_LOOP(flag_links) {
    const hsp_csr graph = p->links.graph;
    const int32_t *roles = p->links.roles;
    const double *peaks = p->peaks;
    const int64_t self = p->links.first_own + item;
    const double factor = weight_factor(&p->links, item);
    const bool is_free = roles[self] == HSP_FREE_NODE;
    const double least = p->threshold * peaks[self];
    HSP_EACH_ENTRY(entry, &graph, item) {
        const int32_t other = graph.columns[entry];
        const double weight = factor * graph.values[entry];
        const bool to_fixed = roles[other] == HSP_FIXED_NODE;
        const bool strong =
            is_free & (other != self) & !to_fixed & (weight > 0) & (weight >= least);
        const bool mutual =
            strong & (roles[other] == HSP_FREE_NODE) & (weight >= p->threshold * peaks[other]);
        const bool kept = (other == self) | strong | (is_free & (to_fixed | p->keeps_weak));
        p->flags[entry] = (uint8_t)(strong * HSP_STRONG + mutual * HSP_MUTUAL + kept * HSP_KEPT);
    }
}

typedef struct count_changes_arguments {
    hsp_csr graph;
    const uint8_t *flags_before;
    const uint8_t *flags_now;
    const int32_t *roles_before;
    const int32_t *roles_now;
    uint64_t *changes;
} count_changes_arguments;

/* Counts the links that are no longer mutual, and the nodes that are no longer fixed. */
HSP_LANE_LOOP(count_changes) {
    uint64_t changes = lanes.own == 0 && p->roles_before[item] == HSP_FIXED_NODE &&
                       p->roles_now[item] != HSP_FIXED_NODE;
    HSP_EACH_ENTRY(entry, &p->graph, item) {
        changes += (p->flags_before[entry] & ~p->flags_now[entry] & HSP_MUTUAL) != 0;
    }
    atomic_add(p->changes, changes);
}

#endif
