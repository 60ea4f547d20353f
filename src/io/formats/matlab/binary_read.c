/* MATLAB's .mat files since version 5, through matio. That gives a variable only whole, so rank 0
 * holds it. */
#include "base/memory.h"
#include "io/formats/matlab/isolated.h"
#include "io/formats/matlab/signature.h"

#include <stdlib.h>

typedef struct matlab {
    hsp_stored_matrix stored;
    hsp_catalog catalog;
    hsp_matlab_file file;
    bool isolated;
} matlab;

/* matio allocates without looking at the memory at hand, so its request is tried here first. */
static hsp_status admit_dense(const hsp_reader *reader, const hsp_item *item) {
    hsp_shape shape = {0};
    hsp_set_dense_shape(&shape, item->rows, item->columns, HSP_BY_COLUMNS);
    HSP_TRY(hsp_check_shape(&shape, reader->length));
    void *trial = hsp_host_malloc((size_t)shape.entries * sizeof(double) + 1);
    const bool fits = trial != NULL;
    free(trial);
    return fits ? HSP_OK : hsp_fail(HSP_ERROR_MEMORY, HSP_MATLAB_MEMORY_REFUSAL);
}

static hsp_status fill_catalog(hsp_reader *reader) {
    matlab *state = reader->state;
    for (int64_t i = 0; i < state->file.count; i++) {
        hsp_matlab_variable *variable = &state->file.variables[i];
        hsp_item item = {.rows = variable->rows,
                         .columns = variable->columns,
                         .sparse = variable->sparse != 0,
                         .refusal = variable->is_complex       ? HSP_COMPLEX_REFUSAL
                                    : variable->dimensions > 2 ? HSP_DIMENSIONS_REFUSAL
                                                               : NULL,
                         .details = variable};
        snprintf(item.name, sizeof item.name, "%s", variable->name);
        HSP_TRY(hsp_catalog_add(reader, &state->catalog, &item));
    }
    /* matio stops at a variable that it does not understand. Only a name can then tell that the
     * right one was among those before it. */
    const char *error = state->file.listing_error;
    if (error[0] == '\0' || hsp_catalog_find(&state->catalog, reader->name.choice) != NULL) {
        return HSP_OK;
    }
    return hsp_fail(HSP_ERROR_INPUT,
                    "matio cannot list all variables (%s), as happens with objects and damaged "
                    "files; save the array by itself",
                    error);
}

static hsp_status begin_chosen(hsp_reader *reader) {
    matlab *state = reader->state;
    const hsp_item *item = state->catalog.chosen;
    const int64_t index = (const hsp_matlab_variable *)item->details - state->file.variables;
    hsp_matlab_contents contents;
    HSP_TRY(item->sparse ? HSP_OK : admit_dense(reader, item));
    HSP_TRY(state->isolated
                ? hsp_matlab_read_isolated(reader->name.file, index, &reader->arena, &contents)
                : hsp_matlab_read(&state->file, index, &contents));
    for (int i = 0; i < HSP_STORED_ARRAYS; i++) {
        const hsp_number_type type =
            i == HSP_VALUES ? (hsp_number_type){(char)contents.kind, contents.width, false}
                            : (hsp_number_type){'u', sizeof(uint32_t), false};
        const int64_t count = type.bytes > 0 ? contents.bytes[i] / type.bytes : 0;
        state->stored.arrays[i] =
            (hsp_array){.type = type, .count = count, .memory = contents.arrays[i]};
    }
    HSP_TRY(item->sparse ? hsp_begin_compressed(reader, item->rows, item->columns,
                                                (hsp_compressed_layout){1, {1, 1}, false})
                         : hsp_begin_dense(reader, item->rows, item->columns, HSP_BY_COLUMNS));
    reader->shape.splittable = false;
    reader->shape.counted = true;
    return HSP_OK;
}

static hsp_status open_matlab(hsp_reader *reader) {
    HSP_TRY(hsp_reader_make_state(reader, sizeof(matlab)));
    matlab *state = reader->state;
    const bool plain = reader->cursors[0].stream.plain;
    hsp_span head;
    bool swapped;
    HSP_TRY(hsp_cursor_peek(&reader->cursors[0], HSP_MATLAB_HEADER_BYTES, &head));
    state->isolated = hsp_matlab_version_of(head, &swapped) == HSP_MATLAB_7_3;
    if (state->isolated && !plain) { /* HDF5 opens no temporary copy, since that has no name */
        return hsp_fail(HSP_ERROR_INPUT, "a MATLAB file of version 7.3 cannot be read packed or "
                                         "from a pipe; save it to a file, unpacked");
    }
    if (state->isolated) {
        HSP_TRY(hsp_matlab_open_isolated(reader->name.file, &state->file));
    } else {
        HSP_TRY(plain ? HSP_OK : hsp_reader_copy(reader));
        HSP_TRY(hsp_check_matlab_5(reader, swapped));
        HSP_TRY(hsp_matlab_open(reader->name.file, &state->file));
    }
    HSP_TRY(fill_catalog(reader));
    HSP_TRY(hsp_catalog_choose(reader, &state->catalog));
    return begin_chosen(reader);
}

static hsp_status find_rhs(hsp_reader *reader, bool *found) {
    *found = hsp_catalog_choose_rhs(reader, &((matlab *)reader->state)->catalog);
    return *found ? begin_chosen(reader) : HSP_OK;
}

static void close_matlab(hsp_reader *reader) {
    hsp_matlab_close(&((matlab *)reader->state)->file);
}

const hsp_file_format hsp_matlab = {
    .binary = true,
    .has_choices = true,
    .recognises = hsp_recognises_matlab,
    .open = open_matlab,
    .next = hsp_stored_next,
    .find_rhs = find_rhs,
    .close = close_matlab,
};
