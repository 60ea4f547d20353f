/* Loops that make a rank's rows of a shard's transpose. Entries in other ranks' columns go to those
 * ranks. Those that arrive lie on either side of the rank's own, and so all are in the order of
 * their rows. A stable sort by column then gives the new rows, each with ascending columns. */
#ifndef HSP_LOOPS_SHARD_TRANSPOSE_H
#define HSP_LOOPS_SHARD_TRANSPOSE_H

#include "kernels/loops/bsr.h"
#include "kernels/loops/numbering.h"

typedef struct mark_leaving_entries_arguments {
    hsp_csr a;
    hsp_numbering columns;
    int32_t *rows;      /* per entry */
    hsp_subset leaving; /* receives the entries in other ranks' columns */
} mark_leaving_entries_arguments;

HSP_LANE_LOOP(mark_leaving_entries) {
    HSP_EACH_ENTRY(entry, &p->a, item) {
        p->rows[entry] = (int32_t)item;
        if (!is_own(&p->columns, p->a.columns[entry])) {
            subset_add(p->leaving, entry);
        }
    }
}

/* All entries of the list. */
typedef struct hsp_extended_entries {
    int32_t lower;
    int32_t own;
    const int32_t *own_rows;
    const int32_t *own_columns;
    const int64_t *arrived_rows; /* global, as are the next */
    const int64_t *arrived_columns;
} hsp_extended_entries;

typedef struct key_entries_arguments {
    hsp_extended_entries list;
    hsp_numbering columns;
    int64_t *keys;
} key_entries_arguments;

/* An entry that has left gets the column after the last. */
HSP_LOOP(key_entries) {
    const int64_t entry = item - p->list.lower;
    int64_t column = p->columns.own;
    if (entry < 0 || entry >= p->list.own) {
        column = p->list.arrived_columns[entry < 0 ? item : item - p->list.own] - p->columns.first;
    } else if (is_own(&p->columns, p->list.own_columns[entry])) {
        column = p->list.own_columns[entry] - p->columns.lower;
    }
    p->keys[item] = key_with_place((uint32_t)column, item);
}

typedef struct find_row_starts_arguments {
    const int64_t *keys; /* sorted */
    int32_t count;
    int32_t *offsets;
} find_row_starts_arguments;

HSP_LOOP(find_row_starts) {
    p->offsets[item] = first_key_at_least(p->keys, p->count, key_with_place((uint32_t)item, 0));
}

typedef struct transpose_pattern_arguments {
    hsp_extended_entries list;
    const int64_t *keys;
    hsp_numbering rows; /* of the original, which become the columns */
    int32_t *sources;
    int32_t *columns;
} transpose_pattern_arguments;

HSP_LOOP(transpose_pattern) {
    const int32_t place = place_in_key(p->keys[item]);
    const int32_t entry = place - p->list.lower;
    p->sources[item] = place;
    p->columns[item] =
        entry >= 0 && entry < p->list.own
            ? p->rows.lower + p->list.own_rows[entry]
            : local_index(&p->rows, p->list.arrived_rows[entry < 0 ? place : place - p->list.own]);
}

typedef struct transpose_blocks_arguments {
    hsp_bsr original;
    int32_t lower;
    const double *arrived;
    const int32_t *sources;
    double *values;
} transpose_blocks_arguments;

HSP_LANE_LOOP(transpose_blocks) {
    const int64_t area = hsp_block_area(&p->original);
    const int32_t own = p->original.csr.entries;
    const int32_t place = p->sources[item];
    const int32_t entry = place - p->lower;
    const double *block = entry >= 0 && entry < own
                              ? block_of_entry(&p->original, entry)
                              : p->arrived + (entry < 0 ? place : place - own) * area;
    if (area == 1) {
        p->values[item] = *block;
    } else {
        const int32_t height = p->original.height;
        HSP_EACH(i, 0, area) {
            p->values[item * area + i] =
                block[(int32_t)i % height * p->original.breadth + (int32_t)i / height];
        }
    }
}

#endif
