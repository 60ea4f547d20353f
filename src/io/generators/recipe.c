#include "io/generators/recipe.h"

#include "base/arithmetic.h"
#include "base/number.h"
#include "base/sort.h"

#include <inttypes.h>
#include <math.h>

/* Whole numbers up to here are exact as reals. */
#define LARGEST_SIZE 9e15

hsp_status hsp_read_arguments(const char *text, int most, int sizes, double *numbers, int *count) {
    for (*count = 0; *count < most; text++) {
        text += strspn(text, " ");
        const int length = (int)strcspn(text, ",");
        double number = NAN;
        const char *end = hsp_parse_real(text, text + length, &number);
        if (end == NULL || end + strspn(end, " ") != text + length) {
            return hsp_fail(HSP_ERROR_INPUT, "'%.*s' is not a number", length, text);
        }
        if (*count < sizes && !(number >= 1 && number <= LARGEST_SIZE && number == floor(number))) {
            return hsp_fail(HSP_ERROR_INPUT, "'%.*s' is not a whole number from 1 to 9e15", length,
                            text);
        }
        numbers[(*count)++] = number;
        text += length;
        if (*text == '\0') {
            return HSP_OK;
        }
    }
    return hsp_fail(HSP_ERROR_INPUT, "there are too many numbers");
}

hsp_status hsp_read_grid(const char *text, int dimensions, int64_t sizes[3]) {
    double numbers[3] = {0};
    int count;
    HSP_TRY(hsp_read_arguments(text, dimensions, dimensions, numbers, &count));
    if (count != 1 && count != dimensions) {
        return hsp_fail(HSP_ERROR_INPUT, "a size is missing");
    }
    for (int axis = 0; axis < 3; axis++) {
        sizes[axis] = axis < dimensions ? (int64_t)numbers[count == 1 ? 0 : axis] : 1;
    }
    return HSP_OK;
}

hsp_status hsp_shape_slab(const hsp_generator_request *request, double rows, double columns,
                          double entries) {
    const hsp_client *client = request->client;
    const double most = fmax(entries, fmax(rows, columns));
    const char *things = most == entries ? "entries" : most == rows ? "rows" : "columns";
    const double needed = ceil(most / (double)HSP_LOCAL_LIMIT);
    if (needed > client->ranks) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%.0f %s need at least %.0f ranks: one holds up to %" PRId64, most, things,
                        needed, HSP_LOCAL_LIMIT);
    }
    HSP_TRY(client->admit ? client->admit(client->user, rows, columns, entries) : HSP_OK);
    const int64_t first = hsp_even_start((int64_t)rows, client->ranks, client->rank);
    *request->slab = (hsp_slab){
        .global_rows = (int64_t)rows,
        .global_columns = (int64_t)columns,
        .first_row = first,
        .rows = hsp_even_start((int64_t)rows, client->ranks, client->rank + 1) - first,
    };
    return HSP_OK;
}

hsp_status hsp_count_rows(const hsp_generator_request *request, hsp_row_maker make_row,
                          const void *recipe) {
    hsp_slab *slab = request->slab;
    int64_t *offsets = HSP_ARRAY(request->arena, int64_t, slab->rows + 1);
    if (offsets == NULL) {
        return HSP_ERROR_MEMORY;
    }
#pragma omp parallel for schedule(dynamic, hsp_rows_per_turn(slab))
    for (int64_t row = 0; row < slab->rows; row++) {
        offsets[row + 1] = make_row(recipe, slab->first_row + row, NULL, NULL);
    }
    const int64_t entries = hsp_lengths_to_offsets(offsets, slab->rows);
    if (entries > HSP_LOCAL_LIMIT) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%" PRId64 " entries on rank %d need at least %d ranks: one holds up to "
                        "%" PRId64,
                        entries, request->client->rank, request->client->ranks + 1,
                        HSP_LOCAL_LIMIT);
    }
    slab->offsets = offsets;
    slab->columns = HSP_ARRAY(request->arena, int64_t, entries);
    slab->values = HSP_ARRAY(request->arena, double, entries);
    return request->arena->status;
}

hsp_status hsp_make_rows(const hsp_generator_request *request, hsp_row_maker make_row,
                         const void *recipe) {
    HSP_TRY(hsp_count_rows(request, make_row, recipe));
    const hsp_slab *slab = request->slab;
#pragma omp parallel for schedule(dynamic, hsp_rows_per_turn(slab))
    for (int64_t row = 0; row < slab->rows; row++) {
        const int64_t start = slab->offsets[row];
        make_row(recipe, slab->first_row + row, slab->columns + start, slab->values + start);
    }
    return HSP_OK;
}
