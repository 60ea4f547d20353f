#include "cli/session/dense.h"

#include "cli/output/progress.h"
#include "cli/session/element.h"

#include <string.h>

int64_t dense_count(const session *run, const dense *vectors) {
    return hsp_rows_local_size(run->rows, vectors->axis) * vectors->k;
}

hsp_status dense_create(session *run, hsp_axis axis, int k, dense *made) {
    *made = (dense){.axis = axis, .k = k};
    made->host = pool_host(&run->memory, dense_count(run, made), sizeof(double));
    return agree(run->memory.status);
}

hsp_status dense_read(session *run, hsp_axis axis, const char *path, dense *made) {
    progress_stage("reading vectors");
    *made = (dense){.axis = axis};
    TRY(hsp_rows_read_vectors(run->rows, axis, path, &made->k, &made->host));
    pool_adopt(&run->memory, made->host);
    return HSP_OK;
}

hsp_status dense_reserve(session *run, dense *vectors) {
    vectors->device =
        pool_device(&run->memory, dense_count(run, vectors), hsp_matrix_element_size(run->matrix));
    return agree(run->memory.status);
}

hsp_status dense_survey(session *run, const dense *vectors, extremes **found) {
    const size_t size = hsp_matrix_element_size(run->matrix);
    const int k = vectors->k;
    extremes *columns = *found = pool_host(&run->memory, k, sizeof *columns);
    TRY(agree(run->memory.status));
    memset(columns, 0, k * sizeof *columns);
    for (const double *row = vectors->host; row < vectors->host + dense_count(run, vectors);
         row += k) {
        for (int c = 0; c < k; c++) {
            const double value = fabs(row[c]);
            if (!isfinite(value)) {
                columns[c].not_finite = 1;
                continue;
            }
            columns[c].largest = fmax(columns[c].largest, value);
            if (value < element_least_normal(size) && value != element_rounded(size, value)) {
                columns[c].underflowing = fmax(columns[c].underflowing, value);
            }
        }
    }
    largest_each_of_ranks((double *)columns, k * (int)(sizeof *columns / sizeof(double)));
    return HSP_OK;
}

bool dense_is_rounded(const session *run, const dense *vectors) {
    const size_t size = hsp_matrix_element_size(run->matrix);
    for (int64_t i = 0; i < dense_count(run, vectors); i++) {
        if (isfinite(vectors->host[i]) &&
            vectors->host[i] != element_rounded(size, vectors->host[i])) {
            return true;
        }
    }
    return false;
}

/* Refuses a column that the matrix's precision cannot hold: its largest element overflows, or is so
 * small that digits are lost to underflow. If the largest is a normal number, smaller elements may
 * underflow, since their error is no greater than its own rounding error. */
static hsp_status check_range(session *run, const dense *vectors, const char *name) {
    const size_t size = hsp_matrix_element_size(run->matrix);
    extremes *columns;
    TRY(dense_survey(run, vectors, &columns));
    for (const extremes *column = columns; column < columns + vectors->k; column++) {
        const bool large = isinf(element_rounded(size, column->largest));
        if (large || (column->underflowing > 0 && column->largest < element_least_normal(size))) {
            return fail(HSP_ERROR_INPUT, "%s holds a value of size %g, too %s for f%zu; use f64",
                        name, column->largest, large ? "large" : "small", 8 * size);
        }
    }
    return HSP_OK;
}

static hsp_status copy_up(hsp_context *context, const dense *vectors, int64_t count, size_t size,
                          void *staging) {
#pragma omp parallel for
    for (int64_t i = 0; i < count; i++) {
        element_set(staging, size, i, vectors->host[i]);
    }
    return hsp_copy(context, vectors->device, staging, count * size);
}

hsp_status dense_upload(session *run, dense *vectors, const char *name) {
    const int64_t count = dense_count(run, vectors);
    const size_t size = hsp_matrix_element_size(run->matrix);
    TRY(size < sizeof(double) ? check_range(run, vectors, name) : HSP_OK);
    TRY(dense_reserve(run, vectors));
    pool scratch = {0};
    void *staging = pool_host(&scratch, count, size);
    const hsp_status status =
        staging ? copy_up(run->context, vectors, count, size, staging) : scratch.status;
    pool_release(&scratch);
    return agree(status);
}

hsp_status dense_download(session *run, dense *vectors) {
    const int64_t count = dense_count(run, vectors);
    const size_t size = hsp_matrix_element_size(run->matrix);
    pool scratch = {0};
    void *staging = pool_host(&scratch, count, size);
    const hsp_status status =
        staging ? hsp_copy(run->context, staging, vectors->device, count * size) : scratch.status;
    if (staging != NULL && status == HSP_OK) {
#pragma omp parallel for
        for (int64_t i = 0; i < count; i++) {
            vectors->host[i] = element_get(staging, size, i);
        }
    }
    pool_release(&scratch);
    return agree(status);
}

hsp_status dense_write(session *run, const dense *vectors, const char *path) {
    if (path != NULL) {
        progress_stage("writing");
        TRY(hsp_rows_write_vectors(run->rows, vectors->axis, path, vectors->k, vectors->host));
        cJSON_AddStringToObject(run->result, "output", path);
    }
    return HSP_OK;
}

/* Kahan's sum, whose error does not grow with the count. */
static double sum_of_squares(const double *values, int64_t count, double shift, double scale) {
    double sum = 0;
    double excess = 0;
    for (int64_t i = 0; i < count; i++) {
        const double scaled = (values[i] - shift) / scale;
        const double term = scaled * scaled - excess;
        const double next = sum + term;
        excess = (next - sum) - term;
        sum = next;
    }
    return sum;
}

/* The elements are divided by the largest before they are squared, so that the sum can neither
 * overflow nor vanish. It is summed in a fixed number of pieces, which gives the same bits on any
 * number of threads. */
double dense_norm(const session *run, const dense *vectors, double shift) {
    enum {
        PIECES = 64
    };
    const int64_t count = dense_count(run, vectors);
    double largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (int64_t i = 0; i < count; i++) {
        const double size = fabs(vectors->host[i] - shift);
        largest = size > largest ? size : largest;
    }
    largest = largest_of_ranks(largest);
    if (isinf(largest)) {
        return largest;
    }
    const double scale = largest > 0 ? largest : 1;
    double sums[PIECES];
#pragma omp parallel for
    for (int piece = 0; piece < PIECES; piece++) {
        const int64_t first = count * piece / PIECES;
        const int64_t end = count * (piece + 1) / PIECES;
        sums[piece] = sum_of_squares(vectors->host + first, end - first, shift, scale);
    }
    double sum = 0;
    for (int piece = 0; piece < PIECES; piece++) {
        sum += sums[piece];
    }
    return scale * sqrt(sum_of_ranks(sum));
}
