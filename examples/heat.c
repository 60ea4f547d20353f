/* Steps the heat equation on a rod by backward Euler, with a time step that grows. The pattern is
 * analysed once; each step sends new values only, and the solver follows them by itself.
 *
 *     mpirun -n 4 build/examples/example_heat */
#include "example.h"

enum {
    POINTS = 300,
    STEPS = 10
};
static const double pi = 3.14159265358979323846;
static const double spacing = 1.0 / (POINTS + 1);

typedef struct rod {
    int64_t first, count;
    int64_t *offsets, *columns;
    double *values;
} rod;

/* I + step L, where L is the second difference. The entries always come in the same order. */
static void assemble(rod *self, double step) {
    const double coupling = step / (spacing * spacing);
    int64_t entries = 0;
    for (int64_t row = self->first; row < self->first + self->count; row++) {
        for (int64_t column = row - 1; column <= row + 1; column++) {
            if (column >= 0 && column < POINTS) {
                self->columns[entries] = column;
                self->values[entries] = column == row ? 1 + 2 * coupling : -coupling;
                entries++;
            }
        }
        self->offsets[row - self->first + 1] = entries;
    }
}

/* Each sine keeps its shape, and a step divides it by a factor that is known exactly. */
static double sine(int mode, int64_t point) {
    return sin(mode * pi * (double)(point + 1) * spacing);
}

static double damping(int mode, double step) {
    return 1 + step * pow(2 * sin(mode * pi * spacing / 2) / spacing, 2);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    rod self = {.first = first_row(POINTS, world_rank())};
    self.count = first_row(POINTS, world_rank() + 1) - self.first;
    self.offsets = allocate(self.count + 1, sizeof *self.offsets);
    self.columns = allocate(3 * self.count, sizeof *self.columns);
    self.values = allocate(3 * self.count, sizeof *self.values);

    hsp_context *context;
    hsp_rows *rows;
    hsp_matrix *matrix;
    hsp_solver *solver;
    assemble(&self, 1e-4);
    check(hsp_context_create(MPI_COMM_WORLD, NULL, &context));
    check(hsp_rows_from_csr(context, self.count, self.count, self.offsets, self.columns,
                            self.values, &rows));
    check(hsp_matrix_create(rows, NULL, &matrix));
    hsp_rows_destroy(rows);
    check(hsp_solver_create(matrix, "rtol=1e-10", &solver));

    double *host = allocate(self.count, sizeof *host);
    for (int64_t i = 0; i < self.count; i++) {
        host[i] = sine(1, self.first + i) + sine(7, self.first + i);
    }
    double *now = to_device(context, host, self.count);
    double *next = to_device(context, host, self.count);
    double slow = 1;
    double fast = 1;
    for (int n = 1; n <= STEPS; n++) {
        const double step = 1e-4 * n;
        assemble(&self, step);
        check(hsp_matrix_set_values(matrix, self.values));
        check(hsp_solve(solver, now, next));
        double *spare = now;
        now = next;
        next = spare;
        slow /= damping(1, step);
        fast /= damping(7, step);
    }

    check(hsp_copy(context, host, now, self.count * sizeof *host));
    double squares = 0;
    for (int64_t i = 0; i < self.count; i++) {
        const double exact = slow * sine(1, self.first + i) + fast * sine(7, self.first + i);
        squares += pow(host[i] - exact, 2);
    }
    const double error = sqrt(sum_over_ranks(squares));
    if (world_rank() == 0) {
        printf("%d steps, error %.1e\n", STEPS, error);
    }

    hsp_free(context, now);
    hsp_free(context, next);
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(matrix);
    hsp_context_destroy(context);
    free(host);
    free(self.offsets);
    free(self.columns);
    free(self.values);
    MPI_Finalize();
    return error < 1e-7 ? EXIT_SUCCESS : EXIT_FAILURE;
}
