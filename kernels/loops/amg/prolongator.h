/* The smoothed prolongator P = T - D F T. F is the matrix with only its kept entries, and D is a
 * weight over its diagonal. Only the rows of free nodes are smoothed. */
#ifndef HSP_LOOPS_AMG_PROLONGATOR_H
#define HSP_LOOPS_AMG_PROLONGATOR_H

#include "kernels/loops/amg/links.h"

/* An item is a node of the slab. */
typedef struct smooth_scalars_arguments {
    hsp_bsr a; /* a slab */
    const uint8_t *flags;
    hsp_csr t;         /* extended, with the columns of P */
    int32_t first_own; /* row of it */
    int breadth;       /* of its blocks */
    const int32_t *roles;
    const double *diagonal; /* of A */
    double weight;
    hsp_csr pattern; /* of P */
    double *values;
} smooth_scalars_arguments, smooth_blocks_arguments;

/* The one entry in a row of T, or -1. */
HSP_LOOP_FUNCTION int32_t entry_of_node(const hsp_csr *t, int64_t node) {
    return t->offsets[node] < t->offsets[node + 1] ? t->offsets[node] : -1;
}

HSP_LOOP_FUNCTION int32_t aggregate_of_node(const hsp_csr *t, int64_t node) {
    const int32_t entry = entry_of_node(t, node);
    return entry >= 0 ? t->columns[entry] : -1;
}

enum {
    HSP_SUMS_AT_ONCE = 8 /* which covers most rows of P */
};

/* T has ones. F has the entries that are not kept added to its diagonal, so that it does to a
 * constant what A does. That can make the diagonal small, and then the sum of the links takes its
 * place in D, so that P stays bounded. */
HSP_LANE_LOOP(smooth_scalars) {
    const int64_t node = p->a.start.row + item;
    const int64_t self = p->first_own + node;
    const int32_t own_aggregate = aggregate_of_node(&p->t, self);
    const bool is_free = p->roles[node] == HSP_FREE_NODE;
    const int32_t end = p->pattern.offsets[node + 1];
    for (int64_t first = p->pattern.offsets[node]; first < end; first += HSP_SUMS_AT_ONCE) {
        int32_t aggregates[HSP_SUMS_AT_ONCE];
        double sums[HSP_SUMS_AT_ONCE] = {0};
        HSP_UNROLLED
        for (int i = 0; i < HSP_SUMS_AT_ONCE; i++) {
            aggregates[i] = p->pattern.columns[HSP_MIN(first + i, (int64_t)end - 1)];
        }
        double diagonal = 0;
        double links = 0;
        HSP_EACH(entry, p->a.csr.offsets[item], is_free ? p->a.csr.offsets[item + 1] : 0) {
            const double value = p->a.csr.values[entry - p->a.start.entry];
            const int32_t column = p->a.csr.columns[entry];
            const bool is_link = (column != self) & ((p->flags[entry] & HSP_KEPT) != 0);
            const int32_t aggregate = aggregate_of_node(&p->t, is_link ? column : self);
            diagonal += value * !is_link;
            links += fabs(value) * is_link;
            for (int i = 0; i < HSP_SUMS_AT_ONCE; i++) {
                sums[i] += aggregate == aggregates[i] ? value : 0;
            }
        }
        const double divisor = fmax(fabs(lanes_sum(lanes, diagonal)), lanes_sum(lanes, links));
        const double damping = divisor > 0 ? copysign(p->weight / divisor, p->diagonal[node]) : 0;
        HSP_UNROLLED
        for (int i = 0; i < HSP_SUMS_AT_ONCE; i++) {
            if (first + i < end) {
                p->values[first + i] =
                    (aggregates[i] == own_aggregate) - damping * lanes_sum(lanes, sums[i]);
            }
        }
    }
}

/* sums += a t. A lane takes columns of P's blocks, and constant sizes let the compiler unroll. */
HSP_LOOP_FUNCTION void add_to_columns(double *__restrict__ sums, const double *__restrict__ a,
                                      const double *__restrict__ t, int height, int breadth,
                                      hsp_lanes lanes) {
    for (int64_t i = 0; i < height; i++) {
        HSP_EACH(j, 0, breadth) {
            double sum = sums[i * breadth + j];
            for (int64_t k = 0; k < height; k++) {
                sum += a[i * height + k] * t[k * breadth + j];
            }
            sums[i * breadth + j] = sum;
        }
    }
}

/* Each lane finds where one entry of A leads, and then they take those entries together. */
HSP_LOOP_FUNCTION void smooth_node(const smooth_blocks_arguments *p, int64_t item, hsp_lanes lanes,
                                   int height, int breadth) {
    const int64_t node = p->a.start.row + item;
    const int64_t area = (int64_t)height * breadth;
    const int32_t first = p->pattern.offsets[node];
    const int32_t end = p->pattern.offsets[node + 1];
    for (int64_t row = (int64_t)first * height; row < (int64_t)end * height; row++) {
        HSP_EACH(j, 0, breadth) {
            p->values[row * breadth + j] = 0;
        }
    }
    const int32_t last = p->roles[node] == HSP_FREE_NODE ? p->a.csr.offsets[item + 1] - 1 : -1;
    for (int64_t next = p->a.csr.offsets[item]; next <= last; next += lanes.count) {
        const int64_t entry = next + lanes.own;
        const int32_t other = entry <= last ? entry_of_node(&p->t, p->a.csr.columns[entry]) : -1;
        const int32_t place =
            other >= 0 ? first_at_least(p->pattern.columns, first, end, p->t.columns[other]) : 0;
        for (uint32_t left = lanes_vote(lanes, other >= 0); left != 0; left &= left - 1) {
            const int lane = lowest_bit(left);
            add_to_columns(p->values + lanes_pick(lanes, place, lane) * area,
                           block_of_entry(&p->a, next + lane),
                           p->t.values + lanes_pick(lanes, other, lane) * area, height, breadth,
                           lanes);
        }
    }
    const int32_t own = entry_of_node(&p->t, p->first_own + node);
    for (int i = 0; i < height; i++) {
        const double diagonal = p->diagonal[node * height + i];
        const double damping = diagonal != 0 ? p->weight / diagonal : 0;
        for (int32_t place = first; place < end; place++) {
            const bool is_own = own >= 0 && p->pattern.columns[place] == p->t.columns[own];
            HSP_EACH(j, i * breadth, (int64_t)(i + 1) * breadth) {
                double *value = p->values + place * area + j;
                *value = (is_own ? p->t.values[own * area + j] : 0) - damping * *value;
            }
        }
    }
}

/* T has the modes, and a free node keeps all its entries. */
HSP_LANE_LOOP(smooth_blocks) {
    if (p->a.height == 3 && p->breadth == 6) {
        smooth_node(p, item, lanes, 3, 6);
    } else if (p->a.height == 6 && p->breadth == 6) {
        smooth_node(p, item, lanes, 6, 6);
    } else {
        smooth_node(p, item, lanes, p->a.height, p->breadth);
    }
}

#endif
