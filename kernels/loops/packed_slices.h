/* The first loops that build packed: they sort each window's rows, and deal them to slices. */
#ifndef HSP_LOOPS_PACKED_SLICES_H
#define HSP_LOOPS_PACKED_SLICES_H

#include "kernels/layout/packed.h"
#include "kernels/layout/product.h"
#include "kernels/loops/subset.h"

enum {
    HSP_WIDEST_WINDOW = 4096,
    HSP_WINDOW_WIDTHS = 5, /* to choose from, each half the one before */
    HSP_LENGTH_CLASSES = 512,
    HSP_FEW_STEPS = 4,   /* a slice this short is not worth splitting for its padding */
    HSP_PIECE_STEPS = 16 /* at least, so that few pieces have to be joined */
};

/* A node is a run of rows with the same columns. Its panel holds its entries from its first column
 * on, column by column. The entries before that are read from other nodes' panels. */
typedef struct hsp_panel {
    int32_t first_row;
    int32_t rows;
    int32_t lower; /* the entries of a row that precede the panel */
    int32_t slot;  /* its first */
} hsp_panel;

typedef struct hsp_packer {
    hsp_csr csr;
    const hsp_panel *panels; /* per row; NULL unless values are mirrored */
    bool reordered;          /* the columns are renumbered, and so need not ascend */
    bool repeats;            /* tables and constants are allowed */
    bool narrows;            /* and so are floats in place of doubles */
    int window;
    int steps;  /* the most in a slice, unless its one row has all lanes */
    int stride; /* one window in this many is packed: more than 1 gives only an estimate */
    /* The rows of each packed window in their new order, and their lengths. */
    int32_t *order;
    int32_t *lengths;
} hsp_packer;

typedef struct row_window {
    int count;
    int32_t *rows;
    int32_t *lengths;
} row_window;

/* The next rows of a window that go together: one slice, or the pieces of one long row. */
typedef struct row_group {
    int rows;
    int lane_bits; /* a row has 2^bits lanes */
    int32_t steps;
    int32_t pieces;
} row_group;

HSP_LOOP_FUNCTION int steps_per_piece(const hsp_packer *packer) {
    return HSP_MAX(packer->steps, (int)HSP_PIECE_STEPS);
}

/* The fewest lanes per row that keep the slice short enough and at least three quarters full. */
HSP_LOOP_FUNCTION row_group next_group(const hsp_packer *packer, row_window window, int first) {
    row_group group = {0, 0, 0, 0};
    int64_t entries = 0;
    int32_t longest = 0;
    HSP_UNROLLED
    for (int lane_bits = 5; lane_bits >= 0; lane_bits--) {
        const int rows = HSP_WARP >> lane_bits;
        HSP_UNROLLED
        for (int i = rows / 2; i < rows; i++) {
            const int32_t length = first + i < window.count ? window.lengths[first + i] : 0;
            entries += length;
            longest = HSP_MAX(longest, length);
        }
        const int32_t steps = (int32_t)(((int64_t)longest + (1 << lane_bits) - 1) >> lane_bits);
        const bool full = steps <= HSP_FEW_STEPS || 4 * entries >= (int64_t)steps * 3 * HSP_WARP;
        if (rows == 1 || (steps <= packer->steps && full)) {
            group.rows = HSP_MIN(rows, window.count - first);
            group.lane_bits = lane_bits;
            group.steps = steps;
        }
    }
    const int most = steps_per_piece(packer);
    group.pieces = group.steps <= most ? 1 : (group.steps - 1) / most + 1;
    return group;
}

typedef struct window_size {
    int64_t cost; /* in positions, which are steps times lanes. A slice's descriptor counts two. */
    int32_t slices;
    int32_t pieces;
} window_size;

/* Where a group begins depends on the one before. The lanes guess that the next groups are as large
 * as the last, and each works one out. */
typedef struct group_walk {
    int first; /* row of the next group */
    int guess;
} group_walk;

/* Gives a lane its group and that group's first row, or a group of zeros if its guess was wrong. */
HSP_LOOP_FUNCTION row_group walk_groups(const hsp_packer *packer, row_window window,
                                        group_walk *walk, int *first, hsp_lanes lanes) {
    const row_group none = {0, 0, 0, 0};
    *first = walk->first + lanes.own * walk->guess;
    const row_group group = *first < window.count ? next_group(packer, window, *first) : none;
    const int last =
        lowest_bit(lanes_vote(lanes, group.rows != walk->guess) | bit_of(lanes.count - 1));
    const int last_rows = (int)lanes_pick(lanes, group.rows, last);
    walk->first += last * walk->guess + last_rows;
    walk->guess = last_rows;
    return lanes.own <= last ? group : none;
}

