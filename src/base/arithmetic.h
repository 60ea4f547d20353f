/* Small integer helpers. */
#ifndef HSP_BASE_ARITHMETIC_H
#define HSP_BASE_ARITHMETIC_H

#include <stdint.h>

#define HSP_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define HSP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HSP_MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int64_t hsp_divide_up(int64_t value, int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline int64_t hsp_round_up(int64_t value, int64_t multiple) {
    return hsp_divide_up(value, multiple) * multiple;
}

/* Where part number `part` begins when `total` items are dealt evenly, the larger parts first. */
static inline int64_t hsp_even_start(int64_t total, int64_t parts, int64_t part) {
    return total / parts * part + HSP_MIN(part, total % parts);
}

/* The range that holds index, given parts + 1 ascending starts. Empty ranges are passed over. */
static inline int hsp_owner(const int64_t *starts, int parts, int64_t index) {
    int low = 0;
    int high = parts;
    while (high - low > 1) {
        const int middle = low + (high - low) / 2;
        if (starts[middle] <= index) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

/* SplitMix64's finaliser (Steele, Lea and Flood, 2014): a bijection that scatters every bit. */
static inline uint64_t hsp_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

#endif
