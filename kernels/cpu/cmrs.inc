#include "kernels/layout/cmrs.h"

double TYPED(cmrs)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_cmrs a = *(const hsp_cmrs *)p.layout;
    const real *values = a.values;
    const real *x = p.x;
    double dot = 0;
    const int64_t end = HSP_MIN(last * HSP_CMRS_STRIPS, a.strips);
    for (int64_t strip = first * HSP_CMRS_STRIPS; strip < end; strip++) {
        real sums[2][HSP_CMRS_TALLEST] = {{0}}; /* two, to halve the chain of additions */
        for (int32_t entry = a.starts[strip]; entry < a.starts[strip + 1]; entry++) {
            const uint32_t word = a.words[entry];
            if (word != HSP_CMRS_PADDING) {
                sums[entry & 1][word % HSP_CMRS_TALLEST] +=
                    values[entry] * x[word >> HSP_CMRS_ROW_BITS];
            }
        }
        for (int i = 0; i < a.height && strip * a.height + i < a.rows; i++) {
            dot += store_row(&p, strip * a.height + i, sums[0][i] + sums[1][i]);
        }
    }
    return dot;
}
