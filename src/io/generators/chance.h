/* Random numbers without state: each is a hash of a seed and an index, such as a row. So any thread
 * of any rank can draw any of them, in any order. Changing anything here changes the generated
 * matrices. */
#ifndef HSP_IO_GENERATORS_CHANCE_H
#define HSP_IO_GENERATORS_CHANCE_H

#include "base/arithmetic.h"

#define HSP_GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

/* Number `index` of the SplitMix64 stream that starts at `seed`. A draw can seed a new stream. */
static inline uint64_t hsp_draw(uint64_t seed, uint64_t index) {
    return hsp_mix(seed + (index + 1) * HSP_GOLDEN_STEP);
}

/* In (0, 1]. */
static inline double hsp_fraction(uint64_t bits) {
    return (double)(int64_t)((bits >> 11) + 1) * 0x1p-53;
}

/* In [0.5, 1.5], with every bit of the significand random. */
static inline double hsp_weight(uint64_t bits) {
    return 0.5 + (double)(int64_t)(bits >> 1) * 0x1p-63;
}

static inline double hsp_signed_weight(uint64_t bits) {
    return hsp_weight(bits) * (1 - 2 * (int)(bits & 1));
}

/* The same for (one, other) and (other, one). */
static inline double hsp_pair_weight(uint64_t seed, int64_t one, int64_t other) {
    return hsp_weight(hsp_draw(hsp_draw(seed, HSP_MIN(one, other)), HSP_MAX(one, other)));
}

/* A pseudo-random permutation of [0, count), which needs no table. A few rounds of multiplying and
 * shifting permute the numbers below the next power of two. They are applied again until the result
 * is below count, which is known as cycle walking. */
typedef struct hsp_shuffle {
    uint64_t count;
    uint64_t mask;
    int shift; /* at least half the bits, which makes x ^ (x >> shift) its own inverse */
} hsp_shuffle;

enum {
    HSP_SHUFFLE_ROUNDS = 3
};

static inline hsp_shuffle hsp_shuffle_of(int64_t count) {
    int bits = 1;
    while (INT64_C(1) << bits < count) {
        bits++;
    }
    return (hsp_shuffle){count, (UINT64_C(1) << bits) - 1, (bits + 1) / 2};
}

static inline int64_t hsp_shuffled(const hsp_shuffle *shuffle, uint64_t index) {
    do {
        for (int round = 0; round < HSP_SHUFFLE_ROUNDS; round++) {
            index = ((index + 1) * HSP_GOLDEN_STEP) & shuffle->mask;
            index ^= index >> shuffle->shift;
        }
    } while (index >= shuffle->count);
    return (int64_t)index;
}

static inline int64_t hsp_unshuffled(const hsp_shuffle *shuffle, uint64_t index) {
    const uint64_t inverse_step = UINT64_C(0xf1de83e19937733d); /* modulo 2^64 */
    do {
        for (int round = 0; round < HSP_SHUFFLE_ROUNDS; round++) {
            index ^= index >> shuffle->shift;
            index = (index * inverse_step - 1) & shuffle->mask;
        }
    } while (index >= shuffle->count);
    return (int64_t)index;
}

#endif
