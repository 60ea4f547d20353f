/* The public matrices give their reference norms and iteration counts. */
#include "support/oracle.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct reference {
    char file[64];
    double norm;
    int iterations; /* 0 unless the matrix is positive definite */
} reference;

static bool next_reference(FILE *manifest, reference *r) {
    char line[1024];
    char norm[64];
    char iterations[64];
    if (fgets(line, sizeof line, manifest) == NULL) {
        return false;
    }
    assert_int_equal(
        sscanf(line, "%63s %*s %*s %*s %*s %*s %*s %*s %63s %63s", r->file, norm, iterations), 3);
    r->norm = strtod(norm, NULL);
    r->iterations = (int)strtol(iterations, NULL, 10);
    return true;
}

static void check_norm(const hsp_rows *rows, const subject *s, const reference *r) {
    int64_t *original = checked_array(s->width, sizeof *original);
    double *x = checked_array(s->width, sizeof *x);
    hsp_rows_original_indices(rows, HSP_AXIS_COLUMNS, original);
    for (int i = 0; i < s->width; i++) {
        x[i] = 1 + (double)(original[i] % 7) / 8;
    }
    void *device_x = to_device(s, x, s->width);
    void *device_y = to_device(s, NULL, s->rows);
    assert_ok(hsp_spmv(s->matrix, 1, device_x, 0, device_y));
    double *y = from_device(s, device_y, s->rows);
    long double square = 0;
    for (int i = 0; i < s->rows; i++) {
        square += (long double)y[i] * y[i];
    }
    MPI_Allreduce(MPI_IN_PLACE, &square, 1, MPI_LONG_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (!(fabsl(sqrtl(square) - r->norm) <= 1e-12 * r->norm)) {
        fail_msg("%s: norm %.17Lg in place of %.17g", r->file, sqrtl(square), r->norm);
    }
    hsp_free(world.context, device_x);
    hsp_free(world.context, device_y);
    free(original);
    free(x);
    free(y);
}

/* Returns the solution of A x = A 1. */
static double *check_solve(const subject *s, const reference *r) {
    double *ones = checked_array(s->rows, sizeof *ones);
    for (int i = 0; i < s->rows; i++) {
        ones[i] = 1;
    }
    void *x = to_device(s, ones, s->rows);
    void *b = to_device(s, NULL, s->rows);
    hsp_solver *solver;
    assert_ok(hsp_spmv(s->matrix, 1, x, 0, b));
    assert_ok(hsp_solver_create(s->matrix, "method=cg precond=jacobi norm=true", &solver));
    assert_ok(hsp_solve(solver, b, x));
    const double count = (double)hsp_solver_iterations(solver);
    if (fabs(count - r->iterations) > fmax(2, 0.03 * r->iterations)) {
        fail_msg("%s: %.0f iterations in place of %d", r->file, count, r->iterations);
    }
    assert_true(hsp_solver_residual(solver) <= 1e-8);
    double *solution = from_device(s, x, s->rows);
    hsp_solver_destroy(solver);
    hsp_free(world.context, x);
    hsp_free(world.context, b);
    free(ones);
    return solution;
}

static void check_formats(const hsp_rows *rows, const reference *r) {
    subject s = {.size = sizeof(double),
                 .rows = (int)hsp_rows_local_size(rows, HSP_AXIS_ROWS),
                 .width = (int)hsp_rows_local_size(rows, HSP_AXIS_COLUMNS)};
    for (int f = 0; option_choice("format", f) != NULL; f++) {
        if (passed_over()) {
            continue;
        }
        const char *format = option_choice("format", f);
        const hsp_status status = hsp_matrix_create(rows, text("format=%s", format), &s.matrix);
        if (status != HSP_OK &&
            (strstr(format, "cusparse") || strstr("crsd tiled two-four", format))) {
            assert_true(status == HSP_ERROR_DECLINED || status == HSP_ERROR_UNAVAILABLE);
            continue;
        }
        assert_ok(status);
        check_norm(rows, &s, r);
        if (r->iterations > 0 && strcmp(format, "auto") == 0) {
            double *first = check_solve(&s, r);
            if (r->iterations < 500) {
                double *second = check_solve(&s, r);
                assert_memory_equal(first, second, s.rows * sizeof *first);
                free(second);
            }
            free(first);
        }
        hsp_matrix_destroy(s.matrix);
    }
}

TEST(every_matrix_gives_its_reference_values) {
    FILE *manifest = fopen(data_path("matrices/MANIFEST.tsv"), "r");
    assert_non_null(manifest);
    reference r;
    int files = 0;
    assert_true(next_reference(manifest, &r)); /* the heading */
    for (; next_reference(manifest, &r); files++) {
        hsp_rows *rows;
        const hsp_status status =
            hsp_rows_load(world.context, data_path(text("matrices/%s", r.file)), &rows);
        if (status == HSP_ERROR_UNAVAILABLE) {
            fclose(manifest);
            skip();
            return;
        }
        assert_ok(status);
        assert_ok(hsp_rows_partition(rows, NULL));
        check_formats(rows, &r);
        hsp_rows_destroy(rows);
    }
    fclose(manifest);
    assert_true(files > 0);
}

TEST_MAIN_WITH_DATA(cmocka_unit_test(every_matrix_gives_its_reference_values))
