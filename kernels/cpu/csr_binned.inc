#include "kernels/layout/csr_binned.h"

/* Up to COLUMN_TILE columns of one row. Inlined, so that a full tile stays in vector registers. */
static inline __attribute__((always_inline)) void binned_tile(const hsp_product *p,
                                                              const hsp_csr_adaptive *a,
                                                              hsp_cut row, int32_t length,
                                                              int first, int count) {
    real sums[COLUMN_TILE] = {0};
    for (int32_t entry = row.entry; entry < row.entry + length; entry++) {
        const real value = widen(((const stored *)a->values)[entry]);
        const stored *x = (const stored *)p->x + a->columns[entry] * p->x_stride + first;
#pragma omp simd
        for (int c = 0; c < count; c++) {
            sums[c] += value * widen(x[c]);
        }
    }
    store_columns(p, row.row, first, count, sums);
}

static inline void binned_row(const hsp_product *p, const hsp_csr_adaptive *a, hsp_cut row,
                              int32_t length) {
    int column = 0;
    for (; column + COLUMN_TILE <= p->k; column += COLUMN_TILE) {
        binned_tile(p, a, row, length, column, COLUMN_TILE);
    }
    if (column + COLUMN_TILE / 2 <= p->k) {
        binned_tile(p, a, row, length, column, COLUMN_TILE / 2);
        column += COLUMN_TILE / 2;
    }
    if (column < p->k) {
        binned_tile(p, a, row, length, column, p->k - column);
    }
}

double TYPED(csr_binned)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_csr_binned layout = *(const hsp_csr_binned *)p.layout;
    const hsp_csr_adaptive *a = &layout.csr;
    for (int32_t node = layout.coarse.cuts[first].row; node < layout.coarse.cuts[last].row;
         node++) {
        const int32_t row = a->row_map ? a->row_map[node] : node;
        const int32_t size = layout.has_nodes ? a->row_map[node + 1] - row : 1;
        const int32_t length = (a->offsets[node + 1] - a->offsets[node]) / size;
        for (int32_t i = 0; i < size; i++) {
            binned_row(&p, a, (hsp_cut){row + i, a->offsets[node] + i * length}, length);
        }
    }
    return 0;
}
