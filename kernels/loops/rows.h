/* Loops that walk a rank's rows entry by entry, whatever their format. They are slower than a
 * product, and do what a product cannot. */
#ifndef HSP_LOOPS_ROWS_H
#define HSP_LOOPS_ROWS_H

#include "kernels/loops/subset.h"

typedef struct hsp_slotted_csr {
    const int32_t *offsets;
    const int32_t *columns;
    hsp_slotted_values entries;
} hsp_slotted_csr;

typedef struct hsp_rank_rows {
    bool single;
    hsp_slotted_csr blocks[2]; /* the local one, and the remote one */
    hsp_subset boundary;       /* the rows that the remote one has */
} hsp_rank_rows;

/* A row has entries in the local block, and some have more in the remote one. */
HSP_LOOP_FUNCTION int blocks_of_row(const hsp_rank_rows *a, int64_t row) {
    return a->boundary.count > 0 && subset_has(a->boundary, row) ? 2 : 1;
}

/* Points at the two offsets of a row in one of its blocks. */
HSP_LOOP_FUNCTION const int32_t *offsets_in_block(const hsp_rank_rows *a, int64_t row, int block) {
    return a->blocks[block].offsets + (block == 0 ? row : subset_rank(a->boundary, row));
}

/* Sums over the entries of a row. */
typedef struct hsp_row_sums {
    double plain;
    double absolute;
    double squares;
} hsp_row_sums;

HSP_LOOP_FUNCTION void hsp_add_to_row(hsp_row_sums *sums, double value) {
    sums->plain += value;
    sums->absolute += fabs(value);
    sums->squares += value * value;
}

typedef struct hsp_row_survey {
    hsp_range sizes;
    uint64_t longest;    /* row, in entries */
    uint64_t unbalanced; /* 1 if some row does not sum to zero, within its entries' rounding */
} hsp_row_survey;

/* Returns the row's size: its 2-norm, or its 1-norm where the squares leave a double's range. */
HSP_LOOP_FUNCTION double hsp_survey_row(hsp_row_sums sums, bool single, hsp_row_survey *survey) {
    const bool in_range = sums.squares > 0x1p-960 && sums.squares < 0x1p1020;
    const double size = in_range ? sqrt(sums.squares) : sums.absolute;
    hsp_range_add_size(&survey->sizes, size);
    const double noise = single ? 0x1p-22 : 0x1p-40; /* of an assembly, or of a file's digits */
    atomic_raise(&survey->unbalanced, !(fabs(sums.plain) <= noise * sums.absolute));
    return size;
}

typedef struct row_sizes_arguments {
    hsp_rank_rows a;
    double *sizes;
    hsp_row_survey *survey; /* zeroed */
} row_sizes_arguments;

HSP_LANE_LOOP(row_sizes) {
    hsp_row_sums mine = {0, 0, 0};
    uint64_t length = 0;
    for (int part = 0; part < blocks_of_row(&p->a, item); part++) {
        const hsp_slotted_csr *block = &p->a.blocks[part];
        const int32_t *offsets = offsets_in_block(&p->a, item, part);
        length += offsets[1] - offsets[0];
        HSP_EACH(entry, offsets[0], offsets[1]) {
            hsp_add_to_row(&mine, load_entry(block->entries, entry, p->a.single));
        }
    }
    const hsp_row_sums sums = {lanes_sum(lanes, mine.plain), lanes_sum(lanes, mine.absolute),
                               lanes_sum(lanes, mine.squares)};
    if (lanes.own == 0) {
        atomic_raise(&p->survey->longest, length);
        p->sizes[item] = hsp_survey_row(sums, p->a.single, p->survey);
    }
}

typedef struct row_weights_arguments {
    bool single;
    const double *sizes;
    double common;   /* the size that the weights give every row */
    double fallback; /* the size of a row that has none */
    void *weights;
    void *inverse_weights; /* may be NULL */
} row_weights_arguments;

HSP_LOOP(row_weights) {
    const double size = hsp_is_size(p->sizes[item]) ? p->sizes[item] : p->fallback;
    store_element(p->weights, item, p->single, p->common / size);
    if (p->inverse_weights != NULL) {
        store_element(p->inverse_weights, item, p->single, size / p->common);
    }
}

typedef struct exact_residual_arguments {
    hsp_rank_rows a;
    int k;            /* packed columns */
    const void *x[2]; /* this rank's elements, and its ghosts */
    const void *b;
    void *r;
    void *rounding;
} exact_residual_arguments;

/* A sum, and what rounding has taken from it. */
typedef struct exact_sum {
    double sum;
    double errors;
} exact_sum;

HSP_LOOP_FUNCTION void add_exactly(exact_sum *total, double term, double its_error) {
    const double next = total->sum + term;
    const double added = next - total->sum;
    total->errors += its_error + ((total->sum - (next - added)) + (term - added));
    total->sum = next;
}

/* One element of r = b - A x, as if computed with twice the digits of a double (Ogita, Rump and
 * Oishi, 2005): the error of each product and of each sum is recovered exactly, and added at the
 * end. `rounding` receives the most by which rounding A, b or x once could change that element. */
HSP_LANE_LOOP(exact_residual) {
    const bool single = p->a.single;
    const int64_t row = p->k == 1 ? item : item / p->k;
    const int64_t column = item - row * p->k;
    const double roundoff = hsp_unit_roundoff(single);
    const double least = hsp_least_number(single);
    exact_sum total = {lanes.own == 0 ? load_element(p->b, item, single) : 0, 0};
    double rounding = roundoff * fabs(total.sum);
    double tiny_entries = 0; /* the x of entries so small that they have lost digits */
    for (int part = 0; part < blocks_of_row(&p->a, row); part++) {
        const hsp_slotted_csr *block = &p->a.blocks[part];
        const int32_t *offsets = offsets_in_block(&p->a, row, part);
        HSP_EACH(entry, offsets[0], offsets[1]) {
            const double a = -load_entry(block->entries, entry, single);
            const double x =
                load_element(p->x[part], (int64_t)block->columns[entry] * p->k + column, single);
            const double product = fma(a, x, 0.0); /* a x, which no compiler fuses with the sum */
            add_exactly(&total, product, fma(a, x, -product));
            rounding += roundoff * fabs(product);
            tiny_entries += single && fabs(a) < 0x1p-126 ? fabs(x) : 0;
        }
    }
    for (int distance = 1; distance < lanes.count; distance *= 2) {
        const double other = lanes_other_real(lanes, total.sum, distance);
        add_exactly(&total, other, lanes_other_real(lanes, total.errors, distance));
    }
    rounding = lanes_sum(lanes, rounding + least * tiny_entries);
    if (lanes.own == 0) {
        store_element(p->r, item, single, total.sum + total.errors);
        store_element(p->rounding, item, single, rounding);
    }
}

#endif
