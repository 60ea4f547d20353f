/* Loops that take a rank's rows from a split to a shard, and back. */
#ifndef HSP_LOOPS_SHARD_H
#define HSP_LOOPS_SHARD_H

#include "kernels/loops/bsr.h"
#include "kernels/loops/numbering.h"
#include "kernels/loops/rows.h"

/* A row's entries in the remote part. For a row that has none, they tell how many lie before it. */
HSP_LOOP_FUNCTION hsp_entry_span remote_entries(const hsp_rank_rows *split, int64_t row) {
    hsp_entry_span span = {0, 0};
    if (split->boundary.count > 0) {
        const int32_t *offsets = offsets_in_block(split, row, 1);
        span.first = offsets[0];
        span.end = subset_has(split->boundary, row) ? offsets[1] : span.first;
    }
    return span;
}

typedef struct merge_parts_arguments {
    hsp_rank_rows split;
    const int32_t *ghosts; /* the shard's unknown for each remote column */
    int32_t lower;         /* its first own node */
    int node_size;
    int32_t *offsets;
    int32_t *columns;
} merge_parts_arguments;

/* Lists the node of each entry in a row, in the order of their global columns. */
HSP_LANE_LOOP(merge_parts) {
    const hsp_slotted_csr *local = &p->split.blocks[0];
    const hsp_entry_span remote = remote_entries(&p->split, item);
    const int32_t first = local->offsets[item];
    const int32_t length = local->offsets[item + 1] - first;
    int32_t *columns = p->columns + first + remote.first;
    int32_t lower = 0;
    HSP_EACH(i, 0, remote.end - remote.first) {
        const int32_t node = p->ghosts[p->split.blocks[1].columns[remote.first + i]] / p->node_size;
        lower += node < p->lower;
        columns[node < p->lower ? i : i + length] = node;
    }
    lower = (int32_t)lanes_total(lanes, lower);
    HSP_EACH(i, 0, length) {
        const int32_t column = local->columns[first + i];
        columns[lower + i] = p->lower + (p->node_size > 1 ? column / p->node_size : column);
    }
    p->offsets[item + 1] = first + length + remote.end;
}

typedef struct read_entries_arguments {
    hsp_slotted_values entries;
    bool single;
    int32_t first;
    double *values;
} read_entries_arguments;

HSP_LOOP(read_entries) {
    p->values[item] = load_entry(p->entries, p->first + item, p->single);
}

typedef struct merge_values_arguments {
    hsp_rank_rows split;
    const int32_t *ghosts;
    int32_t lower;
    hsp_bsr a;      /* a slab */
    double *values; /* of a */
} merge_values_arguments;

/* Blocks get zeros where the row has no entry. A constant size spares the divisions. */
HSP_LOOP_FUNCTION void merge_row(const merge_values_arguments *p, int32_t item, hsp_lanes lanes,
                                 int32_t size) {
    const hsp_csr *a = &p->a.csr;
    const hsp_slotted_csr *local = &p->split.blocks[0];
    const int32_t node = item / size;
    const int32_t row = p->a.start.row * size + item;
    const hsp_entry_span remote = remote_entries(&p->split, row);
    const int32_t first = local->offsets[row];
    const int32_t length = local->offsets[row + 1] - first;
    const int32_t room = hsp_csr_length(a, node) * size;
    const int64_t area = (int64_t)size * size;
    int32_t block = a->offsets[node];
    double *values = p->values + (int64_t)(item % size) * size;
    const bool is_whole = length == room; /* and so has its blocks' columns, in their order */
    HSP_EACH(i, 0, is_whole || length + remote.end - remote.first < room ? room : 0) {
        values[(block - p->a.start.entry + (int32_t)i / size) * area + (int32_t)i % size] =
            is_whole ? load_entry(local->entries, first + i, p->split.single) : 0;
    }
    if (is_whole) {
        return;
    }
    lanes_meet(lanes);
    HSP_EACH(entry, first, first + length) {
        const int32_t column = local->columns[entry] + p->lower * size;
        while (a->columns[block] < column / size) {
            block++;
        }
        values[hsp_block_place(&p->a, block) + column % size] =
            load_entry(local->entries, entry, p->split.single);
    }
    HSP_EACH(entry, remote.first, remote.end) {
        const int32_t column = p->ghosts[p->split.blocks[1].columns[entry]];
        values[hsp_block_place(&p->a, hsp_csr_find(a, node, column / size)) + column % size] =
            load_entry(p->split.blocks[1].entries, entry, p->split.single);
    }
}

