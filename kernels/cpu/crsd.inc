#include "kernels/layout/crsd.h"

enum {
    CRSD_STRIP = 8 /* rows whose sums stay in vector registers through all diagonals */
};

static inline uint32_t row_mask(const hsp_crsd *a, int64_t row) {
    return a->mask_bytes == 1   ? ((const uint8_t *)a->masks)[row]
           : a->mask_bytes == 4 ? ((const uint32_t *)a->masks)[row]
                                : 0;
}

/* The value of a row on one diagonal of its pattern, which may be a gap. */
static inline real crsd_value(const hsp_crsd *a, hsp_segment segment, hsp_diagonal d, int64_t row) {
    const real *values = a->values;
    if (d.kind == HSP_DIAGONAL_CONSTANT) {
        return row_mask(a, row) >> d.place & 1 ? values[d.place] : (real)HSP_GAP;
    }
    const int t = (int)(row & ((1 << a->segment_bits) - 1)) +
                  (d.kind == HSP_DIAGONAL_MIRRORED ? d.offset : 0);
    return values[segment.slot +
                  HSP_CRSD_SLOT(t, d.place, a->patterns[segment.pattern].stored, a->segment_bits)];
}

/* One row in k columns, looking at each gap. */
static inline void crsd_row(const hsp_crsd *a, const hsp_product *p, int k, int64_t row,
                            real *sums) {
    const hsp_segment segment = a->segments[row >> a->segment_bits];
    const hsp_pattern pattern = a->patterns[segment.pattern];
    memset(sums, 0, k * sizeof *sums);
    for (const hsp_diagonal *d = a->diagonals + pattern.first, *end = d + pattern.count; d < end;
         d++) {
        const real value = crsd_value(a, segment, *d, row);
        if (!is_gap(value)) {
            const real *x = (const real *)p->x + (row + d->offset) * p->x_stride;
#pragma omp simd
            for (int c = 0; c < k; c++) {
                sums[c] += value * x[c];
            }
        }
    }
}

static void crsd_columns(const hsp_crsd *a, const hsp_product *p, int64_t first, int64_t last) {
    for (int64_t row = first << a->segment_bits; row < HSP_MIN(last << a->segment_bits, a->rows);
         row++) {
        real sums[HSP_CRSD_COLUMNS];
        crsd_row(a, p, p->k, row, sums);
        store_columns(p, row, 0, p->k, sums);
    }
}

/* A strip whose columns all exist. Gaps are multiplied like zeros: that keeps the loops free of
 * branches, and goes wrong only where a sum comes out as NaN. */
static inline void crsd_strip(const hsp_crsd *a, hsp_segment segment, const real *x, int64_t row,
                              real *sums) {
    const hsp_pattern pattern = a->patterns[segment.pattern];
    const real *values = (const real *)a->values + segment.slot;
    const int bits = a->segment_bits;
    const int t = (int)(row & ((1 << bits) - 1));
    uint32_t everywhere = UINT32_MAX;
    for (int i = 0; a->mask_bytes > 0 && i < CRSD_STRIP; i++) {
        everywhere &= row_mask(a, row + i);
    }
    real sum[CRSD_STRIP] = {0};
    for (const hsp_diagonal *d = a->diagonals + pattern.first, *end = d + pattern.count; d < end;
         d++) {
        const int source = d->kind == HSP_DIAGONAL_MIRRORED ? t + d->offset : t;
        real gathered[CRSD_STRIP];
        const real *value = gathered;
        if (d->kind == HSP_DIAGONAL_CONSTANT) {
            const real constant = ((const real *)a->values)[d->place];
            for (int i = 0; i < CRSD_STRIP; i++) {
                gathered[i] = constant;
            }
            for (int i = 0; !(everywhere >> d->place & 1) && i < CRSD_STRIP; i++) {
                gathered[i] = (row_mask(a, row + i) >> d->place & 1) ? constant : 0;
            }
        } else if (source >> bits == (source + CRSD_STRIP - 1) >> bits) {
            value = values + HSP_CRSD_SLOT(source, d->place, pattern.stored, bits);
        } else {
            for (int i = 0; i < CRSD_STRIP; i++) {
                gathered[i] = values[HSP_CRSD_SLOT(source + i, d->place, pattern.stored, bits)];
            }
        }
#pragma omp simd
        for (int i = 0; i < CRSD_STRIP; i++) {
            sum[i] += value[i] * x[row + d->offset + i];
        }
    }
    memcpy(sums, sum, sizeof sum);
}

double TYPED(crsd)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_crsd a = *(const hsp_crsd *)p.layout;
    if (p.k > 1) {
        crsd_columns(&a, &p, first, last);
        return 0;
    }
    double dot = 0;
    for (int64_t item = first; item < last; item++) {
        const hsp_segment segment = a.segments[item];
        const hsp_pattern pattern = a.patterns[segment.pattern];
        const int64_t lowest = pattern.count > 0 ? a.diagonals[pattern.first].offset : 0;
        const int64_t highest =
            pattern.count > 0 ? a.diagonals[pattern.first + pattern.count - 1].offset : 0;
        const int64_t end = HSP_MIN((item + 1) << a.segment_bits, a.rows);
        for (int64_t row = item << a.segment_bits; row < end; row += CRSD_STRIP) {
            const bool inside = row + lowest >= 0 && row + CRSD_STRIP + highest <= a.width;
            real sums[CRSD_STRIP];
            if (inside) {
                crsd_strip(&a, segment, p.x, row, sums);
            }
            for (int i = 0; i < CRSD_STRIP && row + i < end; i++) {
                if (!inside || isnan(sums[i])) {
                    crsd_row(&a, &p, 1, row + i, &sums[i]);
                }
                dot += store_row(&p, row + i, sums[i]);
            }
        }
    }
    return dot;
}
