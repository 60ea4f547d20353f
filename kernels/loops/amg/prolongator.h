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
HSP_LOOP(find_damping) {
    const hsp_csr *f = &p->filtered.csr;
    const int32_t node = (int32_t)item / p->filtered.height;
    double divisor = fabs(p->diagonal[item]);
    if (p->lumped) {
        double sum = 0;
        for (int32_t entry = f->offsets[node]; entry < f->offsets[node + 1]; entry++) {
            sum += fabs(f->values[entry]);
            divisor = f->columns[entry] == p->first_own + node ? fabs(f->values[entry]) : divisor;
        }
        divisor = HSP_MAX(divisor, sum - divisor);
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

HSP_LOOP(smooth_prolongator) {
    const int64_t height = p->t.height;
    const int64_t breadth = p->t.breadth;
    for (int64_t entry = p->pattern.offsets[item]; entry < p->pattern.offsets[item + 1]; entry++) {
        for (int64_t i = 0; i < height; i++) {
            for (int64_t j = 0; j < breadth; j++) {
                p->values[(entry * height + i) * breadth + j] *= -p->damping[item * height + i];
            }
        }
    }
    const int32_t row = p->first_own + (int32_t)item;
    if (hsp_csr_length(&p->t.csr, row) > 0) {
        const int32_t own = p->t.csr.offsets[row];
        const int64_t entry = hsp_csr_find(&p->pattern, (int32_t)item, p->t.csr.columns[own]);
        for (int64_t i = 0; i < height * breadth; i++) {
            p->values[entry * height * breadth + i] += block_of_entry(&p->t, own)[i];
        }
    }
}

#endif
