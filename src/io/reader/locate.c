/* Finds the line of a fault that shows only when the parts of a file are put together. Entries do
 * not carry their line numbers, which would cost a third more memory for every good file. A bad
 * file is read again instead. */
#include "io/reader/file_format.h"

#include <inttypes.h>
#include <stdio.h>

/* The entry to find. If before >= 0, it is the one that follows that many others in the file.
 * Otherwise it is the first at (row, column). */
typedef struct entry_query {
    int64_t before;
    int64_t row;
    int64_t column;
} entry_query;

static bool holds(const hsp_entries *batch, int64_t passed, entry_query wanted) {
    if (wanted.before >= 0) {
        return passed + batch->count > wanted.before;
    }
    for (int64_t i = 0; i < batch->count; i++) {
        if (batch->items[i].row == wanted.row && batch->items[i].column == wanted.column) {
            return true;
        }
    }
    return false;
}

/* Reads the file from its start until it meets the entry: first `*batches` full batches, and then
 * line by line. Returns the line reached, or 0 if the entry was not found, and sets *batches to the
 * number of batches that came before the entry. */
static int64_t search(const hsp_reader *original, entry_query wanted, int64_t *batches) {
    hsp_reader reader;
    hsp_entries batch = {0};
    hsp_status status =
        hsp_reader_open_member(&reader, original->path, original->member, original->length);
    int64_t line = 0;
    for (int64_t taken = 0, passed = 0; status == HSP_OK && !reader.done && line == 0; taken++) {
        reader.step = taken < *batches ? reader.step : 1;
        passed += batch.count;
        batch.count = 0;
        status = hsp_reader_next(&reader, &batch);
        if (status == HSP_OK && holds(&batch, passed, wanted)) {
            line = reader.line;
            *batches = taken;
        }
    }
    hsp_entries_release(&batch);
    hsp_reader_close(&reader);
    return line;
}

/* A first search finds the entry's batch at full speed, and a second its line within that batch.
 * Returns 0 if the file cannot be read again, as a pipe cannot. */
static int64_t find_line(const hsp_reader *reader, entry_query wanted) {
    int64_t batches = INT64_MAX;
    if (!reader->regular || reader->copy != NULL || search(reader, wanted, &batches) == 0) {
        return 0;
    }
    return search(reader, wanted, &batches);
}

hsp_status hsp_refuse_count(const hsp_reader *reader, int64_t entries, int64_t lines) {
    const hsp_shape *shape = &reader->shape;
    const bool surplus = entries > shape->entries;
    const int64_t line =
        surplus ? find_line(reader, (entry_query){.before = shape->entries}) : lines;
    if (reader->format == &hsp_plain_vectors && shape->order == HSP_BY_ROWS) {
        hsp_shape found = {.rows = entries / shape->columns, .columns = shape->columns};
        return hsp_reader_blame(reader, line, hsp_check_shape(&found, reader->length));
    }
    char cost[64] = "";
    if (hsp_is_overstated(shape)) {
        snprintf(cost, sizeof cost, ", which would need %.0f bytes", hsp_loading_bytes(shape));
    }
    hsp_set_message("%s: the file holds %" PRId64 ", and line %" PRId64 " promises %" PRId64
                    "%s; %s",
                    surplus ? "too many entries" : "too few entries", entries, reader->size_line,
                    shape->entries, cost,
                    surplus ? "correct that line, or remove the rest"
                            : "correct that line or, if the file is truncated, copy it again");
    return hsp_reader_blame(reader, line, HSP_ERROR_INPUT);
}

hsp_status hsp_refuse_both_triangles(const hsp_reader *reader, int64_t row, int64_t column) {
    const int64_t one = find_line(reader, (entry_query){-1, row, column});
    const int64_t other =
        find_line(reader, (entry_query){.before = -1, .row = column, .column = row});
    hsp_set_message("the file is %ssymmetric, yet holds both (%" PRId64 ", %" PRId64
                    ") and (%" PRId64 ", %" PRId64 "); keep one triangle, or call it general",
                    reader->shape.symmetry == HSP_SKEW ? "skew-" : "", row + 1, column + 1,
                    column + 1, row + 1);
    return hsp_reader_blame(reader, one > other ? one : other, HSP_ERROR_INPUT);
}
