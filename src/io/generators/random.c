/* Rectangular matrices with random patterns, as pruned neural networks have. */
#include "io/generators/chance.h"
#include "io/generators/recipe.h"

#include <math.h>

enum {
    PATTERN_SEED = 6,
    VALUE_SEED = 7
};

typedef struct random_shape {
    int64_t columns;
    double gap_scale; /* 1 / log(1 - density) */
} random_shape;

static hsp_status read_all(const hsp_generator_request *request, int wanted, double *numbers) {
    int count;
    HSP_TRY(hsp_read_arguments(request->arguments, wanted, 2, numbers, &count));
    return count == wanted ? HSP_OK : hsp_fail(HSP_ERROR_INPUT, "a number is missing");
}

static void fill_values(int64_t row, int64_t length, double *values) {
    const uint64_t stream = hsp_draw(VALUE_SEED, row);
    for (int64_t entry = 0; values != NULL && entry < length; entry++) {
        values[entry] = hsp_signed_weight(hsp_draw(stream, entry));
    }
}

/* Each position holds an entry independently, so the gaps between entries have a geometric
 * distribution. Drawing the gaps takes time in proportion to the entries, and not to the
 * columns. */
static int64_t uniform_row(const void *recipe, int64_t row, int64_t *columns, double *values) {
    const random_shape *shape = recipe;
    const uint64_t stream = hsp_draw(PATTERN_SEED, row);
    int64_t length = 0;
    for (int64_t next = 0; next < shape->columns; next++) {
        const double gap = log(hsp_fraction(hsp_draw(stream, length))) * shape->gap_scale;
        if (!(gap < (double)(shape->columns - next))) {
            break;
        }
        next += (int64_t)gap;
        if (columns != NULL) {
            columns[length] = next;
        }
        length++;
    }
    fill_values(row, length, values);
    return length;
}

hsp_status hsp_generate_random(const hsp_generator_request *request) {
    double numbers[3] = {0};
    HSP_TRY(read_all(request, 3, numbers));
    const double density = numbers[2];
    if (!(density >= 0 && density <= 1)) {
        return hsp_fail(HSP_ERROR_INPUT, "the density is a fraction from 0 to 1");
    }
    HSP_TRY(hsp_shape_slab(request, numbers[0], numbers[1], numbers[0] * numbers[1] * density));
    const random_shape shape = {(int64_t)numbers[1], density > 0 ? 1 / log1p(-density) : -HUGE_VAL};
    return hsp_make_rows(request, uniform_row, &shape);
}

static int64_t two_four_length(int64_t columns) {
    return columns / 4 * 2 + HSP_MIN(columns % 4, 2);
}

static int64_t two_four_row(const void *recipe, int64_t row, int64_t *columns, double *values) {
    /* Ordered so that a last group of 1, 2 or 3 columns can choose among the first few. */
    static const int pairs[6][2] = {{0, 1}, {0, 2}, {1, 2}, {0, 3}, {1, 3}, {2, 3}};
    static const int choices[5] = {0, 1, 1, 3, 6};
    const random_shape *shape = recipe;
    const int64_t length = two_four_length(shape->columns);
    const uint64_t stream = hsp_draw(PATTERN_SEED, row);
    for (int64_t entry = 0; columns != NULL && entry < length; entry++) {
        const int64_t first = entry / 2 * 4;
        const uint64_t bits = hsp_draw(stream, first) >> 32;
        const uint64_t pair = bits * choices[HSP_MIN(shape->columns - first, 4)] >> 32;
        columns[entry] = first + pairs[pair][entry % 2];
    }
    fill_values(row, length, values);
    return length;
}

hsp_status hsp_generate_two_four(const hsp_generator_request *request) {
    double numbers[2] = {0};
    HSP_TRY(read_all(request, 2, numbers));
    const random_shape shape = {.columns = (int64_t)numbers[1]};
    HSP_TRY(hsp_shape_slab(request, numbers[0], numbers[1],
                           numbers[0] * (double)two_four_length(shape.columns)));
    return hsp_make_rows(request, two_four_row, &shape);
}
