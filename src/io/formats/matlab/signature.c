#include "io/formats/matlab/signature.h"

#include "io/arrays/array.h"

hsp_matlab_version hsp_matlab_version_of(hsp_span head, bool *swapped) {
    for (int order = 0; order < 2; order++) {
        *swapped = order == 1;
        const hsp_number_type type = {'u', 2, *swapped};
        if (hsp_span_length(head) >= HSP_MATLAB_HEADER_BYTES &&
            hsp_integer_at(type, head.first, 63) == ('M' << 8 | 'I')) {
            const int64_t version = hsp_integer_at(type, head.first, 62);
            if (version == 0x100 || version == 0x200) {
                return version == 0x100 ? HSP_MATLAB_5 : HSP_MATLAB_7_3;
            }
        }
    }
    return HSP_NOT_MATLAB;
}

bool hsp_recognises_matlab(const hsp_reader *reader, hsp_span head) {
    (void)reader;
    return hsp_matlab_version_of(head, &(bool){false}) != HSP_NOT_MATLAB;
}
