/* The layout DIA. */
#include "io/arrays/stored.h"

#include "base/arithmetic.h"

static hsp_status next_on_diagonals(hsp_reader *reader, hsp_entries *batch) {
    hsp_stored_matrix *stored = reader->state;
    const int64_t diagonals = stored->arrays[HSP_INDICES].count;
    const int64_t length = stored->diagonal_length;
    const int64_t count = HSP_MIN(reader->step / 8 + 1, stored->end - stored->taken);
    HSP_TRY(hsp_entries_reserve(batch, count));
    hsp_entry *entries = batch->items + batch->count;
    HSP_TRY(hsp_stored_values(reader, stored->taken, count, entries));
    for (int64_t i = 0; i < count; i++, stored->taken++) {
        const int64_t place = stored->taken;
        const int64_t diagonal = stored->diagonals_interleaved ? place % diagonals : place / length;
        const int64_t column = stored->diagonals_interleaved ? place / diagonals : place % length;
        const uint64_t row = (uint64_t)column - (uint64_t)stored->diagonal_offsets[diagonal];
        if (entries[i].value != 0 && row < (uint64_t)reader->shape.rows &&
            column < reader->shape.columns) {
            batch->items[batch->count++] = (hsp_entry){(int64_t)row, column, entries[i].value};
        }
    }
    reader->done = stored->taken == stored->end;
    return HSP_OK;
}

/* The room grows as the offsets come, since their number is only a promise. */
static hsp_status read_offsets(hsp_reader *reader) {
    hsp_stored_matrix *stored = reader->state;
    int64_t room = 64;
    int64_t *offsets = HSP_ARRAY(&reader->arena, int64_t, room);
    HSP_TRY(offsets ? HSP_OK : HSP_ERROR_MEMORY);
    for (int64_t i = 0; i < stored->arrays[HSP_INDICES].count; i++) {
        if (i == room) {
            room *= 2;
            offsets = hsp_arena_resize(&reader->arena, offsets, room, sizeof *offsets);
            HSP_TRY(offsets ? HSP_OK : HSP_ERROR_MEMORY);
        }
        HSP_TRY(hsp_stored_integer(reader, HSP_INDICES, i, &offsets[i]));
    }
    stored->diagonal_offsets = offsets;
    return HSP_OK;
}

static hsp_status count_entries(hsp_reader *reader, hsp_entries *batch) {
    do {
        batch->count = 0;
        HSP_TRY(next_on_diagonals(reader, batch));
        reader->shape.entries += batch->count;
    } while (!reader->done);
    return HSP_OK;
}

hsp_status hsp_begin_diagonals(hsp_reader *reader, int64_t rows, int64_t columns, int64_t length,
                               hsp_entry_order order) {
    hsp_stored_matrix *stored = reader->state;
    stored->next = next_on_diagonals;
    stored->diagonal_length = length;
    stored->diagonals_interleaved = order == HSP_BY_COLUMNS;
    stored->taken = 0;
    stored->end = stored->arrays[HSP_VALUES].count;
    if ((double)stored->arrays[HSP_INDICES].count * (double)length != (double)stored->end) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_MISFIT_REFUSAL);
    }
    reader->shape = (hsp_shape){.rows = rows, .columns = columns, .counted = true};
    HSP_TRY(read_offsets(reader));
    hsp_entries batch = {0};
    const hsp_status status = count_entries(reader, &batch);
    hsp_entries_release(&batch);
    stored->taken = 0;
    reader->done = false;
    return status;
}
