/* Loops on a matrix's diagonal, and on the small blocks along it. */
#ifndef HSP_LOOPS_DIAGONAL_H
#define HSP_LOOPS_DIAGONAL_H

#include "kernels/loops/csr.h"

enum {
    HSP_LARGEST_BLOCK = 16
};

typedef struct hsp_diagonal_survey {
    hsp_range sizes;
    double first;       /* row's value */
    uint64_t varies;    /* 1 if another row's differs from that */
    uint64_t signs;     /* 1 for a positive entry, plus 2 for a negative one */
    hsp_range singular; /* the rows whose inverse the precision cannot hold */
} hsp_diagonal_survey;

HSP_LOOP_FUNCTION bool overflows(double value, bool single) {
    return isinf(single ? (double)(float)value : value);
}

typedef struct survey_diagonal_arguments {
    bool single;
    hsp_slotted_values diagonal;
    hsp_diagonal_survey *survey; /* zeroed */
} survey_diagonal_arguments;

HSP_LOOP(survey_diagonal) {
    const double value = load_entry(p->diagonal, item, p->single);
    if (item == 0) {
        p->survey->first = value;
    }
    atomic_raise(&p->survey->varies, value != load_entry(p->diagonal, 0, p->single));
    atomic_set_bits(&p->survey->signs, (value > 0) + 2 * (value < 0));
    hsp_range_add_size(&p->survey->sizes, fabs(value));
    if (overflows(1 / value, p->single)) {
        hsp_range_add(&p->survey->singular, item);
    }
}

typedef struct invert_diagonal_arguments {
    bool single;
    hsp_slotted_values diagonal;
    void *inverse;
} invert_diagonal_arguments;

HSP_LOOP(invert_diagonal) {
    store_element(p->inverse, item, p->single, 1 / load_entry(p->diagonal, item, p->single));
}

/* Blocks of `size` rows, of which a rank's first lacks `lead` rows and its last may lack some too.
 * An array over the blocks has `size` elements per row, from the block's first column on. */
typedef struct hsp_diagonal_blocks {
    int32_t rows;
    int size;
    int lead;
} hsp_diagonal_blocks;

typedef struct hsp_row_span {
    int32_t first;
    int count;
} hsp_row_span;

HSP_LOOP_FUNCTION hsp_row_span hsp_block_of_row(hsp_diagonal_blocks blocks, int32_t row) {
    const int32_t start = row - (row + blocks.lead) % blocks.size;
    const int32_t first = start > 0 ? start : 0;
    const int32_t end = start + blocks.size < blocks.rows ? start + blocks.size : blocks.rows;
    const hsp_row_span span = {first, end - first};
    return span;
}

typedef struct find_blocks_arguments {
    hsp_csr a;
    const int32_t *slots; /* of its entries; NULL if entry i has slot i */
    hsp_diagonal_blocks blocks;
    int32_t *found;
} find_blocks_arguments;

HSP_LOOP(find_blocks) {
    const hsp_row_span span = hsp_block_of_row(p->blocks, (int32_t)item);
    for (int j = 0; j < p->blocks.size; j++) {
        const int32_t entry =
            j < span.count ? hsp_csr_find(&p->a, (int32_t)item, span.first + j) : -1;
        p->found[item * p->blocks.size + j] = entry < 0  ? HSP_NO_SLOT
                                              : p->slots ? p->slots[entry]
                                                         : entry;
    }
}

