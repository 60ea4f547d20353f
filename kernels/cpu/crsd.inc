#include "kernels/layout/crsd.h"

enum {
    CRSD_STRIP = 256 /* rows whose sums stay in the L1 cache through all diagonals */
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

/* A strip reads many short runs, which the hardware's prefetcher does not follow. So each line asks
 * for its counterpart in the next segment, `ahead` values on, and for x a few strips on. */
static inline void add_products(real *restrict sums, const real *values, const real *x, int count,
                                ptrdiff_t ahead) {
    enum {
        LINE = 64 / sizeof(real)
    };
    int done = 0;
    for (; done + LINE <= count; done += LINE) {
        __builtin_prefetch(values + done + ahead, 0, 2);
        __builtin_prefetch(x + done + (ptrdiff_t)2 * CRSD_STRIP);
#pragma omp simd
        for (int i = done; i < done + LINE; i++) {
            sums[i] += values[i] * x[i];
        }
    }
    for (; done < count; done++) {
        sums[done] += values[done] * x[done];
    }
}

/* Rows with a gap skip it, but a strip with none needs no look at its masks. */
static inline void add_constant(const hsp_crsd *a, hsp_diagonal d, uint32_t everywhere, int64_t row,
                                const real *x, int count, real *restrict sums) {
    const real constant = ((const real *)a->values)[d.place];
    if (everywhere >> d.place & 1) {
#pragma omp simd
        for (int i = 0; i < count; i++) {
            sums[i] += constant * x[i];
        }
        return;
    }
    for (int i = 0; i < count; i++) {
        sums[i] += row_mask(a, row + i) >> d.place & 1 ? constant * x[i] : 0;
    }
}

/* A strip, one diagonal at a time, as far as that has columns. Stored gaps are multiplied like
 * zeros: that keeps the loops free of branches, and goes wrong only where a sum comes out as NaN.
 */
static inline void crsd_strip(const hsp_crsd *a, hsp_segment segment, const real *x, int64_t strip,
                              int rows, real *restrict all_sums) {
    const hsp_pattern pattern = a->patterns[segment.pattern];
    const real *values = (const real *)a->values + segment.slot;
    const int bits = a->segment_bits;
    const int last = (1 << bits) - 1;
    const ptrdiff_t ahead = (ptrdiff_t)pattern.stored << bits;
    uint32_t everywhere = UINT32_MAX;
    for (int i = 0; a->mask_bytes > 0 && i < rows; i++) {
        everywhere &= row_mask(a, strip + i);
    }
    for (int i = 0; i < pattern.count; i++) {
        const hsp_diagonal d = a->diagonals[pattern.first + i];
        const int64_t row = HSP_MAX(strip, -(int64_t)d.offset);
        const int64_t end = HSP_MIN(strip + rows, (int64_t)a->width - d.offset);
        if (row >= end) {
            continue;
        }
        const int count = (int)(end - row);
        const real *from = x + (row + d.offset);
        real *sums = all_sums + (row - strip);
        if (d.kind == HSP_DIAGONAL_CONSTANT) {
            add_constant(a, d, everywhere, row, from, count, sums);
            continue;
        }
        /* A mirror's values may lie in two segments. */
        const int t = (int)(row & last) + (d.kind == HSP_DIAGONAL_MIRRORED ? d.offset : 0);
        const int head = HSP_MIN(count, last + 1 - (t & last));
        add_products(sums, values + HSP_CRSD_SLOT(t, d.place, pattern.stored, bits), from, head,
                     ahead);
        if (head < count) {
            add_products(sums + head,
                         values + HSP_CRSD_SLOT(t + head, d.place, pattern.stored, bits),
                         from + head, count - head, ahead);
        }
    }
}

HSP_CPU_KERNEL static double crsd_segment(const hsp_crsd *a, const hsp_product *product,
                                          int64_t item) {
    const hsp_product p = *product;
    const hsp_segment segment = a->segments[item];
    const int64_t end = HSP_MIN((item + 1) << a->segment_bits, a->rows);
    double dot = 0;
    for (int64_t row = item << a->segment_bits; row < end; row += CRSD_STRIP) {
        const int count = (int)HSP_MIN(CRSD_STRIP, end - row);
        for (int i = 0; i < count; i += 64 / sizeof(real)) {
            __builtin_prefetch((real *)p.y + row + i, 1);
        }
        real sums[CRSD_STRIP] = {0};
        crsd_strip(a, segment, p.x, row, count, sums);
        real total = 0; /* NaN if any sum is */
#pragma omp simd reduction(+ : total)
        for (int i = 0; i < count; i++) {
            total += sums[i];
        }
        for (int i = 0; isnan(total) && i < count; i++) {
            if (isnan(sums[i])) {
                crsd_row(a, product, 1, row + i, &sums[i]);
            }
        }
        dot += store_rows(&p, row, count, sums);
    }
    return dot;
}

double TYPED(crsd)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_crsd a = *(const hsp_crsd *)product->layout;
    if (product->k > 1) {
        crsd_columns(&a, product, first, last);
        return 0;
    }
    double dot = 0;
    for (int64_t item = first; item < last; item++) {
        dot += crsd_segment(&a, product, item);
    }
    return dot;
}
