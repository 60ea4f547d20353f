#include "kernels/layout/clustered.h"

#include <string.h>

/* One row of a group. */
typedef struct clustered_row {
    const int32_t *columns;
    const uint8_t *places;
    const real *values; /* of the cluster's first quad */
    int first_quad;
    int end_quad;
    int32_t target;
} clustered_row;

/* Up to COLUMN_TILE columns. Inlined, so that a full tile stays in vector registers. */
static inline __attribute__((always_inline)) void clustered_tile(const hsp_product *p,
                                                                 const hsp_clustered *a,
                                                                 const clustered_row *row,
                                                                 int first, int count) {
    real sums[COLUMN_TILE] = {0};
    for (int step = row->first_quad * HSP_QUAD; step < row->end_quad * HSP_QUAD; step++) {
        const real value = row->values[step / HSP_QUAD * HSP_QUAD * a->height + step % HSP_QUAD];
        if (!is_gap(value)) {
            const real *x =
                (const real *)p->x + row->columns[row->places[step]] * p->x_stride + first;
#pragma omp simd
            for (int c = 0; c < count; c++) {
                sums[c] += value * x[c];
            }
        }
    }
    if (row->target >= 0) {
        store_columns(p, row->target, first, count, sums);
    } else {
        memcpy((real *)a->piece_sums + (int64_t)~row->target * p->k + first, sums,
               count * sizeof(real));
    }
}

static void clustered_columns(const hsp_product *p, const hsp_clustered *a,
                              const clustered_row *row) {
    int column = 0;
    for (; column + COLUMN_TILE <= p->k; column += COLUMN_TILE) {
        clustered_tile(p, a, row, column, COLUMN_TILE);
    }
    if (column < p->k) {
        clustered_tile(p, a, row, column, p->k - column);
    }
}

double TYPED(clustered)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_clustered *a = product->layout;
    for (int64_t item = first; item < last; item++) {
        const hsp_cluster cluster = a->clusters[item];
        const uint32_t *words = a->words + cluster.first_word;
        const real *values =
            (const real *)a->values + (int64_t)cluster.first_quad * a->height * HSP_QUAD;
        const uint32_t *header = words + cluster.quads;
        for (int group = 0; group < cluster.groups; group++, header += 1 + a->height) {
            for (int r = 0; r < a->height && (int32_t)header[1 + r] != HSP_NO_TARGET; r++) {
                const clustered_row row = {
                    .columns = a->columns + item * HSP_CLUSTER_COLUMNS,
                    .places = (const uint8_t *)words,
                    .values = &values[(int64_t)r * HSP_QUAD],
                    .first_quad = (int)(*header & 0xffff),
                    .end_quad = (int)(*header >> 16),
                    .target = (int32_t)header[1 + r],
                };
                clustered_columns(product, a, &row);
            }
        }
    }
    return 0;
}

double TYPED(clustered_pieces)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_clustered *a = product->layout;
    for (const hsp_long_row *row = a->long_rows + first; row < a->long_rows + last; row++) {
        for (int column = 0; column < product->k; column++) {
            real sum = 0;
            for (int64_t piece = row->first_piece; piece < row->end_piece; piece++) {
                sum += ((const real *)a->piece_sums)[piece * product->k + column];
            }
            store_columns(product, row->row, column, 1, &sum);
        }
    }
    return 0;
}
