/* Harwell-Boeing and Rutherford-Boeing: four or five lines of header, then column pointers, row
 * indices, values, and perhaps right-hand sides. A cursor walks each array, so none is kept. */
#include "io/formats/fortran.h"

#include <inttypes.h>
#include <string.h>

typedef struct boeing {
    hsp_fields pointers;
    hsp_fields indices;
    hsp_fields values;
    bool pattern;
    int64_t column;     /* the present one */
    int64_t column_end; /* the entries up to its end */
    int64_t entry;      /* the entries read */
    hsp_fortran_format rhs_format;
    char rhs_layout;      /* 'f' for full, 'm' for sparse like the matrix, or 0 */
    int64_t rhs_sizes[2]; /* vectors, and the entries of sparse ones */
} boeing;

static bool is_one_of(char letter, const char *letters) {
    return letter != '\0' && strchr(letters, hsp_lower(letter)) != NULL;
}

/* The third line begins with a type such as RUA, and the fourth with a format. */
static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)reader;
    hsp_span words[4];
    for (int line = 0; line < 4; line++) {
        const char *newline = memchr(head.first, '\n', (size_t)hsp_span_length(head));
        hsp_span text = {head.first, newline ? newline : head.last};
        words[line] = hsp_take_word(&text);
        head.first = newline ? newline + 1 : head.last;
    }
    const char *type = words[2].first;
    return hsp_span_length(words[2]) == 3 && is_one_of(type[0], "rcpiq") &&
           is_one_of(type[1], "suhzr") && is_one_of(type[2], "ae") &&
           hsp_span_length(words[3]) > 0 && words[3].first[0] == '(';
}

static hsp_status read_type_line(hsp_reader *reader, boeing *state) {
    hsp_span line;
    HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
    reader->size_line = reader->line;
    const char *type = hsp_take_word(&line).first;
    if (is_one_of(type[0], "c")) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_COMPLEX_REFUSAL);
    }
    if (is_one_of(type[0], "q") || is_one_of(type[2], "e")) {
        return hsp_fail(HSP_ERROR_INPUT, "the matrix is elemental or has its values in another "
                                         "file; save it assembled, with its values");
    }
    int64_t sizes[4];
    HSP_TRY(hsp_read_sizes(line, 3, 4, "TYPE ROWS COLUMNS ENTRIES", sizes));
    reader->shape = (hsp_shape){.rows = sizes[0], .columns = sizes[1], .entries = sizes[2]};
    if (is_one_of(type[1], "shz")) {
        reader->shape.symmetry = is_one_of(type[1], "z") ? HSP_SKEW : HSP_SYMMETRIC;
    }
    state->pattern = is_one_of(type[0], "p");
    return hsp_check_shape(&reader->shape, reader->length);
}

static hsp_status read_formats(hsp_reader *reader, boeing *state, bool has_rhs) {
    hsp_span line;
    HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
    HSP_TRY(hsp_take_fortran_format(&line, &state->pointers.format));
    HSP_TRY(hsp_take_fortran_format(&line, &state->indices.format));
    hsp_span rest = line;
    if (!state->pattern || (has_rhs && hsp_take_word(&rest).first[0] == '(')) {
        HSP_TRY(hsp_take_fortran_format(&line, &state->values.format));
    }
    if (!has_rhs) {
        return HSP_OK;
    }
    state->rhs_format = state->values.format;
    if (hsp_count_words(line) > 0 || state->values.format.width == 0) {
        HSP_TRY(hsp_take_fortran_format(&line, &state->rhs_format));
    }
    HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
    if (hsp_span_length(line) < 3 || !is_one_of(line.first[0], "fm")) {
        return hsp_fail(HSP_ERROR_INPUT, "line 2 announces right-hand sides, so this line must "
                                         "begin with F or M; correct one of them");
    }
    state->rhs_layout = hsp_lower(line.first[0]);
    line.first += 3;
    return hsp_read_sizes(line, 1, 2, "TYPE VECTORS ENTRIES", state->rhs_sizes);
}

/* The first cursor stands before the pointers. */
static hsp_status find_arrays(hsp_reader *reader, boeing *state) {
    state->pointers.left = reader->shape.columns + 1;
    state->indices.left = reader->shape.entries;
    state->values.left = state->pattern ? 0 : reader->shape.entries;
    state->column = -2; /* the first pointer ends no column */
    state->column_end = 0;
    state->entry = 0;
    HSP_TRY(hsp_place_after_fields(reader, &state->pointers, state->indices.cursor));
    HSP_TRY(hsp_place_after_fields(reader, &state->indices, state->values.cursor));
    reader->line = reader->size_line;
    return HSP_OK;
}

