/* IEEE half precision on the host, where not every compiler has a type for it. */
#ifndef HSP_COMMON_HALF_H
#define HSP_COMMON_HALF_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline float hsp_from_half(uint16_t half) {
    const uint32_t magnitude = half & 0x7fffU;
    const uint32_t bits = (uint32_t)(half & 0x8000U) << 16 | magnitude << 13 |
                          (magnitude >= 0x7c00U ? 0x7f800000U : 0);
    float shifted;
    memcpy(&shifted, &bits, sizeof shifted);
    return shifted * 0x1p112F; /* the difference between the two exponent biases */
}

/* Rounds to the nearest, and ties to even. */
static inline uint16_t hsp_to_half(double value) {
    const unsigned sign = signbit(value) ? 0x8000U : 0;
    const double size = fabs(value);
    if (!(size < 65520)) {
        return (uint16_t)(sign | (isnan(value) ? 0x7e00U : 0x7c00U));
    }
    /* Adding 2^28 rounds to the spacing of the subnormals, and leaves their bits at the bottom. */
    const bool subnormal = size < 0x1p-14;
    const double source = subnormal ? size + 0x1p28 : size;
    uint64_t bits;
    memcpy(&bits, &source, sizeof bits);
    const uint64_t rounded = (bits + (UINT64_C(1) << 41) - 1 + (bits >> 42 & 1)) >> 42;
    return (uint16_t)(sign | (subnormal ? bits & 0x7ffU : rounded - ((1023U - 15) << 10)));
}

#endif