HSP_LOOP_FUNCTION window_size measure_window(const hsp_packer *packer, row_window window,
                                             hsp_lanes lanes) {
    window_size mine = {0, 0, 0};
    lanes_meet(lanes);
    for (group_walk walk = {0, HSP_WARP}; walk.first < window.count;) {
        int first;
        const row_group next = walk_groups(packer, window, &walk, &first, lanes);
        mine.cost += next.rows > 0 ? (int64_t)next.steps * HSP_WARP + 2 : 0;
        mine.slices += next.pieces;
        mine.pieces += next.pieces > 1 ? next.pieces : 0;
    }
    const window_size size = {lanes_total(lanes, mine.cost),
                              (int32_t)lanes_total(lanes, mine.slices),
                              (int32_t)lanes_total(lanes, mine.pieces)};
    return size;
}

HSP_LOOP_FUNCTION void list_in_order(const hsp_csr *csr, int32_t first, row_window window,
                                     hsp_lanes lanes) {
    HSP_EACH(i, 0, window.count) {
        window.lengths[i] = hsp_csr_length(csr, first + (int32_t)i);
        window.rows[i] = first + (int32_t)i;
    }
}

HSP_LOOP_FUNCTION int length_class(int32_t length) {
    return HSP_MAX(HSP_LENGTH_CLASSES - 1 - length, 0);
}

/* A counting sort. It is stable, so that the rows of a node or a stencil stay neighbours. Each
 * lane takes consecutive rows. */
HSP_LOOP_FUNCTION void list_longest_first(const hsp_csr *csr, int32_t first, row_window window,
                                          hsp_lanes lanes) {
    const int32_t begin = first + window.count * lanes.own / lanes.count;
    const int32_t end = first + window.count * (lanes.own + 1) / lanes.count;
    int32_t longest = 0;
    for (int32_t row = begin; row < end; row++) {
        longest = HSP_MAX(longest, hsp_csr_length(csr, row));
    }
    const int first_class = length_class((int32_t)lanes_highest(lanes, longest));
    uint16_t next[HSP_LENGTH_CLASSES];
    for (int i = first_class; i < HSP_LENGTH_CLASSES; i++) {
        next[i] = 0;
    }
    // NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): no row is of an earlier class.
    for (int32_t row = begin; row < end; row++) {
        next[length_class(hsp_csr_length(csr, row))]++;
    }
    int64_t placed = 0;
    for (int i = first_class; i < HSP_LENGTH_CLASSES; i++) {
        if (lanes_any(lanes, next[i] > 0)) {
            next[i] = (uint16_t)lanes_scan(lanes, next[i], &placed);
        }
    }
    for (int32_t row = begin; row < end; row++) {
        const int32_t length = hsp_csr_length(csr, row);
        const int place = next[length_class(length)]++;
        window.rows[place] = row;
        window.lengths[place] = length;
    }
    // NOLINTEND(clang-analyzer-core.uninitialized.Assign)
}

/* Whether sorting saves its list of rows and its scattered reads of x. */
HSP_LOOP_FUNCTION bool sorting_pays(int64_t in_order, int64_t sorted) {
    return in_order > sorted + sorted / 50;
}

HSP_LOOP_FUNCTION window_size arrange_rows(const hsp_packer *packer, int32_t first,
                                           row_window window, hsp_lanes lanes) {
    const hsp_csr *csr = &packer->csr;
    list_in_order(csr, first, window, lanes);
    const window_size in_order = measure_window(packer, window, lanes);
    const int64_t entries = csr->offsets[first + window.count] - csr->offsets[first];
    if (sorting_pays(in_order.cost, entries + window.count / 4)) { /* at its very best */
        list_longest_first(csr, first, window, lanes);
        window_size sorted = measure_window(packer, window, lanes);
        sorted.cost += window.count / 4;
        if (sorting_pays(in_order.cost, sorted.cost)) {
            return sorted;
        }
        list_in_order(csr, first, window, lanes);
    }
    return in_order;
}

typedef struct try_window_widths_arguments {
    hsp_packer packer; /* with room for each width of each sample */
    int samples;       /* of as many rows as the widest window has */
    int skipped;       /* the widest ones */
    uint64_t *costs;   /* per width; zeroed */
} try_window_widths_arguments;

