/* What each file format supplies to the reader, and what it may use. */
#ifndef HSP_IO_READER_FILE_FORMAT_H
#define HSP_IO_READER_FILE_FORMAT_H

#include "io/reader/reader.h"

typedef struct hsp_file_format {
    /* Whether the file is of this format, going by its name or by `head`, its first kilobyte. */
    bool (*recognises)(const hsp_reader *reader, hsp_span head);
    /* Reads the header through the first cursor, and sets the shape. */
    hsp_status (*open)(hsp_reader *reader);
    hsp_status (*next)(hsp_reader *reader, hsp_entries *batch);
    /* These two may be NULL. */
    hsp_status (*split)(hsp_reader *reader, int part, int parts);
    hsp_status (*find_rhs)(hsp_reader *reader, bool *found);
} hsp_file_format;

extern const hsp_file_format hsp_matrix_market;
extern const hsp_file_format hsp_harwell_boeing;
extern const hsp_file_format hsp_petsc_binary;
extern const hsp_file_format hsp_metis_graph;
extern const hsp_file_format hsp_plain_vectors;

/* hsp_reader_open, for one member of an archive. */
hsp_status hsp_reader_open_member(hsp_reader *reader, const char *path, const char *member,
                                  int64_t length);

/* Zeroed memory for reader->state. */
hsp_status hsp_reader_make_state(hsp_reader *reader, size_t bytes);

/* Brings a cursor, open or not, to a position in the reader's stream. */
hsp_status hsp_reader_place(hsp_reader *reader, hsp_cursor *cursor, int64_t position);

/* Reads a line as hsp_cursor_line does, and notes its number for the message of a failure. */
hsp_status hsp_reader_line(hsp_reader *reader, hsp_cursor *cursor, hsp_span *line);

/* Reads the first cursor's next line that is neither blank nor only a comment, and strips any
 * comment from it. At the end of the file, line->first is NULL. */
hsp_status hsp_reader_content_line(hsp_reader *reader, hsp_span *line);

/* Sets the sizes of a shape without indices, whose symmetry is set already. */
void hsp_set_dense_shape(hsp_shape *shape, int64_t rows, int64_t columns, hsp_entry_order order);

/* Refuses a shape that is impossible, absurd, or not of the length wanted. */
hsp_status hsp_check_shape(hsp_shape *shape, int64_t length);

/* Refuses an entry that a matrix of this symmetry cannot have. */
hsp_status hsp_check_diagonal(hsp_symmetry symmetry, const hsp_entry *entry);

#define HSP_COMPLEX_REFUSAL                                                                        \
    "the values are complex, and only real ones are supported; save the real part, or the "        \
    "equivalent real system of twice the size"

#endif
