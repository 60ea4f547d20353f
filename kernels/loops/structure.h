/* Loops that find out what a matrix is like: its rows' lengths, its symmetry and its nodes. */
#ifndef HSP_LOOPS_STRUCTURE_H
#define HSP_LOOPS_STRUCTURE_H

#include "kernels/layout/csr_binned.h"
#include "kernels/loops/subset.h"

enum {
    HSP_NODE_SAMPLES = 4096,
    HSP_GATHER_PROBES = 32,
    HSP_GATHER_LENGTH = 2048, /* entries in a probe */
    HSP_GATHER_CACHE = 1024   /* sectors of x in the cache that a probe simulates */
};

typedef struct hsp_pattern_counts {
    uint64_t longest_row;
    uint64_t empty_rows;
    uint64_t squared_lengths;
    uint64_t spans;
    uint64_t in_short_rows; /* entries, by the bins of csr-binned */
    uint64_t in_long_rows;
    uint64_t sampled_entries;
    uint64_t sampled_node_entries; /* of those, the ones in the first row of a node */
    uint64_t sampled_misses;
} hsp_pattern_counts;

typedef struct measure_rows_arguments {
    hsp_csr a;
    int64_t ranges;
    hsp_pattern_counts *counts; /* zeroed */
} measure_rows_arguments;

/* An item is a range of rows, so that few items add to the totals. */
HSP_LOOP(measure_rows) {
    const int32_t end = (int32_t)hsp_even_start(p->a.rows, p->ranges, item + 1);
    hsp_pattern_counts mine = {0, 0, 0, 0, 0, 0, 0, 0, 0};
    for (int32_t row = (int32_t)hsp_even_start(p->a.rows, p->ranges, item); row < end; row++) {
        const uint64_t length = hsp_csr_length(&p->a, row);
        const int32_t *columns = p->a.columns + p->a.offsets[row];
        mine.longest_row = HSP_MAX(mine.longest_row, length);
        mine.empty_rows += length == 0;
        mine.squared_lengths += length * length;
        mine.spans += length > 0 ? columns[length - 1] - columns[0] : 0;
        mine.in_short_rows += length <= HSP_BINNED_SHORT ? length : 0;
        mine.in_long_rows += length > HSP_BINNED_LONG ? length : 0;
    }
    atomic_raise(&p->counts->longest_row, mine.longest_row);
    atomic_add(&p->counts->empty_rows, mine.empty_rows);
    atomic_add(&p->counts->squared_lengths, mine.squared_lengths);
    atomic_add(&p->counts->spans, mine.spans);
    atomic_add(&p->counts->in_short_rows, mine.in_short_rows);
    atomic_add(&p->counts->in_long_rows, mine.in_long_rows);
}

typedef struct sample_nodes_arguments {
    hsp_csr a;
    hsp_pattern_counts *counts;
} sample_nodes_arguments;

HSP_LOOP(sample_nodes) {
    const int32_t row = (int32_t)(hsp_mix(item + 1) % p->a.rows);
    const int32_t length = hsp_csr_length(&p->a, row);
    atomic_add(&p->counts->sampled_entries, length);
    atomic_add(&p->counts->sampled_node_entries, hsp_csr_row_repeats(&p->a, row) ? 0 : length);
}

typedef struct sample_gathers_arguments {
    hsp_csr a;
    size_t element_size;
    hsp_pattern_counts *counts;
} sample_gathers_arguments;

/* Reads x for some consecutive entries through a directly mapped cache, and counts the misses. */
HSP_LOOP(sample_gathers) {
    const int32_t length = HSP_MIN(p->a.entries, (int32_t)HSP_GATHER_LENGTH);
    const int32_t *columns = p->a.columns + hsp_mix(item + 1) % (p->a.entries - length + 1);
    uint32_t cache[HSP_GATHER_CACHE] = {0};
    int misses = 0;
    /* A batch's loads fly together. The last repeats its last entry, which is then a hit. */
    enum {
        BATCH = 16
    };
    for (int32_t first = 0; first < length; first += BATCH) {
        uint32_t sectors[BATCH];
        uint32_t held[BATCH];
        HSP_UNROLLED
        for (int32_t i = 0; i < BATCH; i++) {
            sectors[i] =
                (uint32_t)(columns[HSP_MIN(first + i, length - 1)] * p->element_size / 32) + 1;
        }
        HSP_UNROLLED
        for (int32_t i = 0; i < BATCH; i++) {
            uint32_t *line = &cache[hsp_mix(sectors[i]) % HSP_GATHER_CACHE];
            held[i] = *line;
            *line = sectors[i];
        }
        HSP_UNROLLED
        for (int32_t i = 0; i < BATCH; i++) {
            misses += held[i] != sectors[i];
        }
    }
    atomic_add(&p->counts->sampled_misses, misses);
}

