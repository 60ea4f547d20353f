/* Loops that build crsd.
 *
 * A census of some ranges of rows, its probes, finds the offsets that are common in the matrix.
 * Each segment keeps those that it has entries on. Only a segment that has other entries too looks
 * for diagonals of its own. What is still left goes to the side matrix, as scatter points. */
#ifndef HSP_LOOPS_CRSD_H
#define HSP_LOOPS_CRSD_H

#include "kernels/loops/offsets.h"
#include "kernels/loops/subset.h"

enum {
    HSP_COMMON_WORDS = HSP_CRSD_DIAGONALS / 64 /* of a mask with a bit per common offset */
};

typedef struct hsp_seen_offset {
    int32_t offset;
    int16_t count;
    bool varies;   /* its entries have several values */
    uint64_t bits; /* of one */
} hsp_seen_offset;

typedef struct hsp_probe {
    int32_t entries;
    int32_t count;
    hsp_seen_offset well_filled[HSP_CRSD_DIAGONALS];
} hsp_probe;

typedef struct read_probes_arguments {
    hsp_csr a;
    hsp_row_ranges ranges;
    const hsp_tally *tallies;
    hsp_probe *probes;
} read_probes_arguments;

HSP_LOOP(read_probes) {
    const int32_t first = start_of_range(&p->a, p->ranges, item);
    const int32_t rows = rows_in_range(&p->a, p->ranges, first);
    hsp_probe *probe = &p->probes[item];
    int32_t count = 0;
    for (int32_t i = 0; i < p->tallies[item].count && count < HSP_CRSD_DIAGONALS; i++) {
        const hsp_candidate found = p->tallies[item].candidates[i];
        if (is_well_filled(found, rows)) {
            const hsp_seen_offset seen = {found.offset, (int16_t)found.counts,
                                          found.counts >> 32 != 0,
                                          hsp_key_of(p->a.values[found.entry])};
            probe->well_filled[count++] = seen;
        }
    }
    probe->entries = p->a.offsets[first + rows] - p->a.offsets[first];
    probe->count = count;
}

/* The offsets that many probes found, ascending. A segment keeps a universal one even where it has
 * no entry on it. Such gaps are short, and filling them lets the segments share a pattern. */
typedef struct hsp_common_offsets {
    int count;
    int32_t offsets[HSP_CRSD_DIAGONALS];
    uint64_t bits[HSP_CRSD_DIAGONALS]; /* of one value on each */
    uint64_t universal[HSP_COMMON_WORDS];
    uint64_t varying[HSP_COMMON_WORDS]; /* those that have other values too */
    uint64_t incomplete;                /* 1 if some entry lies on none of them */
} hsp_common_offsets;

HSP_LOOP_FUNCTION bool mask_has(const uint64_t *mask, int bit) {
    return (mask[bit / 64] & bit_of(bit)) != 0;
}

typedef struct survey_offsets_arguments {
    hsp_csr a;
    int segment_bits;
    hsp_common_offsets *common;
    uint64_t constant[HSP_COMMON_WORDS]; /* those that the census saw with one value */
    uint64_t *present;    /* per segment, and zeroed: a mask of the common offsets that it has */
    uint64_t *incomplete; /* and whether it has others */
} survey_offsets_arguments;

/* An item is a row, which is merged with the common offsets, 64 of those at a time. */
HSP_LOOP(survey_offsets) {
    hsp_common_offsets *common = p->common;
    const int64_t segment = item >> p->segment_bits;
    const int32_t end = p->a.offsets[item + 1];
    int32_t entry = p->a.offsets[item];
    int32_t uncommon = end - entry;
    for (int word = 0; word * 64 < common->count; word++) {
        const int last = HSP_MIN(common->count, word * 64 + 64);
        uint64_t present = 0;
        uint64_t varying = 0;
        for (int i = word * 64; i < last && entry < end;) {
            const int32_t offset = p->a.columns[entry] - (int32_t)item;
            const int32_t wanted = common->offsets[i];
            if (offset == wanted) {
                const bool watched = (p->constant[word] & bit_of(i)) != 0;
                varying |=
                    watched && hsp_key_of(p->a.values[entry]) != common->bits[i] ? bit_of(i) : 0;
                present |= bit_of(i);
                uncommon--;
            }
            entry += offset <= wanted;
            i += offset >= wanted;
        }
        atomic_set_bits(&p->present[segment * HSP_COMMON_WORDS + word], present);
        atomic_set_bits(&common->varying[word], varying);
    }
    if (uncommon > 0) {
        atomic_raise(&p->incomplete[segment], 1);
        atomic_raise(&common->incomplete, 1);
    }
}

/* A segment's diagonals, ascending. */
typedef struct hsp_offset_list {
    int32_t count;
    int32_t offsets[HSP_CRSD_DIAGONALS];
} hsp_offset_list;

HSP_LOOP_FUNCTION void insert_offset(hsp_offset_list *list, int32_t offset) {
    int32_t place = list->count++;
    for (; place > 0 && list->offsets[place - 1] > offset; place--) {
        list->offsets[place] = list->offsets[place - 1];
    }
    list->offsets[place] = offset;
}

