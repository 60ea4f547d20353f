#include "kernels/layout/csr_adaptive.h"

/* A thread takes whole rows: a long one falls to the item of its last piece. */
double TYPED(csr_adaptive)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_csr_adaptive a = *(const hsp_csr_adaptive *)p.layout;
    const real *values = a.values;
    const real *x = p.x;
    double dot = 0;
    for (int32_t row = a.cuts[first].row; row < a.cuts[last].row; row++) {
        const int32_t end = a.offsets[row + 1];
        int32_t entry = a.offsets[row];
        real even = 0;
        real odd = 0;
#pragma GCC unroll 1
        for (; entry + 1 < end; entry += 2) {
            even += values[entry] * x[a.columns[entry]];
            odd += values[entry + 1] * x[a.columns[entry + 1]];
        }
        if (entry < end) {
            even += values[entry] * x[a.columns[entry]];
        }
        dot += store_row(&p, a.row_map ? a.row_map[row] : row, even + odd);
    }
    return dot;
}
