/* A filtered matrix F has the kept entries of A. The others are lumped, which is to say added to
 * the diagonal, so that F does to a constant what A does. */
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
HSP_LANE_LOOP(flag_large_entries) {
    const hsp_csr a = p->a;
    const double *diagonal = p->diagonal;
    const double own = fabs(diagonal[p->first_own + item]);
    HSP_EACH_ENTRY(entry, &a, item) {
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

HSP_LANE_LOOP(count_kept) {
    int32_t length = 0;
    HSP_EACH_ENTRY(entry, &p->a, item) {
        length += (p->flags[entry] & HSP_KEPT) != 0;
    }
    p->lengths[item] = (int32_t)lanes_total(lanes, length);
}

/* A lone lane writes an entry that is not kept too, and then overwrites it: a CPU could not predict
 * the branch. */
HSP_LOOP_FUNCTION bool is_written(hsp_lanes lanes, bool kept, int32_t place, int32_t end) {
    return lanes.count == 1 ? place < end : kept;
}

typedef struct list_kept_arguments {
    hsp_csr a;
    const uint8_t *flags;
    const int32_t *offsets;
    int32_t *columns;
} list_kept_arguments;

HSP_LANE_LOOP(list_kept) {
    const int32_t last = p->a.offsets[item + 1] - 1;
    const int32_t end = p->offsets[item + 1];
    int32_t next = p->offsets[item];
    for (int64_t entry = p->a.offsets[item] + lanes.own; next < end; entry += lanes.count) {
        const bool kept = entry <= last && (p->flags[entry] & HSP_KEPT) != 0;
        const int32_t column = p->a.columns[HSP_MIN(entry, (int64_t)last)];
        const int32_t place = lanes_claim(lanes, kept, &next);
        if (is_written(lanes, kept, place, end)) {
            p->columns[place] = column;
        }
    }
}

typedef struct lump_scalars_arguments {
    hsp_csr a;
    int32_t first_own; /* column */
    const uint8_t *flags;
    const int32_t *offsets; /* of F */
    double *values;
} lump_scalars_arguments;

HSP_LANE_LOOP(lump_scalars) {
    const hsp_csr *a = &p->a;
    const int32_t row_end = a->offsets[item + 1];
    const int32_t end = p->offsets[item + 1];
    int32_t next = p->offsets[item];
    int32_t diagonal = -1; /* its place, for the lane that has it */
    double lumped = 0;
    for (int64_t first = a->offsets[item]; first < row_end; first += lanes.count) {
        const int64_t entry = first + lanes.own;
        const bool exists = entry < row_end;
        const bool kept = exists && (p->flags[entry] & HSP_KEPT) != 0;
        const double value = exists ? a->values[entry] : 0;
        const int32_t place = lanes_claim(lanes, kept, &next);
        if (is_written(lanes, kept, place, end)) {
            p->values[place] = value;
        }
        diagonal = exists && a->columns[entry] == p->first_own + item ? place : diagonal;
        lumped += value * !kept;
    }
    lumped = lanes_sum(lanes, lumped);
    if (diagonal >= 0) {
        p->values[diagonal] += lumped;
    }
}

#endif
