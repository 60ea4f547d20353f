/* Loops for what packed does before it makes slices: it lays out the panels of a symmetric matrix,
 * or renumbers the columns of a scattered one. */
#ifndef HSP_LOOPS_PACKED_PREPARE_H
#define HSP_LOOPS_PACKED_PREPARE_H

#include "kernels/loops/packed_slices.h"

HSP_LOOP_FUNCTION hsp_panel panel_of(const hsp_csr *a, const int32_t *first_rows, int64_t node) {
    const int32_t row = first_rows[node];
    const int32_t diagonal = first_at_least(a->columns, a->offsets[row], a->offsets[row + 1], row);
    const hsp_panel panel = {row, first_rows[node + 1] - row, diagonal - a->offsets[row], 0};
    return panel;
}

typedef struct size_panels_arguments {
    hsp_csr a;
    const int32_t *first_rows; /* per node */
    int32_t *slots;
} size_panels_arguments;

HSP_LOOP(size_panels) {
    const hsp_panel panel = panel_of(&p->a, p->first_rows, item);
    p->slots[item] = (hsp_csr_length(&p->a, panel.first_row) - panel.lower) * panel.rows;
}

typedef struct place_panels_arguments {
    hsp_csr a;
    const int32_t *first_rows;
    const int32_t *first_slots;
    hsp_panel *panels; /* per row */
} place_panels_arguments;

HSP_LOOP(place_panels) {
    hsp_panel panel = panel_of(&p->a, p->first_rows, item);
    panel.slot = HSP_WARP + p->first_slots[item]; /* the first slots are gaps */
    for (int32_t i = 0; i < panel.rows; i++) {
        p->panels[panel.first_row + i] = panel;
    }
}

typedef struct sample_uses_arguments {
    const int32_t *columns;
    int32_t stride;
    uint64_t *uses; /* per column; zeroed */
} sample_uses_arguments;

HSP_LOOP(sample_uses) {
    atomic_add(&p->uses[p->columns[item * p->stride]], 1);
}

typedef struct find_most_uses_arguments {
    const uint64_t *uses;
    uint64_t *most; /* zeroed */
} find_most_uses_arguments;

HSP_LOOP(find_most_uses) {
    atomic_raise(p->most, p->uses[item]);
}

typedef struct mark_used_columns_arguments {
    const int32_t *columns;
    hsp_subset used;
} mark_used_columns_arguments;

HSP_LOOP(mark_used_columns) {
    subset_add(p->used, p->columns[item]);
}

enum {
    HSP_UNUSED_CLASS = 32 /* the last */
};

typedef struct key_uses_arguments {
    const uint64_t *uses;
    hsp_subset used;
    int64_t *keys;
} key_uses_arguments;

/* Columns go into classes by the bits of their count. The sample cannot tell the rarely used ones
 * apart, and each class costs the copy of x a sweep. */
HSP_LOOP(key_uses) {
    const int bits = hsp_bit_length((int64_t)(p->uses[item] | 2));
    p->keys[item] = key_with_place(HSP_UNUSED_CLASS - (subset_has(p->used, item) ? bits : 0), item);
}

typedef struct order_columns_arguments {
    const int64_t *keys; /* sorted */
    const uint64_t *uses;
    int32_t hot; /* columns */
    int32_t *order;
    int32_t *places;
    uint64_t *hot_uses; /* zeroed */
} order_columns_arguments;

HSP_LOOP(order_columns) {
    const int32_t column = place_in_key(p->keys[item]);
    p->order[item] = column;
    p->places[column] = (int32_t)item;
    atomic_add(p->hot_uses, item < p->hot ? p->uses[column] : 0);
}

#endif
