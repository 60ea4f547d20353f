/* The loops that choose the cheapest encoding of each slice's columns and values, and count the
 * words of the stream and the value slots that it takes. */
#ifndef HSP_LOOPS_PACKED_ENCODE_H
#define HSP_LOOPS_PACKED_ENCODE_H

#include "kernels/loops/packed_slices.h"

enum {
    HSP_TABLE_SLICES = 16, /* consecutive ones that may share a table of values */
    HSP_TABLE_PLACES = 2 * HSP_PACKED_TABLE,
    HSP_HOPELESS = 96, /* new values in a row, after which a slice is taken to repeat none */
    HSP_LONG_STEPS = 48
};

HSP_LOOP_FUNCTION int header_words(hsp_slice slice) {
    return slice.header == HSP_ROWS_LISTED  ? (slice.rows + 1) / 2
           : slice.header == HSP_ROWS_PIECE ? (int)sizeof(hsp_piece) / 4
                                            : 0;
}

HSP_LOOP_FUNCTION int column_words(hsp_slice slice) {
    return HSP_COLUMN_WORDS(slice, count_bits(slice.lists));
}

/* The columns of a slice under one encoding: as they are, or as offsets from their rows. */
typedef struct column_survey {
    uint32_t lists;
    int64_t lowest;
    int64_t highest;
} column_survey;

HSP_LOOP_FUNCTION hsp_slice with_columns(hsp_slice slice, column_survey survey, bool relative) {
    const int64_t range = survey.highest - survey.lowest;
    slice.lists = survey.lists;
    slice.relative = relative;
    slice.base = (int32_t)survey.lowest;
    slice.column_bits = range < UINT8_MAX ? 0 : range < UINT16_MAX ? 1 : 2;
    return slice;
}

HSP_LOOP_FUNCTION void survey_lane(const hsp_packer *packer, slice_lane lane, column_survey *plain,
                                   column_survey *relative) {
    /* Of ascending columns, the first and the last are enough. */
    const int jump = packer->reordered ? 1 : HSP_MAX(lane.count - 1, 1);
    for (int step = 0; step < lane.count; step += jump) {
        const int64_t column = packer->csr.columns[lane.first + step * lane.stride];
        plain->lowest = HSP_MIN(plain->lowest, column);
        plain->highest = HSP_MAX(plain->highest, column);
        relative->lowest = HSP_MIN(relative->lowest, column - lane.row);
        relative->highest = HSP_MAX(relative->highest, column - lane.row);
    }
}

/* Whether a row can use the list of columns of the row in the lane before it. */
HSP_LOOP_FUNCTION bool shares_list(const hsp_packer *packer, int32_t row, int32_t other,
                                   bool relative) {
    if (packer->panels != NULL) {
        return row == other + 1 && row > packer->panels[row].first_row;
    }
    return hsp_csr_rows_match(&packer->csr, row, other, relative ? row - other : 0);
}

HSP_LOOP_FUNCTION void encode_columns(const hsp_packer *packer, hsp_slice_draft *draft) {
    const int32_t *rows = packer->order + draft->place;
    column_survey plain = {0, INT32_MAX, INT32_MIN};
    column_survey relative = plain;
    for (int number = 0; number < lanes_in_use(draft); number++) {
        const slice_lane lane = lane_at(packer, draft, number);
        const bool alone = number == 0 || draft->slice.lane_bits > 0;
        const uint32_t bit = 1U << number;
        plain.lists |= alone || !shares_list(packer, lane.row, rows[number - 1], false) ? bit : 0;
        relative.lists |= alone || !shares_list(packer, lane.row, rows[number - 1], true) ? bit : 0;
        survey_lane(packer, lane, &plain, &relative);
        draft->entries += lane.count;
    }
    const hsp_slice as_columns = with_columns(draft->slice, plain, false);
    const hsp_slice as_offsets = with_columns(draft->slice, relative, true);
    const bool shorter = column_words(as_offsets) < column_words(as_columns);
    draft->slice = shorter && packer->panels == NULL ? as_offsets : as_columns;
}

