/* Local numbers for a rank's own indices and for its ghosts, in the order of the global ones:
 *
 *     ghosts of lower ranks | its own | ghosts of higher ranks
 *
 * So a row that is sorted by local columns is sorted by global ones, and is summed in the same
 * order on any number of ranks. An *extended* array has an item for each local number. */
#ifndef HSP_LOOPS_NUMBERING_H
#define HSP_LOOPS_NUMBERING_H

#include "kernels/loops/subset.h"

typedef struct hsp_numbering {
    int64_t first; /* the global index of the rank's first own */
    int32_t lower;
    int32_t own;
    int32_t size;
    const int64_t *ghosts; /* their global indices, ascending */
} hsp_numbering;

HSP_LOOP_FUNCTION bool is_own(const hsp_numbering *numbering, int64_t local) {
    return local >= numbering->lower && local < numbering->lower + numbering->own;
}

/* A ghost's place among the ghosts. */
HSP_LOOP_FUNCTION int32_t ghost_index(const hsp_numbering *numbering, int32_t local) {
    return local < numbering->lower ? local : local - numbering->own;
}

HSP_LOOP_FUNCTION int64_t global_index(const hsp_numbering *numbering, int32_t local) {
    return is_own(numbering, local) ? numbering->first + (local - numbering->lower)
                                    : numbering->ghosts[ghost_index(numbering, local)];
}

HSP_LOOP_FUNCTION int32_t local_index(const hsp_numbering *numbering, int64_t global) {
    const int64_t place = global - numbering->first;
    if (place >= 0 && place < numbering->own) {
        return numbering->lower + (int32_t)place;
    }
    const int32_t ghost =
        first_key_at_least(numbering->ghosts, numbering->size - numbering->own, global);
    return place < 0 ? ghost : ghost + numbering->own;
}

/* The entries of a row that lie in the rank's own columns. */
HSP_LOOP_FUNCTION hsp_entry_span own_entries(const hsp_csr *a, const hsp_numbering *columns,
                                             int64_t row) {
    hsp_entry_span span = {a->offsets[row], a->offsets[row + 1]};
    while (span.first < span.end && a->columns[span.first] < columns->lower) {
        span.first++;
    }
    while (span.first < span.end && !is_own(columns, a->columns[span.end - 1])) {
        span.end--;
    }
    return span;
}

typedef struct mark_foreign_indices_arguments {
    const int64_t *globals; /* of which the negative ones are none */
    int64_t first;
    int64_t end;
    hsp_subset foreign;
} mark_foreign_indices_arguments;

HSP_LOOP(mark_foreign_indices) {
    const int64_t global = p->globals[item];
    if (global >= 0 && (global < p->first || global >= p->end)) {
        subset_add(p->foreign, item);
    }
}

typedef struct globalize_indices_arguments {
    hsp_numbering numbering;
    const int32_t *locals;
    const int32_t *places; /* in `locals` */
    int64_t *globals;
} globalize_indices_arguments;

HSP_LOOP(globalize_indices) {
    p->globals[item] = global_index(&p->numbering, p->locals[p->places[item]]);
}

typedef struct localize_indices_arguments {
    hsp_numbering numbering;
    const int64_t *globals;
    int32_t *locals;
} localize_indices_arguments;

HSP_LOOP(localize_indices) {
    p->locals[item] = local_index(&p->numbering, p->globals[item]);
}

typedef struct renumber_indices_arguments {
    hsp_numbering before;
    hsp_numbering after;
    const int32_t *from;
    int32_t *to;
} renumber_indices_arguments;

HSP_LOOP(renumber_indices) {
    p->to[item] = local_index(&p->after, global_index(&p->before, p->from[item]));
}

#endif
