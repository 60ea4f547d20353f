/* The smoothed prolongator P = T - D F T. The filtered matrix F has the kept entries of A, and D is
 * a diagonal of damping factors. */
#ifndef HSP_LOOPS_AMG_PROLONGATOR_H
#define HSP_LOOPS_AMG_PROLONGATOR_H

#include "kernels/loops/amg/links.h"

typedef struct count_kept_arguments {
    hsp_csr a;
    const uint8_t *flags;
    int32_t *lengths;
} count_kept_arguments;

HSP_LOOP(count_kept) {
    int32_t length = 0;
    for (int32_t entry = p->a.offsets[item]; entry < p->a.offsets[item + 1]; entry++) {
        length += (p->flags[entry] & HSP_KEPT) != 0;
    }
    p->lengths[item] = length;
}

typedef struct list_kept_arguments {
    hsp_csr a;
    const uint8_t *flags;
    const int32_t *offsets;
    int32_t *columns;
} list_kept_arguments;

/* An entry that is not kept is written too, and then overwritten: no branch could be predicted. */
HSP_LOOP(list_kept) {
    int32_t entry = p->a.offsets[item];
    for (int32_t place = p->offsets[item]; place < p->offsets[item + 1]; entry++) {
        p->columns[place] = p->a.columns[entry];
        place += (p->flags[entry] & HSP_KEPT) != 0;
    }
}

typedef struct hsp_filter {
    hsp_bsr a;
    int32_t first_own; /* column */
    const uint8_t *flags;
    const int32_t *roles;
    const double *diagonal;
    const int32_t *offsets; /* of F */
    double *values;         /* of F; NULL if it is A */
    double *damping;
} hsp_filter;

typedef struct filter_scalars_arguments {
    hsp_filter filter;
} filter_scalars_arguments;

/* The other entries are added to the diagonal, so that P keeps the constants. The damping is 2/3
 * over that diagonal, or over the kept links if they are larger: so P stays bounded. */
HSP_LOOP(filter_scalars) {
    const hsp_filter f = p->filter;
    const hsp_csr *a = &f.a.csr;
    const int32_t end = f.offsets[item + 1];
    int32_t place = f.offsets[item];
    int32_t diagonal_place = place;
    double diagonal = 0;
    double links = 0;
    for (int32_t entry = a->offsets[item]; entry < a->offsets[item + 1]; entry++) {
        const double value = a->values[entry];
        const bool is_diagonal = a->columns[entry] == f.first_own + item;
        const bool kept = (f.flags[entry] & HSP_KEPT) != 0;
        const double link = value * (kept & !is_diagonal);
        diagonal += value - link;
        links += fabs(link);
        diagonal_place = is_diagonal ? place : diagonal_place;
        if (f.values != NULL && place < end) {
            f.values[place] = value;
        }
        place += kept;
    }
    if (f.values != NULL) {
        f.values[diagonal_place] = diagonal;
    }
    const double divisor = HSP_MAX(fabs(diagonal), links);
    const bool is_smoothed = f.roles[item] == HSP_FREE_NODE && divisor > 0;
    f.damping[item] = is_smoothed ? copysign(2 / (3 * divisor), f.diagonal[item]) : 0;
}

typedef struct filter_blocks_arguments {
    hsp_filter filter;
    double weight; /* the damping is this over the diagonal */
} filter_blocks_arguments;

HSP_LOOP(filter_blocks) {
    const hsp_filter *f = &p->filter;
    const int64_t area = hsp_block_area(&f->a);
    for (int64_t row = item * f->a.height; row < (item + 1) * f->a.height; row++) {
        const bool is_smoothed = f->roles[item] == HSP_FREE_NODE && f->diagonal[row] != 0;
        f->damping[row] = is_smoothed ? p->weight / f->diagonal[row] : 0;
    }
    int32_t entry = f->a.csr.offsets[item];
    for (int64_t place = f->offsets[item]; f->values && place < f->offsets[item + 1]; entry++) {
        if (f->flags[entry] & HSP_KEPT) {
            memcpy(f->values + area * place++, block_of_entry(&f->a, entry), area * sizeof(double));
        }
    }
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
