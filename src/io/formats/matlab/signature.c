#include "io/formats/matlab/signature.h"

#include "io/arrays/array.h"

#include <endian.h>

/* The first integer has the digits MOPT: the byte order, 0, the type of number, and whether the
 * variable is full, text or sparse. The name ends in a NUL. */
static bool is_version_4(hsp_span head, bool swapped) {
    int64_t words[5];
    for (int i = 0; i < 5; i++) {
        words[i] = hsp_integer_at((hsp_number_type){'u', 4, swapped}, head.first, i);
    }
    const int64_t big_endian = swapped == (BYTE_ORDER == LITTLE_ENDIAN);
    return words[0] / 100 == 10 * big_endian && words[0] / 10 % 10 <= 5 && words[0] % 10 <= 2 &&
           words[3] <= 1 && words[4] > 1 && 20 + words[4] <= hsp_span_length(head) &&
           head.first[20] != '\0' && head.first[20 + words[4] - 1] == '\0';
}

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
        if (hsp_span_length(head) > 20 && is_version_4(head, *swapped)) {
            return HSP_MATLAB_4;
        }
    }
    return HSP_NOT_MATLAB;
}

bool hsp_recognises_matlab(const hsp_reader *reader, hsp_span head) {
    (void)reader;
    return hsp_matlab_version_of(head, &(bool){false}) != HSP_NOT_MATLAB;
}
