/* The format that an output's name asks for. */
#ifndef HSP_IO_FORMATS_EXTENSION_H
#define HSP_IO_FORMATS_EXTENSION_H

#include "io/streams/pack.h"

typedef enum hsp_encoding {
    HSP_AS_MARKET,
    HSP_AS_PLAIN_TEXT,
    HSP_AS_PETSC,
    HSP_AS_NUMPY
} hsp_encoding;

typedef struct hsp_petsc_widths {
    int index_bytes;
    int value_bytes;
} hsp_petsc_widths;

typedef struct hsp_output_format {
    hsp_encoding encoding;
    hsp_petsc_widths widths; /* zeros for any other encoding */
    char separator;          /* between the numbers of plain text */
    hsp_packing packing;
} hsp_output_format;

/* Chooses the format from the path's extension, which that of a compression may follow. `use` is
 * one of the HSP_WRITE_* and says what is to be written. An extension is refused if it names a
 * format that cannot hold that, or one that is not written at all. Any other name gets Matrix
 * Market for vectors, and plain text for a partition or text. A matrix needs a known extension, or
 * none. */
hsp_status hsp_format_of_name(const char *path, hsp_file_use use, hsp_output_format *format);

#endif
