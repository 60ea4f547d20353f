/* Solves Poisson's equation on the unit square, with a matrix that each rank assembles itself.
 *
 *     mpirun -n 4 build/examples/example_poisson
 *
 * It runs on GPUs if there are any, and on the CPU otherwise. */
#include "example.h"

enum {
    SIDE = 100 /* the unknowns along each side */
};

static const double spacing = 1.0 / (SIDE + 1);

/* s(1 - s) at a grid line. The solution is the product of two, which the stencil gets exactly. */
static double parabola(int64_t line) {
    const double s = (double)(line + 1) * spacing;
    return s * (1 - s);
}

/* This rank's rows of the five-point stencil, as CSR with global column numbers. */
static hsp_matrix *assemble(hsp_context *context, int64_t first, int64_t count) {
    int32_t *offsets = allocate(count + 1, sizeof *offsets);
    int32_t *columns = allocate(5 * count, sizeof *columns);
    double *values = allocate(5 * count, sizeof *values);
    static const int steps[5][2] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    int32_t entries = 0;
    for (int64_t row = 0; row < count; row++) {
        for (int step = 0; step < 5; step++) {
            const int64_t i = (first + row) / SIDE + steps[step][0];
            const int64_t j = (first + row) % SIDE + steps[step][1];
            if (i >= 0 && i < SIDE && j >= 0 && j < SIDE) {
                columns[entries] = (int32_t)(i * SIDE + j);
                values[entries] = (step == 0 ? 4 : -1) / (spacing * spacing);
                entries++;
            }
        }
        offsets[row + 1] = entries;
    }
    hsp_matrix *matrix;
    check(hsp_matrix_from_csr(context, count, count, offsets, columns, values, "format=auto",
                              &matrix));
    free(offsets);
    free(columns);
    free(values);
    return matrix;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    const int rank = world_rank();
    const int64_t first = first_row((int64_t)SIDE * SIDE, rank);
    const int64_t count = first_row((int64_t)SIDE * SIDE, rank + 1) - first;

    hsp_context *context;
    hsp_solver *solver;
    check(hsp_context_create(MPI_COMM_WORLD, "device=auto", &context));
    hsp_matrix *matrix = assemble(context, first, count);
    check(hsp_solver_create(matrix, "method=cg precond=jacobi rtol=1e-10", &solver));

    /* b and x live on the device, and are distributed like the rows. */
    const size_t bytes = count * sizeof(double);
    double *host = allocate(count, sizeof *host);
    for (int64_t row = first; row < first + count; row++) {
        host[row - first] = 2 * (parabola(row / SIDE) + parabola(row % SIDE));
    }
    void *b;
    void *x;
    check(hsp_alloc(context, bytes, &b));
    check(hsp_alloc(context, bytes, &x));
    check(hsp_copy(context, b, host, bytes));
    check(hsp_solve(solver, b, x));
    check(hsp_copy(context, host, x, bytes));

    double squares = 0;
    for (int64_t row = first; row < first + count; row++) {
        squares += pow(host[row - first] - parabola(row / SIDE) * parabola(row % SIDE), 2);
    }
    const double error = sqrt(sum_over_ranks(squares));
    if (rank == 0) {
        printf("%lld iterations, residual %.1e, error %.1e\n",
               (long long)hsp_solver_iterations(solver), hsp_solver_residual(solver), error);
    }

    free(host);
    hsp_free(context, b);
    hsp_free(context, x);
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(matrix);
    hsp_context_destroy(context);
    MPI_Finalize();
    return error < 1e-8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
