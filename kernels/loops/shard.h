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
HSP_LANE_LOOP(merge_parts) {
    const hsp_csr *local = &p->split.local;
    const hsp_entry_span remote = remote_entries(&p->split, item);
    const int32_t length = hsp_csr_length(local, (int32_t)item);
    int32_t *columns = p->columns + local->offsets[item] + remote.first;
    int32_t lower = 0;
    HSP_EACH(i, 0, remote.end - remote.first) {
        const int64_t ghost = p->split.ghosts[p->split.remote.columns[remote.first + i]];
        const int32_t node = local_index(&p->nodes, ghost / p->node_size);
        lower += node < p->nodes.lower;
        columns[node < p->nodes.lower ? i : i + length] = node;
    }
    lower = (int32_t)lanes_total(lanes, lower);
    HSP_EACH(i, 0, length) {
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

/* An item is a row. Blocks get zeros where it has no entry. */
HSP_LANE_LOOP(merge_values) {
    const hsp_csr *a = &p->a.csr;
    const hsp_csr *local = &p->split.local;
    const hsp_entry_span remote = remote_entries(&p->split, item);
    const int32_t size = p->a.height;
    const int32_t node = (int32_t)item / size;
    const int32_t first = local->offsets[item];
    const int32_t length = hsp_csr_length(local, (int32_t)item);
    const int32_t room = hsp_csr_length(a, node) * size;
    const int64_t area = hsp_block_area(&p->a);
    double *values = p->values + (item - (int64_t)node * size) * size;
    const bool is_whole = length == room; /* and so has its blocks' columns, in their order */
    HSP_EACH(i, 0, is_whole || length + remote.end - remote.first < room ? room : 0) {
        values[(a->offsets[node] + (int32_t)i / size) * area + (int32_t)i % size] =
            is_whole ? local->values[first + i] : 0;
    }
    if (is_whole) {
        return;
    }
    lanes_meet(lanes);
    int32_t block = a->offsets[node];
    HSP_EACH_ENTRY(entry, local, item) {
        const int32_t column = local->columns[entry] + p->nodes.lower * size;
        while ((a->columns[block] + 1) * size <= column) {
            block++;
        }
        values[block * area + (column - a->columns[block] * size)] = local->values[entry];
    }
    HSP_EACH(entry, remote.first, remote.end) {
        const int64_t ghost = p->split.ghosts[p->split.remote.columns[entry]];
        block = hsp_csr_find(a, node, local_index(&p->nodes, ghost / size));
        values[block * area + ghost % size] = p->split.remote.values[entry];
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

/* Where a row of a shard lies in the two parts. Within a node, its own entries are adjacent. */
typedef struct divided_row {
    int32_t node;
    int32_t i; /* within the node */
    hsp_entry_span own;
    hsp_entry_span local;
    hsp_entry_span remote;
} divided_row;

HSP_LOOP_FUNCTION divided_row divide_row(const hsp_bsr *a, const hsp_numbering *columns,
                                         int32_t node, int32_t i, int32_t local_before) {
    const hsp_entry_span own = own_entries(&a->csr, columns, node);
    const int32_t local_length = (own.end - own.first) * a->breadth;
    const int32_t remote_length = hsp_csr_length(&a->csr, node) * a->breadth - local_length;
    const int32_t local = local_before + i * local_length;
    const int32_t remote =
        a->csr.offsets[node] * hsp_block_area(a) - local_before + i * remote_length;
    const divided_row row = {
        node, i, own, {local, local + local_length}, {remote, remote + remote_length}};
    return row;
}

HSP_LOOP_FUNCTION bool is_local_entry(const divided_row *row, int64_t entry) {
    return entry >= row->own.first && entry < row->own.end;
}

/* The place in its part of the first value that a block has in this row. */
HSP_LOOP_FUNCTION int64_t place_in_part(const hsp_bsr *a, const divided_row *row, int64_t entry) {
    if (is_local_entry(row, entry)) {
        return row->local.first + (entry - row->own.first) * a->breadth;
    }
    return entry < row->own.first
               ? row->remote.first + (entry - a->csr.offsets[row->node]) * a->breadth
               : row->remote.end - (a->csr.offsets[row->node + 1] - entry) * a->breadth;
}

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

/* An item is a row, which it writes in both parts. */
HSP_LANE_LOOP(divide_pattern) {
    const int32_t breadth = p->a.breadth;
    const int32_t node = (int32_t)item / p->a.height;
    const divided_row row = divide_row(&p->a, &p->columns, node, (int32_t)item % p->a.height,
                                       p->own_before[node] * hsp_block_area(&p->a));
    HSP_EACH_ENTRY(entry, &p->a.csr, node) {
        const int32_t column = p->a.csr.columns[entry];
        const bool is_local = is_local_entry(&row, entry);
        const int32_t first =
            breadth * (is_local ? column - p->columns.lower
                                : subset_rank(p->used, ghost_index(&p->columns, column)));
        int32_t *columns =
            (is_local ? p->local.columns : p->remote.columns) + place_in_part(&p->a, &row, entry);
        for (int32_t j = 0; j < breadth; j++) {
            columns[j] = first + j;
        }
    }
    p->local.offsets[item + 1] = row.local.end;
    if (subset_has(p->boundary, node)) {
        const int32_t remote_row = subset_rank(p->boundary, node) * p->a.height + row.i;
        p->remote.offsets[remote_row + 1] = row.remote.end;
        p->row_map[remote_row] = (int32_t)item;
    }
}

typedef struct divide_values_arguments {
    hsp_bsr a;
    hsp_numbering columns;
    const int32_t *local_offsets;
    double *local;
    double *remote;
} divide_values_arguments;

/* An item is a row. */
HSP_LANE_LOOP(divide_values) {
    const int64_t breadth = p->a.breadth;
    const int32_t node = (int32_t)item / p->a.height;
    const divided_row row = divide_row(&p->a, &p->columns, node, (int32_t)item % p->a.height,
                                       p->local_offsets[(int64_t)node * p->a.height]);
    HSP_EACH_ENTRY(entry, &p->a.csr, node) {
        const double *from = block_of_entry(&p->a, entry) + row.i * breadth;
        double *to = (is_local_entry(&row, entry) ? p->local : p->remote) +
                     place_in_part(&p->a, &row, entry);
        for (int64_t j = 0; j < breadth; j++) {
            to[j] = from[j];
        }
    }
}

#endif
