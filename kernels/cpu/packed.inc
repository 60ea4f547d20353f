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
    const uint32_t stored = column_bits == 0   ? ((const uint8_t *)v->columns)[index]
                            : column_bits == 1 ? ((const uint16_t *)v->columns)[index]
                                               : ((const uint32_t *)v->columns)[index];
    return stored == UINT32_MAX >> (32 - (8 << column_bits)) ? -1 : (int32_t)(at.origin + stored);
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

/* Inlined with the common encodings as constants. */
static inline __attribute__((always_inline)) real
sum_slice_row(const slice_view *v, int column_bits, int kind, const real *x, int index) {
    const int32_t row = slice_row(v, index);
    real sum = 0;
    for (int lane = index << v->slice.team_bits; lane < (index + 1) << v->slice.team_bits; lane++) {
        const lane_view at = view_lane(v, lane, row);
        for (int step = 0; step < v->slice.steps; step++) {
            const int32_t column = slice_column(v, column_bits, at, step);
            if (column < 0) {
                break;
            }
            sum += slice_value(v, kind, at, step) * x[column];
        }
    }
    return sum;
}

static inline real sum_packed_row(const slice_view *v, const real *x, int index) {
    if (v->slice.column_bits == 1 && v->slice.values == HSP_VALUES_FULL) {
        return sum_slice_row(v, 1, HSP_VALUES_FULL, x, index);
    }
    return sum_slice_row(v, v->slice.column_bits, v->slice.values, x, index);
}

/* A long row's pieces are consecutive slices, and the first of them does them all. */
double TYPED(packed)(const hsp_product *product, int64_t first, int64_t last) {
    const hsp_product p = *product;
    const hsp_packed *a = p.layout;
    double dot = 0;
    const int64_t end = HSP_MIN(last * a->item_slices, a->slice_count);
    for (int64_t number = first * a->item_slices; number < end; number++) {
        const slice_view v = view_slice(a, number);
        const hsp_piece *piece = (const hsp_piece *)v.columns - (v.slice.header == HSP_ROWS_PIECE);
        if (v.slice.header != HSP_ROWS_PIECE) {
            for (int index = 0; index < v.slice.rows; index++) {
                dot += store_row(&p, slice_row(&v, index), sum_packed_row(&v, p.x, index));
            }
        } else if (piece->number == 0) {
            double sum = 0;
            for (int i = 0; i < piece->count; i++) {
                const slice_view next = view_slice(a, number + i);
                sum += sum_packed_row(&next, p.x, 0);
            }
            dot += store_row(&p, v.slice.first_row, (real)sum);
        }
    }
    return dot;
}