HSP_LOOP_FUNCTION void encode_rows(const hsp_packer *packer, hsp_slice_draft *draft) {
    const int32_t *rows = packer->order + draft->place;
    bool in_order = true;
    draft->slice.first_row = rows[0];
    for (int i = 1; i < (int)draft->slice.rows; i++) {
        draft->slice.first_row = HSP_MIN(draft->slice.first_row, rows[i]);
        in_order &= rows[i] == rows[0] + i;
    }
    draft->slice.header = draft->piece.count > 1 ? HSP_ROWS_PIECE
                          : in_order             ? HSP_ROWS_IN_ORDER
                                                 : HSP_ROWS_LISTED;
}

HSP_LOOP_FUNCTION void inspect_values(const hsp_packer *packer, hsp_slice_draft *draft) {
    bool constant = true;
    bool narrow = packer->narrows;
    bool begun = false;
    uint64_t first = 0;
    for (int number = 0; number < lanes_in_use(draft) && (constant || narrow); number++) {
        const slice_lane lane = lane_at(packer, draft, number);
        for (int step = 0; step < lane.count; step++, begun = true) {
            const double value = packer->csr.values[lane.first + step * lane.stride];
            first = begun ? first : hsp_key_of(value);
            constant &= hsp_key_of(value) == first;
            narrow &= (float)value == value;
        }
    }
    draft->constant = constant;
    draft->narrow = narrow;
}

typedef struct encode_slices_arguments {
    hsp_packer packer;
    hsp_slice_draft *drafts;
    hsp_subset early; /* the slices that are to start before the others */
} encode_slices_arguments;

HSP_LOOP(encode_slices) {
    hsp_slice_draft draft = p->drafts[item];
    encode_rows(&p->packer, &draft);
    encode_columns(&p->packer, &draft);
    if (p->packer.repeats && draft.entries > 0) {
        inspect_values(&p->packer, &draft);
    }
    /* A long slice that starts last keeps the whole GPU waiting. It goes first where the order of
     * the rows is worth nothing, because their columns are scattered. */
    if (p->packer.reordered && (draft.slice.steps > HSP_LONG_STEPS || draft.piece.count > 1)) {
        subset_add(p->early, item);
    }
    p->drafts[item] = draft;
}

/* Distinct values, each known by an entry that has it. A value's number is its code. */
typedef struct value_table {
    int32_t first_slot;
    int count; /* with code 0, which is the gap */
    int32_t entries[HSP_PACKED_TABLE];
    uint8_t places[HSP_TABLE_PLACES]; /* hashed; a code, or 0 if free */
} value_table;

