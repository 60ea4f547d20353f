#include "support/problem.h"

#include "support/exact.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void open_problem(problem *p, sample a, const char *matrix_options, const char *solver_options) {
    p->sample = a;
    assert_ok(make_subject(&p->sample, matrix_options, &p->subject));
    assert_ok(hsp_solver_create(
        p->subject.matrix,
        text("method=cg precond=jacobi %s", solver_options ? solver_options : ""), &p->solver));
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

void gather_rows(const subject *s, double *mine, int k, double *whole) {
    memset(whole, 0, sizeof *whole * s->sample->rows * k);
    memcpy(whole + (size_t)s->first_row * k, mine, sizeof *mine * s->rows * k);
    MPI_Allreduce(MPI_IN_PLACE, whole, s->sample->rows * k, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    free(mine);
}

static double reported_or(const problem *p, const char *key, double fallback) {
    const char *json;
    assert_ok(hsp_solver_report(p->solver, &json));
    return strstr(json, text("\"%s\":", key)) ? json_number(json, key) : fallback;
}

hsp_status solve(problem *p) {
    const subject *s = &p->subject;
    void *b = to_device(s, p->b + s->first_row, s->rows);
    void *x = to_device(s, p->x + s->first_row, s->rows);
    const hsp_status status = hsp_solve(p->solver, b, x);
    gather_rows(s, from_device(s, x, s->rows), 1, p->x);
    hsp_free(world.context, b);
    hsp_free(world.context, x);

    const double figure = hsp_solver_residual(p->solver);
    if (status == HSP_OK || (status == HSP_NOT_CONVERGED && isfinite(figure))) {
        /* The figure is exact, or else a bound on the rounding, which is then the larger. */
        const double exact = exact_residual(&p->sample, p->b, p->x, 1, 0).plain;
        assert_false(exact > 2 * figure);
        const double bound = fmax(reported_or(p, "scaled_residual", 0), reported(p, "rtol"));
        assert_false(s->size == sizeof(double) && !isnan(exact) &&
                     figure > fmax(1.2 * exact, fmax(bound, 1e-6)));
    }
    return status;
}

double reported(const problem *p, const char *key) {
    const double value = reported_or(p, key, NAN);
    assert_false(isnan(value));
    return value;
}

static bool can_create_lu(void) {
    sample a = dense_sample(1, (const double[]){1});
    subject s;
    hsp_solver *solver;
    assert_ok(make_subject(&a, NULL, &s));
    const hsp_status status = hsp_solver_create(s.matrix, "precond=lu", &solver);
    assert_true(status == HSP_OK || status == HSP_ERROR_UNAVAILABLE);
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
    return status == HSP_OK;
}

bool has_lu(void) {
    static int known = -1;
    known = known < 0 ? can_create_lu() : known;
    return known;
}

const char *solver_choice(const char *option, int index) {
    const char *choice = option_choice(option, index + 1); /* after auto */
    return choice != NULL && strcmp(choice, "lu") == 0 && !has_lu() ? NULL : choice;
}
