#include "support/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void open_problem(problem *p, sample a, const char *matrix_options, const char *solver_options) {
    p->sample = a;
    assert_ok(make_subject(&p->sample, matrix_options, &p->subject));
    assert_ok(hsp_solver_create(p->subject.matrix, solver_options, &p->solver));
    p->b = random_array(a.rows, 3);
    p->x = checked_array(a.rows, sizeof *p->x);
    for (int i = 0; i < a.rows; i++) {
        p->x[i] = NAN;
    }
}

void close_problem(problem *p) {
    hsp_matrix_destroy(p->subject.matrix); /* before its solver: any order must do */
    hsp_solver_destroy(p->solver);
    free_sample(&p->sample);
    free(p->b);
    free(p->x);
}

double true_residual(const subject *s, const double *b, const double *x, int k, int c) {
    const sample *a = s->sample;
    long double residual = 0;
    long double size = 0;
    for (int row = 0, i = 0; row < a->rows; row++) {
        long double r = rounded(s, b[(size_t)row * k + c]);
        size += r * r;
        for (; i < a->count && a->row[i] == row; i++) {
            r -= (long double)rounded(s, a->value[i]) * x[(size_t)a->column[i] * k + c];
        }
        residual += r * r;
    }
    return residual == 0 ? 0 : (double)sqrtl(residual / size);
}

void gather_rows(const subject *s, double *mine, int k, double *whole) {
    memset(whole, 0, sizeof *whole * s->sample->rows * k);
    memcpy(whole + (size_t)s->first_row * k, mine, sizeof *mine * s->rows * k);
    MPI_Allreduce(MPI_IN_PLACE, whole, s->sample->rows * k, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(mine);
}

hsp_status solve(problem *p) {
    const subject *s = &p->subject;
    void *b = to_device(s, p->b + s->first_row, s->rows);
    void *x = to_device(s, p->x + s->first_row, s->rows);
    const hsp_status status = hsp_solve(p->solver, b, x);
    gather_rows(s, from_device(s, x, s->rows), 1, p->x);
    hsp_free(world.context, b);
    hsp_free(world.context, x);

    const double reported = hsp_solver_residual(p->solver);
    if (status == HSP_OK || (status == HSP_NOT_CONVERGED && isfinite(reported))) {
        const double rounding = s->size == sizeof(double) ? 1e-12 : 5e-6;
        const double actual = true_residual(s, p->b, p->x, 1, 0);
        assert_true(fabs(actual - reported) <= 0.01 * actual + rounding);
    }
    return status;
}