HSP_LOOP_FUNCTION uint8_t *place_in_table(value_table *table, const double *values, int32_t entry) {
    const uint64_t bits = hsp_key_of(values[entry]);
    uint32_t place = (uint32_t)((bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> 40) % HSP_TABLE_PLACES;
    while (table->places[place] != 0 &&
           hsp_key_of(values[table->entries[table->places[place]]]) != bits) {
        place = (place + 1) % HSP_TABLE_PLACES;
    }
    return &table->places[place];
}

HSP_LOOP_FUNCTION void truncate_table(value_table *table, const double *values, int count) {
    for (; table->count > count; table->count--) {
        *place_in_table(table, values, table->entries[table->count - 1]) = 0;
    }
}

/* Returns the code of the last value, or one of these. */
enum {
    HSP_TOO_MANY_VALUES = -1, /* to be worth their codes */
    HSP_TABLE_FULL = -2
};

/* Adds a slice's values to the table and writes their codes, or leaves the table as it was. */
HSP_LOOP_FUNCTION int add_to_table(const hsp_packer *packer, const hsp_slice_draft *draft,
                                   value_table *table, uint8_t *codes) {
    const int before = table->count;
    const int wanted = draft->constant ? 1 : draft->entries;
    int code = 0;
    for (int number = 0, seen = 0; seen < wanted; number++) {
        const slice_lane lane = lane_at(packer, draft, number);
        for (int step = 0; step < lane.count && seen < wanted; step++, seen++) {
            const int32_t entry = lane.first + step * lane.stride;
            uint8_t *place = place_in_table(table, packer->csr.values, entry);
            if (*place == 0) {
                const int added = table->count - before;
                const bool too_many =
                    added > draft->entries * 2 / 5 || (added == HSP_HOPELESS && seen == added);
                if (too_many || table->count == HSP_PACKED_TABLE) {
                    truncate_table(table, packer->csr.values, before);
                    return too_many || before == 1 ? HSP_TOO_MANY_VALUES : HSP_TABLE_FULL;
                }
                table->entries[table->count] = entry;
                *place = (uint8_t)table->count++;
            }
            code = *place;
            if (codes != NULL) {
                codes[entry] = *place;
            }
        }
    }
    return code;
}

/* Sets the kind of a slice's values. A slot in a table counts from the first of the item's. */
HSP_LOOP_FUNCTION void encode_values(const hsp_packer *packer, hsp_slice_draft *draft,
                                     value_table *table, uint8_t *codes) {
    int code = packer->repeats && draft->entries > 0 ? add_to_table(packer, draft, table, codes)
                                                     : HSP_TOO_MANY_VALUES;
    if (code == HSP_TABLE_FULL) {
        table->first_slot += table->count;
        truncate_table(table, packer->csr.values, 1);
        code = add_to_table(packer, draft, table, codes);
    }
    if (code >= 0) {
        draft->slice.values = draft->constant ? HSP_VALUES_CONSTANT : HSP_VALUES_CODED;
        draft->slice.slot = table->first_slot + (draft->constant ? code : 0);
    } else {
        draft->slice.values = packer->panels  ? HSP_VALUES_MIRRORED
                              : draft->narrow ? HSP_VALUES_NARROW
                                              : HSP_VALUES_FULL;
    }
}

typedef struct hsp_packed_counts {
    uint64_t entries;
    uint64_t positions;
    uint64_t repeated; /* of those, the ones with no full value of their own */
} hsp_packed_counts;

typedef struct size_slices_arguments {
    hsp_packer packer;
    hsp_slice_draft *drafts;
    int32_t slices;
    uint8_t *codes;            /* per entry; NULL for an estimate */
    int64_t *words;            /* per slice */
    int64_t *slots;            /* per slice, and then for the tables of each item */
    hsp_packed_counts *counts; /* zeroed */
} size_slices_arguments;

/* An item is HSP_TABLE_SLICES slices. */
HSP_LOOP(size_slices) {
    value_table table = {0, 1, {0}, {0}};
    hsp_packed_counts mine = {0, 0, 0};
    const int64_t end = HSP_MIN((item + 1) * HSP_TABLE_SLICES, (int64_t)p->slices);
    for (int64_t number = item * HSP_TABLE_SLICES; number < end; number++) {
        hsp_slice_draft draft = p->drafts[number];
        encode_values(&p->packer, &draft, &table, p->codes);
        const hsp_slice slice = p->drafts[number].slice = draft.slice;
        const int positions = slice.steps * HSP_WARP;
        const int value_words = slice.values == HSP_VALUES_CODED ? positions / 4
                                : slice.values == HSP_VALUES_MIRRORED
                                    ? slice.steps * count_bits(slice.lists)
                                    : 0;
        p->words[number] = header_words(slice) + column_words(slice) + value_words;
        p->slots[number] = slice.values == HSP_VALUES_FULL     ? positions
                           : slice.values == HSP_VALUES_NARROW ? positions / 2
                                                               : 0;
        mine.entries += draft.entries;
        mine.positions += positions;
        mine.repeated += slice.values != HSP_VALUES_FULL ? positions : 0;
    }
    p->slots[p->slices + item] = table.first_slot + (table.count > 1 ? table.count : 0);
    atomic_add(&p->counts->entries, mine.entries);
    atomic_add(&p->counts->positions, mine.positions);
    atomic_add(&p->counts->repeated, mine.repeated);
}

#endif
