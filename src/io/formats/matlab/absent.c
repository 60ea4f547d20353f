/* Stands in for the reader of MATLAB's binary files in a build without matio. */
#include "io/formats/matlab/signature.h"

static hsp_status refuse(hsp_reader *reader) {
    (void)reader;
    return hsp_fail(HSP_ERROR_UNAVAILABLE,
                    "this is a MATLAB file, and this build has no matio; build with that, or save "
                    "the triplets of [i, j, v] = find(A) with save -ascii -double");
}

const hsp_file_format hsp_matlab = {
    .binary = true,
    .has_choices = true,
    .recognises = hsp_recognises_matlab,
    .open = refuse,
};
