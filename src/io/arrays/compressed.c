/* The layouts CSR, CSC and BSR. */
#include "io/arrays/stored.h"

#include "base/arithmetic.h"

static hsp_status refuse_offsets(void) {
    return hsp_fail(HSP_ERROR_INPUT, "the offsets of the rows or columns do not ascend from 0 to "
                                     "the number of entries; save the matrix again");
}

static int64_t block_size(const hsp_stored_matrix *stored) {
    return stored->layout.block[0] * stored->layout.block[1];
}

/* Reads the end of the next line. */
static hsp_status pass_line(hsp_reader *reader) {
    hsp_stored_matrix *stored = reader->state;
    const int64_t start = stored->line_end;
    stored->next_line++;
    HSP_TRY(hsp_stored_integer(reader, HSP_OFFSETS, stored->next_line, &stored->line_end));
    return stored->line_end < start || stored->line_end > stored->end ? refuse_offsets() : HSP_OK;
}

/* Gives the next `count` items their lines. */
static hsp_status take_lines(hsp_reader *reader, int64_t count, hsp_entry *entries) {
    const hsp_stored_matrix *stored = reader->state;
    const int axis = stored->layout.line_axis;
    for (int64_t i = 0; i < count;) {
        HSP_TRY(stored->taken + i == stored->line_end ? pass_line(reader) : HSP_OK);
        const int64_t line = stored->next_line - 1;
        for (const int64_t end = HSP_MIN(count, stored->line_end - stored->taken); i < end; i++) {
            *hsp_index_of(&entries[i], axis) = line;
        }
    }
    return HSP_OK;
}

/* Turns the positions of `count` blocks into those of their values, `each` for a block. It works
 * from the end, so that no block's position is overwritten before its turn. */
static void spread_blocks(const hsp_stored_matrix *stored, int64_t count, int64_t each,
                          hsp_entry *entries) {
    const int64_t height = stored->layout.block[0];
    const int64_t width = stored->layout.block[1];
    const bool in_planes = stored->layout.in_planes;
    for (int64_t block = count - 1; block >= 0; block--) {
        const hsp_entry corner = {entries[block].row * height, entries[block].column * width, 0};
        for (int64_t i = 0; i < each; i++) {
            hsp_entry *entry = &entries[block * each + i];
            entry->row = corner.row + (in_planes ? stored->plane % height : i / width);
            entry->column = corner.column + (in_planes ? stored->plane / height : i % width);
        }
    }
}

static void return_to_first_line(hsp_stored_matrix *stored) {
    stored->taken = stored->first_taken;
    stored->line_end = stored->first_taken;
    stored->next_line = stored->first_line;
}

/* The lines after the part's last entry must be empty. */
static hsp_status end_plane(hsp_reader *reader) {
    hsp_stored_matrix *stored = reader->state;
    while (stored->next_line < stored->end_line) {
        HSP_TRY(pass_line(reader));
    }
    stored->plane++;
    reader->done = !stored->layout.in_planes || stored->plane == block_size(stored) ||
                   stored->first_taken == stored->end;
    return_to_first_line(stored);
    return HSP_OK;
}

static hsp_status next_compressed(hsp_reader *reader, hsp_entries *batch) {
    hsp_stored_matrix *stored = reader->state;
    const int64_t each = stored->layout.in_planes ? 1 : block_size(stored);
    const int64_t count = HSP_MIN(reader->step / 8 / each + 1, stored->end - stored->taken);
    const int axis = 1 - stored->layout.line_axis;
    const int64_t size = axis == 0 ? reader->shape.rows : reader->shape.columns;
    HSP_TRY(hsp_entries_reserve(batch, count * each));
    hsp_entry *entries = batch->items + batch->count;
    HSP_TRY(take_lines(reader, count, entries));
    HSP_TRY(hsp_stored_indices(reader, HSP_INDICES, count, axis, size / stored->layout.block[axis],
                               entries));
    if (block_size(stored) > 1) {
        spread_blocks(stored, count, each, entries);
    }
    const int64_t plane_start =
        stored->plane * (stored->arrays[HSP_VALUES].count / block_size(stored));
    HSP_TRY(hsp_stored_values(reader, plane_start + stored->taken * each, count * each, entries));
    batch->count += count * each;
    stored->taken += count;
    return stored->taken == stored->end ? end_plane(reader) : HSP_OK;
}

/* Confines the reader to the lines [first, end), which may have `most` indices up to their end. */
static hsp_status set_lines(hsp_reader *reader, int64_t first, int64_t end, int64_t most) {
    hsp_stored_matrix *stored = reader->state;
    HSP_TRY(hsp_stored_integer(reader, HSP_OFFSETS, first, &stored->first_taken));
    stored->end = stored->first_taken;
    HSP_TRY(end > first ? hsp_stored_integer(reader, HSP_OFFSETS, end, &stored->end) : HSP_OK);
    if (stored->first_taken < 0 || stored->first_taken > stored->end || stored->end > most ||
        (first == 0 && stored->first_taken != 0)) {
        return refuse_offsets();
    }
    stored->first_line = first;
    stored->end_line = end;
    stored->plane = 0;
    return_to_first_line(stored);
    return HSP_OK;
}

hsp_status hsp_begin_compressed(hsp_reader *reader, int64_t rows, int64_t columns,
                                hsp_compressed_layout layout) {
    hsp_stored_matrix *stored = reader->state;
    const hsp_array *arrays = stored->arrays;
    stored->next = next_compressed;
    stored->layout = layout;
    if (layout.block[0] < 1 || layout.block[1] < 1 || rows % layout.block[0] != 0 ||
        columns % layout.block[1] != 0) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_MISFIT_REFUSAL);
    }
    const int64_t lines =
        layout.line_axis == 0 ? rows / layout.block[0] : columns / layout.block[1];
    if (arrays[HSP_OFFSETS].count != lines + 1) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_MISFIT_REFUSAL);
    }
    /* The arrays may have spare room after the last entry. */
    HSP_TRY(set_lines(
        reader, 0, lines,
        HSP_MIN(arrays[HSP_INDICES].count, arrays[HSP_VALUES].count / block_size(stored))));
    reader->shape = (hsp_shape){.rows = rows,
                                .columns = columns,
                                .entries = stored->end * block_size(stored),
                                .splittable = true};
    return HSP_OK;
}

hsp_status hsp_split_compressed(hsp_reader *reader, int part, int parts) {
    const hsp_stored_matrix *stored = reader->state;
    const int64_t lines = stored->end_line;
    HSP_TRY(set_lines(reader, hsp_even_start(lines, parts, part),
                      hsp_even_start(lines, parts, part + 1), stored->end));
    if (stored->layout.line_axis == 0) {
        reader->part_entries = (stored->end - stored->taken) * block_size(stored);
    }
    return HSP_OK;
}
