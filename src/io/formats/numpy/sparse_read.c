#include "io/formats/numpy/sparse.h"

#include "io/arrays/stored.h"
#include "io/formats/numpy/header.h"
#include "io/streams/unpack.h"

#include <string.h>

static bool has(const hsp_catalog *catalog, const char *name) {
    return hsp_catalog_find(catalog, name) != NULL;
}

bool hsp_holds_scipy_matrix(const hsp_catalog *catalog) {
    return has(catalog, "data") && has(catalog, "shape") &&
           (has(catalog, "format") || has(catalog, "indptr") || has(catalog, "row"));
}

/* Makes the array of this name one of the stored ones. All but the values are integers. */
static hsp_status take_array(hsp_reader *reader, const hsp_catalog *catalog, const char *name,
                             int role) {
    const hsp_item *item = hsp_catalog_find(catalog, name);
    if (item == NULL) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the array \"%s\" is missing; save the matrix with scipy.sparse.save_npz",
                        name);
    }
    const hsp_numpy_array *header = item->details;
    if (header->refusal != NULL && !(header->is_string && strcmp(name, "format") == 0)) {
        return hsp_fail(HSP_ERROR_INPUT, "%s: %s", name, header->refusal);
    }
    if (role != HSP_VALUES && header->array.type.kind == 'f') {
        return hsp_fail(HSP_ERROR_INPUT, "the array \"%s\" holds reals; save it as integers", name);
    }
    ((hsp_stored_matrix *)reader->state)->arrays[role] = header->array;
    return HSP_OK;
}

/* Reads an array of at most three integers or characters, and says how many it has. */
static hsp_status read_short_array(hsp_reader *reader, const hsp_catalog *catalog, const char *name,
                                   int64_t elements[3], int64_t *count) {
    HSP_TRY(take_array(reader, catalog, name, HSP_INDICES));
    *count = ((const hsp_stored_matrix *)reader->state)->arrays[HSP_INDICES].count;
    for (int64_t i = 0; i < *count && i < 3; i++) {
        HSP_TRY(hsp_stored_integer(reader, HSP_INDICES, i, &elements[i]));
    }
    return hsp_unpack_verify(&reader->cursors[HSP_INDICES].stream);
}

/* A program that saved the arrays by hand may have left the format out. */
static hsp_status find_format(hsp_reader *reader, const hsp_catalog *catalog, char format[5]) {
    const char *choice = reader->name.choice;
    if (has(catalog, "format")) {
        int64_t letters[3] = {0};
        int64_t count;
        HSP_TRY(read_short_array(reader, catalog, "format", letters, &count));
        snprintf(format, 5, "%c%c%c", (char)letters[0], (char)letters[1], (char)letters[2]);
        return choice[0] == '\0' || strcmp(choice, format) == 0
                   ? HSP_OK
                   : hsp_fail(HSP_ERROR_INPUT,
                              "the file holds one sparse matrix, and no array of that name; leave "
                              "out :%s",
                              choice);
    }
    if (choice[0] == '\0' && has(catalog, "indptr")) {
        return hsp_fail(
            HSP_ERROR_INPUT,
            "the arrays could be compressed by rows or by columns; name the file %s:csr or %s:csc",
            reader->path, reader->path);
    }
    snprintf(format, 5, "%.4s", choice[0] != '\0' ? choice : "coo");
    return HSP_OK;
}

/* An array of one dimension counts as a row. */
static hsp_status read_shape(hsp_reader *reader, const hsp_catalog *catalog, int64_t sizes[3]) {
    int64_t count;
    HSP_TRY(read_short_array(reader, catalog, "shape", sizes, &count));
    if (count == 1) {
        sizes[1] = sizes[0];
        sizes[0] = 1;
    }
    if (count > 2) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_DIMENSIONS_REFUSAL);
    }
    const bool possible = count > 0 && (uint64_t)(sizes[0] | sizes[1]) < UINT64_C(1) << 53;
    return possible ? HSP_OK
                    : hsp_fail(HSP_ERROR_INPUT, "the matrix's shape is impossible; save it again");
}

/* Newer versions may stack the indices in "coords", one row for each dimension. */
static hsp_status begin_coordinates(hsp_reader *reader, const hsp_catalog *catalog,
                                    const int64_t *sizes) {
    const hsp_item *stacked = hsp_catalog_find(catalog, "coords");
    HSP_TRY(take_array(reader, catalog, stacked ? "coords" : "row", HSP_OFFSETS));
    HSP_TRY(take_array(reader, catalog, stacked ? "coords" : "col", HSP_INDICES));
    if (stacked != NULL) {
        const hsp_numpy_array *header = stacked->details;
        hsp_array *arrays = ((hsp_stored_matrix *)reader->state)->arrays;
        const bool one_row = header->sizes[0] == 1 && sizes[0] == 1;
        if (header->dimensions != 2 ||
            (!one_row && (header->sizes[0] != 2 || header->fortran_order))) {
            return hsp_fail(HSP_ERROR_INPUT, "the coordinates are not a list of rows and one of "
                                             "columns; save the matrix after tocsr()");
        }
        if (one_row) {
            arrays[HSP_OFFSETS] = (hsp_array){0};
        } else {
            arrays[HSP_INDICES].position += header->sizes[1] * header->array.type.bytes;
        }
        arrays[HSP_OFFSETS].count = header->sizes[1];
        arrays[HSP_INDICES].count = header->sizes[1];
    }
    return hsp_begin_coordinates(reader, sizes[0], sizes[1]);
}

hsp_status hsp_begin_scipy_matrix(hsp_reader *reader, const hsp_catalog *catalog) {
    char format[5];
    int64_t sizes[3] = {0};
    HSP_TRY(find_format(reader, catalog, format));
    HSP_TRY(read_shape(reader, catalog, sizes));
    HSP_TRY(take_array(reader, catalog, "data", HSP_VALUES));
    const hsp_numpy_array *data = hsp_catalog_find(catalog, "data")->details;
    if (strcmp(format, "coo") == 0) {
        return begin_coordinates(reader, catalog, sizes);
    }
    if (strcmp(format, "dia") == 0 && data->dimensions == 2) {
        HSP_TRY(take_array(reader, catalog, "offsets", HSP_INDICES));
        return hsp_begin_diagonals(reader, sizes[0], sizes[1], data->sizes[1],
                                   data->fortran_order ? HSP_BY_COLUMNS : HSP_BY_ROWS);
    }
    hsp_compressed_layout layout = {strcmp(format, "csc") == 0, {1, 1}, false};
    if (strcmp(format, "bsr") == 0 && data->dimensions == 3) {
        layout = (hsp_compressed_layout){0, {data->sizes[1], data->sizes[2]}, data->fortran_order};
    } else if ((strcmp(format, "csr") != 0 && layout.line_axis == 0) || data->dimensions != 1) {
        return hsp_fail(HSP_ERROR_INPUT, "the arrays are not those of SciPy's csr, csc, coo, bsr "
                                         "or dia format; save the matrix after tocsr()");
    }
    HSP_TRY(take_array(reader, catalog, "indptr", HSP_OFFSETS));
    HSP_TRY(take_array(reader, catalog, "indices", HSP_INDICES));
    return hsp_begin_compressed(reader, sizes[0], sizes[1], layout);
}
