#include "io/table.h"

#include "base/arithmetic.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>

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

static inline const char *skip_blanks(const char *text) {
    while (hsp_is_blank(*text)) {
        text++;
    }
    return text;
}

/* The quick readers return the end of what they read, or NULL for anything unusual. */
static inline const char *quick_index(const char *text, int64_t size, int64_t *index) {
    const char *first = skip_blanks(text);
    uint64_t number = 0;
    for (text = first; hsp_is_digit(*text); text++) {
        number = 10 * number + (uint64_t)(*text - '0');
    }
    *index = (int64_t)(number - 1);
    const bool ends = hsp_is_blank(*text) || *text == '\n';
    return ends && text - first <= 18 && number - 1 < (uint64_t)size ? text : NULL;
}

static inline const char *quick_line(const hsp_table *table, const hsp_shape *shape, hsp_span text,
                                     hsp_entry *entry) {
    const char *next = text.first;
    *entry = (hsp_entry){0, 0, 1};
    if (table->indices > 0 && (next = quick_index(next, shape->rows, &entry->row)) == NULL) {
        return NULL;
    }
    if (table->indices > 1 && (next = quick_index(next, shape->columns, &entry->column)) == NULL) {
        return NULL;
    }
    if (table->values > 0) {
        next = hsp_parse_real(skip_blanks(next), text.last, &entry->value);
    }
    if (next == NULL || table->values > 1 || isinf(entry->value) ||
        (shape->symmetry == HSP_SKEW && entry->row == entry->column)) {
        return NULL;
    }
    next = skip_blanks(next);
    return *next == '\n' ? next + 1 : NULL;
}

/* Reads or refuses any line. */
static hsp_status careful_line(const hsp_table *table, const hsp_shape *shape, hsp_span line,
                               hsp_entry *entries, int64_t *count) {
    line = hsp_strip_comment(line);
    const int64_t words = hsp_count_words(line);
    if (words == 0) {
        return HSP_OK;
    }
    hsp_entry entry = {0, 0, 1};
    if (words != table->indices + table->values) {
        for (int64_t word = 0; word < words; word++) {
            HSP_TRY(hsp_word_to_real(hsp_take_word(&line), &entry.value));
        }
        return hsp_fail(
            HSP_ERROR_INPUT, "the line holds %" PRId64 " number%s, and should hold %" PRId64 "; %s",
            words, words == 1 ? "" : "s", table->indices + table->values, table->remedy);
    }
    if (table->indices > 0) {
        HSP_TRY(hsp_word_to_index(hsp_take_word(&line), shape->rows, "row", &entry.row));
    }
    if (table->indices > 1) {
        HSP_TRY(hsp_word_to_index(hsp_take_word(&line), shape->columns, "column", &entry.column));
    }
    for (int64_t value = 0; value < HSP_MAX(table->values, 1); value++) {
        if (table->values > 0) {
            HSP_TRY(hsp_word_to_real(hsp_take_word(&line), &entry.value));
        }
        entries[*count + value] = entry;
    }
    HSP_TRY(table->indices > 1 ? hsp_check_diagonal(shape->symmetry, &entry) : HSP_OK);
    *count += HSP_MAX(table->values, 1);
    return HSP_OK;
}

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

/* The most entries that the text can yield. Counting in bytes lets the loop vectorise. */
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
    return HSP_MIN(lines * HSP_MAX(table->values, 1), length / 2);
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

hsp_status hsp_table_next(hsp_reader *reader, hsp_entries *batch) {
    hsp_span text;
    HSP_TRY(hsp_cursor_lines(&reader->cursors[0], reader->step, &text));
    reader->done = hsp_span_length(text) == 0;
    piece pieces[MOST_PIECES];
    const int count = cut_pieces(text, pieces);
    HSP_TRY(reserve_slots(reader->state, pieces, count, batch));
#pragma omp parallel for if (count > 1) schedule(dynamic)
    for (int i = 0; i < count; i++) {
        (void)parse_piece(reader, &pieces[i], batch);
    }
    for (int i = 0; i < count; i++) {
        /* A worker's message is its own, so this thread meets a fault again. */
        const hsp_status status = parse_piece(reader, &pieces[i], batch);
        reader->line += pieces[i].lines + (status != HSP_OK);
        HSP_TRY(status);
        if (pieces[i].slot != batch->count) {
            memmove(batch->items + batch->count, batch->items + pieces[i].slot,
                    (size_t)pieces[i].entries * sizeof(hsp_entry));
        }
        batch->count += pieces[i].entries;
    }
    return HSP_OK;
}

hsp_status hsp_table_split(hsp_reader *reader, int part, int parts) {
    return hsp_cursor_split(&reader->cursors[0], part, parts);
}
