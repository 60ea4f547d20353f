/* The loop that chooses the cheapest encoding of each slice's rows and columns. */
#ifndef HSP_LOOPS_PACKED_ENCODE_H
#define HSP_LOOPS_PACKED_ENCODE_H

#include "kernels/loops/packed_slices.h"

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

HSP_LOOP_FUNCTION column_survey join_surveys(column_survey mine, hsp_lanes lanes) {
    const column_survey all = {(uint32_t)lanes_union(lanes, mine.lists),
                               lanes_lowest(lanes, mine.lowest),
                               lanes_highest(lanes, mine.highest)};
    return all;
}

HSP_LOOP_FUNCTION void encode_columns(const hsp_packer *packer, hsp_slice_draft *draft,
                                      hsp_lanes lanes) {
    const int32_t *rows = packer->order + draft->place;
    column_survey plain = {0, INT32_MAX, INT32_MIN};
    column_survey relative = plain;
    int32_t entries = 0;
    HSP_EACH(number, 0, lanes_in_use(draft)) {
        const slice_lane lane = lane_at(packer, draft, (int)number);
        const bool alone = number == 0 || draft->slice.lane_bits > 0;
        const uint32_t bit = 1U << number;
        plain.lists |= alone || !shares_list(packer, lane.row, rows[number - 1], false) ? bit : 0;
        relative.lists |= alone || !shares_list(packer, lane.row, rows[number - 1], true) ? bit : 0;
        survey_lane(packer, lane, &plain, &relative);
        entries += lane.count;
    }
    draft->entries = (int32_t)lanes_total(lanes, entries);
    const hsp_slice as_columns = with_columns(draft->slice, join_surveys(plain, lanes), false);
    const hsp_slice as_offsets = with_columns(draft->slice, join_surveys(relative, lanes), true);
    const bool shorter = column_words(as_offsets) < column_words(as_columns);
    draft->slice = shorter && packer->panels == NULL ? as_offsets : as_columns;
}

HSP_LOOP_FUNCTION void encode_rows(const hsp_packer *packer, hsp_slice_draft *draft,
                                   hsp_lanes lanes) {
    const int32_t *rows = packer->order + draft->place;
    bool listed = false;
    int32_t first_row = INT32_MAX;
    HSP_EACH(i, 0, draft->slice.rows) {
        first_row = HSP_MIN(first_row, rows[i]);
        listed |= rows[i] != rows[0] + i;
    }
    listed = lanes_any(lanes, listed);
    draft->slice.first_row = (int32_t)lanes_lowest(lanes, first_row);
    draft->slice.header = draft->piece.count > 1 ? HSP_ROWS_PIECE
                          : listed               ? HSP_ROWS_LISTED
                                                 : HSP_ROWS_IN_ORDER;
}

typedef struct encode_slices_arguments {
    hsp_packer packer;
    hsp_slice_draft *drafts;
} encode_slices_arguments;

HSP_LANE_LOOP(encode_slices) {
    hsp_slice_draft draft = p->drafts[item];
    encode_rows(&p->packer, &draft, lanes);
    encode_columns(&p->packer, &draft, lanes);
    if (lanes.own == 0) {
        p->drafts[item] = draft;
    }
}

#endif
