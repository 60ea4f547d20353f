#include "kernels/layout/csr_binned.h"

/* Up to COLUMN_TILE columns of one row. Inlined, so that a full tile stays in vector registers. */
static inline __attribute__((always_inline)) void
binned_tile(const hsp_product *p, const hsp_csr_adaptive *a, int32_t row, int first, int count) {
    real sums[COLUMN_TILE] = {0};
    for (int32_t entry = a->offsets[row]; entry < a->offsets[row + 1]; entry++) {
        const real value = widen(((const stored *)a->values)[entry]);
        const stored *x = (const stored *)p->x + a->columns[entry] * p->x_stride + first;
#pragma omp simd
        for (int c = 0; c < count; c++) {
            sums[c] += value * widen(x[c]);
        }
    }
    store_columns(p, a->row_map ? a->row_map[row] : row, first, count, sums);
}

double TYPED(csr_binned)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_csr_adaptive a = ((const hsp_csr_binned *)p.layout)->csr;
    for (int32_t row = a.cuts[first].row; row < a.cuts[last].row; row++) {
        int column = 0;
        for (; column + COLUMN_TILE <= p.k; column += COLUMN_TILE) {
            binned_tile(&p, &a, row, column, COLUMN_TILE);
        }
        if (column + COLUMN_TILE / 2 <= p.k) {
            binned_tile(&p, &a, row, column, COLUMN_TILE / 2);
            column += COLUMN_TILE / 2;
        }
        if (column < p.k) {
            binned_tile(&p, &a, row, column, p.k - column);
        }
    }
    return 0;
}
