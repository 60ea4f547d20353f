#include "kernels/layout/bsr.h"

static inline int64_t bsr_first_row(const hsp_bsr_layout *a, int64_t node) {
    return (a->row_map ? a->row_map[node] : node) * a->height;
}

/* Inlined, so that the compiler unrolls the blocks of the common shapes. A sum for each place in a
 * block lets vector registers do the work. */
static inline __attribute__((always_inline)) double bsr_nodes(const hsp_product *p,
                                                              const hsp_bsr_layout *a,
                                                              int64_t first, int64_t last,
                                                              int height, int breadth) {
    const int area = height * breadth;
    double dot = 0;
    for (int64_t node = first; node < last; node++) {
        real sums[HSP_BSR_LARGEST * HSP_BSR_LARGEST];
        memset(sums, 0, area * sizeof *sums);
        for (int64_t entry = a->offsets[node]; entry < a->offsets[node + 1]; entry++) {
            const real *block = (const real *)a->values + entry * area;
            const real *x = (const real *)p->x + (int64_t)a->columns[entry] * breadth;
            __builtin_prefetch((const char *)block + 2048);
            for (int i = 0; i < height; i++) {
                for (int j = 0; j < breadth; j++) {
                    sums[i * breadth + j] += block[i * breadth + j] * x[j];
                }
            }
        }
        for (int i = 0; i < height; i++) {
            real sum = 0;
            for (int j = 0; j < breadth; j++) {
                sum += sums[i * breadth + j];
            }
            dot += store_row(p, bsr_first_row(a, node) + i, sum);
        }
    }
    return dot;
}

/* One row of a product with several columns, for up to CHUNK of them from `lead` on. */
enum {
    BSR_CHUNK = 32
};

static inline void bsr_row(const hsp_product *p, const hsp_bsr_layout *a, int64_t node, int i,
                           int lead) {
    const int count = HSP_MIN(BSR_CHUNK, p->k - lead);
    real sums[BSR_CHUNK] = {0};
    for (int64_t entry = a->offsets[node]; entry < a->offsets[node + 1]; entry++) {
        const real *values = (const real *)a->values + (entry * a->height + i) * a->breadth;
        for (int j = 0; j < a->breadth; j++) {
            const int64_t row_of_x = (int64_t)a->columns[entry] * a->breadth + j;
            const real *x = (const real *)p->x + row_of_x * p->x_stride + lead;
            for (int column = 0; column < count; column++) {
                sums[column] += values[j] * x[column];
            }
        }
    }
    for (int column = 0; column < count; column++) {
        store_row(p, (bsr_first_row(a, node) + i) * p->y_stride + lead + column, sums[column]);
    }
}

HSP_CPU_KERNEL static double bsr_rows(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_bsr_layout a = *(const hsp_bsr_layout *)p.layout;
    if (p.k > 1) {
        for (int64_t row = first * a.height; row < last * a.height; row++) {
            for (int lead = 0; lead < p.k; lead += BSR_CHUNK) {
                bsr_row(&p, &a, row / a.height, (int)(row % a.height), lead);
            }
        }
        return 0;
    }
#define IF_SHAPE(rows, columns)                                                                    \
    if (a.height == (rows) && a.breadth == (columns)) {                                            \
        return bsr_nodes(&p, &a, first, last, rows, columns);                                      \
    }
    HSP_BSR_SHAPES(IF_SHAPE)
#undef IF_SHAPE
    return bsr_nodes(&p, &a, first, last, a.height, a.breadth);
}

double TYPED(bsr)(const hsp_product *product, int64_t first, int64_t last) {
    return bsr_rows(product, first, last);
}
