/* Loops that turn a caller's CSR arrays into ours: they check the indices, number the columns
 * locally, sort each row, and add up the entries that were given more than once.
 *
 * Here a rank's own columns count from 0 and its ghosts follow them, as unsigned numbers. */
#ifndef HSP_LOOPS_ASSEMBLY_H
#define HSP_LOOPS_ASSEMBLY_H

#include "kernels/loops/subset.h"

/* An array of the caller's offsets or columns. */
typedef struct hsp_indices {
    const void *array;
    bool wide; /* they are int64_t, and not int32_t */
    int base;  /* what they count from */
} hsp_indices;

HSP_LOOP_FUNCTION int64_t load_index(hsp_indices indices, int64_t i) {
    const int64_t given =
        indices.wide ? ((const int64_t *)indices.array)[i] : ((const int32_t *)indices.array)[i];
    return (int64_t)((uint64_t)given - indices.base);
}

typedef struct hsp_offset_check {
    int64_t first;
    int64_t last;
    hsp_range falls; /* the rows that end before they begin */
} hsp_offset_check;

typedef struct read_offsets_arguments {
    hsp_indices given;
    int32_t rows;
    int32_t *offsets;
    hsp_offset_check *check; /* zeroed */
} read_offsets_arguments;

HSP_LOOP(read_offsets) {
    const int64_t offset = load_index(p->given, item);
    p->offsets[item] = (int32_t)offset;
    if (item == 0) {
        p->check->first = offset;
    }
    if (item == p->rows) {
        p->check->last = offset;
    } else if (load_index(p->given, item + 1) < offset) {
        hsp_range_add(&p->check->falls, item);
    }
}

typedef struct hsp_column_check {
    hsp_range strays;    /* the entries outside the matrix, each as its row << 32 | its index */
    uint64_t disordered; /* 1 if the columns of some row do not ascend */
} hsp_column_check;

typedef struct read_columns_arguments {
    hsp_csr a; /* without its columns so far */
    hsp_indices given;
    int64_t first_column;
    int64_t global_columns;
    int32_t *columns; /* those of the remote entries are left for later */
    hsp_subset remote;
    hsp_column_check *check; /* zeroed */
} read_columns_arguments;

HSP_LANE_LOOP(read_columns) {
    const hsp_csr a = p->a;
    const hsp_indices given = p->given;
    uint64_t remote = 0;
    bool disordered = false;
    for (hsp_cursor at = share_stretch(&a, item, lanes); at.entry < at.end;
         skip_entries(&a, &at, lanes.count)) {
        const int64_t column = load_index(given, at.entry);
        const uint64_t local = (uint64_t)column - p->first_column;
        disordered |= at.entry + 1 < at.row_end && load_index(given, at.entry + 1) <= column;
        p->columns[at.entry] = (int32_t)local;
        if (local >= (uint64_t)a.width) {
            remote |= bit_of(at.entry);
            if (column < 0 || column >= p->global_columns) {
                hsp_range_add(&p->check->strays, (uint64_t)at.row << 32 | at.entry);
            }
        }
    }
    p->remote.words[item] = lanes_union(lanes, remote);
    atomic_raise(&p->check->disordered, disordered);
}

typedef struct list_remote_columns_arguments {
    hsp_indices given;
    const int32_t *remote; /* entries */
    int64_t *columns;
} list_remote_columns_arguments;

HSP_LOOP(list_remote_columns) {
    p->columns[item] = load_index(p->given, p->remote[item]);
}

typedef struct mark_distinct_keys_arguments {
    const int64_t *keys; /* sorted */
    hsp_subset distinct;
} mark_distinct_keys_arguments;

HSP_LOOP(mark_distinct_keys) {
    if (item == 0 || p->keys[item] != p->keys[item - 1]) {
        subset_add(p->distinct, item);
    }
}

typedef struct list_distinct_keys_arguments {
    const int64_t *keys;
    hsp_subset distinct;
    int64_t *list;
} list_distinct_keys_arguments;

HSP_LOOP(list_distinct_keys) {
    if (subset_has(p->distinct, item)) {
        p->list[subset_rank(p->distinct, item)] = p->keys[item];
    }
}

typedef struct number_ghosts_arguments {
    hsp_indices given;
    const int32_t *remote; /* entries */
    const int64_t *ghosts;
    int32_t ghost_count;
    uint32_t width;
    int32_t *columns;
} number_ghosts_arguments;

HSP_LOOP(number_ghosts) {
    const int32_t entry = p->remote[item];
    const int32_t ghost =
        first_key_at_least(p->ghosts, p->ghost_count, load_index(p->given, entry));
    p->columns[entry] = (int32_t)(p->width + ghost);
}

typedef struct key_columns_arguments {
    const int32_t *columns;
    int64_t *keys;
} key_columns_arguments;

HSP_LOOP(key_columns) {
    p->keys[item] = key_with_place(p->columns[item], item);
}

typedef struct mark_duplicates_arguments {
    hsp_csr a;
    const int64_t *keys;   /* sorted in each row */
    hsp_subset duplicates; /* the keys that have the column of the one before */
} mark_duplicates_arguments;

HSP_LOOP(mark_duplicates) {
    uint64_t duplicates = 0;
    for (hsp_cursor at = enter_stretch(&p->a, item); at.entry < at.end; next_entry(&p->a, &at)) {
        if (at.entry > p->a.offsets[at.row] &&
            (p->keys[at.entry] ^ p->keys[at.entry - 1]) >> HSP_PLACE_BITS == 0) {
            duplicates |= bit_of(at.entry);
        }
    }
    p->duplicates.words[item] = duplicates;
}

typedef struct merge_duplicates_arguments {
    const int64_t *keys;
    hsp_subset duplicates;
    uint32_t width;
    int32_t *sources;
    int32_t *columns;
    hsp_subset remote;
} merge_duplicates_arguments;

HSP_LOOP(merge_duplicates) {
    const uint32_t column = (uint32_t)(p->keys[item] >> HSP_PLACE_BITS);
    p->sources[item] = place_in_key(p->keys[item]);
    if (!subset_has(p->duplicates, item)) {
        const int64_t entry = item - subset_rank(p->duplicates, item);
        p->columns[entry] = (int32_t)column;
        if (column >= p->width) {
            subset_add(p->remote, entry);
        }
    }
}

/* How the caller's values become the entries of sorted rows. */
typedef struct hsp_assembly {
    const int32_t *sources; /* the given entries, in sorted order; NULL if that is theirs */
    hsp_subset duplicates;  /* of the sources: those that are added to the one before */
} hsp_assembly;

typedef struct assemble_values_arguments {
    hsp_assembly assembly;
    const void *given;
    bool single; /* they are floats */
    double *values;
} assemble_values_arguments;

/* An item is a given entry. The first of several for one place adds them up, in the order given. */
HSP_LOOP(assemble_values) {
    const int32_t *sources = p->assembly.sources;
    const hsp_subset duplicates = p->assembly.duplicates;
    if (sources == NULL) {
        p->values[item] = load_element(p->given, item, p->single);
    } else if (!subset_has(duplicates, item)) {
        double sum = load_element(p->given, sources[item], p->single);
        for (int64_t next = item + 1; subset_has(duplicates, next); next++) {
            sum += load_element(p->given, sources[next], p->single);
        }
        p->values[item - subset_rank(duplicates, item)] = sum;
    }
}

#endif
