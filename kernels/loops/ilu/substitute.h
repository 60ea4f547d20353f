/* z = M^-1 r by substitution: first (I + L) w = D^-1 r, and then (I + U) x = w.
 *
 * An item is an element of w or x. Each is a word that holds the complement of a double's bits, so
 * it is 0 until it is known, and one load both waits for it and reads it. Either loop zeroes the
 * other's words for their next use. */
#ifndef HSP_LOOPS_ILU_SUBSTITUTE_H
#define HSP_LOOPS_ILU_SUBSTITUTE_H

#include "kernels/loops/ilu/factors.h"

typedef struct hsp_substitution {
    hsp_ilu_factors factors;
    const int32_t *origins; /* of each position: the rank's own node, or ~ the ghost */
    bool single;            /* of the triangles, r and z */
    int k;                  /* packed columns */
    uint64_t *w;
    uint64_t *x;
    const int *stop;
} hsp_substitution;

/* The one NaN whose complement is 0 becomes another. */
HSP_LOOP_FUNCTION void publish_real(uint64_t *word, double value) {
    const uint64_t complement = ~hsp_key_of(value);
    publish_word(word, complement != 0 ? complement : 1);
}

/* Where an element lies. Constants for a node's size and for k spare the divisions. */
typedef struct hsp_element_place {
    int size;
    int k;
    int64_t position;
    int unknown; /* of the node */
    int column;
} hsp_element_place;

HSP_LOOP_FUNCTION hsp_element_place place_of_element(int64_t element, int size, int k) {
    const uint32_t row = (uint32_t)(element / k);
    const hsp_element_place at = {size, k, row / size, (int)(row % size), (int)(element % k)};
    return at;
}

/* The terms of an element: its row of each block in a row of a triangle, times their words. */
typedef struct row_terms {
    const hsp_triangle *triangle;
    int32_t first; /* entry */
    int32_t entries;
    int direction; /* 1 or -1 */
    const uint64_t *words;
} row_terms;

/* Nothing is loaded between one word's coming and the next, which would add to every front. */
HSP_LOOP_FUNCTION double add_terms(double sum, row_terms row, hsp_element_place at, bool single) {
    const int32_t count = row.entries * at.size;
    for (int32_t done = 0; done < count; done += HSP_WORDS_AT_ONCE) {
        double factors[HSP_WORDS_AT_ONCE];
        int64_t places[HSP_WORDS_AT_ONCE];
        uint64_t words[HSP_WORDS_AT_ONCE];
        HSP_UNROLLED
        for (int32_t i = 0; i < HSP_WORDS_AT_ONCE; i++) {
            const bool exists = done + i < count;
            const int64_t entry = row.first + (done + i) / at.size * row.direction;
            const int32_t j = (done + i) % at.size;
            const int64_t value = (entry * at.size + at.unknown) * at.size + j;
            factors[i] = exists ? load_element(row.triangle->values, value, single) : 0;
            places[i] = exists ? (int64_t)row.triangle->columns[entry] * at.size + j : 0;
            words[i] = exists ? 0 : ~hsp_key_of(0.0);
        }
        for (bool waiting = true; waiting;) {
            HSP_UNROLLED
            for (int32_t i = 0; i < HSP_WORDS_AT_ONCE; i++) {
                words[i] =
                    words[i] ? words[i] : atomic_peek(row.words + places[i] * at.k + at.column);
            }
            waiting = false;
            HSP_UNROLLED
            for (int32_t i = 0; i < HSP_WORDS_AT_ONCE; i++) {
                waiting |= words[i] == 0;
            }
        }
        HSP_UNROLLED
        for (int32_t i = 0; i < HSP_WORDS_AT_ONCE; i++) {
            sum += factors[i] * hsp_value_of(~words[i]);
        }
    }
    return sum;
}

typedef struct substitute_forward_arguments {
    hsp_substitution s;
    const void *r;
    const void *ghosts; /* of r */
} substitute_forward_arguments;

HSP_LOOP_FUNCTION double find_w(const substitute_forward_arguments *p, int64_t item, int size,
                                int k) {
    const hsp_element_place at = place_of_element(item, size, k);
    const hsp_ilu_factors *f = &p->s.factors;
    const int64_t origin = p->s.origins[at.position];
    const void *r = origin >= 0 ? p->r : p->ghosts;
    const int64_t first_row = (origin >= 0 ? origin : ~origin) * at.size;
    const double *inverse = f->inverse_pivots + (at.position * at.size + at.unknown) * at.size;
    double sum = 0;
    for (int j = 0; j < at.size; j++) {
        sum -= inverse[j] * load_element(r, (first_row + j) * at.k + at.column, p->s.single);
    }
    const int32_t *offsets = f->lower.offsets + at.position;
    const row_terms row = {&f->lower, offsets[0], offsets[1] - offsets[0], 1, p->s.w};
    return -add_terms(sum, row, at, p->s.single);
}

HSP_LOOP(substitute_forward) {
    const hsp_substitution *s = &p->s;
    if (has_stopped(s->stop)) {
        return;
    }
    const int size = s->factors.size;
    publish_real(s->w + item, s->k > 1    ? find_w(p, item, size, s->k)
                              : size == 1 ? find_w(p, item, 1, 1)
                              : size == 3 ? find_w(p, item, 3, 1)
                                          : find_w(p, item, size, 1));
    s->x[item] = 0;
}

typedef struct substitute_backward_arguments {
    hsp_substitution s;
    int64_t elements;
    const double *weight; /* NULL for 1 */
    bool adds;            /* z += weight x, and not z = weight x */
    void *z;
} substitute_backward_arguments;

/* The nearest column comes last, as it is the last to be known. Ghosts' rows are dropped. */
HSP_LOOP_FUNCTION void find_x(const substitute_backward_arguments *p, int64_t element, int size,
                              int k) {
    const hsp_substitution *s = &p->s;
    const hsp_triangle *upper = &s->factors.upper;
    const hsp_element_place at = place_of_element(element, size, k);
    const int32_t *offsets = upper->offsets + at.position;
    const row_terms row = {upper, offsets[1] - 1, offsets[1] - offsets[0], -1, s->x};
    const int64_t origin = s->origins[at.position];
    const double sum = add_terms(-hsp_value_of(~s->w[element]), row, at, s->single);
    publish_real(s->x + element, -sum);
    s->w[element] = 0;
    if (origin >= 0) {
        const int64_t index = (origin * size + at.unknown) * k + at.column;
        const double before = p->adds ? load_element(p->z, index, s->single) : 0;
        store_element(p->z, index, s->single, before - (p->weight ? *p->weight : 1) * sum);
    }
}

HSP_LOOP(substitute_backward) {
    const int64_t element = p->elements - 1 - item;
    const int size = p->s.factors.size;
    if (has_stopped(p->s.stop)) {
        return;
    }
    if (p->s.k > 1) {
        find_x(p, element, size, p->s.k);
    } else if (size == 1) {
        find_x(p, element, 1, 1);
    } else if (size == 3) {
        find_x(p, element, 3, 1);
    } else {
        find_x(p, element, size, 1);
    }
}

#endif