HSP_LOOP_FUNCTION void swap_elements(double *a, double *b, int count, int stride) {
    for (int i = 0; i < count * stride; i += stride) {
        const double kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

/* One step of Gauss-Jordan elimination in place. Rows are `stride` apart. */
HSP_LOOP_FUNCTION void eliminate_column(double *a, int n, ptrdiff_t stride, int step) {
    double *pivot_row = a + step * stride;
    const double pivot = pivot_row[step];
    pivot_row[step] = 1;
    for (int j = 0; j < n; j++) {
        pivot_row[j] /= pivot;
    }
    for (double *row = a; row < a + n * stride; row += stride) {
        if (row != pivot_row) {
            const double multiple = row[step];
            row[step] = 0;
            for (int j = 0; j < n; j++) {
                row[j] -= multiple * pivot_row[j];
            }
        }
    }
}

/* All steps, with partial pivoting. */
HSP_LOOP_FUNCTION void invert_in_place(double *a, int n, ptrdiff_t stride) {
    int pivots[HSP_LARGEST_BLOCK];
    for (int step = 0; step < n; step++) {
        int best = step;
        for (int i = step + 1; i < n; i++) {
            best = fabs(a[i * stride + step]) > fabs(a[best * stride + step]) ? i : best;
        }
        pivots[step] = best;
        swap_elements(a + step * stride, a + best * stride, n, 1);
        eliminate_column(a, n, stride, step);
    }
    for (int step = n; step-- > 0;) {
        swap_elements(a + step, a + pivots[step], n, (int)stride);
    }
}

typedef struct invert_blocks_arguments {
    bool single;
    hsp_diagonal_blocks blocks;
    hsp_slotted_values entries;
    double *work;
    void *inverses;      /* may be the work array */
    hsp_range *singular; /* zeroed: the first rows of singular blocks */
} invert_blocks_arguments;

/* An item is a block. Its rows are scaled to one size for the choice of pivots. It is singular, as
 * far as the precision can tell, if a few roundings of each entry could make its determinant
 * vanish. The determinant's sensitivity to those is the sum of |a_ij inverse_ji|, which no scaling
 * of rows or columns changes. A block that is not finite is left to spoil the solve. */
HSP_LOOP(invert_blocks) {
    const ptrdiff_t stride = p->blocks.size;
    const int64_t start = item * stride - p->blocks.lead;
    const hsp_row_span span = hsp_block_of_row(p->blocks, start > 0 ? (int32_t)start : 0);
    const int64_t base = span.first * stride;
    double *a = p->work + base;
    int exponents[HSP_LARGEST_BLOCK];
    bool finite = true;
    for (int i = 0; i < span.count; i++) {
        double peak = 0x1p-1022;
        for (int j = 0; j < span.count; j++) {
            a[i * stride + j] = load_entry(p->entries, base + i * stride + j, p->single);
            peak = fmax(peak, fabs(a[i * stride + j]));
            finite = finite && isfinite(a[i * stride + j]);
        }
        exponents[i] = finite ? -ilogb(peak) : 0;
        for (int j = 0; j < span.count; j++) {
            a[i * stride + j] = ldexp(a[i * stride + j], exponents[i]);
        }
    }
    invert_in_place(a, span.count, stride);
    double sensitivity = 0;
    for (int i = 0; i < span.count; i++) {
        for (int j = 0; j < span.count; j++) {
            const double inverse = ldexp(a[i * stride + j], exponents[j]);
            const double entry = load_entry(p->entries, base + j * stride + i, p->single);
            sensitivity += overflows(inverse, p->single) ? INFINITY : fabs(entry * inverse);
            store_element(p->inverses, base + i * stride + j, p->single, inverse);
        }
    }
    if (finite && !(32 * sensitivity * hsp_unit_roundoff(p->single) <= 1)) {
        hsp_range_add(p->singular, span.first);
    }
}

typedef struct apply_blocks_arguments {
    bool single;
    int k;
    hsp_diagonal_blocks blocks;
    const void *inverses;
    const void *r;
    void *z;
    const int *stop;
} apply_blocks_arguments;

/* An item is an element of z = inverses r, for k packed columns. */
HSP_LOOP(apply_blocks) {
    if (has_stopped(p->stop)) {
        return;
    }
    const int32_t row = (int32_t)(p->k == 1 ? item : item / p->k);
    const hsp_row_span span = hsp_block_of_row(p->blocks, row);
    const int64_t first = item - (int64_t)(row - span.first) * p->k;
    double sum = 0;
    for (int j = 0; j < span.count; j++) {
        sum += load_element(p->inverses, (int64_t)row * p->blocks.size + j, p->single) *
               load_element(p->r, first + (int64_t)j * p->k, p->single);
    }
    store_element(p->z, item, p->single, sum);
}

#endif
