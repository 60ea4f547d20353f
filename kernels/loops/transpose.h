/* Loops that make a rank's rows of a transpose. Their entries come from the rank's own local block,
 * and from the remote blocks of other ranks. Listed by their rows before transposing, they are:
 *
 *     those of lower ranks | the local block's | those of higher ranks
 *
 * A stable sort of that list by column gives the new rows, each with ascending columns. */
#ifndef HSP_LOOPS_TRANSPOSE_H
#define HSP_LOOPS_TRANSPOSE_H

#include "kernels/loops/csr.h"

typedef struct hsp_entry_list {
    int32_t lower; /* how many entries came from lower ranks */
    int32_t local;
} hsp_entry_list;

/* An entry that was sent to the owner of its column. */
typedef struct hsp_sent_entry {
    int64_t row;    /* global */
    int64_t column; /* local to that owner */
} hsp_sent_entry;

typedef struct list_local_entries_arguments {
    hsp_csr a;
    int64_t first_row;
    hsp_entry_list list;
    int64_t *keys;
    int64_t *rows;
} list_local_entries_arguments;

HSP_LOOP(list_local_entries) {
    for (hsp_cursor at = enter_stretch(&p->a, item); at.entry < at.end; next_entry(&p->a, &at)) {
        const int32_t place = p->list.lower + at.entry;
        p->keys[place] = key_with_place(p->a.columns[at.entry], place);
        p->rows[place] = p->first_row + at.row;
    }
}

typedef struct list_received_entries_arguments {
    const hsp_sent_entry *received;
    hsp_entry_list list;
    int64_t *keys;
    int64_t *rows;
} list_received_entries_arguments;

HSP_LOOP(list_received_entries) {
    const int64_t place = item < p->list.lower ? item : item + p->list.local;
    p->keys[place] = key_with_place((uint32_t)p->received[item].column, place);
    p->rows[place] = p->received[item].row;
}

typedef struct offsets_from_keys_arguments {
    const int64_t *keys; /* sorted */
    int32_t count;
    int64_t *offsets;
} offsets_from_keys_arguments;

HSP_LOOP(offsets_from_keys) {
    p->offsets[item] = first_key_at_least(p->keys, p->count, key_with_place((uint32_t)item, 0));
}

typedef struct transpose_columns_arguments {
    const int64_t *rows;
    int64_t *keys; /* become the columns */
    int32_t *sources;
} transpose_columns_arguments;

HSP_LOOP(transpose_columns) {
    p->sources[item] = place_in_key(p->keys[item]);
    p->keys[item] = p->rows[p->sources[item]];
}

typedef struct transpose_values_arguments {
    const int32_t *sources;
    hsp_entry_list list;
    const double *local;
    const double *received;
    double *values;
} transpose_values_arguments;

HSP_LOOP(transpose_values) {
    const int32_t place = p->sources[item];
    const int32_t entry = place - p->list.lower;
    p->values[item] = entry < 0               ? p->received[place]
                      : entry < p->list.local ? p->local[entry]
                                              : p->received[place - p->list.local];
}

#endif
