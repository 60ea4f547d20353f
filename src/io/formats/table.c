#include "io/formats/table.h"

#include "base/arithmetic.h"
#include "io/formats/table_line.h"

#include <string.h>

enum {
    PIECE_BYTES = 1 << 17,
    MOST_PIECES = 512
};

/* Whole lines for one thread. */
typedef struct piece {
    hsp_span text; /* after a fault, from the faulty line on */
    int64_t lines; /* after a fault, those before it */
    int64_t slot;  /* of its first entry in the batch */
    int64_t entries;
} piece;

/* Goes on from where the piece stands, to its end or its first fault. */
static hsp_status parse_piece(const hsp_reader *reader, piece *shared, hsp_entries *batch) {
    const hsp_table table = *(const hsp_table *)reader->state;
    const hsp_shape shape = reader->shape;
    piece own = *shared;
    hsp_entry *entries = batch->items + own.slot;
    hsp_status status = HSP_OK;
    while (own.text.first < own.text.last) {
        hsp_entry entry;
        const char *next = quick_line(&table, &shape, own.text, &entry);
        if (next != NULL) {
            entries[own.entries++] = entry;
        } else {
            next = (const char *)rawmemchr(own.text.first, '\n') + 1;
            const hsp_span line = {own.text.first, next - 1};
            status = careful_line(&table, &shape, line, entries, &own.entries);
            if (status != HSP_OK) {
                break;
            }
        }
        own.text.first = next;
        own.lines++;
    }
    *shared = own;
    return status;
}

/* An upper bound on the entries in the text, from its lines and its length. Newlines are counted in
 * runs short enough for an 8-bit counter, which lets the compiler vectorise the loop. */
static int64_t bound_entries(const hsp_table *table, hsp_span text) {
    const int64_t length = hsp_span_length(text);
    int64_t lines = 0;
    for (int64_t first = 0; first < length; first += 240) {
        const int count = (int)HSP_MIN(240, length - first);
        uint8_t newlines = 0;
        for (int i = 0; i < count; i++) {
            newlines += text.first[first + i] == '\n';
        }
        lines += newlines;
    }
    return table->values == HSP_ANY_COUNT ? length / 2
                                          : HSP_MIN(lines * HSP_MAX(table->values, 1), length / 2);
}

static int cut_pieces(hsp_span text, piece *pieces) {
    const int64_t bytes = HSP_MAX(PIECE_BYTES, hsp_span_length(text) / MOST_PIECES + 1);
    int count = 0;
    while (text.first < text.last) {
        const char *inside = text.first + HSP_MIN(bytes, hsp_span_length(text)) - 1;
        const char *last = (const char *)rawmemchr(inside, '\n') + 1;
        pieces[count++] = (piece){.text = {text.first, last}};
        text.first = last;
    }
    return count;
}

static hsp_status reserve_slots(const hsp_table *table, piece *pieces, int count,
                                hsp_entries *batch) {
#pragma omp parallel for if (count > 1)
    for (int i = 0; i < count; i++) {
        pieces[i].slot = bound_entries(table, pieces[i].text);
    }
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        const int64_t bound = pieces[i].slot;
        pieces[i].slot = batch->count + total;
        total += bound;
    }
    return hsp_entries_reserve(batch, total);
}

/* The table ends with a line, so asking for the bytes up to there gives none beyond. */
static hsp_status take_text(hsp_reader *reader, const hsp_table *table, hsp_span *text) {
    hsp_cursor *cursor = &reader->cursors[0];
    const int64_t left = table->end > 0 ? table->end - hsp_cursor_position(cursor) : INT64_MAX;
    *text = (hsp_span){NULL, NULL};
    return left > 0 ? hsp_cursor_lines(cursor, HSP_MIN(reader->step, left), text) : HSP_OK;
}

static void place_on_diagonal(hsp_table *table, hsp_entry *entries, int64_t count) {
    for (int64_t i = 0; i < count; i++, table->placed++) {
        const int64_t row = table->placed / table->block;
        entries[i].row = row;
        entries[i].column = row - row % table->block + table->placed % table->block;
    }
}

hsp_status hsp_table_next(hsp_reader *reader, hsp_entries *batch) {
    hsp_table *table = reader->state;
    hsp_span text;
    HSP_TRY(take_text(reader, table, &text));
    reader->done = hsp_span_length(text) == 0;
    piece pieces[MOST_PIECES];
    const int count = cut_pieces(text, pieces);
    HSP_TRY(reserve_slots(table, pieces, count, batch));
#pragma omp parallel for if (count > 1) schedule(dynamic)
    for (int i = 0; i < count; i++) {
        (void)parse_piece(reader, &pieces[i], batch);
    }
    for (int i = 0; i < count; i++) {
        /* Messages are kept per thread, so that of a worker is lost. A piece with a fault has
         * stopped at the faulty line, and parsing on from there sets the message on this thread. A
         * finished piece returns at once. */
        const hsp_status status = parse_piece(reader, &pieces[i], batch);
        reader->line += pieces[i].lines + (status != HSP_OK);
        HSP_TRY(status);
        if (pieces[i].slot != batch->count) {
            memmove(batch->items + batch->count, batch->items + pieces[i].slot,
                    (size_t)pieces[i].entries * sizeof(hsp_entry));
        }
        if (table->block > 0) {
            place_on_diagonal(table, batch->items + batch->count, pieces[i].entries);
        }
        batch->count += pieces[i].entries;
    }
    return HSP_OK;
}

hsp_status hsp_table_split(hsp_reader *reader, int part, int parts) {
    return hsp_cursor_split(&reader->cursors[0], part, parts);
}
