/* NumPy's .npy format. After a signature, a version and the length of the header comes the header:
 * a Python dictionary such as {'descr': '<f8', 'fortran_order': False, 'shape': (4, 2), }. The
 * elements follow. A .npz file is a zip archive of such files. */
#ifndef HSP_IO_FORMATS_NUMPY_HEADER_H
#define HSP_IO_FORMATS_NUMPY_HEADER_H

#include "io/arrays/array.h"

#define HSP_NUMPY_SIGNATURE "\x93NUMPY"

enum {
    HSP_NUMPY_DIMENSIONS = 64
};

typedef struct hsp_numpy_array {
    hsp_array array; /* a string counts as its characters, in unsigned integers */
    bool is_string;
    bool fortran_order;
    int dimensions;
    int64_t sizes[HSP_NUMPY_DIMENSIONS];
    const char *refusal; /* why it cannot be read as numbers, or NULL */
    char member[HSP_MEMBER_SIZE];
} hsp_numpy_array;

/* Reads the header with which a stream begins. */
hsp_status hsp_read_numpy_header(hsp_stream *stream, hsp_numpy_array *header);

#endif
