/* A slice's columns: as they are or as offsets from the row, shared or not, in 1, 2 or 4 bytes. */
#include "base/arithmetic.h"
#include "format/packed/packer.h"

#include <string.h>

static bool shares_list(const hsp_packer *packer, const hsp_draft *draft, int lane, bool relative) {
    if (lane == 0 || draft->slice.team_bits > 0) {
        return false;
    }
    const int32_t row = draft->rows[lane];
    const int32_t other = draft->rows[lane - 1];
    if (packer->nodes != NULL) {
        return row == other + 1 && row > packer->nodes[row].first_row;
    }
    return hsp_csr_rows_match(&packer->csr, row, other, relative ? row - other : 0);
}

static hsp_slice encoding(const hsp_packer *packer, const hsp_draft *draft, bool relative) {
    hsp_slice slice = draft->slice;
    int64_t lowest = INT32_MAX;
    int64_t highest = INT32_MIN;
    for (int lane = 0; lane < draft->lanes; lane++) {
        if (shares_list(packer, draft, lane, relative)) {
            continue;
        }
        slice.lists |= 1U << lane;
        const int32_t origin = relative ? draft->rows[lane] : 0;
        for (int step = 0; step < draft->counts[lane]; step++) {
            const int32_t column = packer->csr.columns[hsp_draft_entry(draft, lane, step)] - origin;
            lowest = HSP_MIN(lowest, column);
            highest = HSP_MAX(highest, column);
        }
    }
    slice.relative = relative;
    slice.base = (int32_t)lowest;
    slice.column_bits = highest - lowest < UINT8_MAX ? 0 : highest - lowest < UINT16_MAX ? 1 : 2;
    return slice;
}

static int words_of(hsp_slice slice) {
    return HSP_COLUMN_WORDS(slice, __builtin_popcount(slice.lists));
}

static void write_columns(const hsp_packer *packer, const hsp_draft *draft, void *columns) {
    const hsp_slice slice = draft->slice;
    const int lists = __builtin_popcount(slice.lists);
    memset(columns, 0xff, words_of(slice) * sizeof(uint32_t));
    for (int lane = 0, list = 0; list < lists; lane++) {
        if (!(slice.lists >> lane & 1)) {
            continue;
        }
        const uint32_t origin = (uint32_t)slice.base + (slice.relative ? draft->rows[lane] : 0);
        for (int step = 0; step < draft->counts[lane]; step++) {
            const uint32_t stored =
                packer->csr.columns[hsp_draft_entry(draft, lane, step)] - origin;
            const int index = step * lists + list;
            if (slice.column_bits == 0) {
                ((uint8_t *)columns)[index] = (uint8_t)stored;
            } else if (slice.column_bits == 1) {
                ((uint16_t *)columns)[index] = (uint16_t)stored;
            } else {
                ((uint32_t *)columns)[index] = stored;
            }
        }
        list++;
    }
}

void hsp_encode_columns(const hsp_packer *packer, hsp_draft *draft, hsp_packed_sizes *at,
                        const hsp_packed_arrays *out) {
    const hsp_slice plain = encoding(packer, draft, false);
    const hsp_slice offsets = packer->nodes ? plain : encoding(packer, draft, true);
    draft->slice = words_of(offsets) < words_of(plain) ? offsets : plain;
    if (out != NULL) {
        write_columns(packer, draft, out->stream + at->words);
    }
    at->words += words_of(draft->slice);
}