/* An item is a window. A sample has one of the widest, two of the next, and so on. */
HSP_LANE_LOOP(try_window_widths) {
    const int64_t sample = item % p->samples;
    const int number = (int)(item / p->samples) + (1 << p->skipped);
    const int halvings = hsp_bit_length(number / 2);
    const int width = HSP_WIDEST_WINDOW >> halvings;
    const int lead = (number - (1 << halvings)) * width;
    const int64_t places = hsp_divide_up(p->packer.csr.rows, HSP_WIDEST_WINDOW);
    const int64_t first = hsp_even_start(places, p->samples, sample) * HSP_WIDEST_WINDOW + lead;
    const int64_t room = (sample * HSP_WINDOW_WIDTHS + halvings) * HSP_WIDEST_WINDOW + lead;
    if (first < p->packer.csr.rows) {
        const row_window window = {(int)HSP_MIN(p->packer.csr.rows - first, (int64_t)width),
                                   p->packer.order + room, p->packer.lengths + room};
        const window_size size = arrange_rows(&p->packer, (int32_t)first, window, lanes);
        atomic_add(&p->costs[halvings], lanes.own == 0 ? size.cost : 0);
    }
}

HSP_LOOP_FUNCTION int32_t first_row_of_window(const hsp_packer *packer, int64_t item) {
    return (int32_t)(item * packer->stride + hsp_mix(item + 1) % packer->stride) * packer->window;
}

HSP_LOOP_FUNCTION row_window window_at(const hsp_packer *packer, int64_t item) {
    const row_window window = {
        HSP_MIN(packer->window, packer->csr.rows - first_row_of_window(packer, item)),
        packer->order + item * packer->window, packer->lengths + item * packer->window};
    return window;
}

typedef struct arrange_windows_arguments {
    hsp_packer packer;
    int32_t *slices; /* per window */
    int32_t *pieces;
} arrange_windows_arguments;

HSP_LANE_LOOP(arrange_windows) {
    const window_size size = arrange_rows(&p->packer, first_row_of_window(&p->packer, item),
                                          window_at(&p->packer, item), lanes);
    p->slices[item] = size.slices;
    p->pieces[item] = size.pieces;
}

/* A slice in the making. */
typedef struct hsp_slice_draft {
    hsp_slice slice;
    hsp_piece piece;
    int32_t place;   /* of its first row in the packer's order */
    int32_t skipped; /* the steps that earlier pieces of its row take */
    int32_t entries;
    bool constant; /* its values are all the same */
    bool repeats;  /* so many are the same that a table may pay */
    bool narrow;   /* they are all exact as floats */
} hsp_slice_draft;

typedef struct draft_slices_arguments {
    hsp_packer packer;
    const int32_t *first_slices; /* per window */
    const int32_t *first_pieces;
    hsp_slice_draft *drafts; /* zeroed */
} draft_slices_arguments;

HSP_LANE_LOOP(draft_slices) {
    const row_window window = window_at(&p->packer, item);
    const int most = steps_per_piece(&p->packer);
    int64_t slices = p->first_slices[item];
    int64_t pieces = p->first_pieces[item];
    for (group_walk walk = {0, HSP_WARP}; walk.first < window.count;) {
        int first;
        const row_group group = walk_groups(&p->packer, window, &walk, &first, lanes);
        hsp_slice_draft *draft = p->drafts + lanes_scan(lanes, group.pieces, &slices);
        const int64_t first_piece = lanes_scan(lanes, group.pieces > 1 ? group.pieces : 0, &pieces);
        for (int32_t number = 0; number < group.pieces; number++, draft++) {
            const hsp_piece piece = {(int32_t)first_piece, number, group.pieces};
            draft->piece = piece;
            draft->place = (int32_t)item * p->packer.window + first;
            draft->skipped = number * most;
            draft->slice.steps = HSP_MIN(group.steps - number * most, most);
            draft->slice.rows = group.rows;
            draft->slice.lane_bits = group.lane_bits;
        }
    }
}

/* At each of its first `count` steps, a lane has an entry of its row. */
typedef struct slice_lane {
    int32_t row;
    int32_t first; /* entry */
    int stride;    /* from there to the entry of its next step */
    int count;
} slice_lane;

/* The lanes that belong to a row. */
HSP_LOOP_FUNCTION int lanes_in_use(const hsp_slice_draft *draft) {
    return draft->slice.rows << draft->slice.lane_bits;
}

HSP_LOOP_FUNCTION slice_lane lane_at(const hsp_packer *packer, const hsp_slice_draft *draft,
                                     int number) {
    const int bits = draft->slice.lane_bits;
    const int32_t place = draft->place + (number >> bits);
    const int32_t before = (draft->skipped << bits) + (number & ((1 << bits) - 1));
    const int32_t left = HSP_MAX(packer->lengths[place] - before, 0);
    const int32_t row = packer->order[place];
    const slice_lane lane = {row, packer->csr.offsets[row] + before, 1 << bits,
                             HSP_MIN((left + (1 << bits) - 1) >> bits, (int)draft->slice.steps)};
    return lane;
}

#endif
