/* The product C = A B of two sparse matrices, as plain loops. Each entry of C is summed in the
 * order of A's row, so its bits depend on no thread count.
 *
 * These loops define the result, and the strict device runs them. The CPU and CUDA each have a
 * faster form. */
#ifndef HSP_LOOPS_SPARSE_PRODUCT_H
#define HSP_LOOPS_SPARSE_PRODUCT_H

#include "kernels/loops/bsr.h"
#include "kernels/loops/subset.h"

typedef struct hsp_pattern_tally {
    uint64_t entries;
    uint32_t long_rows; /* as many as are listed */
} hsp_pattern_tally;

/* What CUDA's first pass leaves for its second. */
typedef struct hsp_pattern_notes {
    int32_t *long_rows; /* those that outgrew their tables; it has room for all */
    int32_t *stash;     /* the columns of most other rows */
    int32_t stash_size;
    int32_t *stash_starts; /* per row; -1 for one that is not there */
} hsp_pattern_notes;

/* On meshes, a row of C has about twice the root of its products as columns. */
HSP_INLINE double hsp_expected_length(const hsp_csr *a, const hsp_csr *b) {
    return 2.2 * sqrt((double)a->entries / HSP_MAX(a->rows, 1) * b->entries / HSP_MAX(b->rows, 1));
}

/* A pass over C's pattern. The first sets the rows' lengths in `offsets`, and adds them to the
 * tally. The second, after a scan, writes their columns. */
typedef struct list_columns_arguments {
    hsp_csr a;
    hsp_csr b; /* whose rows may repeat a column */
    int32_t *offsets;
    int32_t *columns;         /* NULL in the first */
    hsp_pattern_tally *tally; /* zeroed before the first */
    hsp_pattern_notes notes;
} list_columns_arguments;

enum {
    HSP_WINDOW_WORDS = 128
};

/* Marks a row's columns in a window that begins at `start`, and returns the least beyond it. */
HSP_LOOP_FUNCTION int32_t mark_window(const hsp_csr *a, const hsp_csr *b, int64_t row,
                                      int32_t start, uint64_t *window) {
    int32_t beyond = INT32_MAX;
    for (int32_t entry = a->offsets[row]; entry < a->offsets[row + 1]; entry++) {
        const int32_t inner = a->columns[entry];
        for (int32_t other = b->offsets[inner]; other < b->offsets[inner + 1]; other++) {
            const int32_t place = b->columns[other] - start;
            if (place >= 64 * HSP_WINDOW_WORDS) {
                beyond = HSP_MIN(beyond, b->columns[other]);
            } else if (place >= 0) {
                window[place / 64] |= bit_of(place);
            }
        }
    }
    return beyond;
}

HSP_LOOP(list_columns) {
    int32_t length = 0;
    for (int32_t start = 0; start < INT32_MAX;) {
        uint64_t window[HSP_WINDOW_WORDS] = {0};
        const int32_t beyond = mark_window(&p->a, &p->b, item, start, window);
        for (int word = 0; word < HSP_WINDOW_WORDS; word++) {
            for (uint64_t left = window[word]; left != 0; left &= left - 1, length++) {
                if (p->columns != NULL) {
                    p->columns[p->offsets[item] + length] = start + 64 * word + lowest_bit(left);
                }
            }
        }
        start = beyond;
    }
    if (p->columns == NULL) {
        p->offsets[item] = length;
        atomic_add(&p->tally->entries, length);
    }
}

/* Each matrix may be a slab. A has the rows of C. */
typedef struct multiply_rows_arguments {
    hsp_bsr a;
    hsp_bsr b;
    hsp_bsr c;
    double *values; /* of c */
    bool adds;      /* to those. Only then may A have columns for which B has no row. */
} multiply_rows_arguments;

/* The entries in a row of A that B has rows for. */
HSP_LOOP_FUNCTION hsp_entry_span factor_entries(const multiply_rows_arguments *p, int64_t row) {
    const hsp_csr *a = &p->a.csr;
    const int32_t end_row = p->b.start.row + p->b.csr.rows;
    hsp_entry_span span = {a->offsets[row], a->offsets[row + 1]};
    if (p->adds && span.first < span.end && a->columns[span.first] < p->b.start.row) {
        span.first = a->columns[span.end - 1] < p->b.start.row
                         ? span.end
                         : first_at_least(a->columns, span.first, span.end, p->b.start.row);
    }
    if (p->adds && span.first < span.end && a->columns[span.end - 1] >= end_row) {
        span.end = a->columns[span.first] >= end_row
                       ? span.first
                       : first_at_least(a->columns, span.first, span.end, end_row);
    }
    return span;
}

HSP_LOOP(multiply_rows) {
    const hsp_csr *b = &p->b.csr;
    const int32_t first = p->c.csr.offsets[item];
    const int32_t end = p->c.csr.offsets[item + 1];
    for (int64_t i = hsp_block_place(&p->c, first); !p->adds && i < hsp_block_place(&p->c, end);
         i++) {
        p->values[i] = 0;
    }
    const hsp_entry_span span = factor_entries(p, item);
    for (int32_t entry = span.first; entry < span.end; entry++) {
        const int32_t inner = p->a.csr.columns[entry] - p->b.start.row;
        int32_t place = first;
        for (int32_t other = b->offsets[inner]; other < b->offsets[inner + 1]; other++) {
            place = first_at_least(p->c.csr.columns, place, end, b->columns[other]);
            add_block_product(p->values + hsp_block_place(&p->c, place),
                              block_of_entry(&p->a, entry), block_of_entry(&p->b, other),
                              p->a.height, p->a.breadth, p->b.breadth);
        }
    }
}

#endif
