/* Loops that cut CSR into items with about the same number of entries, for the CSR formats.
 *
 * An item takes rows for as long as they fit, so where it begins depends on the one before. To cut
 * in parallel, the rows are first dealt evenly to spans, which are cut independently. */
#ifndef HSP_LOOPS_CUTS_H
#define HSP_LOOPS_CUTS_H

#include "kernels/layout/csr_adaptive.h"
#include "kernels/loops/subset.h"

enum {
    HSP_SPAN_ITEMS = 64 /* at most. A span leaves its last item half empty, on average. */
};

typedef struct hsp_cut_rule {
    int32_t capacity; /* the most entries in an item of several rows */
    int32_t rows;     /* and the most rows */
    int32_t alone;    /* a longer row shares its item with none */
    int32_t piece;    /* a longer one is cut into pieces of this size */
} hsp_cut_rule;

/* How many whole spans these rows fill. Entries take up room in an item, and so do rows. */
HSP_INLINE int64_t hsp_spans_filled(hsp_cut_rule rule, int64_t rows, int64_t entries) {
    return (entries / rule.capacity + rows / rule.rows) / HSP_SPAN_ITEMS;
}

HSP_LOOP_FUNCTION int32_t start_of_span(const hsp_csr *a, hsp_cut_rule rule, int64_t span) {
    int32_t first = 0;
    int32_t end = a->rows;
    while (first < end) {
        const int32_t middle = first + (end - first) / 2;
        const bool before = hsp_spans_filled(rule, middle, a->offsets[middle]) < span;
        first = before ? middle + 1 : first;
        end = before ? end : middle;
    }
    return first;
}

/* first_at_least, with a probe for each lane. */
HSP_LOOP_FUNCTION int32_t search_with_lanes(const int32_t *array, int32_t first, int32_t end,
                                            int64_t bound, hsp_lanes lanes) {
    while (first < end) {
        const int32_t gap = (end - first + lanes.count) / (lanes.count + 1);
        const int64_t probe = first + (int64_t)(lanes.own + 1) * gap - 1;
        const int below = count_bits(lanes_vote(lanes, probe < end && array[probe] < bound));
        first += below * gap;
        end = below < lanes.count ? (int32_t)HSP_MIN((int64_t)first + gap - 1, (int64_t)end) : end;
    }
    return first;
}

HSP_LOOP_FUNCTION int32_t end_of_item(const hsp_csr *a, hsp_cut_rule rule, int32_t first,
                                      int32_t limit, hsp_lanes lanes) {
    const int32_t most = first + HSP_MIN(rule.rows, limit - first);
    const int64_t too_far = (int64_t)a->offsets[first] + rule.capacity + 1;
    int64_t end = search_with_lanes(a->offsets, first + 1, most + 1, too_far, lanes) - 1;
    if (rule.alone < rule.capacity) {
        HSP_EACH(row, first, end) {
            end = hsp_csr_length(a, (int32_t)row) > rule.alone ? HSP_MIN(row, end) : end;
        }
        end = lanes_lowest(lanes, end);
    }
    return HSP_MAX((int32_t)end, first + 1);
}

typedef struct cut_spans_arguments {
    hsp_csr a;
    hsp_cut_rule rule;
    int32_t *starts; /* per span: receives its number of items, if there are no cuts to write yet */
    hsp_cut *cuts;
    hsp_subset pieces; /* the items that belong to a row with several */
} cut_spans_arguments;

HSP_LANE_LOOP(cut_spans) {
    const hsp_csr *a = &p->a;
    const int32_t end = start_of_span(a, p->rule, item + 1);
    int32_t next = p->cuts ? p->starts[item] : 0;
    for (int32_t row = start_of_span(a, p->rule, item); row < end;
         row = end_of_item(a, p->rule, row, end, lanes)) {
        const int32_t pieces = HSP_MAX(hsp_csr_length(a, row) - 1, 0) / p->rule.piece + 1;
        HSP_EACH(piece, 0, p->cuts != NULL ? pieces : 0) {
            p->cuts[next + piece].row = row;
            p->cuts[next + piece].entry = a->offsets[row] + (int32_t)piece * p->rule.piece;
            if (pieces > 1) {
                subset_add(p->pieces, next + piece);
            }
        }
        next += pieces;
    }
    if (p->cuts == NULL) {
        p->starts[item] = next;
    } else if (item == 0) {
        p->cuts[p->pieces.universe].row = a->rows;
        p->cuts[p->pieces.universe].entry = a->entries;
    }
}

typedef struct find_first_pieces_arguments {
    const int32_t *offsets;
    const hsp_cut *cuts;
    int32_t piece_size;
    hsp_subset pieces;
    int32_t *first_pieces;
} find_first_pieces_arguments;

HSP_LOOP(find_first_pieces) {
    const hsp_cut cut = p->cuts[item];
    p->first_pieces[item] =
        subset_rank(p->pieces, item) - (cut.entry - p->offsets[cut.row]) / p->piece_size;
}

#endif
