#include "io/formats/petsc_object.h"

#include "io/formats/petsc_binary.h"

#include <inttypes.h>

enum {
    HEADER_BYTES = 32
};

/* Keeps positions far from overflow. */
#define LARGEST_SIZE (INT64_C(1) << 53)

int hsp_petsc_index_bytes(hsp_span head) {
    for (int width = 4; width <= 8 && width <= hsp_span_length(head); width += 4) {
        const int64_t number = hsp_get_integer(head.first, width);
        if (number >= HSP_PETSC_FIRST_CLASS && number <= HSP_PETSC_LAST_CLASS) {
            return width;
        }
    }
    return 0;
}

static hsp_status look_at(hsp_reader *reader, int64_t position, hsp_span *head) {
    HSP_TRY(hsp_reader_place(reader, &reader->cursors[1], position));
    return hsp_cursor_peek(&reader->cursors[1], HEADER_BYTES, head);
}

hsp_status hsp_petsc_has_vector(hsp_reader *reader, int64_t position, int64_t length, bool *found) {
    hsp_span head;
    HSP_TRY(look_at(reader, position, &head));
    const int width = hsp_petsc_index_bytes(head);
    *found = width > 0 && hsp_span_length(head) / width >= 2 &&
             hsp_get_integer(head.first, width) == HSP_PETSC_VEC &&
             hsp_get_integer(head.first + width, width) == length;
    return HSP_OK;
}

/* Finds the bytes of a value by trying 4, 8 and 16. The right width makes the object end where the
 * file ends or another object begins. Values of 16 bytes are complex, and are refused. */
static hsp_status find_value_bytes(hsp_reader *reader, hsp_petsc_object *object) {
    for (object->value_bytes = 4; object->value_bytes <= 16; object->value_bytes *= 2) {
        object->end = object->values_at + object->shape.entries * object->value_bytes;
        hsp_span head;
        HSP_TRY(look_at(reader, object->end, &head));
        if (hsp_cursor_position(&reader->cursors[1]) < object->end) {
            break;
        }
        if (hsp_span_length(head) == 0 || hsp_petsc_index_bytes(head) == object->index_bytes) {
            return object->value_bytes < 16 ? HSP_OK
                                            : hsp_fail(HSP_ERROR_INPUT, HSP_COMPLEX_REFUSAL);
        }
    }
    return hsp_fail(HSP_ERROR_INPUT,
                    "the file's length does not fit the %" PRId64 " x %" PRId64 " object with "
                    "%" PRId64 " entries in its header; if it is truncated, copy it again",
                    object->shape.rows, object->shape.columns, object->shape.entries);
}

static hsp_status read_sizes(hsp_span head, hsp_petsc_object *object) {
    const int width = hsp_petsc_index_bytes(head);
    const int64_t kind = width > 0 ? hsp_get_integer(head.first, width) : 0;
    if (kind != HSP_PETSC_MAT && kind != HSP_PETSC_VEC) {
        return hsp_fail(HSP_ERROR_INPUT, "the file begins with a PETSc object that is neither a "
                                         "Mat nor a Vec; save the one you need first");
    }
    *object = (hsp_petsc_object){.index_bytes = width, .vector = kind == HSP_PETSC_VEC};
    int64_t words[4] = {kind, 0, 1, HSP_PETSC_DENSE};
    const int count = object->vector ? 2 : 4;
    if (hsp_span_length(head) / width < count) {
        return hsp_fail(HSP_ERROR_INPUT, "the file is truncated in its header; copy it again");
    }
    for (int64_t i = 1; i < count; i++) {
        words[i] = hsp_get_integer(head.first + i * width, width);
    }
    object->shape = (hsp_shape){.rows = words[1], .columns = words[2], .entries = words[3]};
    const bool valid =
        words[1] >= 0 && words[1] < LARGEST_SIZE && words[2] >= 0 && words[2] < LARGEST_SIZE;
    if (valid && words[3] == HSP_PETSC_DENSE) {
        hsp_set_dense_shape(&object->shape, words[1], words[2],
                            object->vector ? HSP_BY_COLUMNS : HSP_BY_ROWS);
    }
    if (!valid || object->shape.entries < 0 || object->shape.entries >= LARGEST_SIZE) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the header's sizes, %" PRId64 " x %" PRId64 " with %" PRId64
                        " entries, are impossible; write the file again",
                        words[1], words[2], object->shape.entries);
    }
    object->lengths_at = (int64_t)count * width;
    return HSP_OK;
}

hsp_status hsp_petsc_describe(hsp_reader *reader, int64_t position, hsp_petsc_object *object) {
    hsp_span head;
    HSP_TRY(look_at(reader, position, &head));
    HSP_TRY(read_sizes(head, object));
    const int64_t stored_bytes = object->shape.order == HSP_INDEXED ? object->index_bytes : 0;
    object->lengths_at += position;
    object->columns_at = object->lengths_at + object->shape.rows * stored_bytes;
    object->values_at = object->columns_at + object->shape.entries * stored_bytes;
    return find_value_bytes(reader, object);
}
