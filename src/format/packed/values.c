/* A slice's values: one constant, codes into a table, floats, mirrored, or in full. */
#include "base/arithmetic.h"
#include "base/number.h"
#include "format/packed/packer.h"

enum {
    HOPELESS = 96 /* new values in a row, after which a slice is taken to repeat none */
};

static uint16_t *place_of(hsp_value_table *table, uint64_t value) {
    size_t place = (value ^ value >> 32) * 0x9e3779b97f4a7c15U >> 40;
    while (table->places[place %= HSP_COUNT(table->places)] != 0 &&
           table->values[table->places[place] - 1] != value) {
        place++;
    }
    return &table->places[place];
}

static void truncate_table(hsp_value_table *table, int count) {
    for (; table->count > count; table->count--) {
        *place_of(table, table->values[table->count - 1]) = 0;
    }
}

typedef enum outcome {
    ADDED,
    TOO_MANY, /* to be worth their codes */
    NO_ROOM
} outcome;

/* Adds a draft's values to the table and writes their codes, or leaves the table as it was. */
static outcome add_values(const hsp_packer *packer, const hsp_draft *draft, hsp_value_table *table,
                          uint8_t *codes) {
    const int before = table->count;
    int seen = 0;
    for (int lane = 0; lane < draft->lanes; lane++) {
        for (int step = 0; step < draft->counts[lane]; step++, seen++) {
            const uint64_t value = hsp_bits(packer->csr.values[hsp_draft_entry(draft, lane, step)]);
            uint16_t *place = place_of(table, value);
            if (*place == 0) {
                const int added = table->count - before;
                const bool too_many =
                    added > draft->entries * 2 / 5 || (added == HOPELESS && seen == added);
                if (too_many || table->count == HSP_PACKED_TABLE) {
                    truncate_table(table, before);
                    return too_many || before == 1 ? TOO_MANY : NO_ROOM;
                }
                table->values[table->count++] = value;
                *place = (uint16_t)table->count;
            }
            codes[step * HSP_WARP + lane] = (uint8_t)(*place - 1);
        }
    }
    return ADDED;
}

static bool take_codes(const hsp_packer *packer, const hsp_draft *draft, hsp_value_table *table,
                       hsp_packed_sizes *at, uint8_t *codes) {
    memset(codes, 0, (size_t)draft->slice.steps * HSP_WARP);
    outcome result = add_values(packer, draft, table, codes);
    if (result == NO_ROOM) {
        truncate_table(table, 1);
        table->first_slot = at->table_slots;
        result = add_values(packer, draft, table, codes);
    }
    at->table_slots = table->first_slot + (table->count > 1 ? table->count : 0);
    return result == ADDED;
}

/* Whether all of a draft's values equal its first, and whether all are exact as floats. */
static void inspect(const hsp_packer *packer, const hsp_draft *draft, int *first_lane,
                    bool *constant, bool *narrow) {
    *first_lane = 0;
    while (draft->counts[*first_lane] == 0) {
        ++*first_lane;
    }
    const uint64_t first = hsp_bits(packer->csr.values[draft->firsts[*first_lane]]);
    *constant = true;
    *narrow = packer->element_size == sizeof(double) && hsp_csr_entries(&packer->csr) < 1 << 28;
    for (int lane = 0; lane < draft->lanes && (*constant || *narrow); lane++) {
        for (int step = 0; step < draft->counts[lane]; step++) {
            const double value = packer->csr.values[hsp_draft_entry(draft, lane, step)];
            *constant &= hsp_bits(value) == first;
            *narrow &= (float)value == value;
        }
    }
}

static void choose_kind(const hsp_packer *packer, hsp_draft *draft, hsp_value_table *table,
                        hsp_packed_sizes *at, uint8_t *codes) {
    hsp_slice *slice = &draft->slice;
    const int positions = slice->steps * HSP_WARP;
    int first_lane = 0;
    bool constant = false;
    bool narrow = false;
    if (packer->repeats && draft->entries > 0) {
        inspect(packer, draft, &first_lane, &constant, &narrow);
        if (take_codes(packer, draft, table, at, codes)) {
            slice->values = constant ? HSP_VALUES_CONSTANT : HSP_VALUES_CODED;
            slice->slot = (int32_t)table->first_slot + (constant ? codes[first_lane] : 0);
            at->repeated += positions;
            return;
        }
    }
    slice->values = narrow ? HSP_VALUES_NARROW : HSP_VALUES_FULL;
    slice->slot = (int32_t)at->slots;
    at->slots += narrow ? positions / 2 : positions;
    at->repeated += narrow ? positions : 0;
}

static void write_slots(const hsp_draft *draft, const uint8_t *codes, int32_t *slots) {
    const hsp_slice slice = draft->slice;
    for (int lane = 0; lane < draft->lanes; lane++) {
        for (int step = 0; step < draft->counts[lane]; step++) {
            const int index = step * HSP_WARP + lane;
            slots[hsp_draft_entry(draft, lane, step)] =
                slice.values == HSP_VALUES_FULL     ? slice.slot + index
                : slice.values == HSP_VALUES_NARROW ? ~(2 * slice.slot + index)
                : slice.values == HSP_VALUES_CODED  ? slice.slot + codes[index]
                                                    : slice.slot;
        }
    }
}

static void write_places(const hsp_packer *packer, const hsp_draft *draft, uint32_t *places,
                         int32_t *slots) {
    const int lists = __builtin_popcount(draft->slice.lists);
    memset(places, 0, sizeof *places * draft->slice.steps * lists);
    for (int lane = 0, list = -1; lane < draft->lanes; lane++) {
        const bool begins = draft->slice.lists >> lane & 1;
        list += begins;
        for (int step = 0; step < draft->counts[lane]; step++) {
            const int32_t entry = hsp_draft_entry(draft, lane, step);
            uint32_t *place = &places[step * lists + list];
            int stride = (int)(*place % (1 << HSP_PACKED_NODE_BITS)) + 1;
            if (begins) {
                slots[entry] = hsp_mirrored_slot(packer, draft->rows[lane], entry, &stride);
                *place = (uint32_t)slots[entry] << HSP_PACKED_NODE_BITS | (stride - 1);
            } else {
                slots[entry] = slots[hsp_draft_entry(draft, lane - 1, step)] + stride;
            }
        }
    }
}

void hsp_encode_values(const hsp_packer *packer, hsp_draft *draft, hsp_value_table *table,
                       hsp_packed_sizes *at, const hsp_packed_arrays *out) {
    if (packer->nodes != NULL) {
        draft->slice.values = HSP_VALUES_MIRRORED;
        if (out != NULL) {
            write_places(packer, draft, out->stream + at->words, out->slots);
        }
        at->words += (int64_t)draft->slice.steps * __builtin_popcount(draft->slice.lists);
        return;
    }
    uint8_t codes[UINT8_MAX * HSP_WARP];
    choose_kind(packer, draft, table, at, codes);
    const size_t code_bytes =
        draft->slice.values == HSP_VALUES_CODED ? draft->slice.steps * HSP_WARP : 0;
    if (out != NULL) {
        write_slots(draft, codes, out->slots);
        memcpy(out->stream + at->words, codes, code_bytes);
    }
    at->words += (int64_t)code_bytes / 4;
}
