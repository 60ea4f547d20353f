/* Loops that take a rank's rows from a split to a shard, and back. */
#ifndef HSP_LOOPS_SHARD_H
#define HSP_LOOPS_SHARD_H

#include "kernels/loops/bsr.h"
#include "kernels/loops/numbering.h"

/* The two parts of a split. */
typedef struct hsp_split_rows {
    hsp_csr local;
    hsp_csr remote;
    hsp_subset boundary;   /* the rows that the remote part has */
    const int64_t *ghosts; /* the global index of each of its columns */
} hsp_split_rows;

/* A row's entries in the remote part. For a row that has none, they tell how many lie before it. */
HSP_LOOP_FUNCTION hsp_entry_span remote_entries(const hsp_split_rows *split, int64_t row) {
    hsp_entry_span span = {0, 0};
    if (split->boundary.count > 0) {
        const int32_t rank = subset_rank(split->boundary, row);
        span.first = split->remote.offsets[rank];
        span.end = subset_has(split->boundary, row) ? split->remote.offsets[rank + 1] : span.first;
    }
    return span;
}

typedef struct merge_parts_arguments {
    hsp_split_rows split;
    hsp_numbering nodes;
    int node_size;
    int32_t *offsets;
    int32_t *columns;
} merge_parts_arguments;

/* Lists the node of each entry in a row, in the order of their global columns. */
HSP_LOOP(merge_parts) {
    const hsp_csr *local = &p->split.local;
    const hsp_entry_span remote = remote_entries(&p->split, item);
    const int32_t length = hsp_csr_length(local, (int32_t)item);
    int32_t *columns = p->columns + local->offsets[item] + remote.first;
    int32_t lower = 0;
    for (int32_t i = 0; i < remote.end - remote.first; i++) {
        const int64_t ghost = p->split.ghosts[p->split.remote.columns[remote.first + i]];
        const int32_t node = local_index(&p->nodes, ghost / p->node_size);
        lower += node < p->nodes.lower;
        columns[node < p->nodes.lower ? i : i + length] = node;
    }
    for (int32_t i = 0; i < length; i++) {
        const int32_t column = local->columns[local->offsets[item] + i];
        columns[lower + i] = p->nodes.lower + (p->node_size > 1 ? column / p->node_size : column);
    }
    p->offsets[item + 1] = local->offsets[item + 1] + remote.end;
}

typedef struct merge_values_arguments {
    hsp_split_rows split;
    hsp_numbering nodes;
    hsp_bsr a;
    double *values; /* of a */
} merge_values_arguments;

/* An item is a node. Its blocks get zeros where its rows have no entry. */
HSP_LOOP(merge_values) {
    const hsp_csr *a = &p->a.csr;
    const hsp_csr *local = &p->split.local;
    const int size = p->a.height;
    const int64_t area = hsp_block_area(&p->a);
    for (int64_t i = a->offsets[item] * area; size > 1 && i < a->offsets[item + 1] * area; i++) {
        p->values[i] = 0;
    }
    for (int64_t i = 0; i < size; i++) {
        const int64_t row = item * size + i;
        int32_t block = a->offsets[item];
        for (int32_t entry = local->offsets[row]; entry < local->offsets[row + 1]; entry++) {
            const int32_t column = local->columns[entry] + p->nodes.lower * size;
            while ((a->columns[block] + 1) * size <= column) {
                block++;
            }
            p->values[block * area + i * size + (column - a->columns[block] * size)] =
                local->values[entry];
        }
        const hsp_entry_span remote = remote_entries(&p->split, row);
        for (int32_t entry = remote.first; entry < remote.end; entry++) {
            const int64_t ghost = p->split.ghosts[p->split.remote.columns[entry]];
            block = hsp_csr_find(a, (int32_t)item, local_index(&p->nodes, ghost / size));
            p->values[block * area + i * size + ghost % size] = p->split.remote.values[entry];
        }
    }
}

