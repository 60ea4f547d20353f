/* A file's matrix, repeated along the diagonal. */
#include "base/number.h"
#include "io/generators/chance.h"
#include "io/generators/recipe.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    COPY_SEED = 8
};

typedef struct tile {
    hsp_slab file;
    bool pattern_only;
    bool mirrored; /* of a pattern: whether it is symmetric */
} tile;

static bool has_one_value(const hsp_slab *file) {
    for (int64_t entry = 1; entry < file->offsets[file->rows]; entry++) {
        if (file->values[entry] != file->values[0]) {
            return false;
        }
    }
    return true;
}

static int compare_columns(const void *left, const void *right) {
    const int64_t one = *(const int64_t *)left;
    const int64_t other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

static bool has_symmetric_pattern(const hsp_slab *file) {
    if (file->global_columns != file->rows) {
        return false;
    }
    bool symmetric = true;
#pragma omp parallel for reduction(&& : symmetric)
    for (int64_t row = 0; row < file->rows; row++) {
        for (int64_t entry = file->offsets[row]; entry < file->offsets[row + 1]; entry++) {
            const int64_t *range = &file->offsets[file->columns[entry]];
            symmetric = symmetric && bsearch(&row, file->columns + range[0], range[1] - range[0],
                                             sizeof row, compare_columns) != NULL;
        }
    }
    return symmetric;
}

static int64_t tile_row(const void *recipe, int64_t row, int64_t *columns, double *values) {
    const tile *source = recipe;
    const hsp_slab *file = &source->file;
    const int64_t copy = row / file->rows;
    const int64_t own = row % file->rows;
    const int64_t start = file->offsets[own];
    const int64_t length = file->offsets[own + 1] - start;
    const uint64_t stream = hsp_draw(COPY_SEED, copy);
    for (int64_t i = 0; columns != NULL && i < length; i++) {
        const int64_t column = file->columns[start + i];
        columns[i] = copy * file->global_columns + column;
        values[i] = !source->pattern_only ? file->values[start + i] * hsp_weight(stream)
                    : source->mirrored    ? hsp_pair_weight(stream, own, column)
                                          : hsp_weight(hsp_draw(stream, start + i));
    }
    return length;
}

static hsp_status repeat(const hsp_generator_request *request, double copies, tile *source) {
    const hsp_slab *file = &source->file;
    HSP_TRY(hsp_shape_slab(request, copies * (double)file->rows,
                           copies * (double)file->global_columns,
                           copies * (double)file->offsets[file->rows]));
    source->pattern_only = has_one_value(file);
    source->mirrored = source->pattern_only && has_symmetric_pattern(file);
    return hsp_make_rows(request, tile_row, source);
}

hsp_status hsp_generate_tiles(const hsp_generator_request *request) {
    const char *colon = strchr(request->arguments, ':');
    char number[32];
    if (colon == NULL || colon[1] == '\0' || colon - request->arguments >= (int)sizeof number) {
        return hsp_fail(HSP_ERROR_INPUT, "the number of copies or the file is missing");
    }
    snprintf(number, sizeof number, "%.*s", (int)(colon - request->arguments), request->arguments);
    double copies;
    int count;
    HSP_TRY(hsp_read_arguments(number, 1, 1, &copies, &count));

    hsp_arena scratch = {0};
    tile source = {0};
    hsp_status status =
        request->client->read_file(request->client->user, colon + 1, &scratch, &source.file);
    if (status == HSP_OK) {
        status = repeat(request, copies, &source);
    }
    hsp_arena_release(&scratch);
    return status;
}
