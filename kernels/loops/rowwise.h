/* The work of the row-wise kernels on one item, written once in the common subset of C and CUDA.
 * `single` says that values and vectors are f32 and not f64. */
#ifndef HSP_LOOPS_ROWWISE_H
#define HSP_LOOPS_ROWWISE_H

#include "kernels/layout/rowwise.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#ifndef HSP_LOOP_FUNCTION
#define HSP_LOOP_FUNCTION static inline
#endif

/* Rounding a number v changes it by at most unit_roundoff |v| + least_number. */
HSP_LOOP_FUNCTION double hsp_unit_roundoff(bool single) {
    return single ? 0x1p-24 : 0x1p-53;
}

HSP_LOOP_FUNCTION double hsp_least_number(bool single) {
    return single ? 0x1p-149 : 0x1p-1074;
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

/* The size of a row is its 2-norm, or its 1-norm where the squares leave the range of a double. */
HSP_LOOP_FUNCTION double hsp_row_size(hsp_row_sums sums) {
    return sums.squares > 0x1p-960 && sums.squares < 0x1p1020 ? sqrt(sums.squares) : sums.absolute;
}

/* Whether a row sums to zero, as far as the rounding of its entries lets one tell. */
HSP_LOOP_FUNCTION bool hsp_row_is_balanced(hsp_row_sums sums, bool single) {
    return fabs(sums.plain) <= 4 * hsp_unit_roundoff(single) * sums.absolute;
}

HSP_LOOP_FUNCTION double load_element(const void *array, int64_t index, bool single) {
    return single ? ((const float *)array)[index] : ((const double *)array)[index];
}

HSP_LOOP_FUNCTION void store_element(void *array, int64_t index, bool single, double value) {
    if (single) {
        ((float *)array)[index] = (float)value;
    } else {
        ((double *)array)[index] = value;
    }
}

HSP_LOOP_FUNCTION double load_entry(const hsp_slotted_csr *block, int32_t entry, bool single) {
    const int32_t slot = block->slots ? block->slots[entry] : entry;
    return load_element(block->values, slot >= 0 ? slot : ~slot, single || slot < 0);
}

HSP_LOOP_FUNCTION void hsp_row_sizes_item(const hsp_rowwise *p, bool single, int64_t row) {
    hsp_row_sums sums = {0, 0, 0};
    for (int part = 0; part < HSP_BLOCKS && p->blocks[part].offsets != NULL; part++) {
        const hsp_slotted_csr *block = &p->blocks[part];
        for (int32_t entry = block->offsets[row]; entry < block->offsets[row + 1]; entry++) {
            hsp_add_to_row(&sums, load_entry(block, entry, single));
        }
    }
    p->sizes[row] = hsp_row_size(sums);
    /* Every writer stores the same value. Looking first spares the cache line most of them. */
    if (!hsp_row_is_balanced(sums, single) && *p->unbalanced == 0) {
        *p->unbalanced = 1;
    }
}

/* One element of r = b - A x, as if computed with twice the digits of a double (Ogita, Rump and
 * Oishi, 2005): the error of each product and of each sum is recovered exactly, and added at the
 * end. `rounding` receives the most by which rounding A, b or x once could change that element. */
HSP_LOOP_FUNCTION void hsp_exact_residual_item(const hsp_rowwise *p, bool single, int64_t item) {
    const int64_t row = item / p->k;
    const int64_t column = item % p->k;
    const double roundoff = hsp_unit_roundoff(single);
    const double least = hsp_least_number(single);
    double sum = load_element(p->b, item, single);
    double errors = 0;
    double rounding = roundoff * fabs(sum);
    double tiny_entries = 0; /* the x of entries so small that they have lost digits */
    for (int part = 0; part < HSP_BLOCKS && p->blocks[part].offsets != NULL; part++) {
        const hsp_slotted_csr *block = &p->blocks[part];
        for (int32_t entry = block->offsets[row]; entry < block->offsets[row + 1]; entry++) {
            const double a = -load_entry(block, entry, single);
            const double x =
                load_element(p->x[part], (int64_t)block->columns[entry] * p->k + column, single);
            const double product = fma(a, x, 0.0); /* a x, which no compiler fuses with the sum */
            const double next = sum + product;
            const double added = next - sum;
            errors += fma(a, x, -product) + ((sum - (next - added)) + (product - added));
            sum = next;
            rounding += roundoff * fabs(product);
            tiny_entries += single && fabs(a) < 0x1p-126 ? fabs(x) : 0;
        }
    }
    store_element(p->r, item, single, sum + errors);
    store_element(p->rounding, item, single, rounding + least * tiny_entries);
}

#endif
