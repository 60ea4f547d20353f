#include "base/sort.h"

#include <string.h>

enum {
    FEW_KEYS = 40,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

static void insertion_sort(int64_t *keys, int64_t count) {
    for (int64_t next = 1; next < count; next++) {
        const int64_t key = keys[next];
        int64_t place = next;
        for (; place > 0 && keys[place - 1] > key; place--) {
            keys[place] = keys[place - 1];
        }
        keys[place] = key;
    }
}

static void sort_by_digit(const int64_t *from, int64_t *to, int64_t count, int shift) {
    int64_t starts[DIGITS + 1] = {0};
    for (int64_t i = 0; i < count; i++) {
        starts[(from[i] >> shift & (DIGITS - 1)) + 1]++;
    }
    hsp_lengths_to_offsets(starts, DIGITS);
    for (int64_t i = 0; i < count; i++) {
        to[starts[from[i] >> shift & (DIGITS - 1)]++] = from[i];
    }
}

void hsp_sort_keys_from_bit(int64_t *keys, int64_t *spare, int64_t count, int first_bit) {
    if (count <= FEW_KEYS) {
        insertion_sort(keys, count);
        return;
    }
    int64_t varying = 0;
    for (int64_t i = 1; i < count; i++) {
        varying |= keys[i] ^ keys[0];
    }
    int64_t *from = keys;
    for (int shift = first_bit; shift < 64; shift += DIGIT_BITS) {
        if ((varying >> shift & (DIGITS - 1)) != 0) {
            int64_t *to = from == keys ? spare : keys;
            sort_by_digit(from, to, count, shift);
            from = to;
        }
    }
    if (from != keys) {
        memcpy(keys, from, count * sizeof *keys);
    }
}

void hsp_sort_keys(int64_t *keys, int64_t *spare, int64_t count) {
    hsp_sort_keys_from_bit(keys, spare, count, 0);
}

int64_t hsp_sort_distinct(int64_t *keys, int64_t *spare, int64_t count) {
    hsp_sort_keys(keys, spare, count);
    int64_t kept = count > 0;
    for (int64_t i = 1; i < count; i++) {
        keys[kept] = keys[i];
        kept += keys[kept] != keys[kept - 1];
    }
    return kept;
}

int64_t hsp_lengths_to_offsets(int64_t *offsets, int64_t count) {
    offsets[0] = 0;
    for (int64_t i = 0; i < count; i++) {
        offsets[i + 1] += offsets[i];
    }
    return offsets[count];
}
