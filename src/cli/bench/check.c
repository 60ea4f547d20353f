#include "cli/bench/probe.h"

#include "cli/element.h"
#include "cli/session.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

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
