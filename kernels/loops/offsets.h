/* Loops that find the well-filled diagonals in ranges of rows. An entry's offset is its column less
 * its row, and a diagonal is the entries with one offset.
 *
 * A table of all of a range's offsets could grow without bound. So a few rows of the range propose
 * candidates, and then all of its rows count their entries on those. */
#ifndef HSP_LOOPS_OFFSETS_H
#define HSP_LOOPS_OFFSETS_H

#include "kernels/layout/crsd.h"
#include "kernels/loops/csr.h"

enum {
    HSP_CANDIDATES = 2 * HSP_CRSD_DIAGONALS,
    /* A sample is four runs of six rows, so it sees 2, 3 or 6 interleaved unknowns alike. */
    HSP_SAMPLE_RUNS = 4,
    HSP_SAMPLE_RUN = 6,
    HSP_SAMPLE_ROWS = HSP_SAMPLE_RUNS * HSP_SAMPLE_RUN
};

/* Ranges of 2^bits rows. With fewer than the matrix has room for, they are spread over it. */
typedef struct hsp_row_ranges {
    int32_t count;
    int bits;
} hsp_row_ranges;

/* Anywhere in its share of the rows, so as not to fall in step with a grid. */
HSP_LOOP_FUNCTION int32_t start_of_range(const hsp_csr *a, hsp_row_ranges ranges, int64_t number) {
    const int64_t places = (a->rows + ((int64_t)1 << ranges.bits) - 1) >> ranges.bits;
    if (places > ranges.count) {
        const int64_t start = hsp_even_start(places, ranges.count, number);
        const uint64_t share = hsp_even_start(places, ranges.count, number + 1) - start;
        number = start + (int64_t)(hsp_mix(number + 1) % share);
    }
    return (int32_t)(number << ranges.bits);
}

HSP_LOOP_FUNCTION int32_t rows_in_range(const hsp_csr *a, hsp_row_ranges ranges, int32_t start) {
    return HSP_MIN(1 << ranges.bits, a->rows - start);
}

typedef struct hsp_candidate {
    int32_t offset;
    int32_t entry; /* one that lies on it */
    /* Its entries in the low half, and in the high half those with another value than that one. */
    uint64_t counts;
} hsp_candidate;

typedef struct hsp_tally {
    int32_t count;
    hsp_candidate candidates[HSP_CANDIDATES]; /* ascending */
} hsp_tally;

/* A scatter point costs its column and a second visit to y: about three slots. */
HSP_LOOP_FUNCTION bool is_well_filled(hsp_candidate candidate, int32_t rows) {
    return 10 * (int32_t)(candidate.counts & UINT32_MAX) >= 3 * rows;
}

/* Rows that are read side by side, in the order of their offsets. Each lane has its own. */
typedef struct row_sample {
    int total;
    int count;
    int32_t rows[HSP_SAMPLE_ROWS];
    int32_t next[HSP_SAMPLE_ROWS];
    int32_t ends[HSP_SAMPLE_ROWS];
} row_sample;

HSP_LOOP_FUNCTION void sample_rows(const hsp_csr *a, int32_t first, int32_t rows, row_sample *s,
                                   hsp_lanes lanes) {
    const int32_t share = rows / HSP_SAMPLE_RUNS;
    s->total = HSP_MIN(rows, (int)HSP_SAMPLE_ROWS);
    s->count = 0;
    for (int i = lanes.own; i < s->total; i += lanes.count, s->count++) {
        const int run = i / HSP_SAMPLE_RUN;
        int32_t row = first + i;
        if (share > HSP_SAMPLE_RUN) {
            const uint32_t lead = (uint32_t)hsp_mix(first + run + 1) % (share - HSP_SAMPLE_RUN + 1);
            row = first + run * share + (int32_t)lead + i % HSP_SAMPLE_RUN;
        }
        const int32_t length = hsp_csr_length(a, row);
        s->rows[s->count] = row;
        s->next[s->count] = a->offsets[row];
        s->ends[s->count] = a->offsets[row] + (length <= HSP_CANDIDATES ? length : 0);
    }
}

/* Finds the next offset that is not just one row's, or returns false. */
HSP_LOOP_FUNCTION bool next_candidate(const hsp_csr *a, row_sample *s, hsp_candidate *found,
                                      hsp_lanes lanes) {
    int32_t entry = 0;
    for (int seen = 0; 12 * seen < s->total;) {
        int32_t least = INT32_MAX;
        for (int i = 0; i < s->count; i++) {
            if (s->next[i] < s->ends[i]) {
                least = HSP_MIN(least, a->columns[s->next[i]] - s->rows[i]);
            }
        }
        found->offset = (int32_t)lanes_lowest(lanes, least);
        if (found->offset == INT32_MAX) {
            return false;
        }
        seen = entry = 0;
        for (int i = 0; i < s->count; i++) {
            if (s->next[i] < s->ends[i] && a->columns[s->next[i]] - s->rows[i] == found->offset) {
                entry = s->next[i]++;
                seen++;
            }
        }
        seen = (int)lanes_total(lanes, seen);
    }
    found->entry = (int32_t)lanes_highest(lanes, entry);
    return true;
}

typedef struct propose_offsets_arguments {
    hsp_csr a;
    hsp_row_ranges ranges;
    const uint64_t *wanted; /* per range, whether to look at it; NULL for all */
    const int32_t *known;   /* ascending offsets that need no count */
    int32_t known_count;
    hsp_tally *tallies;
} propose_offsets_arguments;

HSP_LANE_LOOP(propose_offsets) {
    hsp_tally *tally = &p->tallies[item];
    int32_t count = 0;
    if (p->wanted == NULL || p->wanted[item]) {
        const int32_t first = start_of_range(&p->a, p->ranges, item);
        row_sample sample;
        sample_rows(&p->a, first, rows_in_range(&p->a, p->ranges, first), &sample, lanes);
        hsp_candidate found = {0, 0, 0};
        while (count < HSP_CANDIDATES && next_candidate(&p->a, &sample, &found, lanes)) {
            const int32_t place = first_at_least(p->known, 0, p->known_count, found.offset);
            if (place == p->known_count || p->known[place] != found.offset) {
                tally->candidates[count++] = found;
            }
        }
    }
    tally->count = count;
}

typedef struct count_offsets_arguments {
    hsp_csr a;
    hsp_row_ranges ranges;
    hsp_tally *tallies;
} count_offsets_arguments;

/* An item is a row of a range, which is merged with the range's candidates. */
HSP_LOOP(count_offsets) {
    hsp_tally *tally = &p->tallies[item >> p->ranges.bits];
    if (tally->count == 0) {
        return;
    }
    const int32_t row = start_of_range(&p->a, p->ranges, item >> p->ranges.bits) +
                        (int32_t)(item & ((1 << p->ranges.bits) - 1));
    const int32_t end = row < p->a.rows ? p->a.offsets[row + 1] : 0;
    int32_t entry = row < p->a.rows ? p->a.offsets[row] : 0;
    for (int32_t i = 0; i < tally->count && entry < end; i++) {
        hsp_candidate *candidate = &tally->candidates[i];
        const int64_t column = (int64_t)row + candidate->offset;
        if (p->a.columns[entry] < column) {
            entry = first_at_least(p->a.columns, entry + 1, end, column);
        }
        if (entry < end && p->a.columns[entry] == column) {
            const uint64_t differs =
                hsp_key_of(p->a.values[entry++]) != hsp_key_of(p->a.values[candidate->entry]);
            atomic_add(&candidate->counts, differs << 32 | 1);
        }
    }
}

#endif
