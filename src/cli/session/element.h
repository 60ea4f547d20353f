/* The elements of a matrix's vectors, known by their size: 8, 4 or 2 bytes. */
#ifndef HSP_CLI_SESSION_ELEMENT_H
#define HSP_CLI_SESSION_ELEMENT_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* Not every supported compiler has _Float16. A half has a sign, 5 bits of exponent and 10 of
 * fraction, and its smallest step is 2^-24. */
static inline double from_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double special = fraction == 0 ? INFINITY : NAN;
    const int64_t steps = exponent == 0 ? fraction : (int64_t)(1024 + fraction) << (exponent - 1);
    const double size = exponent == 31 ? special : (double)steps * 0x1p-24;
    return bits >> 15 ? -size : size;
}

/* Rounds to nearest, ties to even. A fraction that rounds up carries into the exponent. */
static inline uint16_t to_half(double value) {
    const int sign = signbit(value) ? 0x8000 : 0;
    const double size = fabs(value);
    if (!(size < 0x1p16)) {
        return (uint16_t)(sign | (isnan(value) ? 0x7E00 : 0x7C00));
    }
    const int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return (uint16_t)(sign | (((exponent + 14) << 10) + (int)rint(ldexp(size, 10 - exponent))));
}

/* Smaller numbers have fewer digits than usual. */
static inline double element_least_normal(size_t size) {
    return size == sizeof(double) ? 0x1p-1022 : size == sizeof(float) ? 0x1p-126 : 0x1p-14;
}

static inline double element_rounded(size_t size, double value) {
    return size == sizeof(double)  ? value
           : size == sizeof(float) ? (float)value
                                   : from_half(to_half(value));
}

static inline double element_get(const void *array, size_t size, int64_t index) {
    return size == sizeof(double)  ? ((const double *)array)[index]
           : size == sizeof(float) ? ((const float *)array)[index]
                                   : from_half(((const uint16_t *)array)[index]);
}

static inline void element_set(void *array, size_t size, int64_t index, double value) {
    if (size == sizeof(double)) {
        ((double *)array)[index] = value;
    } else if (size == sizeof(float)) {
        ((float *)array)[index] = (float)value;
    } else {
        ((uint16_t *)array)[index] = to_half(value);
    }
}

#endif
