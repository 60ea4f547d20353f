/* What the layouts share, and the two simple ones: dense and coordinates. */
#include "io/arrays/stored.h"

#include "base/arithmetic.h"

static const hsp_array *array_of(const hsp_reader *reader, int array) {
    return &((const hsp_stored_matrix *)reader->state)->arrays[array];
}

static hsp_status fetch(hsp_reader *reader, int array, int64_t first, int64_t count,
                        const char **elements) {
    return hsp_array_fetch(reader, &reader->cursors[array], array_of(reader, array), first, count,
                           elements);
}

hsp_status hsp_stored_integer(hsp_reader *reader, int array, int64_t index, int64_t *value) {
    const char *element;
    HSP_TRY(fetch(reader, array, index, 1, &element));
    *value = hsp_integer_at(array_of(reader, array)->type, element, 0);
    return HSP_OK;
}

hsp_status hsp_stored_values(hsp_reader *reader, int64_t first, int64_t count, hsp_entry *entries) {
    const char *elements;
    HSP_TRY(fetch(reader, HSP_VALUES, first, count, &elements));
    return hsp_decode_values(array_of(reader, HSP_VALUES)->type, elements, count, entries);
}

/* From the next item of the part on. */
hsp_status hsp_stored_indices(hsp_reader *reader, int array, int64_t count, int axis, int64_t size,
                              hsp_entry *entries) {
    const hsp_stored_matrix *stored = reader->state;
    const char *elements;
    HSP_TRY(fetch(reader, array, stored->taken, count, &elements));
    return hsp_decode_indices(array_of(reader, array), elements, count, axis, size, entries);
}

static hsp_status next_in_order(hsp_reader *reader, hsp_entries *batch) {
    hsp_stored_matrix *stored = reader->state;
    const hsp_shape *shape = &reader->shape;
    const int64_t count = HSP_MIN(reader->step / 8 + 1, stored->end - stored->taken);
    HSP_TRY(hsp_entries_reserve(batch, count));
    hsp_entry *entries = batch->items + batch->count;
    HSP_TRY(hsp_stored_values(reader, stored->taken, count, entries));
    if (shape->order == HSP_INDEXED) {
        HSP_TRY(hsp_stored_indices(reader, HSP_INDICES, count, 1, shape->columns, entries));
        const bool has_rows = stored->arrays[HSP_OFFSETS].type.bytes > 0;
        HSP_TRY(has_rows ? hsp_stored_indices(reader, HSP_OFFSETS, count, 0, shape->rows, entries)
                         : HSP_OK);
        for (int64_t i = 0; !has_rows && i < count; i++) {
            entries[i].row = 0;
        }
    }
    batch->count += count;
    stored->taken += count;
    reader->done = stored->taken == stored->end;
    return HSP_OK;
}

static hsp_status begin_in_order(hsp_reader *reader, bool fits) {
    hsp_stored_matrix *stored = reader->state;
    stored->next = next_in_order;
    stored->taken = 0;
    stored->end = reader->shape.entries;
    reader->shape.splittable = true;
    return fits ? HSP_OK : hsp_fail(HSP_ERROR_INPUT, HSP_MISFIT_REFUSAL);
}

hsp_status hsp_begin_dense(hsp_reader *reader, int64_t rows, int64_t columns,
                           hsp_entry_order order) {
    const hsp_stored_matrix *stored = reader->state;
    hsp_set_dense_shape(&reader->shape, rows, columns, order);
    return begin_in_order(reader, stored->arrays[HSP_VALUES].count == reader->shape.entries);
}

hsp_status hsp_begin_coordinates(hsp_reader *reader, int64_t rows, int64_t columns) {
    const hsp_array *arrays = ((const hsp_stored_matrix *)reader->state)->arrays;
    const int64_t count = arrays[HSP_VALUES].count;
    reader->shape = (hsp_shape){.rows = rows, .columns = columns, .entries = count};
    return begin_in_order(reader,
                          arrays[HSP_INDICES].count == count && arrays[HSP_OFFSETS].count == count);
}

hsp_status hsp_stored_next(hsp_reader *reader, hsp_entries *batch) {
    return ((const hsp_stored_matrix *)reader->state)->next(reader, batch);
}

hsp_status hsp_stored_split(hsp_reader *reader, int part, int parts) {
    hsp_stored_matrix *stored = reader->state;
    if (stored->next != next_in_order) {
        return hsp_split_compressed(reader, part, parts);
    }
    stored->taken = hsp_even_start(reader->shape.entries, parts, part);
    stored->end = hsp_even_start(reader->shape.entries, parts, part + 1);
    return HSP_OK;
}
