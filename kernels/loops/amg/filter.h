/* A filtered matrix F has the kept entries of A. For scalars the others are lumped, which is to say
 * added to the diagonal, so that F does to a constant what A does. */
#ifndef HSP_LOOPS_AMG_FILTER_H
#define HSP_LOOPS_AMG_FILTER_H

#include "kernels/loops/amg/links.h"

typedef struct flag_large_entries_arguments {
    hsp_csr a;
    int32_t first_own;      /* column */
    const double *diagonal; /* extended */
    double share;
    uint8_t *flags;
} flag_large_entries_arguments;

/* Keeps an entry unless it is below a share of the diagonal at both of its ends. */
HSP_LOOP(flag_large_entries) {
    const hsp_csr a = p->a;
    const double *diagonal = p->diagonal;
    const double own = fabs(diagonal[p->first_own + item]);
    const int32_t end = a.offsets[item + 1];
    for (int32_t entry = a.offsets[item]; entry < end; entry++) {
        const double other = fabs(diagonal[a.columns[entry]]);
        const bool is_small = fabs(a.values[entry]) < p->share * HSP_MIN(own, other);
        p->flags[entry] = is_small ? 0 : HSP_KEPT;
    }
}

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

typedef struct lump_scalars_arguments {
    hsp_csr a;
    int32_t first_own; /* column */
    const uint8_t *flags;
    const int32_t *offsets; /* of F */
    double *values;
} lump_scalars_arguments;

HSP_LOOP(lump_scalars) {
    const hsp_csr *a = &p->a;
    const int32_t end = p->offsets[item + 1];
    int32_t place = p->offsets[item];
    int32_t diagonal = place;
    double lumped = 0;
    for (int32_t entry = a->offsets[item]; entry < a->offsets[item + 1]; entry++) {
        const bool kept = (p->flags[entry] & HSP_KEPT) != 0;
        if (place < end) {
            p->values[place] = a->values[entry];
        }
        diagonal = a->columns[entry] == p->first_own + item ? place : diagonal;
        lumped += a->values[entry] * !kept;
        place += kept;
    }
    p->values[diagonal] += lumped;
}

typedef struct copy_kept_blocks_arguments {
    hsp_bsr a;
    const uint8_t *flags;
    const int32_t *offsets; /* of F */
    double *values;
} copy_kept_blocks_arguments;

HSP_LOOP(copy_kept_blocks) {
    const int64_t area = hsp_block_area(&p->a);
    int32_t entry = p->a.csr.offsets[item];
    for (int64_t place = p->offsets[item]; place < p->offsets[item + 1]; entry++) {
        if (p->flags[entry] & HSP_KEPT) {
            memcpy(p->values + area * place++, block_of_entry(&p->a, entry), area * sizeof(double));
        }
    }
}

#endif
