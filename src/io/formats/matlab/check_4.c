#include "io/formats/matlab/signature.h"

#include "io/arrays/array.h"

#include <math.h>

/* A sparse matrix is a full one whose columns are rows, columns and values. Its last row holds the
 * sizes, and its columns ascend. */
static hsp_status check_sparse(hsp_reader *reader, const hsp_array *array, int64_t rows) {
    hsp_entry sizes[2];
    hsp_shape shape = {.entries = rows - 1};
    for (int64_t axis = 0; axis < 2; axis++) {
        const char *element;
        HSP_TRY(hsp_array_fetch(reader, &reader->cursors[0], array, (axis + 1) * rows - 1, 1,
                                &element));
        HSP_TRY(hsp_decode_values(array->type, element, 1, &sizes[axis]));
        if (!(sizes[axis].value >= 0 && sizes[axis].value <= INT32_MAX)) {
            return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB, "a size is impossible");
        }
        double previous = 1;
        for (int64_t row = 0; row < rows - 1; row++) {
            hsp_entry index;
            HSP_TRY(hsp_array_fetch(reader, &reader->cursors[0], array, axis * rows + row, 1,
                                    &element));
            HSP_TRY(hsp_decode_values(array->type, element, 1, &index));
            if (!(index.value >= previous && index.value <= sizes[axis].value) ||
                index.value != floor(index.value)) {
                return hsp_fail(HSP_ERROR_INPUT,
                                "the indices of a sparse matrix are out of range, or not in the "
                                "order of its columns; save it in a later version than 4");
            }
            previous = axis == 0 ? 1 : index.value;
        }
    }
    shape.rows = (int64_t)sizes[0].value;
    shape.columns = (int64_t)sizes[1].value;
    return hsp_check_shape(&shape, HSP_ANY_MATRIX);
}

hsp_status hsp_check_matlab_4(hsp_reader *reader, bool swapped) {
    static const hsp_number_type types[] = {{'f', 8, false}, {'f', 4, false}, {'i', 4, false},
                                            {'i', 2, false}, {'u', 2, false}, {'u', 1, false}};
    const hsp_number_type integer = {'u', 4, swapped};
    hsp_cursor *cursor = &reader->cursors[0];
    for (int64_t position = 0; position < cursor->stream.size;) {
        hsp_span head;
        bool own_order;
        HSP_TRY(hsp_reader_place(reader, cursor, position));
        HSP_TRY(hsp_cursor_peek(cursor, HSP_MATLAB_HEADER_BYTES - 1, &head));
        if (hsp_matlab_version_of(head, &own_order) != HSP_MATLAB_4 || own_order != swapped) {
            return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB, "a variable has no header");
        }
        const int64_t digits = hsp_integer_at(integer, head.first, 0);
        const int64_t rows = hsp_integer_at(integer, head.first, 1);
        const int64_t columns = hsp_integer_at(integer, head.first, 2)
                                << hsp_integer_at(integer, head.first, 3);
        hsp_array array = {.type = types[digits / 10 % 10], .member = reader->member};
        array.type.swapped = swapped;
        array.position = position + 20 + hsp_integer_at(integer, head.first, 4);
        if ((double)rows * (double)columns * array.type.bytes >
            (double)(cursor->stream.size - array.position)) {
            return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB,
                            "a variable reaches beyond its end");
        }
        array.count = rows * columns;
        HSP_TRY(digits % 10 == 2 ? check_sparse(reader, &array, rows) : HSP_OK);
        position = array.position + array.count * array.type.bytes;
    }
    return HSP_OK;
}
