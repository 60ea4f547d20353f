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

typedef struct gather_indices_arguments {
    const int32_t *from;
    const int32_t *places;
    int32_t *to;
} gather_indices_arguments;

HSP_LOOP(gather_indices) {
    p->to[item] = p->from[p->places[item]];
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
