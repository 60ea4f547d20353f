/* hypre's IJ text format. Each rank of the program wrote one part: a header, and then lines of "row
 * column value" for a matrix, or "row value" for a vector. Nothing says how many parts or entries
 * there are, so all parts are surveyed first. The lowest first row and column count as number 0. */
#include "io/formats/hypre_header.h"

#include "base/arithmetic.h"
#include "io/formats/table.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    HEADER_BYTES = 1 << 18
};

typedef struct hypre {
    hsp_table table;
    hsp_part_set parts;
    bool numbered;    /* otherwise there is one file, of any name */
    int part;         /* the one that is open */
    int64_t first[2]; /* row and column, over the parts surveyed */
    int64_t end[2];
} hypre;

/* A file that has lost its number must show more: a matrix's first entry, or a whole vector whose
 * first indices count up. */
static bool recognises(const hsp_reader *reader, hsp_span head) {
    hsp_hypre_header header;
    if (!hsp_read_hypre_header(head, 0, &header)) {
        return false;
    }
    if (hsp_is_part_name(reader->name.file) || header.indices == 2) {
        return header.followed || hsp_is_part_name(reader->name.file);
    }
    bool counts = header.lines == 1 && header.last[0] - header.first[0] + 1 == reader->length;
    hsp_take_content_line(&head);
    for (int64_t row = header.first[0]; counts && row < header.first[0] + 2; row++) {
        hsp_span line = hsp_take_content_line(&head);
        int64_t index;
        counts = hsp_word_to_integer(hsp_take_word(&line), &index) == HSP_OK && index == row;
    }
    return counts;
}

/* Leaves the first cursor after the part's header. Messages name the part as a member. */
static hsp_status open_part(hsp_reader *reader, int part, hsp_hypre_header *header) {
    hypre *state = reader->state;
    hsp_cursor *cursor = &reader->cursors[0];
    state->part = part;
    reader->line = 0;
    const hsp_part_path path = hsp_path_of_part(&state->parts, part);
    if (state->numbered && access(path.text, F_OK) != 0) {
        reader->member[0] = '\0';
        return hsp_fail(HSP_ERROR_INPUT, "the part %s is missing; put all parts in one folder",
                        path.text);
    }
    if (state->parts.count > 1) {
        snprintf(reader->member, sizeof reader->member, "%.*s", NAME_MAX, basename(path.text));
        hsp_cursor_close(cursor);
        HSP_TRY(hsp_cursor_open(cursor, path.text, ""));
    } else {
        HSP_TRY(hsp_reader_go_to(reader, (hsp_mark){0, 0}));
    }
    hsp_span text;
    HSP_TRY(hsp_cursor_peek(cursor, HEADER_BYTES, &text));
    if (hsp_begins_with(text, HSP_BYTE_ORDER_MARK)) {
        text.first += strlen(HSP_BYTE_ORDER_MARK);
        cursor->next += strlen(HSP_BYTE_ORDER_MARK);
    }
    if (!hsp_read_hypre_header(text, part, header)) {
        return hsp_fail(HSP_ERROR_INPUT, "the part does not begin with hypre's range of rows and "
                                         "an entry; if it is truncated, copy it again");
    }
    for (int line = 0; line < header->lines; line++) {
        HSP_TRY(hsp_reader_content_line(reader, &text));
    }
    return header->complex_values ? hsp_fail(HSP_ERROR_INPUT, HSP_COMPLEX_REFUSAL) : HSP_OK;
}

static hsp_status add_ranges(hypre *state, const hsp_hypre_header *header) {
    if (header->indices != state->table.indices || header->values != state->table.values) {
        return hsp_fail(HSP_ERROR_INPUT, "this part is of another kind than the first; remove the "
                                         "parts that are left from another run");
    }
    for (int axis = 0; axis < header->indices; axis++) {
        const bool earlier = state->end[axis] > state->first[axis];
        if (header->last[axis] < header->first[axis]) {
            continue;
        }
        if (axis == 0 && earlier && header->first[0] != state->end[0]) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "this part begins at row %" PRId64 ", and those before it end at "
                            "%" PRId64 "; remove the parts that are left from another run",
                            header->first[0], state->end[0] - 1);
        }
        state->first[axis] =
            earlier ? HSP_MIN(state->first[axis], header->first[axis]) : header->first[axis];
        state->end[axis] =
            earlier ? HSP_MAX(state->end[axis], header->last[axis] + 1) : header->last[axis] + 1;
    }
    return HSP_OK;
}

