/* Reads PETSc's binary files. The three cursors walk the row lengths, columns and values. */
#include "io/formats/petsc_binary.h"

#include "base/arithmetic.h"
#include "io/formats/petsc_object.h"

#include <inttypes.h>

typedef struct petsc {
    hsp_petsc_object object; /* of several Vecs, the first */
    int64_t next_row;
    int64_t end_row;
    int64_t left_in_row;
    int64_t taken; /* entries */
} petsc;

static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)reader;
    return hsp_petsc_index_bytes(head) > 0;
}

static hsp_status begin_object(hsp_reader *reader, int64_t position) {
    petsc *state = reader->state;
    *state = (petsc){0};
    HSP_TRY(hsp_petsc_describe(reader, position, &state->object));
    reader->shape = state->object.shape;
    reader->shape.splittable = reader->shape.order == HSP_INDEXED;
    state->end_row = reader->shape.rows;
    return hsp_reader_place(reader, &reader->cursors[0], state->object.lengths_at);
}

/* The first Vec after a Mat is its right-hand side, as in PETSc's own examples. */
static hsp_status find_rhs(hsp_reader *reader, bool *found) {
    const int64_t position = ((const petsc *)reader->state)->object.end;
    HSP_TRY(hsp_petsc_has_vector(reader, position, reader->length, found));
    return *found ? begin_object(reader, position) : HSP_OK;
}

/* Vecs of one length that follow each other are the columns of one block. */
static hsp_status count_vectors(hsp_reader *reader) {
    const hsp_petsc_object *first = &((const petsc *)reader->state)->object;
    int64_t count = 0;
    for (bool found = true; found;) {
        count++;
        HSP_TRY(hsp_petsc_has_vector(reader, count * first->end, first->shape.rows, &found));
    }
    hsp_set_dense_shape(&reader->shape, first->shape.rows, count, HSP_BY_COLUMNS);
    return HSP_OK;
}

static hsp_status open_petsc(hsp_reader *reader) {
    HSP_TRY(hsp_reader_make_state(reader, sizeof(petsc)));
    HSP_TRY(begin_object(reader, 0));
    const bool vector = ((const petsc *)reader->state)->object.vector;
    if (reader->length != HSP_ANY_MATRIX) {
        bool found;
        return vector ? count_vectors(reader) : find_rhs(reader, &found);
    }
    return vector ? hsp_fail(HSP_ERROR_INPUT, HSP_VECTOR_REFUSAL) : HSP_OK;
}

static hsp_status take_at(hsp_reader *reader, hsp_cursor *cursor, int64_t position, int64_t bytes,
                          const char **first) {
    HSP_TRY(hsp_reader_place(reader, cursor, position));
    return hsp_cursor_require(cursor, bytes, first);
}

static hsp_status refuse_lengths(const hsp_reader *reader) {
    return hsp_fail(HSP_ERROR_INPUT,
                    "the row lengths do not add up to the %" PRId64
                    " entries in the header; write the file again",
                    reader->shape.entries);
}

/* The length of the next row, if it is possible after `before` entries. */
static hsp_status take_length(hsp_reader *reader, int64_t before, int64_t *length) {
    const int width = ((const petsc *)reader->state)->object.index_bytes;
    const char *bytes;
    HSP_TRY(hsp_cursor_require(&reader->cursors[0], width, &bytes));
    *length = hsp_get_integer(bytes, width);
    const bool possible = *length >= 0 && *length <= reader->shape.entries - before;
    return possible ? HSP_OK : refuse_lengths(reader);
}

static hsp_status split_rows(hsp_reader *reader, int part, int parts) {
    petsc *state = reader->state;
    state->next_row = hsp_even_start(reader->shape.rows, parts, part);
    state->end_row = hsp_even_start(reader->shape.rows, parts, part + 1);
    const int64_t start = state->object.lengths_at + state->next_row * state->object.index_bytes;
    HSP_TRY(hsp_cursor_seek(&reader->cursors[0], start));
    for (int64_t row = state->next_row; row < state->end_row; row++) {
        int64_t length;
        HSP_TRY(take_length(reader, reader->part_entries, &length));
        reader->part_entries += length;
    }
    return hsp_cursor_seek(&reader->cursors[0], start);
}

/* Sets the rows of up to *count entries that follow `before` others, and says of how many. */
static hsp_status take_rows(hsp_reader *reader, int64_t before, hsp_entry *items, int64_t *count) {
    petsc *state = reader->state;
    for (int64_t i = 0; i < *count; i++, state->left_in_row--) {
        for (; state->left_in_row == 0; state->next_row++) {
            if (state->next_row == state->end_row) {
                *count = i;
                reader->done = true;
                const bool last = state->end_row == reader->shape.rows;
                return last && before + i != reader->shape.entries ? refuse_lengths(reader)
                                                                   : HSP_OK;
            }
            HSP_TRY(take_length(reader, before + i, &state->left_in_row));
        }
        items[i].row = state->next_row - 1;
    }
    return HSP_OK;
}

static hsp_status take_columns(hsp_reader *reader, int64_t before, hsp_entry *items,
                               int64_t count) {
    const hsp_petsc_object *object = &((const petsc *)reader->state)->object;
    const int width = object->index_bytes;
    const int64_t start = object->columns_at + before * width;
    const char *bytes;
    HSP_TRY(take_at(reader, &reader->cursors[1], start, count * width, &bytes));
    int64_t stray = count;
#pragma omp parallel for if (count > HSP_ENTRIES_FOR_THREADS) reduction(min : stray)
    for (int64_t i = 0; i < count; i++) {
        items[i].column = hsp_get_integer(bytes + i * width, width);
        if ((uint64_t)items[i].column >= (uint64_t)object->shape.columns) {
            stray = HSP_MIN(stray, i);
        }
    }
    if (stray < count) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "at byte %" PRId64 ", column index %" PRId64
                        " is out of the range 0 to %" PRId64 "; write the file again",
                        start + stray * width, items[stray].column, object->shape.columns - 1);
    }
    return HSP_OK;
}

static hsp_status next_entries(hsp_reader *reader, hsp_entries *batch) {
    petsc *state = reader->state;
    const hsp_petsc_object *object = &state->object;
    const int width = object->value_bytes;
    int64_t before = reader->entries_before + state->taken;
    int64_t count = HSP_MIN(reader->step / 8, reader->shape.entries) + 1;
    HSP_TRY(hsp_entries_reserve(batch, count));
    hsp_entry *items = batch->items + batch->count;
    int64_t start = object->values_at;
    if (reader->shape.order == HSP_INDEXED) {
        HSP_TRY(take_rows(reader, before, items, &count));
        HSP_TRY(take_columns(reader, before, items, count));
    } else {
        const int64_t per_object = HSP_MAX(object->shape.entries, 1);
        start += before / per_object * object->end;
        before %= per_object;
        count = HSP_MIN(count, object->shape.entries - before);
        reader->done = state->taken + count == reader->shape.entries;
    }
    const char *bytes;
    HSP_TRY(take_at(reader, &reader->cursors[2], start + before * width, count * width, &bytes));
#pragma omp parallel for if (count > HSP_ENTRIES_FOR_THREADS)
    for (int64_t i = 0; i < count; i++) {
        items[i].value = hsp_get_real(bytes + i * width, width);
    }
    state->taken += count;
    batch->count += count;
    return HSP_OK;
}

const hsp_file_format hsp_petsc_binary = {
    .binary = true,
    .recognises = recognises,
    .open = open_petsc,
    .next = next_entries,
    .split = split_rows,
    .find_rhs = find_rhs,
};
