/* The elements of a matrix's vectors, known by their size: 8, 4 or 2 bytes. */
#ifndef HSP_CLI_SESSION_ELEMENT_H
#define HSP_CLI_SESSION_ELEMENT_H

#include "common/half.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Smaller numbers have fewer digits than usual. */
static inline double element_least_normal(size_t size) {
    return size == sizeof(double) ? 0x1p-1022 : size == sizeof(float) ? 0x1p-126 : 0x1p-14;
}

static inline double element_rounded(size_t size, double value) {
    return size == sizeof(double)  ? value
           : size == sizeof(float) ? (float)value
                                   : hsp_from_half(hsp_to_half(value));
}

static inline double element_get(const void *array, size_t size, int64_t index) {
    return size == sizeof(double)  ? ((const double *)array)[index]
           : size == sizeof(float) ? ((const float *)array)[index]
                                   : hsp_from_half(((const uint16_t *)array)[index]);
}

static inline void element_set(void *array, size_t size, int64_t index, double value) {
    if (size == sizeof(double)) {
        ((double *)array)[index] = value;
    } else if (size == sizeof(float)) {
        ((float *)array)[index] = (float)value;
    } else {
        ((uint16_t *)array)[index] = hsp_to_half(value);
    }
}

#endif
