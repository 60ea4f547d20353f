/* Sorting and counting indices. Nothing here allocates, so OpenMP workers may call it. */
#ifndef HSP_BASE_SORT_H
#define HSP_BASE_SORT_H

#include <stdint.h>

/* Sorts keys that are not negative, through a spare array of the same length. */
void hsp_sort_keys(int64_t *keys, int64_t *spare, int64_t count);

/* The same for keys that already ascend in their bits below `first_bit`. */
void hsp_sort_keys_from_bit(int64_t *keys, int64_t *spare, int64_t count, int first_bit);

/* Also drops repeated keys, and returns how many are left. */
int64_t hsp_sort_distinct(int64_t *keys, int64_t *spare, int64_t count);

/* Turns the lengths in offsets[1..count] into offsets from 0, and returns their total. */
int64_t hsp_lengths_to_offsets(int64_t *offsets, int64_t count);

#endif
