/* An array is binary numbers of one type, one after another: in a reader's file, or in memory. */
#ifndef HSP_IO_ARRAYS_ARRAY_H
#define HSP_IO_ARRAYS_ARRAY_H

#include "io/reader/file_format.h"

typedef struct hsp_number_type {
    char kind; /* as NumPy names it: 'f' for reals, 'i' for signed and 'u' for unsigned integers */
    int bytes;
    bool swapped; /* its byte order is not this machine's */
} hsp_number_type;

typedef struct hsp_array {
    hsp_number_type type;
    int64_t count;
    const void *memory;
    const char *member; /* the part of the file that holds it: "" for the whole, NULL for memory */
    int64_t position;
    int64_t first_index; /* if it holds indices: that of the first row or column */
} hsp_array;

/* Gives the elements [first, first + count), which are valid until the cursor's next use. */
hsp_status hsp_array_fetch(hsp_reader *reader, hsp_cursor *cursor, const hsp_array *array,
                           int64_t first, int64_t count, const char **elements);

/* An element of an integer type. One beyond INT64_MAX comes out negative. */
int64_t hsp_integer_at(hsp_number_type type, const char *elements, int64_t index);

/* These put elements into entries: as their values, or as their rows (axis 0) or columns (axis 1),
 * of which the matrix has `size`. */
hsp_status hsp_decode_values(hsp_number_type type, const char *elements, int64_t count,
                             hsp_entry *entries);
hsp_status hsp_decode_indices(const hsp_array *array, const char *elements, int64_t count, int axis,
                              int64_t size, hsp_entry *entries);

static inline int64_t *hsp_index_of(hsp_entry *entry, int axis) {
    return axis == 0 ? &entry->row : &entry->column;
}

#endif
