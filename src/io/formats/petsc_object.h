/* Reads the header of an object in a PETSc file. The file does not say whether its integers and
 * values have 4 or 8 bytes, so that is deduced. */
#ifndef HSP_IO_FORMATS_PETSC_OBJECT_H
#define HSP_IO_FORMATS_PETSC_OBJECT_H

#include "io/reader/file_format.h"

typedef struct hsp_petsc_object {
    int index_bytes;
    int value_bytes;
    bool vector;
    hsp_shape shape;
    int64_t lengths_at; /* positions in the file */
    int64_t columns_at;
    int64_t values_at;
    int64_t end;
} hsp_petsc_object;

/* 4 or 8 if the bytes begin with the class number of an object, and 0 otherwise. */
int hsp_petsc_index_bytes(hsp_span head);

/* Describes the Mat or Vec at a position. Both use the reader's second cursor. */
hsp_status hsp_petsc_describe(hsp_reader *reader, int64_t position, hsp_petsc_object *object);

/* Whether a Vec of this length begins at a position. */
hsp_status hsp_petsc_has_vector(hsp_reader *reader, int64_t position, int64_t length, bool *found);

#endif
