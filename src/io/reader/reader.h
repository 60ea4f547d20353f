/* Reads a matrix or vectors from a file of any format, as batches of entries in the file's order. A
 * reader knows nothing of MPI: several can share a file, each with a part of its own.
 *
 * The message of a failure gives only the cause and the remedy. To "blame" it is to put the file's
 * name and the line before it, which the caller does with hsp_reader_blame. Only the caller knows
 * the line, since a reader counts lines from the start of its own part. */
#ifndef HSP_IO_READER_READER_H
#define HSP_IO_READER_READER_H

#include "io/entries.h"
#include "io/reader/name.h"
#include "io/streams/cursor.h"

#include <stdio.h>

/* The length asked for when the file is to be a matrix of any size. */
#define HSP_ANY_MATRIX INT64_C(-1)

/* How a file gives the position of an entry: by indices beside the value or, in a dense file, by
 * the order of the values. */
typedef enum hsp_entry_order {
    HSP_INDEXED,
    HSP_BY_COLUMNS, /* with a symmetry, only the lower triangle */
    HSP_BY_ROWS
} hsp_entry_order;

/* What the header promises. */
typedef struct hsp_shape {
    int64_t rows;
    int64_t columns;
    int64_t entries; /* as stored: not mirrored, and with duplicates */
    hsp_symmetry symmetry;
    hsp_entry_order order;
    bool transposed; /* one row that is to be read as a column */
    bool splittable;
    bool counted;       /* the entries are known to be there, and not only promised */
    bool distinct;      /* no position may repeat, since the format would not sum its values */
    int64_t file_bytes; /* 0 unless the file is plain, and the entries are not counted */
} hsp_shape;

/* The least entries that the matrix has once it is mirrored: all but the diagonal count twice. */
double hsp_mirrored_entries(const hsp_shape *shape);

/* The least memory that loading takes: a list of the entries, and the rows made from that. */
double hsp_loading_bytes(const hsp_shape *shape);

/* Whether the header promises more entries than the file has bytes. Only a plain file can tell. */
static inline bool hsp_is_overstated(const hsp_shape *shape) {
    return shape->file_bytes > 0 && shape->entries > shape->file_bytes;
}

typedef struct hsp_reader {
    const char *path; /* as it was given */
    hsp_input_name name;
    bool regular; /* the file can be opened again */
    FILE *copy;   /* a temporary file that is read in its place, or NULL */
    char member[HSP_MEMBER_SIZE];
    int64_t length; /* of the vectors wanted, or HSP_ANY_MATRIX */
    const struct hsp_file_format *format;
    hsp_shape shape;
    hsp_arena arena;
    void *state;           /* the format's own, in the arena */
    hsp_cursor cursors[3]; /* a compressed format stores three arrays, one after another */

    int64_t step;           /* about how many bytes make a batch */
    int64_t line;           /* the last one read, counted in this part; 0 in a binary file */
    int64_t size_line;      /* the line that gave the shape */
    int64_t part_entries;   /* set by a split that can tell them beforehand */
    int64_t entries_before; /* the sum of those of earlier parts, which the caller sets */
    bool done;
} hsp_reader;

/* Reads the header. The reader needs closing even after a failure. */
hsp_status hsp_reader_open(hsp_reader *reader, const char *path, int64_t length);
void hsp_reader_close(hsp_reader *reader);

/* Confines a reader with a splittable shape to one of `parts` byte ranges. */
hsp_status hsp_reader_split(hsp_reader *reader, int part, int parts);

/* Appends the next entries, and sets `done` after the last. Unless they are indexed, they need
 * hsp_place_entries. The caller compares their number with the shape's. */
hsp_status hsp_reader_next(hsp_reader *reader, hsp_entries *batch);

/* Gives their final indices to entries that follow `before` others in the file. */
void hsp_place_entries(const hsp_shape *shape, int64_t before, hsp_entries *batch);

/* After the matrix, turns the reader to the right-hand sides that came with it, if any did. */
hsp_status hsp_reader_find_rhs(hsp_reader *reader, bool *found);

/* After that, turns it to the initial guess that came with the matrix, if one did. */
hsp_status hsp_reader_find_guess(hsp_reader *reader, bool *found);

/* After all reading: refuses a packed file whose checksum is wrong, and blames it. */
hsp_status hsp_reader_verify(hsp_reader *reader);

/* Lets the readers of a split file share the checksums that can be shared. Each sums its part of
 * what each cursor has open. The file is sound if their residues cancel under exclusive or. */
hsp_status hsp_reader_residues(hsp_reader *reader, int part, int parts, uint32_t residues[3]);

/* Puts the file, and the line unless it is 0, before the message of a failure. */
hsp_status hsp_reader_blame(const hsp_reader *reader, int64_t line, hsp_status status);

/* These refuse a file for a fault that shows only once all parts are read. Each reads the file
 * again to find the line, and blames it. The first is for a file of `lines` lines whose number of
 * entries differs from its header's. The second is for a symmetric file that holds both (row,
 * column) and (column, row). */
hsp_status hsp_refuse_count(const hsp_reader *reader, int64_t entries, int64_t lines);
hsp_status hsp_refuse_both_triangles(const hsp_reader *reader, int64_t row, int64_t column);

#endif
