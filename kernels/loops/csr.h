/* Compressed sparse rows with local indices, and the ways to walk them. Columns ascend within a
 * row and never repeat. */
#ifndef HSP_LOOPS_CSR_H
#define HSP_LOOPS_CSR_H

#include "kernels/loops/lanes.h"

/* The arrays are on a device, unless they were fetched. */
typedef struct hsp_csr {
    int32_t rows;
    int32_t width; /* the number of columns */
    int32_t entries;
    const int32_t *offsets;
    const int32_t *columns;
    const double *values;
} hsp_csr;

typedef struct hsp_entry_span {
    int32_t first;
    int32_t end;
} hsp_entry_span;

HSP_LOOP_FUNCTION int32_t hsp_csr_length(const hsp_csr *csr, int32_t row) {
    return csr->offsets[row + 1] - csr->offsets[row];
}

HSP_INLINE int32_t hsp_mean_length(const hsp_csr *csr) {
    return (int32_t)hsp_divide_up(csr->entries, HSP_MAX(csr->rows, 1));
}

/* The first place in [first, end) of an ascending array that holds at least `bound`, or `end`. */
HSP_LOOP_FUNCTION int32_t first_at_least(const int32_t *array, int32_t first, int32_t end,
                                         int64_t bound) {
    while (first < end) {
        const int32_t middle = first + (end - first) / 2;
        const bool below = array[middle] < bound;
        first = below ? middle + 1 : first;
        end = below ? end : middle;
    }
    return first;
}

HSP_LOOP_FUNCTION int32_t first_key_at_least(const int64_t *keys, int32_t count, int64_t bound) {
    int32_t first = 0;
    while (first < count) {
        const int32_t middle = first + (count - first) / 2;
        const bool below = keys[middle] < bound;
        first = below ? middle + 1 : first;
        count = below ? count : middle;
    }
    return first;
}

/* The index of an entry, or -1. */
HSP_LOOP_FUNCTION int32_t hsp_csr_find(const hsp_csr *csr, int32_t row, int32_t column) {
    const int32_t end = csr->offsets[row + 1];
    const int32_t entry = first_at_least(csr->columns, csr->offsets[row], end, column);
    return entry < end && csr->columns[entry] == column ? entry : -1;
}

/* Whether a row has the columns of another, each `shift` higher. */
HSP_LOOP_FUNCTION bool hsp_csr_rows_match(const hsp_csr *csr, int32_t row, int32_t other,
                                          int32_t shift) {
    const int32_t *mine = csr->columns + csr->offsets[row];
    const int32_t *theirs = csr->columns + csr->offsets[other];
    const int32_t length = hsp_csr_length(csr, row);
    bool same = length == hsp_csr_length(csr, other);
    for (int32_t i = 0; same && i < length; i++) {
        same = mine[i] - theirs[i] == shift;
    }
    return same;
}

/* Whether a row has the columns of the one before it, as the unknowns of a mesh's node do. */
HSP_LOOP_FUNCTION bool hsp_csr_row_repeats(const hsp_csr *csr, int32_t row) {
    return row > 0 && hsp_csr_rows_match(csr, row, row - 1, 0);
}

/* A stretch is 64 consecutive entries, whatever rows they lie in. A loop over stretches takes no
 * longer for a matrix that has a few very long rows:
 *
 *     for (hsp_cursor at = enter_stretch(a, item); at.entry < at.end; next_entry(a, &at)) */
enum {
    HSP_STRETCH = 64
};

typedef struct hsp_cursor {
    int32_t entry;
    int32_t end;
    int32_t row; /* of the entry */
    int32_t row_end;
} hsp_cursor;

HSP_INLINE int64_t hsp_stretches(int64_t entries) {
    return hsp_divide_up(entries, HSP_STRETCH);
}

HSP_LOOP_FUNCTION void find_row(const hsp_csr *csr, hsp_cursor *at) {
    at->row = first_at_least(csr->offsets, at->row + 1, csr->rows, (int64_t)at->entry + 1) - 1;
    at->row_end = csr->offsets[at->row + 1];
}

/* Moves on by some entries. Mostly their row is near, but many empty ones may lie before it. */
HSP_LOOP_FUNCTION void skip_entries(const hsp_csr *csr, hsp_cursor *at, int count) {
    at->entry += HSP_MIN(count, at->end - at->entry);
    for (int passed = 0; at->entry >= at->row_end && at->entry < at->end; passed++) {
        if (passed < 4) {
            at->row_end = csr->offsets[++at->row + 1];
        } else {
            find_row(csr, at);
        }
    }
}

HSP_LOOP_FUNCTION void next_entry(const hsp_csr *csr, hsp_cursor *at) {
    skip_entries(csr, at, 1);
}

HSP_LOOP_FUNCTION hsp_cursor enter_stretch(const hsp_csr *csr, int64_t stretch) {
    const int32_t first = (int32_t)(stretch * HSP_STRETCH);
    hsp_cursor at = {first, first + HSP_MIN((int32_t)HSP_STRETCH, csr->entries - first), 0, 0};
    find_row(csr, &at);
    return at;
}

/* For lanes, which then each skip as many entries as there are lanes. */
HSP_LOOP_FUNCTION hsp_cursor share_stretch(const hsp_csr *csr, int64_t stretch, hsp_lanes lanes) {
    hsp_cursor at = enter_stretch(csr, stretch);
    skip_entries(csr, &at, lanes.own);
    return at;
}

/* A key for hsp_sort that carries its original place in its low bits. */
enum {
    HSP_PLACE_BITS = 31
};

HSP_LOOP_FUNCTION int64_t key_with_place(uint32_t key, int64_t place) {
    return (int64_t)key << HSP_PLACE_BITS | place;
}

HSP_LOOP_FUNCTION int32_t place_in_key(int64_t key) {
    return (int32_t)(key & INT32_MAX);
}

#endif
