/* The loops that choose the cheapest encoding of each slice's values, and count the words of the
 * stream and the value slots that it takes. */
#ifndef HSP_LOOPS_PACKED_VALUES_H
#define HSP_LOOPS_PACKED_VALUES_H

#include "kernels/loops/packed_encode.h"

enum {
    HSP_TABLE_SLICES = 16, /* consecutive ones that may share a table of values */
    HSP_TABLE_PLACES = 2 * HSP_PACKED_TABLE
};

/* Each value sets one of these bits, so the bits left clear tell about how many values differ
 * (Whang, Vander-Zanden and Taylor, 1990). */
enum {
    HSP_SKETCH_WORDS = 4,
    HSP_SKETCH_BITS = 64 * HSP_SKETCH_WORDS,
    HSP_CROWDED_SKETCH = 180 /* bits, which take some 310 values: more than a table holds */
};

HSP_LOOP_FUNCTION uint32_t hash_of_value(uint64_t bits) {
    return (uint32_t)((bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> 40);
}

HSP_LOOP_FUNCTION int bits_in_sketch(const uint64_t *sketch) {
    int bits = 0;
    for (int word = 0; word < HSP_SKETCH_WORDS; word++) {
        bits += count_bits(sketch[word]);
    }
    return bits;
}

typedef struct inspect_slices_arguments {
    hsp_packer packer;
    hsp_slice_draft *drafts;
} inspect_slices_arguments;

HSP_LANE_LOOP(inspect_slices) {
    const hsp_packer *packer = &p->packer;
    hsp_slice_draft *draft = &p->drafts[item];
    uint64_t sketch[HSP_SKETCH_WORDS] = {0};
    uint64_t ones = 0; /* the bits that some value has set, and those that some has clear */
    uint64_t zeros = 0;
    bool narrow = packer->narrows;
    HSP_EACH(number, 0, lanes_in_use(draft)) {
        const slice_lane lane = lane_at(packer, draft, (int)number);
        for (int step = 0; step < lane.count; step++) {
            const double value = packer->csr.values[lane.first + step * lane.stride];
            const uint32_t bit = hash_of_value(hsp_key_of(value)) % HSP_SKETCH_BITS;
            for (uint32_t word = 0; word < HSP_SKETCH_WORDS; word++) {
                sketch[word] |= word == bit / 64 ? bit_of(bit) : 0;
            }
            ones |= hsp_key_of(value);
            zeros |= ~hsp_key_of(value);
            narrow &= (float)value == value;
        }
        if (!narrow && bits_in_sketch(sketch) >= HSP_CROWDED_SKETCH) {
            break;
        }
    }
    for (int word = 0; word < HSP_SKETCH_WORDS; word++) {
        sketch[word] = lanes_union(lanes, sketch[word]);
    }
    const int bits = bits_in_sketch(sketch);
    const float distinct = -HSP_SKETCH_BITS * log1pf(-(float)bits / HSP_SKETCH_BITS);
    ones = lanes_union(lanes, ones);
    draft->constant = (ones & lanes_union(lanes, zeros)) == 0 && draft->entries > 0;
    draft->narrow = !lanes_any(lanes, !narrow) && draft->entries > 0;
    draft->repeats =
        draft->entries > 0 && bits < HSP_CROWDED_SKETCH && 2 * distinct < (float)draft->entries + 8;
}

/* Distinct values. A value's number is its code. */
typedef struct hsp_value_store {
    uint64_t keys[HSP_PACKED_TABLE];
    uint8_t places[HSP_TABLE_PLACES]; /* hashed; a code, or 0 if free */
} hsp_value_store;

/* The lanes share the store, and each has a copy of the rest. */
typedef struct value_table {
    hsp_value_store *store;
    int32_t first_slot;
    int count; /* with code 0, which is the gap. It is 0 until the store is cleared. */
    int limit; /* on the count, for the slice at hand */
} value_table;

HSP_LOOP_FUNCTION uint32_t place_in_table(const hsp_value_store *store, uint64_t key) {
    uint32_t place = hash_of_value(key) % HSP_TABLE_PLACES;
    while (store->places[place] != 0 && store->keys[store->places[place]] != key) {
        place = (place + 1) % HSP_TABLE_PLACES;
    }
    return place;
}

HSP_LOOP_FUNCTION void truncate_table(value_table *table, int count, hsp_lanes lanes) {
    uint8_t *places = table->store->places;
    lanes_meet(lanes);
    HSP_EACH(place, 0, HSP_TABLE_PLACES) {
        places[place] = count > 1 && places[place] < count ? places[place] : 0;
    }
    lanes_meet(lanes);
    table->count = count;
}

/* Returns the code of each lane's value, if it has one, or -1 to all if the table reaches its
 * limit. New values go in one by one. */
HSP_LOOP_FUNCTION int code_of_value(value_table *table, bool has_value, uint64_t key,
                                    hsp_lanes lanes) {
    hsp_value_store *store = table->store;
    uint32_t place = has_value ? place_in_table(store, key) : 0;
    int code = has_value ? store->places[place] : 0;
    for (uint32_t waiting; (waiting = lanes_vote(lanes, has_value && code == 0)) != 0;) {
        if (table->count == table->limit) {
            return -1;
        }
        const uint64_t new_key = lanes_pick(lanes, key, lowest_bit(waiting));
        const uint32_t new_place = (uint32_t)lanes_pick(lanes, place, lowest_bit(waiting));
        store->keys[table->count] = new_key;
        store->places[new_place] = (uint8_t)table->count;
        if (has_value && key == new_key) {
            code = table->count;
        } else if (has_value && place == new_place) {
            place = place_in_table(store, key);
        }
        table->count++;
    }
    return code;
}

/* Returns the highest code among the values, or one of these. */
enum {
    HSP_TOO_MANY_VALUES = -1, /* to be worth their codes */
    HSP_TABLE_FULL = -2
};

/* Adds a slice's values to the table and writes their codes, or leaves the table as it was. */
HSP_LOOP_FUNCTION int add_to_table(const hsp_packer *packer, const hsp_slice_draft *draft,
                                   value_table *table, uint8_t *codes, hsp_lanes lanes) {
    const int before = table->count;
    const int worthwhile = before + draft->entries * 2 / 5 + 1;
    const int steps = draft->constant ? 1 : (int)draft->slice.steps;
    const slice_lane idle = {0, 0, 0, 0};
    table->limit = HSP_MIN(worthwhile, (int)HSP_PACKED_TABLE);
    int highest = 0;
    for (int first = 0; first < lanes_in_use(draft); first += lanes.count) {
        const int number = first + lanes.own;
        const slice_lane lane =
            number < lanes_in_use(draft) ? lane_at(packer, draft, number) : idle;
        for (int step = 0; step < steps; step++) {
            const bool has_value = step < lane.count;
            const int32_t entry = has_value ? lane.first + step * lane.stride : 0;
            const int code =
                code_of_value(table, has_value, hsp_key_of(packer->csr.values[entry]), lanes);
            if (code < 0) {
                truncate_table(table, before, lanes);
                return table->limit == worthwhile || before == 1 ? HSP_TOO_MANY_VALUES
                                                                 : HSP_TABLE_FULL;
            }
            if (has_value && codes != NULL) {
                codes[entry] = (uint8_t)code;
            }
            highest = HSP_MAX(highest, code);
        }
    }
    return (int)lanes_highest(lanes, highest);
}

/* Sets the kind of a slice's values. A slot in a table counts from the first of the item's. */
HSP_LOOP_FUNCTION void encode_values(const hsp_packer *packer, hsp_slice_draft *draft,
                                     value_table *table, uint8_t *codes, hsp_lanes lanes) {
    int code = HSP_TOO_MANY_VALUES;
    if (table->store != NULL && draft->repeats) {
        code = table->count > 0 ? add_to_table(packer, draft, table, codes, lanes) : HSP_TABLE_FULL;
    }
    if (code == HSP_TABLE_FULL) {
        table->first_slot += table->count;
        truncate_table(table, 1, lanes);
        code = add_to_table(packer, draft, table, codes, lanes);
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
    uint64_t narrow;   /* slices */
} hsp_packed_counts;

typedef struct size_slices_arguments {
    hsp_packer packer;
    hsp_slice_draft *drafts;
    int32_t slices;
    hsp_value_store *stores;   /* per item, if values may repeat */
    uint8_t *codes;            /* per entry; NULL for an estimate */
    int64_t *words;            /* per slice */
    int64_t *slots;            /* per slice, and then for the tables of each item */
    hsp_packed_counts *counts; /* zeroed */
} size_slices_arguments;

/* An item is HSP_TABLE_SLICES slices. */
HSP_LANE_LOOP(size_slices) {
    value_table table = {p->packer.repeats ? p->stores + item : NULL, 0, 0, 0};
    hsp_packed_counts mine = {0, 0, 0, 0};
    const int64_t end = HSP_MIN((item + 1) * HSP_TABLE_SLICES, (int64_t)p->slices);
    for (int64_t number = item * HSP_TABLE_SLICES; number < end; number++) {
        hsp_slice_draft draft = p->drafts[number];
        encode_values(&p->packer, &draft, &table, p->codes, lanes);
        lanes_meet(lanes);
        if (lanes.own > 0) {
            continue;
        }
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
        mine.narrow += slice.values == HSP_VALUES_NARROW;
        mine.repeated += slice.values != HSP_VALUES_FULL ? positions : 0;
    }
    p->slots[p->slices + item] = table.first_slot + (table.count > 1 ? table.count : 0);
    atomic_add(&p->counts->entries, mine.entries);
    atomic_add(&p->counts->positions, mine.positions);
    atomic_add(&p->counts->repeated, mine.repeated);
    atomic_add(&p->counts->narrow, mine.narrow);
}

#endif
