/* A matrix that is stored as up to three arrays, as NumPy, SciPy and MATLAB keep it. A format whose
 * reader->state begins with an hsp_stored_matrix describes the arrays, calls one of the functions
 * that begin a layout, and uses hsp_stored_next and hsp_stored_split as its `next` and `split`. */
#ifndef HSP_IO_ARRAYS_STORED_H
#define HSP_IO_ARRAYS_STORED_H

#include "io/arrays/array.h"

/* Each array is read through the reader's cursor of the same number. */
enum {
    HSP_VALUES,
    HSP_INDICES, /* of a coordinate layout, the columns */
    HSP_OFFSETS, /* of a coordinate layout, the rows */
    HSP_STORED_ARRAYS
};

/* A compressed layout groups its indices in "lines": rows for CSR, columns for CSC, and rows of
 * blocks for BSR. Line i has the indices from offsets[i] to offsets[i + 1]. */
typedef struct hsp_compressed_layout {
    int line_axis;    /* 0 for rows, 1 for columns */
    int64_t block[2]; /* its rows and columns; 1 x 1 without blocks */
    /* In C's order, a block's values are adjacent. In Fortran's, the first values of all blocks
     * are, then the second ones, and so on; the indices are then read once for each such "plane".
     */
    bool in_planes;
} hsp_compressed_layout;

typedef struct hsp_stored_matrix {
    hsp_array arrays[HSP_STORED_ARRAYS];
    hsp_status (*next)(hsp_reader *reader, hsp_entries *batch);
    int64_t taken; /* this part has the items [taken, end) left: values, or indices of blocks */
    int64_t end;

    const int64_t *diagonal_offsets;
    int64_t diagonal_length;
    bool diagonals_interleaved; /* the values go by column first, and then by diagonal */

    hsp_compressed_layout layout;
    int64_t plane;
    int64_t first_line; /* this part has the lines [first_line, end_line) */
    int64_t end_line;
    int64_t first_taken;
    int64_t next_line; /* the first whose end has not been read */
    int64_t line_end;  /* of the line before that */
} hsp_stored_matrix;

/* Each sets the reader's shape, and refuses arrays whose sizes do not fit it. */
hsp_status hsp_begin_dense(hsp_reader *reader, int64_t rows, int64_t columns,
                           hsp_entry_order order);
/* A matrix of one row may have no array of rows: one whose type has no bytes. */
hsp_status hsp_begin_coordinates(hsp_reader *reader, int64_t rows, int64_t columns);
hsp_status hsp_begin_compressed(hsp_reader *reader, int64_t rows, int64_t columns,
                                hsp_compressed_layout layout);
/* The values are diagonals of `length` each, by column. HSP_INDICES gives each one's column less
 * its row. Zeros fill them out, and so are not entries. */
hsp_status hsp_begin_diagonals(hsp_reader *reader, int64_t rows, int64_t columns, int64_t length,
                               hsp_entry_order order);

hsp_status hsp_stored_next(hsp_reader *reader, hsp_entries *batch);
hsp_status hsp_stored_split(hsp_reader *reader, int part, int parts);

/* For the layouts. These read elements of one of the arrays, as in array.h. */
hsp_status hsp_stored_integer(hsp_reader *reader, int array, int64_t index, int64_t *value);
hsp_status hsp_stored_values(hsp_reader *reader, int64_t first, int64_t count, hsp_entry *entries);
hsp_status hsp_stored_indices(hsp_reader *reader, int array, int64_t count, int axis, int64_t size,
                              hsp_entry *entries);
hsp_status hsp_split_compressed(hsp_reader *reader, int part, int parts);

#define HSP_MISFIT_REFUSAL "the sizes of the matrix's arrays do not fit its shape; save it again"

#endif
