/* What all loops share. `single` says that values and vectors are f32 and not f64. */
#ifndef HSP_LOOPS_COMMON_H
#define HSP_LOOPS_COMMON_H

#include "base/arithmetic.h"
#include "kernels/loops/loop.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

/* The CUDA kernel defines these for itself. */
#ifndef HSP_LOOP_FUNCTION
#define HSP_LOOP_FUNCTION static inline
#define HSP_UNROLLED _Pragma("GCC unroll 16")
/* The words that a chained item awaits together. */
#define HSP_WORDS_AT_ONCE 1

/* What other items have left in a word so far. It may only decide whether work can be saved. */
static inline uint64_t atomic_peek(const uint64_t *word) {
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static inline void atomic_raise(uint64_t *peak, uint64_t value) {
    uint64_t seen = atomic_peek(peak);
    while (value > seen && !__atomic_compare_exchange_n(peak, &seen, value, true, __ATOMIC_RELAXED,
                                                        __ATOMIC_RELAXED)) {
    }
}

static inline void atomic_set_bits(uint64_t *word, uint64_t bits) {
    if ((bits & ~atomic_peek(word)) != 0) {
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
    }
}

static inline void atomic_add(uint64_t *total, uint64_t value) {
    if (value != 0) {
        __atomic_fetch_add(total, value, __ATOMIC_RELAXED);
    }
}

static inline int count_bits(uint64_t word) {
    return __builtin_popcountll(word);
}

/* For chained loops. */
static inline void publish_word(uint64_t *word, uint64_t value) {
    *word = value;
}

static inline uint64_t await_word(const uint64_t *word) {
    return *word;
}

/* Where a word stands for other results, this goes before publishing it and after awaiting it. */
static inline void order_memory(void) {
}

/* For lanes: the value of the one whose number differs by this bit, that of a certain one, a bit
 * for each one whose condition holds, and a barrier after which they see each other's stores. */
static inline uint64_t lanes_other(hsp_lanes lanes, uint64_t value, int distance) {
    (void)lanes;
    (void)distance;
    return value;
}

static inline uint64_t lanes_pick(hsp_lanes lanes, uint64_t value, int lane) {
    return lanes_other(lanes, value, lane);
}

static inline uint32_t lanes_vote(hsp_lanes lanes, bool condition) {
    (void)lanes;
    return condition;
}

static inline void lanes_meet(hsp_lanes lanes) {
    (void)lanes;
}
#endif

#define HSP_LOOP(name) HSP_LOOP_FUNCTION void name##_loop(const name##_arguments *p, int64_t item)

/* The least and the greatest of some keys. All zeros is the range of no keys, and atomic_raise
 * serves both ends, because the least is kept as its complement. */
typedef struct hsp_range {
    uint64_t greatest;
    uint64_t complement_of_least;
} hsp_range;

HSP_LOOP_FUNCTION void hsp_range_add(hsp_range *range, uint64_t key) {
    atomic_raise(&range->greatest, key);
    atomic_raise(&range->complement_of_least, ~key);
}

HSP_LOOP_FUNCTION bool hsp_range_is_empty(hsp_range range) {
    return range.greatest == 0 && range.complement_of_least == 0;
}

HSP_LOOP_FUNCTION uint64_t hsp_range_least(hsp_range range) {
    return ~range.complement_of_least;
}

/* The bits of a double as a key. Those of positive numbers are in the order of the numbers. */
HSP_LOOP_FUNCTION uint64_t hsp_key_of(double value) {
    uint64_t key;
    memcpy(&key, &value, sizeof key);
    return key;
}

HSP_LOOP_FUNCTION double hsp_value_of(uint64_t key) {
    double value;
    memcpy(&value, &key, sizeof value);
    return value;
}

/* Zeros, infinities and NaN say nothing of a matrix's scale. */
HSP_LOOP_FUNCTION bool hsp_is_size(double size) {
    return size > 0 && size < INFINITY;
}

/* Widens a range of sizes in steps of 1 to 2%, or each of a million slowly growing ones would need
 * an atomic of its own. */
HSP_LOOP_FUNCTION void hsp_range_add_size(hsp_range *range, double size) {
    const uint64_t key = hsp_key_of(size);
    const uint64_t low_bits = size < 0x1p-1022 ? 0 : (UINT64_C(1) << 46) - 1;
    if (hsp_is_size(size)) {
        atomic_raise(&range->greatest, key | low_bits);
        atomic_raise(&range->complement_of_least, ~key | low_bits);
    }
}

/* Rounding a number v changes it by at most unit_roundoff |v| + least_number. */
HSP_LOOP_FUNCTION double hsp_unit_roundoff(bool single) {
    return single ? 0x1p-24 : 0x1p-53;
}

HSP_LOOP_FUNCTION double hsp_least_number(bool single) {
    return single ? 0x1p-149 : 0x1p-1074;
}

HSP_LOOP_FUNCTION double load_element(const void *array, int64_t index, bool single) {
    return single ? ((const float *)array)[index] : ((const double *)array)[index];
}

HSP_LOOP_FUNCTION void store_element(void *array, int64_t index, bool single, double value) {
    if (single) {
        ((float *)array)[index] = (float)value;
    } else {
        ((double *)array)[index] = value;
    }
}

/* For loops that run within a solve's iterations. */
HSP_LOOP_FUNCTION bool has_stopped(const int *stop) {
    return stop != NULL && *stop != 0;
}

#define HSP_NO_SLOT INT32_MIN /* of an entry that is missing, and so 0 */

/* Some entries of a block, left where its format keeps them. */
typedef struct hsp_slotted_values {
    const int32_t *slots; /* per entry, as hsp_refill defines them; NULL if entry i has slot i */
    const void *values;
} hsp_slotted_values;

HSP_LOOP_FUNCTION double load_entry(hsp_slotted_values entries, int64_t entry, bool single) {
    const int32_t slot = entries.slots ? entries.slots[entry] : (int32_t)entry;
    return slot == HSP_NO_SLOT
               ? 0
               : load_element(entries.values, slot >= 0 ? slot : ~slot, single || slot < 0);
}

#endif
