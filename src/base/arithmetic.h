/* Small integer helpers. */
#ifndef HSP_BASE_ARITHMETIC_H
#define HSP_BASE_ARITHMETIC_H

#include <stdint.h>

/* The kernel that runs loops on the GPU defines this for itself. */
#ifndef HSP_INLINE
#define HSP_INLINE static inline
#endif

#define HSP_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define HSP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HSP_MAX(a, b) ((a) > (b) ? (a) : (b))

HSP_INLINE int64_t hsp_divide_up(int64_t value, int64_t divisor) {
    return (value + divisor - 1) / divisor;
}

HSP_INLINE int64_t hsp_round_up(int64_t value, int64_t multiple) {
    return hsp_divide_up(value, multiple) * multiple;
}

/* Where part number `part` begins when `total` items are dealt evenly, the larger parts first. */
HSP_INLINE int64_t hsp_even_start(int64_t total, int64_t parts, int64_t part) {
    return total / parts * part + HSP_MIN(part, total % parts);
}

/* The range that holds index, given parts + 1 ascending starts. Empty ranges are passed over. */
HSP_INLINE int hsp_owner(const int64_t *starts, int parts, int64_t index) {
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

/* How many bits a number that is not negative needs. */
HSP_INLINE int hsp_bit_length(int64_t value) {
    int bits = 0;
    while (value >> bits != 0) {
        bits++;
    }
    return bits;
}

/* SplitMix64's finaliser (Steele, Lea and Flood, 2014): a bijection that scatters every bit. */
HSP_INLINE uint64_t hsp_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

#endif