typedef struct choose_offsets_arguments {
    hsp_csr a;
    hsp_row_ranges segments;
    const hsp_common_offsets *common;
    const uint64_t *present;
    const hsp_tally *tallies; /* of the other offsets; NULL if there are none */
    hsp_offset_list *lists;
} choose_offsets_arguments;

HSP_LOOP(choose_offsets) {
    hsp_offset_list *list = &p->lists[item];
    const uint64_t *present = p->present + item * HSP_COMMON_WORDS;
    int32_t count = 0;
    for (int i = 0; i < p->common->count; i++) {
        if (mask_has(present, i) || mask_has(p->common->universal, i)) {
            list->offsets[count++] = p->common->offsets[i];
        }
    }
    list->count = count;
    const int32_t rows = rows_in_range(&p->a, p->segments, (int32_t)(item << p->segments.bits));
    for (int32_t i = 0; p->tallies != NULL && i < p->tallies[item].count; i++) {
        const hsp_candidate found = p->tallies[item].candidates[i];
        if (is_well_filled(found, rows) && list->count < HSP_CRSD_DIAGONALS) {
            insert_offset(list, found.offset);
        }
    }
}

typedef struct mark_scatter_points_arguments {
    hsp_csr a;
    int segment_bits;
    const uint64_t *incomplete;
    const hsp_offset_list *lists;
    hsp_subset points;
} mark_scatter_points_arguments;

HSP_LOOP(mark_scatter_points) {
    uint64_t points = 0;
    int32_t row = -1;
    int32_t i = 0;
    for (hsp_cursor at = enter_stretch(&p->a, item); at.entry < at.end; next_entry(&p->a, &at)) {
        if (p->incomplete[at.row >> p->segment_bits]) {
            const hsp_offset_list *list = &p->lists[at.row >> p->segment_bits];
            const int32_t offset = p->a.columns[at.entry] - at.row;
            i = at.row == row ? i : 0;
            row = at.row;
            while (i < list->count && list->offsets[i] < offset) {
                i++;
            }
            points |= i == list->count || list->offsets[i] != offset ? bit_of(at.entry) : 0;
        }
    }
    p->points.words[item] = points;
}

typedef struct mark_segment_runs_arguments {
    const hsp_offset_list *lists;
    hsp_subset runs; /* the first of each run of segments with the same diagonals */
} mark_segment_runs_arguments;

HSP_LOOP(mark_segment_runs) {
    const hsp_offset_list *list = &p->lists[item];
    bool same = item > 0 && list[-1].count == list->count;
    for (int32_t i = 0; same && i < list->count; i++) {
        same = list[-1].offsets[i] == list->offsets[i];
    }
    if (!same) {
        subset_add(p->runs, item);
    }
}

typedef struct list_run_offsets_arguments {
    const hsp_offset_list *lists;
    const int32_t *run_starts;
    hsp_offset_list *result;
} list_run_offsets_arguments;

HSP_LOOP(list_run_offsets) {
    const hsp_offset_list *list = &p->lists[p->run_starts[item]];
    p->result[item].count = list->count;
    for (int32_t i = 0; i < list->count; i++) {
        p->result[item].offsets[i] = list->offsets[i];
    }
}

typedef struct place_diagonals_arguments {
    hsp_csr a;
    hsp_crsd layout;
    hsp_subset scatter_points;
    int32_t first_scatter_slot;
    int32_t *slots;
    void *masks;
} place_diagonals_arguments;

/* Gives each entry of a row its slot, and the row its mask of constant diagonals. */
HSP_LANE_LOOP(place_diagonals) {
    const int bits = p->layout.segment_bits;
    const int32_t t = (int32_t)item & ((1 << bits) - 1);
    const hsp_segment segment = p->layout.segments[item >> bits];
    const hsp_pattern pattern = p->layout.patterns[segment.pattern];
    const hsp_diagonal *d = p->layout.diagonals + pattern.first;
    const hsp_diagonal *last = d + pattern.count;
    uint32_t mask = 0;
    HSP_EACH_ENTRY(entry, &p->a, item) {
        const int32_t offset = p->a.columns[entry] - (int32_t)item;
        if (last - d > lanes.count && d[lanes.count].offset <= offset) { /* as in most rows */
            d += lanes.count;
        }
        while (d < last && d->offset < offset) {
            d++;
        }
        if (d == last || d->offset != offset) {
            p->slots[entry] = p->first_scatter_slot + subset_rank(p->scatter_points, entry);
        } else if (d->kind == HSP_DIAGONAL_CONSTANT) {
            mask |= 1U << d->place;
            p->slots[entry] = d->place;
        } else {
            const int32_t owner = d->kind == HSP_DIAGONAL_MIRRORED ? t + offset : t;
            p->slots[entry] = segment.slot + HSP_CRSD_SLOT(owner, d->place, pattern.stored, bits);
        }
    }
    mask = (uint32_t)lanes_union(lanes, mask);
    if (p->layout.mask_bytes == 1) {
        ((uint8_t *)p->masks)[item] = (uint8_t)mask;
    } else if (p->layout.mask_bytes == 4) {
        ((uint32_t *)p->masks)[item] = mask;
    }
}

#endif
