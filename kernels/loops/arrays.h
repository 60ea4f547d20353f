/* Small loops over arrays, which several parts of set-up use. */
#ifndef HSP_LOOPS_ARRAYS_H
#define HSP_LOOPS_ARRAYS_H

#include "kernels/loops/csr.h"

typedef struct fill_reals_arguments {
    bool single;
    double value;
    void *array;
} fill_reals_arguments;

HSP_LOOP(fill_reals) {
    store_element(p->array, item, p->single, p->value);
}

/* For data so small that it can travel as the arguments. */
typedef struct write_bytes_arguments {
    char *to;
    char bytes[208];
} write_bytes_arguments;

HSP_LOOP(write_bytes) {
    p->to[item] = p->bytes[item];
}

typedef struct gather_indices_arguments {
    const int32_t *from;
    const int32_t *places;
    int32_t *to;
} gather_indices_arguments;

HSP_LOOP(gather_indices) {
    p->to[item] = p->from[p->places[item]];
}

typedef struct gather_items_arguments {
    const void *from;
    const int32_t *places;
    int words; /* of 4 bytes in an item */
    void *to;
} gather_items_arguments;

HSP_LOOP(gather_items) {
    const char *from = (const char *)p->from + (int64_t)p->places[item] * p->words * 4;
    char *to = (char *)p->to + item * p->words * 4;
    for (int64_t word = 0; word < p->words; word++) {
        memcpy(to + word * 4, from + word * 4, 4);
    }
}

typedef struct fill_multiples_arguments {
    int32_t step;
    int32_t *array;
} fill_multiples_arguments;

HSP_LOOP(fill_multiples) {
    p->array[item] = (int32_t)item * p->step;
}

typedef struct list_row_lengths_arguments {
    hsp_csr a;
    int32_t *lengths;
} list_row_lengths_arguments;

HSP_LOOP(list_row_lengths) {
    p->lengths[item] = hsp_csr_length(&p->a, (int32_t)item);
}

typedef struct list_entries_of_rows_arguments {
    hsp_csr a;
    const int32_t *rows;
    int64_t *starts; /* in the list; receives the rows' lengths if there is no list to write yet */
    int32_t *entries;
} list_entries_of_rows_arguments;

HSP_LOOP(list_entries_of_rows) {
    const int32_t length = hsp_csr_length(&p->a, p->rows[item]);
    if (p->entries == NULL) {
        p->starts[item] = length;
        return;
    }
    for (int32_t i = 0; i < length; i++) {
        p->entries[p->starts[item] + i] = p->a.offsets[p->rows[item]] + i;
    }
}

typedef struct expand_rows_arguments {
    hsp_csr a;
    int32_t *rows; /* per entry */
} expand_rows_arguments;

HSP_LOOP(expand_rows) {
    for (hsp_cursor at = enter_stretch(&p->a, item); at.entry < at.end; next_entry(&p->a, &at)) {
        p->rows[at.entry] = at.row;
    }
}

#endif
