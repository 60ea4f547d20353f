#include "kernels/layout/csr_adaptive.h"

enum {
    CSR_STRIP = 256, /* rows whose sums are stored together */
    CSR_SHORT = 8    /* the most entries in the mean row of a strip with short rows */
};

/* Asks for the entries that are a few rows ahead, sooner than the hardware would. */
static inline void csr_prefetch(const void *array, int64_t entry, size_t size) {
    __builtin_prefetch((const char *)array + entry * size + 2048);
}

static inline real csr_row(const hsp_csr_adaptive *a, const real *x, int32_t row) {
    const real *values = a->values;
    const int32_t end = a->offsets[row + 1];
    int32_t entry = a->offsets[row];
    real sums[2] = {0};
#pragma GCC unroll 1
    for (; entry + 4 <= end; entry += 4) {
        csr_prefetch(values, entry, sizeof *values);
        csr_prefetch(a->columns, entry, sizeof *a->columns);
        sums[0] +=
            values[entry] * x[a->columns[entry]] + values[entry + 1] * x[a->columns[entry + 1]];
        sums[1] += values[entry + 2] * x[a->columns[entry + 2]] +
                   values[entry + 3] * x[a->columns[entry + 3]];
    }
    for (; entry < end; entry++) {
        sums[0] += values[entry] * x[a->columns[entry]];
    }
    return sums[0] + sums[1];
}

/* A short row spends most of its time on the mispredicted end of its loop. So the strip's products
 * come first, in one loop. Each row then adds as many of them as a short one can have, and a mask
 * turns those beyond its end into zeros. */
static inline void csr_short_rows(const hsp_csr_adaptive *a, const real *x, int32_t first,
                                  int count, real *restrict sums) {
    typedef real vector __attribute__((vector_size(4 * sizeof(real)), aligned(4), may_alias));
    typedef __typeof__((vector){0} < (vector){0}) mask;
    const int32_t *offsets = a->offsets + first;
    const int32_t *columns = a->columns + offsets[0];
    const real *values = (const real *)a->values + offsets[0];
    const int32_t entries = offsets[count] - offsets[0];
    real products[CSR_STRIP * CSR_SHORT + CSR_SHORT];
    int64_t entry = 0;
    for (; entry + 4 <= entries; entry += 4) {
        csr_prefetch(values, entry, sizeof *values);
        csr_prefetch(columns, entry, sizeof *columns);
        const int32_t *four = columns + entry;
        *(vector *)(products + entry) = *(const vector *)(values + entry) *
                                        (vector){x[four[0]], x[four[1]], x[four[2]], x[four[3]]};
    }
    for (; entry < entries; entry++) {
        products[entry] = values[entry] * x[columns[entry]];
    }
    memset(products + entries, 0, CSR_SHORT * sizeof *products);
    for (int row = 0; row < count; row++) {
        const vector *next = (const vector *)(products + (offsets[row] - offsets[0]));
        int32_t left = offsets[row + 1] - offsets[row];
        vector sum = {0};
        do {
            sum += (vector)((mask)next[0] & ((vector){0, 1, 2, 3} < (real)left)) +
                   (vector)((mask)next[1] & ((vector){4, 5, 6, 7} < (real)left));
            next += 2;
            left -= CSR_SHORT;
        } while (left > 0);
        sums[row] = (sum[0] + sum[2]) + (sum[1] + sum[3]);
    }
}

/* A thread takes whole rows: a long one falls to the item of its last piece. */
HSP_CPU_KERNEL static double csr_rows(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_csr_adaptive a = *(const hsp_csr_adaptive *)p.layout;
    double dot = 0;
    for (int32_t row = a.cuts[first].row; row < a.cuts[last].row; row += CSR_STRIP) {
        const int count = HSP_MIN(CSR_STRIP, a.cuts[last].row - row);
        real sums[CSR_STRIP];
        if (a.offsets[row + count] - a.offsets[row] <= CSR_SHORT * count) {
            csr_short_rows(&a, p.x, row, count, sums);
        } else {
            for (int i = 0; i < count; i++) {
                sums[i] = csr_row(&a, p.x, row + i);
            }
        }
        for (int i = 0; a.row_map != NULL && i < count; i++) {
            dot += store_row(&p, a.row_map[row + i], sums[i]);
        }
        dot += a.row_map ? 0 : store_rows(&p, row, count, sums);
    }
    return dot;
}

double TYPED(csr_adaptive)(const hsp_product *product, int64_t first, int64_t last) {
    return csr_rows(product, first, last);
}
