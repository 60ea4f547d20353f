#include "cli/output/display.h"
#include "cli/session/dense.h"
#include "cli/session/element.h"

enum {
    X,
    K,
    OUTPUT
};

static hsp_status make_default_x(session *run, int k, dense *x) {
    const int64_t length = hsp_rows_local_size(run->rows, HSP_AXIS_COLUMNS);
    int64_t *original = pool_host(&run->memory, length, sizeof *original);
    TRY(dense_create(run, HSP_AXIS_COLUMNS, k, x));
    hsp_rows_original_indices(run->rows, HSP_AXIS_COLUMNS, original);
#pragma omp parallel for
    for (int64_t j = 0; j < length; j++) {
        for (int column = 0; column < k; column++) {
            x->host[j * k + column] = 1 + (double)((original[j] + column) % 7) / 8;
        }
    }
    return HSP_OK;
}

/* Collective. The largest size among the matrix's entries, with a NaN counted as infinite. */
static double largest_entry(const session *run) {
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(run->rows, &offsets, &columns, &values);
    const int64_t count = offsets[hsp_rows_local_size(run->rows, HSP_AXIS_ROWS)];
    double largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (int64_t entry = 0; entry < count; entry++) {
        largest = isnan(values[entry]) ? INFINITY : fmax(largest, fabs(values[entry]));
    }
    return largest_of_ranks(largest);
}

/* Refuses a product of finite inputs that the precision has spoilt. There are three cases:
 *   - y has overflowed;
 *   - all of y is below the normal range, or is zero while even the largest term underflows;
 *   - an element of x has underflowed, and a large entry of A could make that error show in y. */
static hsp_status check_result(session *run, const dense *x, const dense *y) {
    const size_t size = hsp_matrix_element_size(run->matrix);
    const double least = element_least_normal(size);
    const double entry = largest_entry(run);
    extremes *in;
    extremes *out;
    TRY(dense_survey(run, x, &in));
    TRY(dense_survey(run, y, &out));
    for (int c = 0; c < x->k && isfinite(entry); c++) {
        const bool vanished = out[c].largest < least && entry > 0 && in[c].largest > 0 &&
                              (out[c].largest > 0 || entry * in[c].largest < least);
        if (in[c].not_finite == 0 && (out[c].not_finite > 0 || vanished)) {
            return fail(HSP_ERROR_INPUT,
                        "the product %s f%zu: the matrix has values up to %g, and x up to %g; "
                        "scale them%s",
                        out[c].not_finite > 0 ? "overflows" : "underflows", 8 * size, entry,
                        in[c].largest, size < sizeof(double) ? ", or use f64" : "");
        }
        if (in[c].underflowing > 0 && entry * least > 16 * out[c].largest) {
            return fail(HSP_ERROR_INPUT, "x holds a value of size %g, too small for f%zu; use f64",
                        in[c].underflowing, 8 * size);
        }
    }
    return HSP_OK;
}

static hsp_status run_multiply(session *run) {
    const char *const *values = run->given->values;
    int k = 1;
    if (values[K] != NULL && values[X] != NULL) {
        return fail(HSP_ERROR_INPUT, "give --x or --k, not both: the file says how many columns");
    }
    if (values[K] != NULL) {
        TRY(parse_count("k", values[K], MOST_COLUMNS, &k));
    }
    dense x;
    dense y;
    TRY(session_load(run, values[OUTPUT]));
    TRY(session_partition(run, run->result));
    TRY(values[X] ? dense_read(run, HSP_AXIS_COLUMNS, values[X], &x) : make_default_x(run, k, &x));
    TRY(dense_create(run, HSP_AXIS_ROWS, x.k, &y));
    TRY(session_set_up(run, x.k));
    TRY(dense_upload(run, &x, "x"));
    TRY(dense_reserve(run, &y));

    stage_begin(run, "multiplying");
    TRY(agree(x.k == 1
                  ? hsp_spmv(run->matrix, 1, x.device, 0, y.device)
                  : hsp_spmm(run->matrix, HSP_ROW_MAJOR, x.k, 1, x.device, x.k, 0, y.device, y.k)));
    TRY(hsp_context_wait(run->context));
    stage_end(run, "run");

    TRY(describe_matrix(run, run->result, "format"));
    TRY(dense_download(run, &y));
    TRY(check_result(run, &x, &y));
    cJSON_AddNumberToObject(run->result, "k", x.k);
    cJSON_AddNumberToObject(run->result, "norm2", dense_norm(run, &y, 0));
    return dense_write(run, &y, values[OUTPUT]);
}

static void print_multiply(const cJSON *result, FILE *out) {
    const double k = json_number(result, "k");
    show_setup(out, result);
    show(out, "result", "%.0f column%s, norm %.17g", k, plural(k), json_number(result, "norm2"));
    show_ending(out, result, "product");
}

const command multiply_command = {
    .name = "multiply",
    .operands = "SOURCE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Compute y = A x, for one column or several",
    .example = "rmat:16 --k 32 -o y.mtx",
    .scopes = "context partition matrix",
    .flags = {[X] = {"x", 'x', "FILE",
                     "One vector or several. Without it, x[j][c] = 1 + ((j + c) mod 7) / 8."},
              [K] = {"k", 'k', "N", "The columns of that default x. [1]"},
              [OUTPUT] = {"output", 'o', "FILE", "Write y."}},
    .run = run_multiply,
    .print = print_multiply,
};
