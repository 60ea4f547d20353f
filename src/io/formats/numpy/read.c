/* NumPy's files: one array, an archive of named arrays, or an archive that holds a sparse matrix.
 */
#include "io/formats/numpy/header.h"

#include "io/arrays/stored.h"
#include "io/formats/numpy/sparse.h"
#include "io/streams/unpack.h"

#include <string.h>

typedef struct numpy {
    hsp_stored_matrix stored;
    hsp_catalog catalog;
} numpy;

static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)reader;
    return hsp_begins_with(head, HSP_NUMPY_SIGNATURE);
}

/* Beyond two dimensions, those of size 1 are passed over. */
static hsp_item describe(hsp_numpy_array *header) {
    hsp_item item = {.rows = 1, .columns = 1, .refusal = header->refusal, .details = header};
    const char *name = basename(header->member);
    snprintf(item.name, sizeof item.name, "%.*s",
             (int)(name[0] ? strlen(name) - strlen(".npy") : 0), name);
    int kept = 0;
    for (int i = 0; i < header->dimensions; i++) {
        if (header->dimensions <= 2 || header->sizes[i] != 1) {
            *(kept == 0 ? &item.rows : &item.columns) *= header->sizes[i];
            kept++;
        }
    }
    item.refusal = kept > 2 && item.refusal == NULL ? HSP_DIMENSIONS_REFUSAL : item.refusal;
    return item;
}

static hsp_status list_array(hsp_reader *reader, hsp_stream *stream) {
    hsp_numpy_array *header = HSP_ARRAY(&reader->arena, hsp_numpy_array, 1);
    HSP_TRY(header ? hsp_read_numpy_header(stream, header) : HSP_ERROR_MEMORY);
    const hsp_item item = describe(header);
    return hsp_catalog_add(reader, &((numpy *)reader->state)->catalog, &item);
}

static hsp_status list_arrays(hsp_reader *reader, hsp_stream *stream) {
    HSP_TRY(hsp_stream_open_archive(stream, reader->name.file));
    if (stream->member[0] == '\0') {
        return list_array(reader, stream);
    }
    while (stream->member[0] != '\0') {
        HSP_TRY(hsp_has_extension(stream->member, ".npy") ? list_array(reader, stream) : HSP_OK);
        HSP_TRY(hsp_unpack_skip_member(stream));
    }
    return HSP_OK;
}

/* Ranks can share the reading if no array is compressed. Such arrays are known to be whole. */
static hsp_status open_cursors(hsp_reader *reader) {
    const hsp_array *arrays = ((const numpy *)reader->state)->stored.arrays;
    bool plain = true;
    for (int i = 0; i < HSP_STORED_ARRAYS && arrays[i].member != NULL; i++) {
        HSP_TRY(
            hsp_reader_place_in(reader, &reader->cursors[i], arrays[i].member, arrays[i].position));
        plain &= reader->cursors[i].stream.plain;
    }
    reader->shape.splittable &= plain;
    reader->shape.counted |= plain;
    return HSP_OK;
}

static hsp_status begin_chosen(hsp_reader *reader) {
    numpy *state = reader->state;
    const hsp_item *item = state->catalog.chosen;
    const hsp_numpy_array *header = item->details;
    if (header->dimensions < 2 && reader->length == HSP_ANY_MATRIX) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_VECTOR_REFUSAL);
    }
    state->stored = (hsp_stored_matrix){.arrays = {[HSP_VALUES] = header->array}};
    HSP_TRY(hsp_begin_dense(reader, item->rows, item->columns,
                            header->fortran_order ? HSP_BY_COLUMNS : HSP_BY_ROWS));
    return open_cursors(reader);
}

static hsp_status find_rhs(hsp_reader *reader, bool *found) {
    *found = hsp_catalog_choose_rhs(reader, &((numpy *)reader->state)->catalog);
    HSP_TRY(*found ? hsp_reader_verify_streams(reader) : HSP_OK); /* before a cursor moves on */
    return *found ? begin_chosen(reader) : HSP_OK;
}

static hsp_status open_numpy(hsp_reader *reader) {
    HSP_TRY(hsp_reader_allow_return(reader));
    HSP_TRY(hsp_reader_make_state(reader, sizeof(numpy)));
    hsp_catalog *catalog = &((numpy *)reader->state)->catalog;
    reader->member[0] = '\0'; /* messages name the archive alone */
    hsp_stream stream;
    const hsp_status status = list_arrays(reader, &stream);
    hsp_stream_close(&stream);
    HSP_TRY(status);
    if (!hsp_holds_scipy_matrix(catalog) || hsp_catalog_find(catalog, reader->name.choice)) {
        HSP_TRY(hsp_catalog_choose(reader, catalog));
        return begin_chosen(reader);
    }
    catalog->chosen = hsp_catalog_find(catalog, "data");
    if (reader->length != HSP_ANY_MATRIX && reader->name.choice[0] == '\0' &&
        hsp_catalog_choose_rhs(reader, catalog)) {
        return begin_chosen(reader);
    }
    HSP_TRY(hsp_begin_scipy_matrix(reader, catalog));
    return open_cursors(reader);
}

const hsp_file_format hsp_numpy = {
    .binary = true,
    .has_choices = true,
    .recognises = recognises,
    .open = open_numpy,
    .next = hsp_stored_next,
    .split = hsp_stored_split,
    .find_rhs = find_rhs,
};