/* An item is a row of the slab. */
HSP_LANE_LOOP(merge_values) {
    if (p->a.height == 1) {
        merge_row(p, (int32_t)item, lanes, 1);
    } else if (p->a.height == 3) {
        merge_row(p, (int32_t)item, lanes, 3);
    } else {
        merge_row(p, (int32_t)item, lanes, p->a.height);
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

/* Where a row of a shard lies in the two parts. Its own entries are adjacent. */
typedef struct divided_row {
    hsp_entry_span all;
    hsp_entry_span own;
    int32_t local; /* its first entry there */
    int32_t remote;
} divided_row;

HSP_LOOP_FUNCTION divided_row divide_row(const hsp_csr *a, const hsp_numbering *columns,
                                         const int32_t *local_offsets, int64_t row) {
    const divided_row divided = {{a->offsets[row], a->offsets[row + 1]},
                                 own_entries(a, columns, row),
                                 local_offsets[row],
                                 a->offsets[row] - local_offsets[row]};
    return divided;
}

/* The entry of the remote part that one outside the own columns becomes. */
HSP_LOOP_FUNCTION int64_t remote_entry(const divided_row *row, int64_t entry) {
    const int32_t passed = entry < row->own.first ? 0 : row->own.end - row->own.first;
    return row->remote + (entry - row->all.first) - passed;
}

typedef struct divide_pattern_arguments {
    hsp_csr a;
    hsp_numbering columns;
    hsp_subset boundary;
    hsp_subset used;
    const int32_t *local_offsets;
    int32_t *local_columns;
    int32_t *remote_offsets; /* whose first is already 0 */
    int32_t *remote_columns;
    int32_t *row_map;
} divide_pattern_arguments;

/* An item is a row, which it writes in both parts. */
HSP_LANE_LOOP(divide_pattern) {
    const divided_row row = divide_row(&p->a, &p->columns, p->local_offsets, item);
    HSP_EACH(entry, row.all.first, row.all.end) {
        const int32_t column = p->a.columns[entry];
        if (is_own(&p->columns, column)) {
            p->local_columns[row.local + (entry - row.own.first)] = column - p->columns.lower;
        } else {
            p->remote_columns[remote_entry(&row, entry)] =
                subset_rank(p->used, ghost_index(&p->columns, column));
        }
    }
    if (subset_has(p->boundary, item)) {
        const int32_t remote_row = subset_rank(p->boundary, item);
        p->remote_offsets[remote_row + 1] = (int32_t)remote_entry(&row, row.all.end);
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

HSP_LOOP_FUNCTION void copy_blocks(const hsp_bsr *a, int32_t first, int32_t end, double *to,
                                   int64_t entry_there, hsp_lanes lanes) {
    const int64_t area = hsp_block_area(a);
    HSP_EACH(i, 0, (end - first) * area) {
        to[entry_there * area + i] = block_of_entry(a, first)[i];
    }
}

HSP_LANE_LOOP(divide_values) {
    const divided_row row = divide_row(&p->a.csr, &p->columns, p->local_offsets, item);
    copy_blocks(&p->a, row.all.first, row.own.first, p->remote, row.remote, lanes);
    copy_blocks(&p->a, row.own.first, row.own.end, p->local, row.local, lanes);
    copy_blocks(&p->a, row.own.end, row.all.end, p->remote, remote_entry(&row, row.own.end), lanes);
}

#endif
