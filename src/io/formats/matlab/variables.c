#include "io/formats/matlab/variables.h"

#include "base/arithmetic.h"
#include "io/formats/matlab/matio_library.h"

#include <stdlib.h>
#include <string.h>

/* The variables at the top of the file, which own their fields. */
typedef struct owner_list {
    matvar_t *variable;
    struct owner_list *next;
} owner_list;

typedef struct hsp_matio_file {
    const hsp_matio *matio;
    mat_t *file;
    owner_list *owners;
    matvar_t **listed; /* one for each of the file's variables */
} matio_file;

static hsp_status refuse_damaged(const char *cause) {
    return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_MATLAB, cause ? cause : "matio cannot read it");
}

static hsp_status refuse_for_memory(void) {
    return hsp_fail(HSP_ERROR_MEMORY, HSP_MATLAB_MEMORY_REFUSAL);
}

static hsp_status add_variable(hsp_matlab_file *file, const hsp_matlab_variable *found,
                               matvar_t *handle) {
    const size_t count = (size_t)file->count + 1;
    hsp_matlab_variable *variables = realloc(file->variables, count * sizeof *variables);
    HSP_TRY(variables ? HSP_OK : refuse_for_memory());
    file->variables = variables;
    matvar_t **listed = realloc(file->handles->listed, count * sizeof(matvar_t *));
    HSP_TRY(listed ? HSP_OK : refuse_for_memory());
    file->handles->listed = listed;
    variables[file->count] = *found;
    listed[file->count++] = handle;
    return HSP_OK;
}

/* Lists an array of numbers, or those in the fields of a structure. */
static hsp_status list_variable(hsp_matlab_file *file, matvar_t *variable, const char *parent,
                                const char *name) {
    const hsp_matio *matio = file->handles->matio;
    hsp_matlab_variable found = {.dimensions = variable->rank,
                                 .sparse = variable->class_type == MAT_C_SPARSE,
                                 .is_complex = variable->isComplex != 0};
    const int length =
        snprintf(found.name, sizeof found.name, "%s%s%s", parent, parent[0] ? "." : "", name);
    if (name[0] == '\0' || length >= HSP_ITEM_NAME_SIZE || variable->rank < 2 || !variable->dims) {
        return HSP_OK;
    }
    found.rows = (int64_t)HSP_MIN(variable->dims[0], UINT64_C(1) << 53);
    found.columns = (int64_t)HSP_MIN(variable->dims[1], UINT64_C(1) << 53);
    if (found.sparse ||
        (variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64)) {
        return add_variable(file, &found, variable);
    }
    if (variable->class_type != MAT_C_STRUCT || found.rows != 1 || found.columns != 1 ||
        found.is_complex || found.dimensions > 2 || !variable->data) {
        return HSP_OK;
    }
    char *const *names = matio->Mat_VarGetStructFieldnames(variable);
    for (unsigned i = 0; names && i < matio->Mat_VarGetNumberOfFields(variable); i++) {
        matvar_t *field = matio->Mat_VarGetStructFieldByIndex(variable, i, 0);
        HSP_TRY(field && names[i] ? list_variable(file, field, found.name, names[i]) : HSP_OK);
    }
    return HSP_OK;
}

hsp_status hsp_matlab_open(const char *path, hsp_matlab_file *file) {
    matio_file *handles = file->handles = calloc(1, sizeof *handles);
    HSP_TRY(handles ? hsp_open_matio(&handles->matio) : refuse_for_memory());
    hsp_take_matio_error();
    handles->file = handles->matio->Mat_Open(path, MAT_ACC_RDONLY);
    const char *opening_error = hsp_take_matio_error();
    HSP_TRY(handles->file && !opening_error ? HSP_OK : refuse_damaged(opening_error));
    for (;;) {
        owner_list *link = malloc(sizeof *link);
        HSP_TRY(link ? HSP_OK : refuse_for_memory());
        hsp_take_matio_error();
        *link = (owner_list){handles->matio->Mat_VarReadNextInfo(handles->file), handles->owners};
        handles->owners = link;
        if (link->variable == NULL) {
            const char *error = hsp_take_matio_error();
            snprintf(file->listing_error, sizeof file->listing_error, "%s", error ? error : "");
            return HSP_OK;
        }
        const char *name = link->variable->name;
        HSP_TRY(list_variable(file, link->variable, "", name ? name : ""));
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

static void set_array(hsp_matlab_contents *contents, int which, const void *array, int64_t bytes) {
    contents->arrays[which] = array;
    contents->bytes[which] = array ? bytes : 0;
}

hsp_status hsp_matlab_read(const hsp_matlab_file *file, int64_t index,
                           hsp_matlab_contents *contents) {
    const matio_file *handles = file->handles;
    HSP_TRY(index >= 0 && index < file->count ? HSP_OK : refuse_damaged(NULL));
    matvar_t *variable = handles->listed[index];
    hsp_take_matio_error();
    const int result =
        variable->data ? 0 : handles->matio->Mat_VarReadDataAll(handles->file, variable);
    const char *error = hsp_take_matio_error();
    if (error != NULL && strstr(error, "allocat") != NULL) {
        return refuse_for_memory();
    }
    HSP_TRY(result == 0 && error == NULL ? HSP_OK : refuse_damaged(error));

    const hsp_number_type type = type_of(variable);
    *contents = (hsp_matlab_contents){.kind = type.kind, .width = type.bytes};
    if (!file->variables[index].sparse) {
        set_array(contents, HSP_VALUES, variable->data, (int64_t)variable->nbytes);
        return HSP_OK;
    }
    const mat_sparse_t *sparse = variable->data;
    const int64_t index_bytes = sizeof(uint32_t);
    _Static_assert(sizeof *sparse->ir == sizeof(uint32_t), "matio's indices have 32 bits");
    HSP_TRY(sparse ? HSP_OK : refuse_damaged(NULL));
    set_array(contents, HSP_VALUES, sparse->data, (int64_t)type.bytes * sparse->ndata);
    set_array(contents, HSP_INDICES, sparse->ir, index_bytes * sparse->nir);
    set_array(contents, HSP_OFFSETS, sparse->jc, index_bytes * sparse->njc);
    return HSP_OK;
}

void hsp_matlab_close(hsp_matlab_file *file) {
    matio_file *handles = file->handles;
    if (handles != NULL) {
        while (handles->owners != NULL) {
            owner_list *link = handles->owners;
            handles->owners = link->next;
            handles->matio->Mat_VarFree(link->variable);
            free(link);
        }
        if (handles->file != NULL) {
            handles->matio->Mat_Close(handles->file);
        }
        free(handles->listed);
        free(handles);
    }
    free(file->variables);
    *file = (hsp_matlab_file){0};
}
