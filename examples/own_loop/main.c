/* A caller's own conjugate gradients, on device pointers and on a stream of its own. The library
 * supplies only the product, which falls into line with the caller's kernels with no wait between.
 *
 *     mpirun -n 4 build/examples/example_own_loop_cuda      (or example_own_loop_cpu) */
#include "../example.h"
#include "vectors.h"

enum {
    NO_DEVICE = 77
};

/* r holds b, and x and p zeros. Returns the iterations taken. */
static int solve(hsp_matrix *matrix, void *stream, int64_t n, double *x, double *r, double *p,
                 double *q) {
    double squares = sum_over_ranks(dot(stream, n, r, r));
    const double goal = 1e-20 * squares;
    double beta = 0;
    int iterations = 0;
    for (; squares > goal && iterations < 1000; iterations++) {
        combine(stream, n, 1, r, beta, p);
        check(hsp_spmv(matrix, 1, p, 0, q));
        const double alpha = squares / sum_over_ranks(dot(stream, n, p, q));
        combine(stream, n, alpha, p, 1, x);
        combine(stream, n, -alpha, q, 1, r);
        const double before = squares;
        squares = sum_over_ranks(dot(stream, n, r, r));
        beta = squares / before;
    }
    return iterations;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    hsp_context *context;
    const hsp_status status = hsp_context_create(MPI_COMM_WORLD, context_options, &context);
    if (status == HSP_ERROR_UNAVAILABLE) {
        printf("skipped: %s\n", hsp_last_error());
        MPI_Finalize();
        return NO_DEVICE;
    }
    check(status);
    /* The context has made its GPU the current one. */
    void *stream = stream_create();
    if (stream != NULL) {
        check(hsp_context_set_stream(context, stream));
    }

    hsp_rows *rows;
    hsp_matrix *matrix;
    check(hsp_rows_load(context, "poisson3d:24", &rows));
    check(hsp_matrix_create(rows, NULL, &matrix));
    const int64_t n = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    hsp_rows_destroy(rows);

    /* Memory from cudaMalloc would do as well. */
    double *host = allocate(n, sizeof *host);
    double *x = to_device(context, host, n);
    double *r = to_device(context, host, n);
    double *p = to_device(context, host, n);
    double *q = to_device(context, host, n);
    for (int64_t i = 0; i < n; i++) {
        host[i] = 1;
    }
    double *ones = to_device(context, host, n);
    free(host);

    check(hsp_spmv(matrix, 1, ones, 0, r));
    const int iterations = solve(matrix, stream, n, x, r, p, q);
    /* A product reports only its own rank's errors; here all ranks learn of any. */
    check(hsp_context_wait(context));
    combine(stream, n, -1, ones, 1, x);
    const double error = sqrt(sum_over_ranks(dot(stream, n, x, x)));
    if (world_rank() == 0) {
        printf("%d iterations, error %.1e\n", iterations, error);
    }

    double *vectors[] = {x, r, p, q, ones};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) {
        hsp_free(context, vectors[i]);
    }
    hsp_matrix_destroy(matrix);
    hsp_context_destroy(context);
    stream_destroy(stream);
    MPI_Finalize();
    return error < 1e-6 ? EXIT_SUCCESS : EXIT_FAILURE;
}
