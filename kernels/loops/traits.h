/* Loops that read a row beside its diagonal entry: to tell what kind of matrix it is, and to treat
 * the rows that a method cannot take as they are. The matrix is square. */
#ifndef HSP_LOOPS_TRAITS_H
#define HSP_LOOPS_TRAITS_H

#include "kernels/loops/rows.h"

typedef struct hsp_row_balance {
    double diagonal;
    double others;     /* their sum */
    double other_size; /* the sum of their sizes */
} hsp_row_balance;

HSP_LOOP_FUNCTION hsp_row_balance balance_of_row(const hsp_rank_rows *a, int64_t row,
                                                 hsp_lanes lanes) {
    hsp_row_balance balance = {0, 0, 0};
    for (int part = 0; part < blocks_of_row(a, row); part++) {
        const hsp_slotted_csr *block = &a->blocks[part];
        const int32_t *offsets = offsets_in_block(a, row, part);
        HSP_EACH(entry, offsets[0], offsets[1]) {
            const double value = load_entry(block->entries, entry, a->single);
            if (part == 0 && block->columns[entry] == row) {
                balance.diagonal = value;
            } else {
                balance.others += value;
                balance.other_size += fabs(value);
            }
        }
    }
    const hsp_row_balance whole = {lanes_sum(lanes, balance.diagonal),
                                   lanes_sum(lanes, balance.others),
                                   lanes_sum(lanes, balance.other_size)};
    return whole;
}

/* A lone row fixes its own unknown, as the identity or penalty row of a boundary value does. */
HSP_LOOP_FUNCTION bool is_lone(hsp_row_balance row) {
    return row.other_size < 0x1p-53 * fabs(row.diagonal);
}

/* A hollow row has no diagonal entry to speak of, as a constraint has none. */
HSP_LOOP_FUNCTION bool is_hollow(hsp_row_balance row) {
    return fabs(row.diagonal) <= 1e-10 * row.other_size;
}

/* The kinds of row that a survey tells apart, as bits. */
enum {
    HSP_POSITIVE_ROW = 1,
    HSP_NEGATIVE_ROW = 2,
    HSP_POSITIVE_LONE_ROW = 4,
    HSP_NEGATIVE_LONE_ROW = 8,
    HSP_HOLLOW_ROW = 16,
    HSP_NOT_FINITE_ROW = 32
};

typedef struct survey_traits_arguments {
    hsp_rank_rows a;
    uint64_t seed; /* of the rank's first row */
    bool skips_lone_rows;
    uint64_t *kinds;
    void *balanced; /* 1 in each row whose entries nearly cancel, and else 0 */
    void *noise[2]; /* of variance 1 in the inner product of the rows' sizes */
} survey_traits_arguments;

HSP_LANE_LOOP(survey_traits) {
    const hsp_row_balance row = balance_of_row(&p->a, item, lanes);
    if (lanes.own > 0) {
        return;
    }
    const double size = fabs(row.diagonal) + row.other_size;
    const int by_sign = is_lone(row)
                            ? (row.diagonal > 0 ? HSP_POSITIVE_LONE_ROW : HSP_NEGATIVE_LONE_ROW)
                            : (row.diagonal > 0 ? HSP_POSITIVE_ROW : HSP_NEGATIVE_ROW);
    const int kind = is_hollow(row) ? HSP_HOLLOW_ROW : by_sign;
    atomic_set_bits(p->kinds, isfinite(size) ? kind : HSP_NOT_FINITE_ROW);
    store_element(p->balanced, item, p->a.single, fabs(row.diagonal + row.others) < 0.005 * size);

    const bool skipped = p->skips_lone_rows && is_lone(row);
    const double scale = skipped ? 0 : sqrt(12.0) / sqrt(size > 0 ? size : 1);
    const uint64_t bits = hsp_mix(p->seed + item);
    store_element(p->noise[0], item, p->a.single, scale * ((double)(bits >> 32) * 0x1p-32 - 0.5));
    store_element(p->noise[1], item, p->a.single, scale * ((uint32_t)bits * 0x1p-32 - 0.5));
}

typedef struct solve_lone_rows_arguments {
    hsp_rank_rows a;
    int k; /* packed columns */
    const void *r;
    void *e;
} solve_lone_rows_arguments;

/* The correction e that leaves no residual in the lone rows, and is 0 in the others. */
HSP_LOOP(solve_lone_rows) {
    const hsp_row_balance row = balance_of_row(&p->a, item, lone_lane());
    for (int64_t i = item * p->k; i < (item + 1) * p->k; i++) {
        store_element(p->e, i, p->a.single,
                      is_lone(row) ? load_element(p->r, i, p->a.single) / row.diagonal : 0);
    }
}

typedef struct invert_diagonal_sizes_arguments {
    hsp_rank_rows a;
    void *inverses; /* 0 in hollow rows */
} invert_diagonal_sizes_arguments;

HSP_LOOP(invert_diagonal_sizes) {
    const hsp_row_balance row = balance_of_row(&p->a, item, lone_lane());
    store_element(p->inverses, item, p->a.single, is_hollow(row) ? 0 : 1 / fabs(row.diagonal));
}

typedef struct fill_hollow_rows_arguments {
    hsp_rank_rows a;
    const void *inverses[2]; /* of this rank's rows, and of its ghosts */
    void *filled;
} fill_hollow_rows_arguments;

/* A hollow row i gets the inverse of its entry in the Schur complement: the sum of a_ij^2 / |a_jj|
 * over its other neighbours j. If it has none, that of its size will do. */
HSP_LOOP(fill_hollow_rows) {
    const bool single = p->a.single;
    double inverse = load_element(p->inverses[0], item, single);
    if (inverse == 0) {
        double complement = 0;
        double size = 0;
        for (int part = 0; part < blocks_of_row(&p->a, item); part++) {
            const hsp_slotted_csr *block = &p->a.blocks[part];
            const int32_t *offsets = offsets_in_block(&p->a, item, part);
            for (int32_t entry = offsets[0]; entry < offsets[1]; entry++) {
                const double value = load_entry(block->entries, entry, single);
                complement +=
                    value * load_element(p->inverses[part], block->columns[entry], single) * value;
                size += fabs(value);
            }
        }
        inverse = 1 / (complement > 0 ? complement : size > 0 ? size : 1);
    }
    store_element(p->filled, item, single, inverse);
}

#endif
