/* A generalised inverse of the coarsest level, by exchange steps with complete pivoting.
 *
 * The tableau starts as the matrix of y = A x, scaled by the rows' references. A step exchanges the
 * y of its pivot's row for the x of its column. When only negligible pivots are left, the exchanged
 * rows and columns hold the inverse of a regular part of A, which solves any consistent system. */
#ifndef HSP_LOOPS_AMG_COARSEST_H
#define HSP_LOOPS_AMG_COARSEST_H

#include "kernels/loops/amg/rows.h"

typedef struct hsp_tableau {
    int32_t size;
    double negligible;
    double *scales;
    int32_t *column_of_row; /* that it was exchanged for, counting from 1; 0 for none */
    int32_t *row_of_column;
} hsp_tableau;

/* A candidate for the pivot: its size, and below that its place. The diagonal wins ties, so that a
 * definite matrix keeps its symmetry. A negligible one is 0. */
HSP_LOOP_FUNCTION uint64_t pivot_key(const hsp_tableau *tableau, int32_t row, int32_t column,
                                     double value) {
    const uint64_t size = hsp_key_of(fabs(value) * (row == column ? 2 : 1)) >> 32;
    return fabs(value) > tableau->negligible ? size << 32 | (row * tableau->size + column) : 0;
}

typedef struct find_scales_arguments {
    const double *references;
    double *scales;
} find_scales_arguments;

HSP_LOOP(find_scales) {
    p->scales[item] = p->references[item] > 0 ? 1 / sqrt(p->references[item]) : 0;
}

typedef struct fill_tableau_arguments {
    hsp_tableau tableau;
    hsp_bsr a;      /* which has no ghosts */
    double *values; /* zeroed */
    uint64_t *pivot;
} fill_tableau_arguments;

/* An item is a row. */
HSP_LOOP(fill_tableau) {
    const hsp_csr *a = &p->a.csr;
    const double *scales = p->tableau.scales;
    const int size = p->a.height;
    for (int32_t entry = a->offsets[item / size]; entry < a->offsets[item / size + 1]; entry++) {
        for (int j = 0; j < size; j++) {
            const int32_t column = a->columns[entry] * size + j;
            const double value = scales[item] *
                                 block_of_entry(&p->a, entry)[item % size * size + j] *
                                 scales[column];
            p->values[item * p->tableau.size + column] = value;
            atomic_raise(p->pivot, pivot_key(&p->tableau, (int32_t)item, column, value));
        }
    }
}

typedef struct exchange_pivot_arguments {
    hsp_tableau tableau;
    const double *before;
    double *after;
    uint64_t *pivots; /* the key of this step's, and after it that of the next, which is zeroed */
} exchange_pivot_arguments;

/* An item is a row. With no pivot, it is copied. */
HSP_LANE_LOOP(exchange_pivot) {
    const hsp_tableau *tableau = &p->tableau;
    const int32_t n = tableau->size;
    const double *before = p->before + item * n;
    double *after = p->after + item * n;
    if (p->pivots[0] == 0) {
        HSP_EACH(column, 0, n) {
            after[column] = before[column];
        }
        return;
    }
    const int32_t pivot_row = (int32_t)(p->pivots[0] & INT32_MAX) / n;
    const int32_t pivot_column = (int32_t)(p->pivots[0] & INT32_MAX) % n;
    const double *pivots = p->before + (int64_t)pivot_row * n;
    const double multiple = (item == pivot_row ? 1 : before[pivot_column]) / pivots[pivot_column];
    const double own_share = item != pivot_row;
    const bool competes = item != pivot_row && tableau->column_of_row[item] == 0;
    uint64_t best = 0;
    HSP_EACH(column, 0, n) {
        const double value = own_share * before[column] - multiple * pivots[column];
        after[column] = column == pivot_column ? multiple : value;
        if (competes && column != pivot_column && tableau->row_of_column[column] == 0) {
            const uint64_t key = pivot_key(tableau, (int32_t)item, (int32_t)column, value);
            best = HSP_MAX(best, key);
        }
    }
    best = lanes_greatest(lanes, best);
    if (lanes.own == 0) {
        atomic_raise(&p->pivots[1], best);
    }
    if (item == pivot_row) {
        tableau->column_of_row[pivot_row] = pivot_column + 1;
        tableau->row_of_column[pivot_column] = pivot_row + 1;
    }
}

typedef struct read_inverse_arguments {
    hsp_tableau tableau;
    const double *values;
    double *inverse; /* row-major */
} read_inverse_arguments;

/* An item is an element: the part of y_j in x_i. */
HSP_LOOP(read_inverse) {
    const hsp_tableau *tableau = &p->tableau;
    const int32_t i = (int32_t)item / tableau->size;
    const int32_t j = (int32_t)item % tableau->size;
    const int32_t row = tableau->row_of_column[i] - 1;
    const int32_t column = tableau->column_of_row[j] - 1;
    const double value = row >= 0 && column >= 0 ? p->values[row * tableau->size + column] : 0;
    p->inverse[item] = tableau->scales[i] * value * tableau->scales[j];
}

typedef struct apply_inverse_arguments {
    bool single;
    int k;
    int32_t size;
    const double *inverse;
    const void *b;
    void *x;
    const int *stop;
} apply_inverse_arguments;

/* An item is an element of x. The inverse stays in f64: rounded, it would not be definite. */
HSP_LANE_LOOP(apply_inverse) {
    if (has_stopped(p->stop)) {
        return;
    }
    const int64_t row = item / p->k;
    const int64_t column = item % p->k;
    double sum = 0;
    HSP_EACH(j, 0, p->size) {
        sum += p->inverse[row * p->size + j] * load_element(p->b, j * p->k + column, p->single);
    }
    store_element(p->x, item, p->single, lanes_sum(lanes, sum));
}

#endif
