/* Since version 5, MATLAB's binary files begin with 128 bytes of header. In version 5, which its
 * -v6 and -v7 write, nested elements follow. In version 7.3, HDF5 follows. */
#ifndef HSP_IO_FORMATS_MATLAB_SIGNATURE_H
#define HSP_IO_FORMATS_MATLAB_SIGNATURE_H

#include "io/reader/file_format.h"

enum {
    HSP_MATLAB_HEADER_BYTES = 128
};

typedef enum hsp_matlab_version {
    HSP_NOT_MATLAB,
    HSP_MATLAB_5,
    HSP_MATLAB_7_3
} hsp_matlab_version;

/* Also says whether the byte order is not this machine's. */
hsp_matlab_version hsp_matlab_version_of(hsp_span head, bool *swapped);

bool hsp_recognises_matlab(const hsp_reader *reader, hsp_span head);

/* matio trusts the sizes that a file declares, fills what is missing with zeros, and verifies no
 * checksum. So this goes through a file first, with the first cursor, and refuses a damaged one. */
hsp_status hsp_check_matlab_5(hsp_reader *reader, bool swapped);

#endif
