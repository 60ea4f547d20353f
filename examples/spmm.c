/* Multiplies a partitioned matrix by 16 columns at once, as a layer of a graph network does. The
 * columns go in and come out in the caller's own numbering.
 *
 *     mpirun -n 4 build/examples/example_spmm [SOURCE] */
#include "example.h"

enum {
    K = 16
};

static double feature(int64_t row, int column) {
    return (double)((row + column) % 7);
}

/* The product on the host, from the rows as they were loaded. */
static double *expected_product(const hsp_rows *rows) {
    const int64_t count = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    double *product = allocate(count * K, sizeof *product);
    for (int64_t row = 0; row < count; row++) {
        for (int64_t entry = offsets[row]; entry < offsets[row + 1]; entry++) {
            for (int column = 0; column < K; column++) {
                product[row * K + column] += values[entry] * feature(columns[entry], column);
            }
        }
    }
    return product;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    hsp_context *context;
    hsp_rows *rows;
    check(hsp_context_create(MPI_COMM_WORLD, NULL, &context));
    check(hsp_rows_load(context, argc > 1 ? argv[1] : "cloud:12", &rows));

    /* X is distributed like the matrix's columns, and Y like its rows. Both are row-major. */
    const int64_t first = hsp_rows_first_index(rows, HSP_AXIS_COLUMNS);
    const int64_t x_size = K * hsp_rows_local_size(rows, HSP_AXIS_COLUMNS);
    const int64_t y_size = K * hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    double *expected = expected_product(rows);
    double *x = allocate(x_size, sizeof *x);
    double *y = allocate(y_size, sizeof *y);
    for (int64_t i = 0; i < x_size; i++) {
        x[i] = feature(first + i / K, (int)(i % K));
    }

    hsp_matrix *matrix;
    check(hsp_rows_partition(rows, "partitioner=auto"));
    check(hsp_matrix_create(rows, "expected-k=16", &matrix));
    const int64_t moved_x_size = K * hsp_rows_local_size(rows, HSP_AXIS_COLUMNS);
    const int64_t moved_y_size = K * hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    double *moved_x = allocate(moved_x_size, sizeof *moved_x);
    double *moved_y = allocate(moved_y_size, sizeof *moved_y);
    check(hsp_rows_to_partition(rows, HSP_AXIS_COLUMNS, K, x, moved_x));
    double *device_x = to_device(context, moved_x, moved_x_size);
    double *device_y = to_device(context, moved_y, moved_y_size);

    check(hsp_spmm(matrix, HSP_ROW_MAJOR, K, 1, device_x, K, 0, device_y, K));
    check(hsp_context_wait(context));

    check(hsp_copy(context, moved_y, device_y, moved_y_size * sizeof *moved_y));
    check(hsp_rows_from_partition(rows, HSP_AXIS_ROWS, K, moved_y, y));
    double squares = 0;
    double size = 0;
    for (int64_t i = 0; i < y_size; i++) {
        squares += pow(y[i] - expected[i], 2);
        size += pow(expected[i], 2);
    }
    squares = sum_over_ranks(squares);
    const double error = sqrt(squares / sum_over_ranks(size));
    if (world_rank() == 0) {
        printf("%d columns, relative error %.1e\n", K, error);
    }

    hsp_free(context, device_x);
    hsp_free(context, device_y);
    hsp_matrix_destroy(matrix);
    hsp_rows_destroy(rows);
    hsp_context_destroy(context);
    free(expected);
    free(x);
    free(y);
    free(moved_x);
    free(moved_y);
    MPI_Finalize();
    return error < 1e-13 ? EXIT_SUCCESS : EXIT_FAILURE;
}
