/* MATLAB's .mat files since version 5, through matio. That gives a variable only whole, so rank 0
 * holds it. */
#include "io/formats/matlab/matio_library.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "io/arrays/stored.h"
#include "io/formats/matlab/signature.h"
#include "io/reader/catalog.h"

#include <stdlib.h>
#include <string.h>

/* The variables at the top of the file, which own their fields. */
typedef struct variable_list {
    matvar_t *variable;
    struct variable_list *next;
} variable_list;

typedef struct matlab {
    hsp_stored_matrix stored;
    hsp_catalog catalog;
    const hsp_matio *matio;
    mat_t *file;
    variable_list *variables;
} matlab;

static hsp_status refuse_damaged(const char *cause) {
    return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB, cause ? cause : "matio cannot read it");
}

static hsp_status refuse_for_memory(void) {
    return hsp_fail(HSP_ERROR_MEMORY, "out of host memory for a MATLAB variable, which one rank "
                                      "must hold whole; use more memory, or save it as .npz");
}

static hsp_status read_data(const matlab *state, matvar_t *variable) {
    hsp_take_matio_error();
    const int result = variable->data ? 0 : state->matio->Mat_VarReadDataAll(state->file, variable);
    const char *error = hsp_take_matio_error();
    if (error != NULL && strstr(error, "allocat") != NULL) {
        return refuse_for_memory();
    }
    return result == 0 && error == NULL ? HSP_OK : refuse_damaged(error);
}

/* matio allocates without looking at the memory at hand, so its request is tried here first. */
static hsp_status admit_dense(const hsp_reader *reader, const hsp_item *item) {
    hsp_shape shape = {0};
    hsp_set_dense_shape(&shape, item->rows, item->columns, HSP_BY_COLUMNS);
    HSP_TRY(hsp_check_shape(&shape, reader->length));
    void *trial = hsp_host_malloc((size_t)shape.entries * sizeof(double) + 1);
    const bool fits = trial != NULL;
    free(trial);
    return fits ? HSP_OK : refuse_for_memory();
}

/* Lists an array of numbers, or those in the fields of a structure. */
static hsp_status list_variable(hsp_reader *reader, matvar_t *variable, const char *parent,
                                const char *name) {
    matlab *state = reader->state;
    hsp_item item = {.sparse = variable->class_type == MAT_C_SPARSE, .details = variable};
    const int length =
        snprintf(item.name, sizeof item.name, "%s%s%s", parent, parent[0] ? "." : "", name);
    if (name[0] == '\0' || length >= HSP_ITEM_NAME_SIZE || variable->rank < 2 || !variable->dims) {
        return HSP_OK;
    }
    item.rows = (int64_t)HSP_MIN(variable->dims[0], UINT64_C(1) << 53);
    item.columns = (int64_t)HSP_MIN(variable->dims[1], UINT64_C(1) << 53);
    item.refusal = variable->isComplex  ? HSP_COMPLEX_REFUSAL
                   : variable->rank > 2 ? HSP_DIMENSIONS_REFUSAL
                                        : NULL;
    if (item.sparse ||
        (variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64)) {
        return hsp_catalog_add(reader, &state->catalog, &item);
    }
    if (variable->class_type != MAT_C_STRUCT || item.rows != 1 || item.columns != 1 ||
        item.refusal || !variable->data) {
        return HSP_OK;
    }
    char *const *names = state->matio->Mat_VarGetStructFieldnames(variable);
    for (unsigned i = 0; names && i < state->matio->Mat_VarGetNumberOfFields(variable); i++) {
        matvar_t *field = state->matio->Mat_VarGetStructFieldByIndex(variable, i, 0);
        HSP_TRY(field && names[i] ? list_variable(reader, field, item.name, names[i]) : HSP_OK);
    }
    return HSP_OK;
}

/* matio stops at a variable that it does not understand. Only a name can then tell that the right
 * one was among those before it. */
static hsp_status check_listing(const hsp_reader *reader, const char *error) {
    const matlab *state = reader->state;
    if (error == NULL || hsp_catalog_find(&state->catalog, reader->name.choice) != NULL) {
        return HSP_OK;
    }
    return hsp_fail(HSP_ERROR_INPUT,
                    "matio cannot list all variables (%s), as happens with objects and damaged "
                    "files; save the array by itself",
                    error);
}

