/* PETSc's binary files: big-endian objects, one after another.
 *   Mat  class, rows, columns, entries, row lengths, columns, values
 *   Mat  class, rows, columns, -1, values by rows
 *   Vec  class, length, values
 * Integers have 4 or 8 bytes, and so have values. */
#ifndef HSP_IO_FORMATS_PETSC_BINARY_H
#define HSP_IO_FORMATS_PETSC_BINARY_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum {
    HSP_PETSC_FIRST_CLASS = 1211211,
    HSP_PETSC_VEC = 1211214,
    HSP_PETSC_MAT = 1211216,
    HSP_PETSC_LAST_CLASS = 1211225,
    HSP_PETSC_DENSE = -1
};

static inline int64_t hsp_get_integer(const char *bytes, int width) {
    if (width == 4) {
        uint32_t bits;
        memcpy(&bits, bytes, sizeof bits);
        return (int32_t)be32toh(bits);
    }
    uint64_t bits;
    memcpy(&bits, bytes, sizeof bits);
    return (int64_t)be64toh(bits);
}

static inline double hsp_get_real(const char *bytes, int width) {
    const int64_t bits = hsp_get_integer(bytes, width);
    const int32_t narrow_bits = (int32_t)bits;
    double wide;
    float narrow;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    return width == 4 ? narrow : wide;
}

/* These return the end of what they wrote. */
static inline char *hsp_put_integer(char *bytes, int width, int64_t value) {
    const uint64_t bits = htobe64((uint64_t)value);
    memcpy(bytes, (const char *)&bits + 8 - width, (size_t)width);
    return bytes + width;
}

static inline char *hsp_put_real(char *bytes, int width, double value) {
    const float narrow = (float)value;
    int64_t bits;
    int32_t narrow_bits;
    memcpy(&bits, &value, sizeof bits);
    memcpy(&narrow_bits, &narrow, sizeof narrow_bits);
    return hsp_put_integer(bytes, width, width == 4 ? narrow_bits : bits);
}

#endif
