/* The loop that writes packed's slices, and gives each entry its slot. */
#ifndef HSP_LOOPS_PACKED_WRITE_H
#define HSP_LOOPS_PACKED_WRITE_H

#include "kernels/loops/packed_values.h"

/* The header ends where the columns start. */
HSP_LOOP_FUNCTION void write_header(const hsp_packer *packer, const hsp_slice_draft *draft,
                                    uint32_t *columns) {
    const int words = header_words(draft->slice);
    if (draft->slice.header == HSP_ROWS_PIECE) {
        *(hsp_piece *)(columns - words) = draft->piece;
        return;
    }
    for (int i = 0; i < 2 * words; i++) {
        const bool used = i < (int)draft->slice.rows;
        ((uint16_t *)columns)[-1 - i] =
            (uint16_t)(used ? packer->order[draft->place + i] - draft->slice.first_row : 0);
    }
}

HSP_LOOP_FUNCTION void store_column(void *columns, int column_bits, int index, uint32_t stored) {
    if (column_bits == 0) {
        ((uint8_t *)columns)[index] = (uint8_t)stored;
    } else if (column_bits == 1) {
        ((uint16_t *)columns)[index] = (uint16_t)stored;
    } else {
        ((uint32_t *)columns)[index] = stored;
    }
}

/* An entry's slot, and how much further on the same column's lies for the node's next row. */
HSP_LOOP_FUNCTION int32_t mirrored_slot(const hsp_packer *packer, int32_t row, int32_t entry,
                                        int *stride) {
    const hsp_csr *csr = &packer->csr;
    const int32_t column = csr->columns[entry];
    const bool own = column >= packer->panels[row].first_row;
    const int32_t owner = own ? row : column;
    const hsp_panel panel = packer->panels[owner];
    const int32_t position = (own ? entry : hsp_csr_find(csr, column, row)) - csr->offsets[owner];
    *stride = own ? 1 : panel.rows;
    return panel.slot + (position - panel.lower) * panel.rows + owner - panel.first_row;
}

typedef struct write_slices_arguments {
    hsp_packer packer;
    const hsp_slice_draft *drafts;
    int32_t count;
    const uint8_t *codes;
    const int64_t *first_words; /* the counts of size_slices, as starts */
    const int64_t *first_slots;
    hsp_slice *slices;
    uint32_t *stream;
    int32_t *slots;
} write_slices_arguments;

HSP_LOOP_FUNCTION hsp_slice placed_slice(const write_slices_arguments *p, int64_t number) {
    hsp_slice slice = p->drafts[number].slice;
    const bool in_table = slice.values == HSP_VALUES_CODED || slice.values == HSP_VALUES_CONSTANT;
    const int64_t tables = p->count + number / HSP_TABLE_SLICES;
    slice.start = (uint32_t)(p->first_words[number] + header_words(slice));
    slice.slot += (int32_t)p->first_slots[in_table ? tables : number];
    return slice;
}

/* What a slice has once: its descriptor, its header, and the padding after its last column. */
HSP_LOOP_FUNCTION void write_frame(const write_slices_arguments *p, int64_t number,
                                   hsp_slice slice) {
    p->slices[number] = slice;
    write_header(&p->packer, &p->drafts[number], p->stream + slice.start);
    const int room = column_words(slice) * 4 >> slice.column_bits;
    for (int index = slice.steps * count_bits(slice.lists); index < room; index++) {
        store_column(p->stream + slice.start, slice.column_bits, index, UINT32_MAX);
    }
}

HSP_LOOP_FUNCTION void write_list(const write_slices_arguments *p, hsp_slice slice, slice_lane lane,
                                  int list) {
    const int lists = count_bits(slice.lists);
    const uint32_t origin = (uint32_t)slice.base + (slice.relative ? lane.row : 0);
    for (int step = 0; step < (int)slice.steps; step++) {
        const uint32_t stored =
            step < lane.count ? p->packer.csr.columns[lane.first + step * lane.stride] - origin
                              : UINT32_MAX;
        store_column(p->stream + slice.start, slice.column_bits, step * lists + list, stored);
    }
}

/* `list` is -1 for a lane that shares the list of the one before. */
HSP_LOOP_FUNCTION void write_mirrors(const write_slices_arguments *p, hsp_slice slice,
                                     slice_lane lane, int list) {
    uint32_t *places = p->stream + slice.start + column_words(slice);
    const int lists = count_bits(slice.lists);
    for (int step = 0; step < (int)slice.steps; step++) {
        int32_t slot = 0;
        int stride = 1;
        if (step < lane.count) {
            const int32_t entry = lane.first + step * lane.stride;
            slot = p->slots[entry] = mirrored_slot(&p->packer, lane.row, entry, &stride);
        }
        if (list >= 0) {
            places[step * lists + list] = (uint32_t)slot << HSP_PACKED_NODE_BITS | (stride - 1);
        }
    }
}

HSP_LOOP_FUNCTION void write_values(const write_slices_arguments *p, hsp_slice slice,
                                    slice_lane lane, int number) {
    const bool coded = slice.values == HSP_VALUES_CODED;
    uint8_t *codes = coded ? (uint8_t *)(p->stream + slice.start + column_words(slice)) : NULL;
    for (int step = 0; step < (coded ? (int)slice.steps : lane.count); step++) {
        const int32_t entry = lane.first + step * lane.stride;
        const int position = step * HSP_WARP + number;
        const uint8_t code = coded && step < lane.count ? p->codes[entry] : 0;
        if (coded) {
            codes[position] = code;
        }
        if (step < lane.count) {
            p->slots[entry] = slice.values == HSP_VALUES_FULL     ? slice.slot + position
                              : slice.values == HSP_VALUES_NARROW ? ~(2 * slice.slot + position)
                                                                  : slice.slot + code;
        }
    }
}

/* An item is a lane of a slice. */
HSP_LOOP(write_slices) {
    const int number = (int)(item % HSP_WARP);
    const hsp_slice_draft *draft = &p->drafts[item / HSP_WARP];
    const hsp_slice slice = placed_slice(p, item / HSP_WARP);
    const slice_lane idle = {0, 0, 0, 0};
    const slice_lane lane =
        number < lanes_in_use(draft) ? lane_at(&p->packer, draft, number) : idle;
    const int list =
        slice.lists >> number & 1 ? count_bits(slice.lists & (bit_of(number) - 1)) : -1;
    if (number == 0) {
        write_frame(p, item / HSP_WARP, slice);
    }
    if (list >= 0) {
        write_list(p, slice, lane, list);
    }
    if (slice.values == HSP_VALUES_MIRRORED) {
        write_mirrors(p, slice, lane, list);
    } else {
        write_values(p, slice, lane, number);
    }
}

#endif
