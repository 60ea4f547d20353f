/* Loops that look for a value which a precision cannot hold. A peak is the largest size in a row or
 * a column, kept as its key. */
#ifndef HSP_LOOPS_RANGE_H
#define HSP_LOOPS_RANGE_H

#include "kernels/loops/csr.h"

/* The local or the remote block, with the values that it was given. */
typedef struct hsp_peaked_block {
    hsp_csr a;
    const int32_t *row_map; /* the rank's row for each of the block's; NULL if the same */
    uint64_t *row_peaks;
    uint64_t *column_peaks;
} hsp_peaked_block;

typedef struct find_peaks_arguments {
    hsp_peaked_block block;
} find_peaks_arguments;

HSP_LOOP(find_peaks) {
    const hsp_peaked_block *block = &p->block;
    const hsp_csr *a = &block->a;
    for (hsp_cursor at = enter_stretch(a, item); at.entry < at.end; next_entry(a, &at)) {
        const uint64_t size = hsp_key_of(fmax(fabs(a->values[at.entry]), 0.0)); /* 0 for a NaN */
        atomic_raise(&block->row_peaks[block->row_map ? block->row_map[at.row] : at.row], size);
        atomic_raise(&block->column_peaks[a->columns[at.entry]], size);
    }
}

typedef struct raise_peaks_arguments {
    const uint64_t *heard;
    const int32_t *columns;
    uint64_t *peaks;
} raise_peaks_arguments;

HSP_LOOP(raise_peaks) {
    atomic_raise(&p->peaks[p->columns[item]], p->heard[item]);
}

typedef struct find_unfit_values_arguments {
    hsp_peaked_block block;
    double overflow;  /* the least size that does */
    double step;      /* between the precision's smallest numbers */
    double harmless;  /* the share of a peak that a value may change by */
    hsp_range *unfit; /* zeroed; each as its row << 32 | its entry */
} find_unfit_values_arguments;

HSP_LOOP(find_unfit_values) {
    const hsp_peaked_block *block = &p->block;
    const hsp_csr *a = &block->a;
    for (hsp_cursor at = enter_stretch(a, item); at.entry < at.end; next_entry(a, &at)) {
        const uint64_t row = block->row_map ? block->row_map[at.row] : at.row;
        const double size = fabs(a->values[at.entry]);
        const double peak =
            hsp_value_of(HSP_MIN(block->row_peaks[row], block->column_peaks[a->columns[at.entry]]));
        const double change = fabs(size - rint(size / p->step) * p->step);
        if (size < INFINITY && (size >= p->overflow || change > p->harmless * peak)) {
            hsp_range_add(p->unfit, row << 32 | at.entry);
        }
    }
}

#endif
