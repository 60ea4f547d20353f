#include "cli/commands/bench/probe.h"

#include "cli/session/element.h"
#include "cli/session/session.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

static size_t bytes_of_y(const probe *vectors) {
    return hsp_rows_local_size(vectors->rows, HSP_AXIS_ROWS) * vectors->k * vectors->size;
}

/* An element with all bits set is NaN in every precision. Only the first MiB is copied from the
 * host. Copies on the device then double the filled part until it covers y. */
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

/* The largest error that rounding can explain in a row with `length` entries, where `magnitude` is
 * the sum of its |a x|. It has three terms: storing A, x and y; each addition, which for f16 is
 * done in f32; and underflow. The last is capped, so that it cannot excuse an error that is large
 * beside the whole product. */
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

static hsp_status describe_mistake(const probe *vectors, const double *factors, int64_t wrong,
                                   int64_t index) {
    const bool by_rows = vectors->layout == HSP_ROW_MAJOR;
    const int64_t row = by_rows ? index / vectors->ldy : index % vectors->ldy;
    const int64_t column = by_rows ? index % vectors->ldy : index / vectors->ldy;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return fail(HSP_ERROR_SYSTEM,
                "%" PRId64 " of rank %d's results are wrong; its y[%" PRId64 "][%" PRId64
                "] is %.17g and not %.17g",
                wrong, rank, row, column, element_get(vectors->staging, vectors->size, index),
                (factors ? factors[row] : 1) * vectors->scales[column] * vectors->expected[row]);
}

hsp_status probe_check(const probe *vectors, const double *factors, double *error) {
    TRY(agree(
        hsp_copy(vectors->per_shape.context, vectors->staging, vectors->y, bytes_of_y(vectors))));
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(vectors->rows, &offsets, &columns, &values);
    const int64_t rows = hsp_rows_local_size(vectors->rows, HSP_AXIS_ROWS);
    const bool by_rows = vectors->layout == HSP_ROW_MAJOR;
    const int64_t lines = by_rows ? rows : vectors->k;
    const int64_t length = by_rows ? vectors->k : rows;
    double largest = 0;
    int64_t wrong = 0;
    int64_t first = INT64_MAX;
#pragma omp parallel for collapse(2) reduction(max : largest) reduction(+ : wrong) reduction(min : first)
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t i = 0; i < length; i++) {
            const int64_t row = by_rows ? line : i;
            const double scale = (factors ? factors[row] : 1) * vectors->scales[by_rows ? i : line];
            const double found = element_get(vectors->staging, vectors->size, line * length + i);
            const double distance =
                isnan(found) ? INFINITY : fabs(found / scale - vectors->expected[row]);
            const double magnitude = vectors->magnitude[row];
            largest = distance > 0 ? MAX(largest, distance / magnitude) : largest;
            if (distance > allowance(vectors, offsets[row + 1] - offsets[row], magnitude)) {
                wrong++;
                first = MIN(first, line * length + i);
            }
        }
    }
    *error = largest_of_ranks(largest);
    return agree(wrong == 0 ? HSP_OK : describe_mistake(vectors, factors, wrong, first));
}
