#include "kernels/layout/packed.h"

/* A slice, with its parts found. */
typedef struct slice_view {
    hsp_slice slice;
    int lists;
    const void *columns;
    const void *extras; /* codes or places */
    const real *values;
} slice_view;

static inline slice_view view_slice(const hsp_packed *a, int64_t number) {
    const hsp_slice slice = a->slices[number];
    const int lists = __builtin_popcount(slice.lists);
    const uint32_t *columns = a->stream + slice.start;
    return (slice_view){slice, lists, columns, columns + HSP_COLUMN_WORDS(slice, lists),
                        (const real *)a->values + slice.slot};
}

static inline int32_t slice_row(const slice_view *v, int index) {
    return v->slice.first_row +
           (v->slice.header == HSP_ROWS_LISTED ? ((const uint16_t *)v->columns)[~index] : index);
}

/* A lane's place in its slice. */
typedef struct lane_view {
    int lane;
    int list;
    int member; /* of that list */
    uint32_t origin;
} lane_view;

static inline lane_view view_lane(const slice_view *v, int lane, int32_t row) {
    const uint32_t begun = v->slice.lists << (31 - lane);
    return (lane_view){lane, __builtin_popcount(begun) - 1, __builtin_clz(begun),
                       (uint32_t)v->slice.base + (v->slice.relative ? row : 0)};
}

/* The column at a step, or -1 for padding. */
static inline int32_t slice_column(const slice_view *v, int column_bits, lane_view at, int step) {
    const int index = step * v->lists + at.list;
    const uint32_t number = column_bits == 0   ? ((const uint8_t *)v->columns)[index]
                            : column_bits == 1 ? ((const uint16_t *)v->columns)[index]
                                               : ((const uint32_t *)v->columns)[index];
    return number == UINT32_MAX >> (32 - (8 << column_bits)) ? -1 : (int32_t)(at.origin + number);
}

static inline real slice_value(const slice_view *v, int kind, lane_view at, int step) {
    const int index = step * HSP_WARP + at.lane;
    switch (kind) {
    case HSP_VALUES_FULL:
        return v->values[index];
    case HSP_VALUES_NARROW:
        return ((const float *)(const void *)v->values)[index];
    case HSP_VALUES_CODED:
        return v->values[((const uint8_t *)v->extras)[index]];
    case HSP_VALUES_CONSTANT:
        return v->values[0];
    default: {
        const uint32_t place = ((const uint32_t *)v->extras)[step * v->lists + at.list];
        const uint32_t stride = place % (1 << HSP_PACKED_NODE_BITS) + 1;
        return v->values[(place >> HSP_PACKED_NODE_BITS) + at.member * stride];
    }
    }
}

/* Adds one row of a slice to k sums. Inlined, with the common case as constants. */
static inline __attribute__((always_inline)) void add_slice_row(const slice_view *v,
                                                                int column_bits, int kind,
                                                                const hsp_product *p, int k,
                                                                int index, real *restrict sums) {
    const int32_t row = slice_row(v, index);
    for (int lane = index << v->slice.lane_bits; lane < (index + 1) << v->slice.lane_bits; lane++) {
        const lane_view at = view_lane(v, lane, row);
        for (int step = 0; step < v->slice.steps; step++) {
            const int32_t column = slice_column(v, column_bits, at, step);
            if (column < 0) {
                break;
            }
            const real value = slice_value(v, kind, at, step);
            const real *x = (const real *)p->x + (k == 1 ? column : column * p->x_stride);
            for (int c = 0; c < k; c++) {
                sums[c] += value * x[c];
            }
        }
    }
}

static inline void add_packed_row(const slice_view *v, const hsp_product *p, int index,
                                  real *sums) {
    if (p->k > 1) {
        add_slice_row(v, v->slice.column_bits, v->slice.values, p, p->k, index, sums);
    } else if (v->slice.column_bits == 1 && v->slice.values == HSP_VALUES_FULL) {
        add_slice_row(v, 1, HSP_VALUES_FULL, p, 1, index, sums);
    } else {
        add_slice_row(v, v->slice.column_bits, v->slice.values, p, 1, index, sums);
    }
}

/* A long row's pieces are consecutive slices, and the first of them does them all. */
double TYPED(packed)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_packed *a = p.layout;
    double dot = 0;
    for (int64_t number = first * a->item_slices;
         number < HSP_MIN(last * a->item_slices, a->slice_count); number++) {
        const slice_view v = view_slice(a, number);
        const hsp_piece piece =
            v.slice.header == HSP_ROWS_PIECE ? ((const hsp_piece *)v.columns)[-1] : (hsp_piece){0};
        for (int index = 0; index < v.slice.rows && piece.number == 0; index++) {
            real sums[HSP_PACKED_ROW_BYTES / sizeof(real)] = {0};
            add_packed_row(&v, &p, index, sums);
            for (int i = 1; i < piece.count; i++) {
                const slice_view next = view_slice(a, number + i);
                add_packed_row(&next, &p, 0, sums);
            }
            if (p.k == 1) {
                dot += store_row(&p, slice_row(&v, index), sums[0]);
            } else {
                store_columns(&p, slice_row(&v, index), 0, p.k, sums);
            }
        }
    }
    return dot;
}