static hsp_status open_boeing(hsp_reader *reader) {
    HSP_TRY(hsp_reader_make_state(reader, sizeof(boeing)));
    boeing *state = reader->state;
    state->pointers.cursor = &reader->cursors[0];
    state->indices.cursor = &reader->cursors[1];
    state->values.cursor = &reader->cursors[2];
    hsp_span line;
    HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line)); /* the title */
    HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
    int64_t lines[5] = {0};
    HSP_TRY(hsp_read_sizes(line, 3, 5, "LINES POINTER-LINES INDEX-LINES VALUE-LINES", lines));
    HSP_TRY(read_type_line(reader, state));
    HSP_TRY(read_formats(reader, state, lines[4] > 0));
    return find_arrays(reader, state);
}

static hsp_status next_column(hsp_reader *reader, boeing *state) {
    hsp_span field;
    int64_t pointer;
    HSP_TRY(hsp_next_field(reader, &state->pointers, &field));
    HSP_TRY(hsp_word_to_index(field, INT64_MAX, "pointer", &pointer));
    const int64_t entries = reader->shape.entries;
    const int64_t least = state->pointers.left == 0 ? entries : state->column_end;
    if (pointer < least || pointer > (state->column == -2 ? 0 : entries)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "column pointer %" PRId64 " is out of order: they must rise from 1 to "
                        "%" PRId64 ", one past the entries in the header; correct either",
                        pointer + 1, entries + 1);
    }
    state->column++;
    state->column_end = pointer;
    return HSP_OK;
}

static hsp_status next_entry(hsp_reader *reader, boeing *state, hsp_entry *entry) {
    *entry = (hsp_entry){.column = state->column, .value = 1};
    hsp_span field;
    if (state->values.left > 0) {
        HSP_TRY(hsp_next_field(reader, &state->values, &field));
        HSP_TRY(hsp_fortran_real(&state->values.format, field, &entry->value));
    }
    if (state->indices.left > 0) {
        HSP_TRY(hsp_next_field(reader, &state->indices, &field));
        HSP_TRY(hsp_word_to_index(field, reader->shape.rows, "row", &entry->row));
    }
    state->entry++;
    return hsp_check_diagonal(reader->shape.symmetry, entry);
}

static hsp_status next_entries(hsp_reader *reader, hsp_entries *batch) {
    boeing *state = reader->state;
    for (int64_t bytes = 0; bytes < reader->step && !reader->done; bytes += sizeof(hsp_entry)) {
        if (state->entry < state->column_end) {
            HSP_TRY(hsp_entries_reserve(batch, 1));
            HSP_TRY(next_entry(reader, state, &batch->items[batch->count++]));
        } else if (state->pointers.left > 0) {
            HSP_TRY(next_column(reader, state));
        } else {
            reader->done = true;
        }
    }
    return HSP_OK;
}

/* Guesses and solutions may follow the right-hand sides, and are not read. */
static hsp_status find_rhs(hsp_reader *reader, bool *found) {
    boeing *state = reader->state;
    *found = state->rhs_layout != 0 && state->rhs_sizes[0] > 0;
    if (!*found) {
        return HSP_OK;
    }
    reader->size_line = 5;
    reader->line = reader->size_line;
    state->values.format = state->rhs_format;
    state->pattern = false;
    if (state->rhs_layout == 'f') {
        hsp_set_dense_shape(&reader->shape, reader->length, state->rhs_sizes[0], HSP_BY_COLUMNS);
        state->values.left = reader->shape.entries;
        state->column_end += reader->shape.entries;
        return HSP_OK;
    }
    reader->shape = (hsp_shape){
        .rows = reader->length, .columns = state->rhs_sizes[0], .entries = state->rhs_sizes[1]};
    HSP_TRY(hsp_place_after_fields(reader, &state->values, state->pointers.cursor));
    return find_arrays(reader, state);
}

const hsp_file_format hsp_harwell_boeing = {
    .recognises = recognises,
    .open = open_boeing,
    .next = next_entries,
    .find_rhs = find_rhs,
};
