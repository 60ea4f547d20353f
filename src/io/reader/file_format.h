/* What each file format supplies to the reader, and what it may use. */
#ifndef HSP_IO_READER_FILE_FORMAT_H
#define HSP_IO_READER_FILE_FORMAT_H

#include "io/reader/reader.h"

typedef struct hsp_file_format {
    bool binary;
    bool has_choices; /* it heeds FILE:CHOICE */
    /* Whether the file is of this format, going by its name or by `head`, its start. The head of a
     * text has at least three lines that are not comments, if the text has. */
    bool (*recognises)(const hsp_reader *reader, hsp_span head);
    /* Reads the header through the first cursor, and sets the shape. */
    hsp_status (*open)(hsp_reader *reader);
    hsp_status (*next)(hsp_reader *reader, hsp_entries *batch);
    /* These may be NULL. */
    hsp_status (*split)(hsp_reader *reader, int part, int parts);
    hsp_status (*find_rhs)(hsp_reader *reader, bool *found);
    hsp_status (*find_guess)(hsp_reader *reader, bool *found);
    void (*close)(hsp_reader *reader); /* also after a failure to open */
} hsp_file_format;

extern const hsp_file_format hsp_matrix_market;
extern const hsp_file_format hsp_harwell_boeing;
extern const hsp_file_format hsp_petsc_binary;
extern const hsp_file_format hsp_metis_graph;
extern const hsp_file_format hsp_numpy;
extern const hsp_file_format hsp_matlab;
extern const hsp_file_format hsp_matlab_4;
extern const hsp_file_format hsp_octave_text;
extern const hsp_file_format hsp_hypre;
extern const hsp_file_format hsp_plain_matrix;
extern const hsp_file_format hsp_plain_vectors;

/* Refuses a file that is not UTF-8 text, or is of a known format that is not read. */
hsp_status hsp_check_text(const hsp_reader *reader, hsp_span head);

/* hsp_reader_open, for one member of an archive. */
hsp_status hsp_reader_open_member(hsp_reader *reader, const char *path, const char *member,
                                  int64_t length);

/* Zeroed memory for reader->state. */
hsp_status hsp_reader_make_state(hsp_reader *reader, size_t bytes);

/* Bring a cursor, open or not, to a position in the reader's stream, or in another member of its
 * archive. */
hsp_status hsp_reader_place(hsp_reader *reader, hsp_cursor *cursor, int64_t position);
hsp_status hsp_reader_place_in(hsp_reader *reader, hsp_cursor *cursor, const char *member,
                               int64_t position);

/* A mark is the start of a line, to which the first cursor can return. */
typedef struct hsp_mark {
    int64_t position;
    int64_t line; /* the number of the line before it */
} hsp_mark;

hsp_mark hsp_reader_mark(const hsp_reader *reader);
hsp_status hsp_reader_go_to(hsp_reader *reader, hsp_mark mark);

/* Copies the rest of the stream to a temporary plain file, and reads on in that. */
hsp_status hsp_reader_copy(hsp_reader *reader);

/* Lets the rest of the stream be read more than once, even if it is a pipe. */
static inline hsp_status hsp_reader_allow_return(hsp_reader *reader) {
    return reader->regular ? HSP_OK : hsp_reader_copy(reader);
}

/* Verifies the checksums of all that the cursors have open, and closes none. */
hsp_status hsp_reader_verify_streams(hsp_reader *reader);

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

#define HSP_DAMAGED_MATLAB "the MATLAB file is damaged or cut short (%s); save or copy it again"

#define HSP_VECTOR_REFUSAL                                                                         \
    "the file holds a vector, not a matrix; give it as a right-hand side or as x"

#define HSP_COMPLEX_REFUSAL                                                                        \
    "the values are complex, and only real ones are supported; save the real part, or the "        \
    "equivalent real system of twice the size"

#endif
