/* Sorting a window's rows, and dealing them to slices. */
#include "base/arithmetic.h"
#include "format/packed/packer.h"

#include <string.h>

enum {
    LENGTH_CLASSES = 512,
    FEW_STEPS = 4,   /* a slice this short is not worth splitting for its padding */
    PIECE_STEPS = 16 /* at least, so that few pieces have to be joined */
};

typedef struct window {
    int count;
    int32_t rows[HSP_WIDEST_WINDOW];
    int32_t lengths[HSP_WIDEST_WINDOW];
} window;

/* The next rows of a window that go together: one slice, or the pieces of one long row. */
typedef struct group {
    int rows;
    int team_bits;
    int32_t steps;
} group;

/* The smallest team that keeps the slice short enough and at least three quarters full. */
static group next_group(const hsp_packer *packer, const window *w, int first) {
    for (int team_bits = 0;; team_bits++) {
        const int rows = HSP_MIN(HSP_WARP >> team_bits, w->count - first);
        int64_t entries = 0;
        int32_t longest = 0;
        for (int i = first; i < first + rows; i++) {
            entries += w->lengths[i];
            longest = HSP_MAX(longest, w->lengths[i]);
        }
        const int64_t steps = hsp_divide_up(longest, 1 << team_bits);
        const bool full = steps <= FEW_STEPS || 4 * entries >= 3 * steps * HSP_WARP;
        if ((steps <= packer->steps && full) || 1 << team_bits == HSP_WARP) {
            return (group){rows, team_bits, (int32_t)steps};
        }
    }
}

/* In positions, where a slice's descriptor counts as two. */
static int64_t window_cost(const hsp_packer *packer, const window *w) {
    int64_t cost = 0;
    for (int first = 0; first < w->count;) {
        const group next = next_group(packer, w, first);
        cost += (int64_t)next.steps * HSP_WARP + 2;
        first += next.rows;
    }
    return cost;
}

static void list_in_order(const hsp_csr *csr, int32_t first, int32_t end, window *w) {
    w->count = end - first;
    for (int i = 0; i < w->count; i++) {
        w->rows[i] = first + i;
        w->lengths[i] = hsp_csr_length(csr, first + i);
    }
}

static int length_class(int32_t length) {
    return HSP_MAX(LENGTH_CLASSES - 1 - length, 0);
}

/* Longest first, and stable, so that the rows of a node or a stencil stay neighbours. The rows
 * stay as they are where sorting would not save its list of rows and its scattered reads of x. */
static int64_t arrange(const hsp_packer *packer, int32_t first, int32_t end, window *w) {
    const hsp_csr *csr = &packer->csr;
    list_in_order(csr, first, end, w);
    const int64_t in_order = window_cost(packer, w);
    int32_t starts[LENGTH_CLASSES + 1] = {0};
    for (int i = 0; i < w->count; i++) {
        starts[length_class(w->lengths[i])]++;
    }
    hsp_sizes_to_starts(starts, LENGTH_CLASSES);
    for (int32_t row = first; row < end; row++) {
        const int place = starts[length_class(hsp_csr_length(csr, row))]++;
        w->rows[place] = row;
        w->lengths[place] = hsp_csr_length(csr, row);
    }
    const int64_t sorted = window_cost(packer, w) + w->count / 4;
    if (in_order <= sorted + sorted / 50) {
        list_in_order(csr, first, end, w);
        return in_order;
    }
    return sorted;
}

int64_t hsp_count_positions(const hsp_packer *packer, int32_t first, int32_t end) {
    window w;
    int64_t positions = 0;
    for (; first < end; first += packer->window) {
        positions += arrange(packer, first, HSP_MIN(first + packer->window, end), &w);
    }
    return positions;
}

/* Steps [skipped, skipped + steps) of a group. */
static hsp_draft draft_slice(const hsp_csr *csr, const int32_t *rows, group g, int32_t skipped,
                             int steps) {
    hsp_draft draft = {
        .slice = {.first_row = rows[0], .steps = steps, .rows = g.rows, .team_bits = g.team_bits},
        .lanes = g.rows << g.team_bits,
    };
    for (int lane = 0; lane < draft.lanes; lane++) {
        const int32_t row = draft.rows[lane] = rows[lane >> g.team_bits];
        const int32_t before = (skipped << g.team_bits) + lane % (1 << g.team_bits);
        const int32_t left = HSP_MAX(hsp_csr_length(csr, row) - before, 0);
        draft.firsts[lane] = csr->offsets[row] + before;
        draft.counts[lane] = (int32_t)HSP_MIN(hsp_divide_up(left, 1 << g.team_bits), steps);
        draft.entries += draft.counts[lane];
        draft.slice.first_row = HSP_MIN(draft.slice.first_row, row);
        if (row != rows[0] + (lane >> g.team_bits)) {
            draft.slice.header = HSP_ROWS_LISTED;
        }
    }
    return draft;
}

static int header_words(hsp_slice slice) {
    return slice.header == HSP_ROWS_LISTED  ? (slice.rows + 1) / 2
           : slice.header == HSP_ROWS_PIECE ? (int)sizeof(hsp_piece) / 4
                                            : 0;
}

/* The header ends where the columns start. */
static void write_header(const hsp_draft *draft, hsp_piece piece, uint32_t *columns) {
    const int words = header_words(draft->slice);
    uint16_t distances[HSP_WARP] = {0};
    for (int i = 0; draft->slice.header == HSP_ROWS_LISTED && i < draft->slice.rows; i++) {
        distances[2 * words - 1 - i] =
            (uint16_t)(draft->rows[i << draft->slice.team_bits] - draft->slice.first_row);
    }
    memcpy(columns - words, draft->slice.header == HSP_ROWS_PIECE ? (void *)&piece : distances,
           words * sizeof *columns);
}

static void pack_group(const hsp_packer *packer, const int32_t *rows, group g,
                       hsp_value_table *table, hsp_packed_sizes *at, const hsp_packed_arrays *out) {
    const int most = HSP_MAX(packer->steps, PIECE_STEPS);
    hsp_piece piece = {(int32_t)at->pieces, 0, (int32_t)HSP_MAX(hsp_divide_up(g.steps, most), 1)};
    at->pieces += piece.count > 1 ? piece.count : 0;
    for (; piece.number < piece.count; piece.number++) {
        const int32_t skipped = piece.number * most;
        hsp_draft draft =
            draft_slice(&packer->csr, rows, g, skipped, HSP_MIN(g.steps - skipped, most));
        draft.slice.header = piece.count > 1 ? HSP_ROWS_PIECE : draft.slice.header;
        at->words += header_words(draft.slice);
        draft.slice.start = (uint32_t)at->words;
        at->positions += (int64_t)draft.slice.steps * HSP_WARP;
        hsp_encode_columns(packer, &draft, at, out);
        hsp_encode_values(packer, &draft, table, at, out);
        if (out != NULL) {
            write_header(&draft, piece, out->stream + draft.slice.start);
            out->slices[at->slices] = draft.slice;
        }
        at->slices++;
    }
}

void hsp_pack_window(const hsp_packer *packer, int32_t number, hsp_packed_sizes *at,
                     const hsp_packed_arrays *out) {
    const int32_t first_row = number * packer->window;
    window w;
    arrange(packer, first_row, HSP_MIN(first_row + packer->window, packer->csr.rows), &w);
    hsp_value_table table = {.first_slot = at->table_slots, .count = 1};
    for (int first = 0; first < w.count;) {
        const group next = next_group(packer, &w, first);
        pack_group(packer, w.rows + first, next, &table, at, out);
        first += next.rows;
    }
}
