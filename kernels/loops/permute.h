/* Carrying a rank's rows, their values and its vectors into another order of those rows. The same
 * permutation applies to its columns, so `places` has the new number of each row and own column. */
#ifndef HSP_LOOPS_PERMUTE_H
#define HSP_LOOPS_PERMUTE_H

#include "kernels/loops/subset.h"

/* The two parts of a split. The subset has no words if there are no remote entries. */
typedef struct hsp_parts {
    hsp_csr local;
    hsp_csr remote;
    hsp_subset remote_rows;
} hsp_parts;

HSP_LOOP_FUNCTION hsp_entry_span remote_entries_of(const hsp_parts *parts, int64_t row) {
    hsp_entry_span span = {0, 0};
    if (parts->remote.entries > 0) {
        span.first = parts->remote.offsets[subset_rank(parts->remote_rows, row)];
        span.end = parts->remote.offsets[subset_rank(parts->remote_rows, row + 1)];
    }
    return span;
}

typedef struct measure_placed_rows_arguments {
    hsp_parts parts;
    const int32_t *places;
    int32_t *order; /* the inverse of the places */
    int32_t *lengths;
} measure_placed_rows_arguments;

HSP_LOOP(measure_placed_rows) {
    const hsp_entry_span remote = remote_entries_of(&p->parts, item);
    p->order[p->places[item]] = (int32_t)item;
    p->lengths[p->places[item]] =
        hsp_csr_length(&p->parts.local, (int32_t)item) + remote.end - remote.first;
}

typedef struct renumber_rows_arguments {
    hsp_parts parts;
    const int32_t *places;
    const int32_t *ghost_places; /* the new number of each ghost, among the ghosts */
    const int64_t *ghosts;       /* their global indices, in that order */
    int32_t lower_ghosts;        /* that belong to lower ranks */
    int64_t first_column;
    const int32_t *offsets;
    int32_t *spare; /* per local entry */
    void *columns;
    bool wide; /* those are int64_t, and not int32_t */
} renumber_rows_arguments;

HSP_LOOP_FUNCTION void store_global_column(const renumber_rows_arguments *p, int64_t at,
                                           int64_t column) {
    if (p->wide) {
        ((int64_t *)p->columns)[at] = column;
    } else {
        ((int32_t *)p->columns)[at] = (int32_t)column;
    }
}

/* Writes a row's global columns. Each finds its place by counting the smaller ones. That would take
 * too long in a long row, which is left for the split to sort. */
HSP_LANE_LOOP(renumber_rows) {
    enum {
        LONGEST_SORTED = 1024
    };
    const hsp_csr *local = &p->parts.local;
    const hsp_entry_span own = {local->offsets[item], local->offsets[item + 1]};
    const hsp_entry_span remote = remote_entries_of(&p->parts, item);
    const int32_t *ghosts = p->parts.remote.columns;
    const int32_t lower = first_at_least(ghosts, remote.first, remote.end, p->lower_ghosts);
    const int64_t start = p->offsets[p->places[item]];
    const bool sorts = own.end - own.first + remote.end - remote.first <= LONGEST_SORTED;
    HSP_EACH(entry, own.first, own.end) {
        p->spare[entry] = p->places[local->columns[entry]];
    }
    lanes_meet(lanes);
    HSP_EACH(entry, own.first, own.end) {
        const int32_t column = p->spare[entry];
        int32_t before = sorts ? 0 : (int32_t)entry - own.first;
        for (int32_t other = sorts ? own.first : own.end; other < own.end; other++) {
            before += p->spare[other] < column;
        }
        store_global_column(p, start + lower - remote.first + before, p->first_column + column);
    }
    HSP_EACH(entry, remote.first, remote.end) {
        const int32_t ghost = p->ghost_places[ghosts[entry]];
        int32_t before = sorts ? 0 : (int32_t)entry - remote.first;
        for (int32_t other = sorts ? remote.first : remote.end; other < remote.end; other++) {
            before += p->ghost_places[ghosts[other]] < ghost;
        }
        store_global_column(p, start + before + (entry < lower ? 0 : own.end - own.first),
                            p->ghosts[ghost]);
    }
}

typedef struct carry_values_arguments {
    hsp_csr given;
    const int32_t *row_map; /* of a remote part; NULL for a local one */
    hsp_csr ordered;
    hsp_subset ordered_rows; /* of a remote part */
    const int32_t *places;
    const int32_t *column_places;
    bool back; /* from the new order to the given one */
    const double *from;
    double *to;
} carry_values_arguments;

/* An item is a row of one part, in the given order. */
HSP_LANE_LOOP(carry_values) {
    const int32_t row =
        p->row_map ? subset_rank(p->ordered_rows, p->places[p->row_map[item]]) : p->places[item];
    HSP_EACH_ENTRY(entry, &p->given, item) {
        const int32_t moved =
            hsp_csr_find(&p->ordered, row, p->column_places[p->given.columns[entry]]);
        p->to[p->back ? entry : moved] = p->from[p->back ? moved : entry];
    }
}

typedef struct carry_table_arguments {
    const int32_t *places;
    int rows_each; /* of the matrix, for a row of the table */
    int width;
    const double *from;
    double *to;
} carry_table_arguments;

HSP_LOOP(carry_table) {
    const int64_t place = p->places[item / p->width * p->rows_each] / p->rows_each;
    p->to[place * p->width + item % p->width] = p->from[item];
}

#endif
