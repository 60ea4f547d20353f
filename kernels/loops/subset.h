/* A subset of the numbers below `universe`, such as some of a matrix's entries or rows. It takes a
 * bit per number, and tells each member's rank, which is how many members lie below it. The rank
 * is a member's place in an array that has only the members. */
#ifndef HSP_LOOPS_SUBSET_H
#define HSP_LOOPS_SUBSET_H

#include "kernels/loops/csr.h"

typedef struct hsp_subset {
    uint64_t *words; /* one for each stretch of 64 numbers */
    int32_t *ranks;  /* of each word's first number */
    int32_t universe;
    int32_t count;
} hsp_subset;

HSP_LOOP_FUNCTION uint64_t bit_of(int64_t number) {
    return UINT64_C(1) << (number & 63);
}

/* The number of the lowest bit that is set. */
HSP_LOOP_FUNCTION int lowest_bit(uint64_t word) {
    return count_bits(~word & (word - 1));
}

HSP_LOOP_FUNCTION void subset_add(hsp_subset set, int64_t number) {
    atomic_set_bits(&set.words[number >> 6], bit_of(number));
}

HSP_LOOP_FUNCTION bool subset_has(hsp_subset set, int64_t number) {
    return (set.words[number >> 6] & bit_of(number)) != 0;
}

/* For any number up to the universe, member or not. */
HSP_LOOP_FUNCTION int32_t subset_rank(hsp_subset set, int64_t number) {
    const uint64_t below = set.words[number >> 6] & (bit_of(number) - 1);
    return set.ranks[number >> 6] + (below != 0 ? count_bits(below) : 0);
}

typedef struct count_members_arguments {
    hsp_subset set;
} count_members_arguments;

HSP_LOOP(count_members) {
    p->set.ranks[item] = count_bits(p->set.words[item]);
}

typedef struct list_members_arguments {
    hsp_subset set;
    int32_t *members; /* and after them the universe */
} list_members_arguments;

/* An item is a word. */
HSP_LOOP(list_members) {
    int32_t rank = p->set.ranks[item];
    for (uint64_t left = p->set.words[item]; left != 0; left &= left - 1) {
        p->members[rank++] = (int32_t)(item * 64) + lowest_bit(left);
    }
    if (item == 0) {
        p->members[p->set.count] = p->set.universe;
    }
}

typedef struct mark_rows_with_members_arguments {
    const int32_t *offsets;
    hsp_subset entries;
    hsp_subset rows;
} mark_rows_with_members_arguments;

HSP_LOOP(mark_rows_with_members) {
    if (subset_rank(p->entries, p->offsets[item]) < subset_rank(p->entries, p->offsets[item + 1])) {
        subset_add(p->rows, item);
    }
}

typedef struct offsets_of_members_arguments {
    const int32_t *offsets;
    hsp_subset entries;
    const int32_t *rows;
    int32_t *result;
} offsets_of_members_arguments;

HSP_LOOP(offsets_of_members) {
    p->result[item] = subset_rank(p->entries, p->offsets[p->rows[item]]);
}

typedef struct offsets_of_others_arguments {
    const int32_t *offsets;
    hsp_subset entries;
    int32_t *result;
} offsets_of_others_arguments;

HSP_LOOP(offsets_of_others) {
    p->result[item] = p->offsets[item] - subset_rank(p->entries, p->offsets[item]);
}

typedef struct split_columns_arguments {
    hsp_subset entries;
    const int32_t *columns;
    uint32_t first_column; /* of the members, which becomes their column 0 */
    int32_t *of_members;
    int32_t *of_others; /* may be NULL */
} split_columns_arguments;

HSP_LOOP(split_columns) {
    if (subset_has(p->entries, item)) {
        p->of_members[subset_rank(p->entries, item)] =
            (int32_t)((uint32_t)p->columns[item] - p->first_column);
    } else if (p->of_others != NULL) {
        p->of_others[item - subset_rank(p->entries, item)] = p->columns[item];
    }
}

typedef struct split_values_arguments {
    hsp_subset entries;
    const double *values;
    double *of_members;
    double *of_others;
} split_values_arguments;

HSP_LOOP(split_values) {
    const int32_t rank = subset_rank(p->entries, item);
    if (subset_has(p->entries, item)) {
        p->of_members[rank] = p->values[item];
    } else {
        p->of_others[item - rank] = p->values[item];
    }
}

#endif