/* hypre adds an entry in another part's rows to what is there, and lets one in the part's own rows
 * replace an earlier one. So positions may repeat only if there are entries of the first kind. */
static hsp_status count_entries(hsp_reader *reader, hsp_hypre_header *header) {
    int64_t own = 0;
    bool has_last = false;
    for (;;) {
        hsp_span line;
        HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
        if (line.first == NULL) {
            break;
        }
        const hsp_span word = hsp_strip_comment(hsp_take_word(&line));
        if (hsp_span_length(word) > 0) {
            int64_t row;
            HSP_TRY(hsp_word_to_integer(word, &row));
            has_last |= row == header->last[0];
            own += row >= header->first[0] && row <= header->last[0];
            reader->shape.distinct &= row >= header->first[0] && row <= header->last[0];
            reader->shape.entries += HSP_MIN(header->values, hsp_span_length(line));
        }
    }
    const int64_t rows = header->last[0] - header->first[0] + 1;
    if (header->indices == 1 && own == rows - 1 && !has_last) {
        header->last[0]--; /* some of hypre's own examples give the row after the last */
    } else if (header->indices == 1 && own < rows && reader->shape.distinct) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the part has %" PRId64 " of its %" PRId64 " rows; list the zeros too or, "
                        "if it is truncated, copy it again",
                        own, rows);
    }
    return HSP_OK;
}

static hsp_status survey_parts(hsp_reader *reader) {
    hypre *state = reader->state;
    for (int part = 0; part < state->parts.count; part++) {
        hsp_hypre_header header;
        HSP_TRY(open_part(reader, part, &header));
        if (part == 0) {
            state->table.indices = header.indices;
            state->table.values = header.values;
        }
        if (header.indices == 1 && reader->length == HSP_ANY_MATRIX) {
            return hsp_fail(HSP_ERROR_INPUT, HSP_VECTOR_REFUSAL);
        }
        HSP_TRY(count_entries(reader, &header));
        reader->line = 0;
        HSP_TRY(add_ranges(state, &header));
    }
    return HSP_OK;
}

static hsp_status open_hypre(hsp_reader *reader) {
    HSP_TRY(hsp_reader_allow_return(reader));
    HSP_TRY(hsp_reader_make_state(reader, sizeof(hypre)));
    hypre *state = reader->state;
    hsp_shape *shape = &reader->shape;
    state->numbered = hsp_find_part_set(reader->name.file, &state->parts);
    state->parts.count = HSP_MAX(state->parts.count, 1);
    *shape = (hsp_shape){.counted = true, .distinct = true};
    HSP_TRY(survey_parts(reader));
    shape->rows = state->end[0] - state->first[0];
    shape->columns =
        state->table.indices == 2 ? state->end[1] - state->first[1] : state->table.values;
    state->table.shifts[0] = 1 - state->first[0];
    state->table.shifts[1] = 1 - state->first[1];
    state->table.remedy = "write one entry a line or, if the file is truncated, copy it again";
    state->table.range_remedy = "if a last part is missing or cut short, copy it again";
    hsp_hypre_header header;
    HSP_TRY(open_part(reader, 0, &header));
    if (reader->length > shape->rows) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the vector has length %" PRId64 ", and the matrix needs %" PRId64 "; %s",
                        shape->rows, reader->length, state->table.range_remedy);
    }
    return HSP_OK;
}

static hsp_status next_entries(hsp_reader *reader, hsp_entries *batch) {
    const hypre *state = reader->state;
    HSP_TRY(hsp_table_next(reader, batch));
    if (!reader->done || state->part + 1 == state->parts.count) {
        return HSP_OK;
    }
    reader->done = false;
    hsp_hypre_header header;
    return open_part(reader, state->part + 1, &header);
}

const hsp_file_format hsp_hypre = {
    .recognises = recognises,
    .open = open_hypre,
    .next = next_entries,
};