static hsp_status list_variables(hsp_reader *reader) {
    matlab *state = reader->state;
    for (;;) {
        variable_list *link = HSP_ARRAY(&reader->arena, variable_list, 1);
        HSP_TRY(link ? HSP_OK : HSP_ERROR_MEMORY);
        hsp_take_matio_error();
        *link = (variable_list){state->matio->Mat_VarReadNextInfo(state->file), state->variables};
        if (link->variable == NULL) {
            return check_listing(reader, hsp_take_matio_error());
        }
        state->variables = link;
        const char *name = link->variable->name;
        HSP_TRY(list_variable(reader, link->variable, "", name ? name : ""));
    }
}

/* The width is 0 for a type that is not of numbers. */
static hsp_number_type type_of(const matvar_t *variable) {
    static const hsp_number_type types[] = {
        [MAT_T_INT8] = {'i', 1, false},   [MAT_T_UINT8] = {'u', 1, false},
        [MAT_T_INT16] = {'i', 2, false},  [MAT_T_UINT16] = {'u', 2, false},
        [MAT_T_INT32] = {'i', 4, false},  [MAT_T_UINT32] = {'u', 4, false},
        [MAT_T_SINGLE] = {'f', 4, false}, [MAT_T_DOUBLE] = {'f', 8, false},
        [MAT_T_INT64] = {'i', 8, false},  [MAT_T_UINT64] = {'u', 8, false}};
    return types[(unsigned)variable->data_type < HSP_COUNT(types) ? variable->data_type : 0];
}

static hsp_array array_in_memory(hsp_number_type type, const void *memory, int64_t count) {
    return (hsp_array){
        .type = type, .count = memory && type.bytes > 0 ? count : 0, .memory = memory};
}

static hsp_status begin_chosen(hsp_reader *reader) {
    matlab *state = reader->state;
    const hsp_item *item = state->catalog.chosen;
    matvar_t *variable = item->details;
    hsp_array *arrays = state->stored.arrays;
    HSP_TRY(item->sparse ? HSP_OK : admit_dense(reader, item));
    HSP_TRY(read_data(state, variable));
    const hsp_number_type type = type_of(variable);
    if (item->sparse) {
        const mat_sparse_t *sparse = variable->data;
        const hsp_number_type index = {'u', sizeof *sparse->ir, false};
        HSP_TRY(sparse ? HSP_OK : refuse_damaged(NULL));
        arrays[HSP_VALUES] = array_in_memory(type, sparse->data, sparse->ndata);
        arrays[HSP_INDICES] = array_in_memory(index, sparse->ir, sparse->nir);
        arrays[HSP_OFFSETS] = array_in_memory(index, sparse->jc, sparse->njc);
        HSP_TRY(hsp_begin_compressed(reader, item->rows, item->columns,
                                     (hsp_compressed_layout){1, {1, 1}, false}));
    } else {
        const size_t count = variable->nbytes / (size_t)HSP_MAX(type.bytes, 1);
        arrays[HSP_VALUES] = array_in_memory(type, variable->data, (int64_t)count);
        HSP_TRY(hsp_begin_dense(reader, item->rows, item->columns, HSP_BY_COLUMNS));
    }
    reader->shape.splittable = false;
    reader->shape.counted = true;
    return HSP_OK;
}

static hsp_status open_matlab(hsp_reader *reader) {
    HSP_TRY(hsp_reader_make_state(reader, sizeof(matlab)));
    matlab *state = reader->state;
    HSP_TRY(hsp_open_matio(&state->matio));
    HSP_TRY(reader->cursors[0].stream.plain ? HSP_OK : hsp_reader_copy(reader));
    hsp_span head;
    bool swapped;
    HSP_TRY(hsp_cursor_peek(&reader->cursors[0], HSP_MATLAB_HEADER_BYTES, &head));
    if (hsp_matlab_version_of(head, &swapped) == HSP_MATLAB_5) {
        HSP_TRY(hsp_check_matlab_5(reader, swapped));
    }
    hsp_take_matio_error();
    state->file = state->matio->Mat_Open(reader->name.file, MAT_ACC_RDONLY);
    HSP_TRY(state->file ? list_variables(reader) : refuse_damaged(hsp_take_matio_error()));
    HSP_TRY(hsp_catalog_choose(reader, &state->catalog));
    return begin_chosen(reader);
}

static hsp_status find_rhs(hsp_reader *reader, bool *found) {
    *found = hsp_catalog_choose_rhs(reader, &((matlab *)reader->state)->catalog);
    return *found ? begin_chosen(reader) : HSP_OK;
}

static void close_matlab(hsp_reader *reader) {
    const matlab *state = reader->state;
    for (const variable_list *link = state->variables; link != NULL; link = link->next) {
        state->matio->Mat_VarFree(link->variable);
    }
    if (state->file != NULL) {
        state->matio->Mat_Close(state->file);
    }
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