typedef struct count_own_entries_arguments {
    hsp_csr a;
    hsp_numbering columns;
    int32_t *counts;
    hsp_subset boundary; /* receives the rows that have others too */
    hsp_subset used;     /* and the ghosts that those are in */
} count_own_entries_arguments;

HSP_LOOP(count_own_entries) {
    const hsp_entry_span own = own_entries(&p->a, &p->columns, item);
    p->counts[item] = own.end - own.first;
    if (p->counts[item] == hsp_csr_length(&p->a, (int32_t)item)) {
        return;
    }
    subset_add(p->boundary, item);
    for (int32_t entry = p->a.offsets[item]; entry < p->a.offsets[item + 1]; entry++) {
        if (entry < own.first || entry >= own.end) {
            subset_add(p->used, ghost_index(&p->columns, p->a.columns[entry]));
        }
    }
}

typedef struct hsp_pattern_arrays {
    int32_t *offsets; /* whose first is already 0 */
    int32_t *columns;
} hsp_pattern_arrays;

typedef struct divide_pattern_arguments {
    hsp_bsr a;
    hsp_numbering columns;
    const int32_t *own_before; /* each row, in blocks */
    hsp_subset boundary;
    hsp_subset used;
    hsp_pattern_arrays local;
    hsp_pattern_arrays remote;
    int32_t *row_map;
} divide_pattern_arguments;

/* An item is a node, whose rows it writes in both parts. */
HSP_LOOP(divide_pattern) {
    const hsp_csr *a = &p->a.csr;
    const int breadth = p->a.breadth;
    const hsp_entry_span own = own_entries(a, &p->columns, item);
    int32_t local = p->own_before[item] * hsp_block_area(&p->a);
    int32_t remote = a->offsets[item] * hsp_block_area(&p->a) - local;
    for (int i = 0; i < p->a.height; i++) {
        const int32_t row = (int32_t)item * p->a.height + i;
        for (int32_t entry = a->offsets[item]; entry < a->offsets[item + 1]; entry++) {
            const int32_t column = a->columns[entry];
            if (entry >= own.first && entry < own.end) {
                for (int j = 0; j < breadth; j++) {
                    p->local.columns[local++] = (column - p->columns.lower) * breadth + j;
                }
            } else {
                const int32_t ghost = subset_rank(p->used, ghost_index(&p->columns, column));
                for (int j = 0; j < breadth; j++) {
                    p->remote.columns[remote++] = ghost * breadth + j;
                }
            }
        }
        p->local.offsets[row + 1] = local;
        if (subset_has(p->boundary, item)) {
            const int32_t remote_row = subset_rank(p->boundary, item) * p->a.height + i;
            p->remote.offsets[remote_row + 1] = remote;
            p->row_map[remote_row] = row;
        }
    }
}

typedef struct divide_values_arguments {
    hsp_bsr a;
    hsp_numbering columns;
    const int32_t *local_offsets;
    double *local;
    double *remote;
} divide_values_arguments;

HSP_LOOP(divide_values) {
    const hsp_csr *a = &p->a.csr;
    const int64_t breadth = p->a.breadth;
    const hsp_entry_span own = own_entries(a, &p->columns, item);
    const int32_t before = p->local_offsets[item * p->a.height];
    double *local = p->local + before;
    double *remote = p->remote + (a->offsets[item] * hsp_block_area(&p->a) - before);
    for (int i = 0; i < p->a.height; i++) {
        for (int32_t entry = a->offsets[item]; entry < a->offsets[item + 1]; entry++) {
            const double *from = block_of_entry(&p->a, entry) + i * breadth;
            const bool is_local = entry >= own.first && entry < own.end;
            for (int j = 0; j < breadth; j++) {
                (is_local ? local : remote)[j] = from[j];
            }
            local += is_local ? breadth : 0;
            remote += is_local ? 0 : breadth;
        }
    }
}

#endif
