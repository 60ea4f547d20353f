/* The smoothed prolongator P = T - D F T, where F is the matrix filtered to its strong links, and D
 * a diagonal of damping factors. Only the rows of free nodes are smoothed. */
#ifndef HSP_LOOPS_AMG_PROLONGATOR_H
#define HSP_LOOPS_AMG_PROLONGATOR_H

#include "kernels/loops/amg/rows.h"

typedef struct find_damping_arguments {
    hsp_bsr filtered;
    int32_t first_own; /* column */
    bool lumped;
    const int32_t *roles;
    const double *diagonal; /* of A */
    double weight;
    double *damping;
} find_damping_arguments;

/* The weight over the diagonal. Lumping can make that small, and then the sum of the links takes
 * its place, so that P stays bounded. An item is a row. */
HSP_LANE_LOOP(find_damping) {
    const hsp_csr *f = &p->filtered.csr;
    const int32_t node = (int32_t)item / p->filtered.height;
    double divisor = fabs(p->diagonal[item]);
    if (p->lumped) {
        double sum = 0;
        double own = 0;
        HSP_EACH_ENTRY(entry, f, node) {
            sum += fabs(f->values[entry]);
            own = f->columns[entry] == p->first_own + node ? fabs(f->values[entry]) : own;
        }
        sum = lanes_sum(lanes, sum);
        own = lanes_largest(lanes, own);
        divisor = HSP_MAX(own, sum - own);
    }
    const bool is_smoothed = p->roles[node] == HSP_FREE_NODE && divisor > 0;
    p->damping[item] = is_smoothed ? copysign(p->weight / divisor, p->diagonal[item]) : 0;
}

typedef struct smooth_prolongator_arguments {
    hsp_bsr t;         /* extended, with the columns of P */
    int32_t first_own; /* row of it */
    const double *damping;
    hsp_csr pattern;
    double *values; /* enter as those of F T, and leave as those of P */
} smooth_prolongator_arguments;

/* An item is a row. */
HSP_LANE_LOOP(smooth_prolongator) {
    const int32_t height = p->t.height;
    const int64_t breadth = p->t.breadth;
    const int32_t node = height == 1 ? (int32_t)item : (int32_t)item / height;
    const int64_t lead = (item - (int64_t)node * height) * breadth; /* of the row in a block */
    const int32_t own = p->t.csr.offsets[p->first_own + node];
    const bool belongs = own < p->t.csr.offsets[p->first_own + node + 1];
    const int32_t aggregate = belongs ? p->t.csr.columns[own] : -1;
    const double damping = p->damping[item];
    HSP_EACH_ENTRY(entry, &p->pattern, node) {
        double *row = p->values + entry * height * breadth + lead;
        const bool is_own = p->pattern.columns[entry] == aggregate;
        for (int64_t j = 0; j < breadth; j++) {
            row[j] = (is_own ? block_of_entry(&p->t, own)[lead + j] : 0) - damping * row[j];
        }
    }
}

#endif
