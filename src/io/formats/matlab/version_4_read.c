/* Version 4 of MATLAB's files. A variable is five integers, its name, and its values by columns.
 * The integers are a code, the rows, the columns, a flag for complex values, and the bytes of the
 * name. The code's digits are the byte order, 0, the type of number, and the kind of variable.
 *
 * A sparse matrix is a full one with three columns: rows, columns and values. Its last row holds
 * the sizes. matio takes the entries to be in the order of their columns, and misreads the files of
 * SciPy, where they need not be. So this version is read without it. */
#include "io/arrays/stored.h"
#include "io/reader/catalog.h"

#include <endian.h>

enum {
    CODE,
    ROWS,
    COLUMNS,
    COMPLEX,
    NAME_BYTES,
    FIELDS,
    HEADER_BYTES = 4 * FIELDS
};

enum {
    FULL,
    TEXT,
    SPARSE
};

typedef struct version_4 {
    hsp_stored_matrix stored;
    hsp_catalog catalog; /* an item's details are the hsp_array of all its numbers */
} version_4;

/* Returns whether the bytes begin a variable, in either byte order. */
static bool read_fields(hsp_span head, int64_t fields[FIELDS], bool *swapped) {
    for (int64_t big_endian = 0; big_endian < 2 && hsp_span_length(head) > HEADER_BYTES;
         big_endian++) {
        *swapped = big_endian != (BYTE_ORDER == BIG_ENDIAN);
        for (int i = 0; i < FIELDS; i++) {
            fields[i] = hsp_integer_at((hsp_number_type){'u', 4, *swapped}, head.first, i);
        }
        const int64_t code = fields[CODE];
        const int64_t end = HEADER_BYTES + fields[NAME_BYTES];
        if (code / 100 == 10 * big_endian && code / 10 % 10 <= 5 && code % 10 <= SPARSE &&
            fields[COMPLEX] <= 1 && fields[NAME_BYTES] > 1 && end <= hsp_span_length(head) &&
            head.first[HEADER_BYTES] != '\0' && head.first[end - 1] == '\0') {
            return true;
        }
    }
    return false;
}

static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)reader;
    return read_fields(head, (int64_t[FIELDS]){0}, &(bool){false});
}

static hsp_status read_sparse_sizes(hsp_reader *reader, const hsp_array *array, hsp_item *item) {
    const int64_t stored_rows = item->rows;
    if (stored_rows == 0 || item->columns != 3 + (item->refusal != NULL)) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_MISFIT_REFUSAL);
    }
    hsp_entry sizes;
    for (int axis = 0; axis < 2; axis++) {
        const char *element;
        HSP_TRY(hsp_array_fetch(reader, &reader->cursors[0], array, (axis + 1) * stored_rows - 1, 1,
                                &element));
        HSP_TRY(hsp_decode_indices(array, element, 1, axis, INT64_C(1) << 53, &sizes));
    }
    item->rows = sizes.row;
    item->columns = sizes.column;
    return HSP_OK;
}

/* Lists the variable at a position, and moves that on to the next. */
static hsp_status list_variable(hsp_reader *reader, int64_t *position) {
    static const hsp_number_type types[] = {{'f', 8, false}, {'f', 4, false}, {'i', 4, false},
                                            {'i', 2, false}, {'u', 2, false}, {'u', 1, false}};
    hsp_cursor *cursor = &reader->cursors[0];
    hsp_span head;
    int64_t fields[FIELDS];
    bool swapped;
    HSP_TRY(hsp_reader_place(reader, cursor, *position));
    HSP_TRY(hsp_cursor_peek(cursor, HEADER_BYTES + HSP_ITEM_NAME_SIZE, &head));
    if (!read_fields(head, fields, &swapped)) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB, "a variable has no header");
    }
    hsp_array *array = HSP_ARRAY(&reader->arena, hsp_array, 1);
    HSP_TRY(array ? HSP_OK : HSP_ERROR_MEMORY);
    *array = (hsp_array){.type = types[fields[CODE] / 10 % 10],
                         .member = reader->member,
                         .position = *position + HEADER_BYTES + fields[NAME_BYTES]};
    array->type.swapped = swapped;
    const double count = (double)fields[ROWS] * (double)(fields[COLUMNS] << fields[COMPLEX]);
    if (count * array->type.bytes > (double)(cursor->stream.size - array->position)) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB, "a variable reaches beyond its end");
    }
    array->count = (int64_t)count;
    *position = array->position + array->count * array->type.bytes;

    hsp_item item = {"", fields[ROWS], fields[COLUMNS], fields[CODE] % 10 == SPARSE, NULL, array};
    snprintf(item.name, sizeof item.name, "%s", head.first + HEADER_BYTES);
    item.refusal =
        fields[COMPLEX] || (item.sparse && item.columns == 4) ? HSP_COMPLEX_REFUSAL : NULL;
    HSP_TRY(item.sparse ? read_sparse_sizes(reader, array, &item) : HSP_OK);
    return fields[CODE] % 10 == TEXT
               ? HSP_OK
               : hsp_catalog_add(reader, &((version_4 *)reader->state)->catalog, &item);
}

static hsp_status begin_chosen(hsp_reader *reader) {
    static const int roles[] = {HSP_OFFSETS, HSP_INDICES, HSP_VALUES};
    version_4 *state = reader->state;
    const hsp_item *item = state->catalog.chosen;
    const hsp_array *whole = item->details;
    state->stored.arrays[HSP_VALUES] = *whole;
    for (int64_t column = 0; item->sparse && column < 3; column++) {
        hsp_array *array = &state->stored.arrays[roles[column]];
        *array = *whole;
        array->position += column * (whole->count / 3) * whole->type.bytes;
        array->count = whole->count / 3 - 1;
        array->first_index = 1;
    }
    HSP_TRY(item->sparse ? hsp_begin_coordinates(reader, item->rows, item->columns)
                         : hsp_begin_dense(reader, item->rows, item->columns, HSP_BY_COLUMNS));
    reader->shape.counted = true;
    return HSP_OK;
}

static hsp_status open_version_4(hsp_reader *reader) {
    HSP_TRY(reader->cursors[0].stream.plain ? HSP_OK : hsp_reader_copy(reader));
    HSP_TRY(hsp_reader_make_state(reader, sizeof(version_4)));
    for (int64_t position = 0; position < reader->cursors[0].stream.size;) {
        HSP_TRY(list_variable(reader, &position));
    }
    HSP_TRY(hsp_catalog_choose(reader, &((version_4 *)reader->state)->catalog));
    return begin_chosen(reader);
}

static hsp_status find_rhs(hsp_reader *reader, bool *found) {
    *found = hsp_catalog_choose_rhs(reader, &((version_4 *)reader->state)->catalog);
    return *found ? begin_chosen(reader) : HSP_OK;
}

const hsp_file_format hsp_matlab_4 = {
    .binary = true,
    .has_choices = true,
    .recognises = recognises,
    .open = open_version_4,
    .next = hsp_stored_next,
    .split = hsp_stored_split,
    .find_rhs = find_rhs,
};