/* If every entry below the diagonal has its mirror, and the two triangles have equally many
 * entries, then every entry above it has one too. */
enum {
    HSP_SURPLUS_PARTS = 32
};

typedef struct hsp_symmetry_check {
    uint64_t failed;
    /* Entries above less those below, in parts that lie a cache line apart, since all items add. */
    struct {
        uint64_t padding[7];
        uint64_t entries;
    } surplus[HSP_SURPLUS_PARTS];
} hsp_symmetry_check;

typedef struct check_symmetry_arguments {
    hsp_csr a;
    hsp_symmetry_check *check; /* zeroed */
} check_symmetry_arguments;

HSP_LANE_LOOP(check_symmetry) {
    const hsp_csr *a = &p->a;
    if (lanes_any(lanes, atomic_peek(&p->check->failed) != 0)) {
        return;
    }
    int64_t surplus = 0;
    bool failed = false;
    for (hsp_cursor at = share_stretch(a, item, lanes); at.entry < at.end;
         skip_entries(a, &at, lanes.count)) {
        const int32_t column = a->columns[at.entry];
        surplus += (column > at.row) - (column < at.row);
        if (column < at.row) {
            const int32_t mirror = hsp_csr_find(a, column, at.row);
            failed |=
                mirror < 0 || hsp_key_of(a->values[mirror]) != hsp_key_of(a->values[at.entry]);
        }
    }
    atomic_raise(&p->check->failed, failed);
    surplus = lanes_total(lanes, surplus);
    if (lanes.own == 0) {
        atomic_add(&p->check->surplus[item / 32 % HSP_SURPLUS_PARTS].entries, surplus);
    }
}

typedef struct mark_new_patterns_arguments {
    hsp_csr a;
    hsp_subset rows;
} mark_new_patterns_arguments;

HSP_LOOP(mark_new_patterns) {
    if (!hsp_csr_row_repeats(&p->a, (int32_t)item)) {
        subset_add(p->rows, item);
    }
}

enum {
    HSP_LARGEST_NODE = 8,
    HSP_COUNTED_ROWS = 512 /* by an item */
};

typedef struct count_repeats_arguments {
    hsp_subset runs; /* the first row of each run of rows with one pattern */
    int64_t first_row;
    uint64_t *repeats; /* by size; zeroed */
} count_repeats_arguments;

/* For nodes of each size, aligned to the global rows: counts the rows after a node's first that
 * repeat the pattern. A rank's first row is taken to. An item is a size and a range of rows. */
HSP_LOOP(count_repeats) {
    const int size = (int)(item % HSP_LARGEST_NODE) + 1;
    const int64_t first = item / HSP_LARGEST_NODE * HSP_COUNTED_ROWS;
    const int64_t end = HSP_MIN(first + HSP_COUNTED_ROWS, (int64_t)p->runs.universe);
    const uint32_t lead = (uint32_t)((p->first_row + first) % size);
    int repeats = 0;
    for (int64_t word = first; word < end; word += 64) {
        for (uint64_t left = ~p->runs.words[word / 64] | (word == 0); left != 0; left &= left - 1) {
            const int64_t row = word + lowest_bit(left);
            repeats += row < end && (lead + (uint32_t)(row - first)) % size != 0;
        }
    }
    atomic_add(&p->repeats[size], repeats);
}

typedef struct mark_nodes_arguments {
    hsp_csr a;
    hsp_subset runs;
    const int32_t *run_starts;
    int32_t most_rows;
    int32_t most_entries;
    hsp_subset nodes;
} mark_nodes_arguments;

HSP_LOOP(mark_nodes) {
    const int32_t length = HSP_MAX(hsp_csr_length(&p->a, (int32_t)item), 1);
    const int32_t size = HSP_MAX(HSP_MIN(p->most_entries / length, p->most_rows), 1);
    if ((item - p->run_starts[subset_rank(p->runs, item + 1) - 1]) % size == 0) {
        subset_add(p->nodes, item);
    }
}

#endif
