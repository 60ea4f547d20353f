#include "cli/bench/probe.h"

#include "cli/element.h"
#include "cli/session.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

double probe_hash(int64_t index) {
    uint64_t bits = ((uint64_t)index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return 1 + (double)(int64_t)(bits >> 12) * 0x1p-52;
}

/* From 0.5 to 1 in size, so that no entry of A is hidden. Mixed signs keep sums within f16. */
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

hsp_status probe_shape(probe *vectors, size_t size, int k) {
    if (size == vectors->size && k == vectors->k) {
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
#pragma omp parallel for
    for (int64_t j = 0; j < columns; j++) {
        const double value = u(first + j);
        for (int c = 0; c < k; c++) {
            element_set(staging, size, j * k + c, value * scales[c]);
        }
    }
    TRY(agree(hsp_copy(memory->context, vectors->x, staging, columns * k * size)));
    vectors->size = size;
    vectors->k = k;
    return HSP_OK;
}

static size_t bytes_of_y(const probe *vectors) {
    return hsp_rows_local_size(vectors->rows, HSP_AXIS_ROWS) * vectors->k * vectors->size;
}

/* All bits set is NaN in every precision. Only a seed crosses the bus; the device doubles it. */
hsp_status probe_poison(const probe *vectors) {
    hsp_context *context = vectors->per_shape.context;
    const size_t bytes = bytes_of_y(vectors);
    size_t done = MIN(bytes, (size_t)1 << 20);
    memset(vectors->staging, 0xFF, done);
    hsp_status status = hsp_copy(context, vectors->y, vectors->staging, done);
    for (; status == HSP_OK && done < bytes; done *= 2) {
        status = hsp_copy(context, (char *)vectors->y + done, vectors->y, MIN(done, bytes - done));
    }
    return agree(status);
}

/* What rounding can do to a row of this length: to A, x and y, to each sum (f32 sums serve f16),
 * and by underflow. Underflow excuses no error that is large beside the whole product. */
static double allowance(const probe *vectors, int64_t length, double magnitude) {
    const bool half = vectors->size < sizeof(float);
    const bool full = vectors->size == sizeof(double);
    const double summed = full ? DBL_EPSILON : FLT_EPSILON;
    const double stored = half ? 0x1p-10 : summed;
    const double smallest = half ? 0x1p-24 : full ? DBL_MIN : FLT_MIN;
    const double underflow = smallest * (double)(length + 1);
    return (4 * stored + summed * (double)length) * magnitude +
           MIN(underflow, stored * vectors->largest_magnitude);
}

/* The row's largest error, in the scale of A u. NaN counts as infinite. */
static double row_error(const probe *vectors, int64_t row, double factor) {
    double largest = 0;
    for (int c = 0; c < vectors->k; c++) {
        const double found = element_get(vectors->staging, vectors->size, row * vectors->k + c);
        const double error = fabs(found / (factor * vectors->scales[c]) - vectors->expected[row]);
        largest = MAX(largest, isnan(error) ? INFINITY : error);
    }
    return largest;
}

hsp_status probe_check(const probe *vectors, const double *factors, double *error) {
    TRY(agree(
        hsp_copy(vectors->per_shape.context, vectors->staging, vectors->y, bytes_of_y(vectors))));
    const int64_t rows = hsp_rows_local_size(vectors->rows, HSP_AXIS_ROWS);
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(vectors->rows, &offsets, &columns, &values);
    double largest = 0;
    int64_t wrong = 0;
    int64_t first_wrong = rows;
#pragma omp parallel for reduction(max : largest) reduction(+ : wrong) reduction(min : first_wrong)
    for (int64_t row = 0; row < rows; row++) {
        const double absolute = row_error(vectors, row, factors ? factors[row] : 1);
        const double magnitude = vectors->magnitude[row];
        largest = absolute > 0 ? MAX(largest, absolute / magnitude) : largest;
        if (absolute > allowance(vectors, offsets[row + 1] - offsets[row], magnitude)) {
            wrong++;
            first_wrong = MIN(first_wrong, row);
        }
    }
    *error = largest_of_ranks(largest);
    if (wrong == 0) {
        return agree(HSP_OK);
    }
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return agree(fail(HSP_ERROR_SYSTEM,
                      "the product is wrong in %" PRId64 " of rank %d's rows; its row %" PRId64
                      " starts with %.17g and should with %.17g",
                      wrong, rank, first_wrong,
                      element_get(vectors->staging, vectors->size, first_wrong * vectors->k),
                      (factors ? factors[first_wrong] : 1) * vectors->expected[first_wrong]));
}

void probe_release(probe *vectors) {
    pool_release(&vectors->per_shape);
    pool_release(&vectors->per_source);
}
