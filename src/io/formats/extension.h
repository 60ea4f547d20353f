/* The format that an output's name asks for. */
#ifndef HSP_IO_FORMATS_EXTENSION_H
#define HSP_IO_FORMATS_EXTENSION_H

#include "base/status.h"

typedef enum hsp_encoding {
    HSP_AS_MARKET,
    HSP_AS_PLAIN_TEXT,
    HSP_AS_PETSC
} hsp_encoding;

typedef struct hsp_petsc_widths {
    int index_bytes;
    int value_bytes;
} hsp_petsc_widths;

typedef struct hsp_output_format {
    hsp_encoding encoding;
    hsp_petsc_widths widths; /* zeros for text */
} hsp_output_format;

/* `use` is one of the HSP_WRITE_*. Refuses a name that promises a format in which that cannot be
 * written. A name that promises nothing gets the usual format. */
hsp_status hsp_format_of_name(const char *path, hsp_file_use use, hsp_output_format *format);

#endif
