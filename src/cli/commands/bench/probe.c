#include "cli/commands/bench/probe.h"

#include "cli/session/element.h"
#include "cli/session/session.h"

#include <sys/param.h>

double probe_hash(int64_t index) {
    uint64_t bits = ((uint64_t)index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return 1 + (double)(int64_t)(bits >> 12) * 0x1p-52;
}

/* Its size is from 0.5 to 1, so that every entry of A shows in the product. Its sign is random, so
 * that the sums of long rows stay within the range of f16. */
static double u(int64_t index) {
    const double centred = probe_hash(index) - 1.5;
    return centred + copysign(0.5, centred);
}

hsp_status probe_create(hsp_context *context, const hsp_rows *rows, probe *made) {
    *made = (probe){.rows = rows, .per_shape.context = context};
    const int64_t count = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    made->expected = pool_host(&made->per_source, count, sizeof(double));
    made->magnitude = pool_host(&made->per_source, count, sizeof(double));
    TRY(agree(made->per_source.status));

    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    double largest = 0;
#pragma omp parallel for schedule(dynamic, 4096) reduction(max : largest)
    for (int64_t row = 0; row < count; row++) {
        double sum = 0;
        double magnitude = 0;
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            const double term = values[entry] * u(columns[entry]);
            sum += term;
            magnitude += fabs(term);
        }
        made->expected[row] = sum;
        made->magnitude[row] = magnitude;
        largest = MAX(largest, isnan(magnitude) ? INFINITY : magnitude);
    }
    made->largest_magnitude = largest_of_ranks(largest);
    if (isinf(made->largest_magnitude)) {
        return fail(HSP_ERROR_INPUT,
                    "the matrix's products are not finite, so none can be checked");
    }
    return HSP_OK;
}

hsp_status probe_shape(probe *vectors, size_t size, int k, hsp_layout layout) {
    if (size == vectors->size && k == vectors->k && layout == vectors->layout) {
        return HSP_OK;
    }
    const int64_t rows = hsp_rows_local_size(vectors->rows, HSP_AXIS_ROWS);
    const int64_t columns = hsp_rows_local_size(vectors->rows, HSP_AXIS_COLUMNS);
    const int64_t first = hsp_rows_first_index(vectors->rows, HSP_AXIS_COLUMNS);
    pool *memory = &vectors->per_shape;
    pool_release(memory);
    vectors->size = 0;
    vectors->x = pool_device(memory, columns * k, size);
    vectors->y = pool_device(memory, rows * k, size);
    void *staging = vectors->staging = pool_host(memory, MAX(rows, columns) * k, size);
    double *scales = vectors->scales = pool_host(memory, k, sizeof(double));
    TRY(agree(memory->status));

    for (int c = 0; c < k; c++) {
        scales[c] = probe_hash(-1 - c);
    }
    const bool by_rows = layout == HSP_ROW_MAJOR;
    const int64_t lines = by_rows ? columns : k;
    const int64_t length = by_rows ? k : columns;
#pragma omp parallel for collapse(2)
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t i = 0; i < length; i++) {
            const double value = u(first + (by_rows ? line : i)) * scales[by_rows ? i : line];
            element_set(staging, size, line * length + i, value);
        }
    }
    TRY(agree(hsp_copy(memory->context, vectors->x, staging, columns * k * size)));
    vectors->size = size;
    vectors->k = k;
    vectors->layout = layout;
    vectors->ldx = by_rows ? k : MAX(columns, 1);
    vectors->ldy = by_rows ? k : MAX(rows, 1);
    return HSP_OK;
}

void probe_release(probe *vectors) {
    pool_release(&vectors->per_shape);
    pool_release(&vectors->per_source);
}
