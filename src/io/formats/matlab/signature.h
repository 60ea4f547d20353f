/* MATLAB's binary files come in three versions:
 *   4     a header of five integers, a name and the data, for each variable
 *   5     128 bytes of header, and then nested elements; MATLAB's -v6, and with compression its -v7
 *   7.3   the same 128 bytes, and then HDF5 */
#ifndef HSP_IO_FORMATS_MATLAB_SIGNATURE_H
#define HSP_IO_FORMATS_MATLAB_SIGNATURE_H

#include "io/reader/file_format.h"

enum {
    HSP_MATLAB_HEADER_BYTES = 128
};

typedef enum hsp_matlab_version {
    HSP_NOT_MATLAB,
    HSP_MATLAB_4,
    HSP_MATLAB_5,
    HSP_MATLAB_7_3
} hsp_matlab_version;

/* Also says whether the byte order is not this machine's. */
hsp_matlab_version hsp_matlab_version_of(hsp_span head, bool *swapped);

bool hsp_recognises_matlab(const hsp_reader *reader, hsp_span head);

/* matio trusts the sizes that a file declares, fills what is missing with zeros, and verifies no
 * checksum. So these go through a file first, with the first cursor, and refuse a damaged one. */
hsp_status hsp_check_matlab_4(hsp_reader *reader, bool swapped);
hsp_status hsp_check_matlab_5(hsp_reader *reader, bool swapped);

#define HSP_DAMAGED_MATLAB "the MATLAB file is damaged or cut short (%s); save or copy it again"

#endif
