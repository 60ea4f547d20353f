/* A growing list of matrix entries: what every reader yields. A zeroed list is empty. */
#ifndef HSP_IO_ENTRIES_H
#define HSP_IO_ENTRIES_H

#include "base/arena.h"

enum {
    HSP_ENTRIES_FOR_THREADS = 1 << 14 /* a pass over fewer is left to one */
};

typedef struct hsp_entry {
    int64_t row;
    int64_t column;
    double value;
} hsp_entry;

/* In a symmetric or skew-symmetric matrix, a stored entry (i, j) also stands for its mirror image
 * (j, i). The enumerator is the factor between their values. */
typedef enum hsp_symmetry {
    HSP_SKEW = -1,
    HSP_GENERAL = 0,
    HSP_SYMMETRIC = 1
} hsp_symmetry;

/* A stretch is the items [first, end) of a list, all of which came from one rank. */
typedef struct hsp_stretch {
    int sender;
    int64_t first;
    int64_t end;
} hsp_stretch;

typedef struct hsp_entries {
    hsp_arena arena;
    hsp_entry *items;
    int64_t count;
    int64_t capacity;
    hsp_stretch *stretches; /* if there are any, the items count as being in their order */
    int stretch_count;
} hsp_entries;

/* Leaves room for just `capacity` items, which is at least the present ones. */
hsp_status hsp_entries_resize(hsp_entries *entries, int64_t capacity);

/* Makes room for `more` items after the present ones. */
hsp_status hsp_entries_reserve(hsp_entries *entries, int64_t more);
void hsp_entries_release(hsp_entries *entries);

/* Swaps the row and the column of each entry. */
void hsp_entries_transpose(hsp_entries *entries);

#endif
