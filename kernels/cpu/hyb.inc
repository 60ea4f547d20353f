#include "kernels/layout/hyb.h"

double TYPED(ell)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_ell a = *(const hsp_ell *)p.layout;
    const real *x = p.x;
    double dot = 0;
    for (int64_t item = first; item < last; item++) {
        const int64_t first_row = item * HSP_HYB_THREADS;
        const int rows = (int)HSP_MIN(HSP_HYB_THREADS, a.rows - first_row);
        real sums[HSP_HYB_THREADS] = {0};
        for (int64_t step = 0; step < a.depth; step++) {
            const int32_t *columns = a.columns + step * a.pitch + first_row;
            const real *values = (const real *)a.values + step * a.pitch + first_row;
            for (int i = 0; i < rows; i++) {
                sums[i] += columns[i] >= 0 ? values[i] * x[columns[i]] : 0;
            }
        }
        for (int i = 0; i < rows; i++) {
            dot += store_row(&p, first_row + i, sums[i]);
        }
    }
    return dot;
}

double TYPED(coo)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_coo a = *(const hsp_coo *)p.layout;
    const real *values = a.values;
    const real *x = p.x;
    double dot = 0;
    for (int64_t range = first * HSP_HYB_WARPS;
         range < last * HSP_HYB_WARPS && range * HSP_HYB_RANGE < a.entries; range++) {
        const int64_t end = HSP_MIN((range + 1) * HSP_HYB_RANGE, a.entries);
        real sum = 0;
        for (int64_t entry = range * HSP_HYB_RANGE; entry < end; entry++) {
            sum += values[entry] * x[a.columns[entry]];
            if (entry + 1 < end && a.rows[entry + 1] != a.rows[entry]) {
                dot += store_row(&p, a.rows[entry], sum);
                sum = 0;
            }
        }
        a.carries[range] = sum;
    }
    return dot;
}

double TYPED(coo_carries)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_coo *a = product->layout;
    double dot = 0;
    for (int64_t run = first * HSP_HYB_THREADS; run < HSP_MIN(last * HSP_HYB_THREADS, a->runs);
         run++) {
        double sum = 0;
        for (int32_t range = a->run_starts[run]; range < a->run_starts[run + 1]; range++) {
            sum += a->carries[range];
        }
        dot += store_row(product, a->run_rows[run], (real)sum);
    }
    return dot;
}
