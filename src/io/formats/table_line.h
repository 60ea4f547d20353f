/* Parses one line of a table. A quick path takes the usual, well-formed line. Whatever it does not
 * take goes to a careful path, which handles comments and odd spellings, and explains faults. The
 * text ends in a newline, so no scan needs to test for the end of the buffer. */
#ifndef HSP_IO_FORMATS_TABLE_LINE_H
#define HSP_IO_FORMATS_TABLE_LINE_H

#include "base/arithmetic.h"
#include "base/number.h"
#include "io/formats/table.h"

#include <inttypes.h>
#include <math.h>

static inline const char *skip_blanks(const char *text) {
    while (hsp_is_blank(*text)) {
        text++;
    }
    return text;
}

/* The quick readers return the end of what they read, or NULL for anything unusual. */
static inline const char *quick_index(const char *text, int64_t shift, int64_t size,
                                      int64_t *index) {
    const char *first = skip_blanks(text);
    uint64_t number = 0;
    for (text = first; hsp_is_digit(*text); text++) {
        number = 10 * number + (uint64_t)(*text - '0');
    }
    number += (uint64_t)shift;
    *index = (int64_t)(number - 1);
    const bool ends = hsp_is_blank(*text) || *text == '\n';
    return ends && text > first && text - first <= 18 && number - 1 < (uint64_t)size ? text : NULL;
}

static inline const char *quick_line(const hsp_table *table, const hsp_shape *shape, hsp_span text,
                                     hsp_entry *entry) {
    const char *next = text.first;
    *entry = (hsp_entry){0, 0, 1};
    if (table->indices > 0 &&
        (next = quick_index(next, table->shifts[0], shape->rows, &entry->row)) == NULL) {
        return NULL;
    }
    if (table->indices > 1 &&
        (next = quick_index(next, table->shifts[1], shape->columns, &entry->column)) == NULL) {
        return NULL;
    }
    if (table->values != 0) {
        next = hsp_parse_real(skip_blanks(next), text.last, &entry->value);
    }
    if (next == NULL || table->values > 1 || isinf(entry->value) ||
        (shape->symmetry == HSP_SKEW && entry->row == entry->column)) {
        return NULL;
    }
    next = skip_blanks(next);
    return *next == '\n' ? next + 1 : NULL;
}

/* The axis is 0 for a row, and 1 for a column. */
static inline hsp_status careful_index(const hsp_table *table, int axis, int64_t size,
                                       hsp_span word, int64_t *index) {
    const char *noun = axis == 0 ? "row" : "column";
    if (table->range_remedy == NULL) {
        return hsp_word_to_index(word, size, noun, index);
    }
    const int64_t first = 1 - table->shifts[axis];
    HSP_TRY(hsp_word_to_integer(word, index));
    if (*index < first || *index - first >= size) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s index %" PRId64 " is out of the range %" PRId64 " to %" PRId64 "; %s",
                        noun, *index, first, first + size - 1, table->range_remedy);
    }
    *index -= first;
    return HSP_OK;
}

/* Reads or refuses any line, given without its newline, and appends its entries. */
static inline hsp_status careful_line(const hsp_table *table, const hsp_shape *shape, hsp_span line,
                                      hsp_entry *entries, int64_t *count) {
    line = hsp_strip_comment(line);
    const int64_t words = hsp_count_words(line);
    if (words == 0) {
        return HSP_OK;
    }
    hsp_entry entry = {0, 0, 1};
    const int64_t values = table->values == HSP_ANY_COUNT ? words : table->values;
    if (words != table->indices + values) {
        for (int64_t word = 0; word < words; word++) {
            HSP_TRY(hsp_word_to_real(hsp_take_word(&line), &entry.value));
        }
        return hsp_fail(
            HSP_ERROR_INPUT, "the line holds %" PRId64 " number%s, and should hold %" PRId64 "; %s",
            words, words == 1 ? "" : "s", table->indices + table->values, table->remedy);
    }
    if (table->indices > 0) {
        HSP_TRY(careful_index(table, 0, shape->rows, hsp_take_word(&line), &entry.row));
    }
    if (table->indices > 1) {
        HSP_TRY(careful_index(table, 1, shape->columns, hsp_take_word(&line), &entry.column));
    }
    for (int64_t value = 0; value < HSP_MAX(values, 1); value++) {
        if (values > 0) {
            HSP_TRY(hsp_word_to_real(hsp_take_word(&line), &entry.value));
        }
        entries[*count + value] = (hsp_entry){entry.row, entry.column + value, entry.value};
    }
    HSP_TRY(table->indices > 1 ? hsp_check_diagonal(shape->symmetry, &entry) : HSP_OK);
    *count += HSP_MAX(values, 1);
    return HSP_OK;
}

#endif
