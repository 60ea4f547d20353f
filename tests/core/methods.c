/* Non-symmetric and indefinite systems, preconditioners, norms, and many right-hand sides. */
#include "solver/solver.h"
#include "support/exact.h"
#include "support/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_symmetric_method(const char *method) {
    return strstr(method, "cg") == method + strlen(method) - 2 || strcmp(method, "minres") == 0;
}

TEST(unsymmetric_and_indefinite_systems_have_their_methods) {
    FOR_EACH_SOLVER_CHOICE(method) {
        problem p;
        if (!is_symmetric_method(method)) {
            open_problem(&p, generated_sample("convection7:9"), NULL,
                         text("method=%s restart=11", method));
            assert_ok(solve(&p));
            close_problem(&p);
        }
    }
    sample a = generated_sample("poisson2d:9");
    for (int i = 0; i < a.count; i++) {
        a.value[i] -= a.row[i] == a.column[i] ? 1.1 : 0;
    }
    problem p;
    open_problem(&p, a, NULL, "method=minres");
    assert_ok(solve(&p));
    assert_ok(hsp_solver_set_options(p.solver, "method=cg"));
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "indefinite");
    close_problem(&p);
}

TEST(a_rotation_breaks_bicgstab_and_not_gmres) {
    problem p;
    open_problem(&p, dense_sample(2, (const double[]){0, 1, -1, 0}), NULL,
                 "method=bicgstab precond=none");
    p.b[0] = 1;
    p.b[1] = 0;
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "method=gmres");
    assert_string_equal(hsp_solver_reason(p.solver), "breakdown");
    assert_ok(hsp_solver_set_options(p.solver, "method=gmres"));
    assert_ok(solve(&p));
    assert_true(fabs(p.x[0]) < 1e-15 && fabs(p.x[1] - 1) < 1e-15);
    close_problem(&p);
}

TEST(pipecg_does_not_blame_the_matrix_for_its_own_drift) {
    problem p;
    open_problem(&p, generated_sample("poisson3d:10"), NULL, "method=pipecg rtol=0");
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "stagnated");
    close_problem(&p);
}

TEST(pipecg_goes_on_through_negative_curvature) {
    problem p;
    open_problem(&p, dense_sample(3, (const double[]){2, 0, 0, 0, -1, 0, 0, 0, 3}), NULL,
                 "method=pipecg precond=none");
    assert_ok(solve(&p));
    assert_int_equal(hsp_solver_iterations(p.solver), 3);
    close_problem(&p);
}

TEST(a_growing_residual_has_diverged) {
    problem p;
    open_problem(&p, dense_sample(2, (const double[]){1, 0, 0, 1e6}), NULL,
                 "precond=none dtol=10 norm=true");
    p.b[0] = 1;
    p.b[1] = 1e-3;
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "diverged");
    assert_ok(hsp_solver_set_options(p.solver, "dtol=1e10 rtol=0 atol=1e-6"));
    assert_ok(solve(&p));
    close_problem(&p);
}

/* Scales rows and columns, so that Jacobi's norms are far from the true one. */
static sample with_jump(const char *source, double jump) {
    sample a = generated_sample(source);
    for (int i = 0; i < a.count; i++) {
        a.value[i] *=
            (2 * a.row[i] < a.rows ? sqrt(jump) : 1) * (2 * a.column[i] < a.rows ? sqrt(jump) : 1);
    }
    return a;
}

/* |r|, |r / d| or the root of r . r / d, for r = b - A x. */
static double jacobi_norm(const problem *p, const char *norm, bool of_rhs) {
    const sample *a = &p->sample;
    long double square = 0;
    for (int row = 0, i = 0; row < a->rows; row++) {
        long double r = p->b[row];
        long double d = 0;
        for (; i < a->count && a->row[i] == row; i++) {
            r -= of_rhs ? 0 : (long double)a->value[i] * p->x[a->column[i]];
            d += a->column[i] == row ? a->value[i] : 0;
        }
        square += r * r / (*norm == 't' ? 1 : *norm == 'n' ? d : d * d);
    }
    return (double)sqrtl(square);
}

typedef struct diary {
    int64_t count;
    double norms[1000];
} diary;

static void note(void *user, int column, int64_t iteration, double norm) {
    diary *d = user;
    assert_true(column == 0 && iteration == d->count && d->count < 1000);
    d->norms[d->count++] = norm;
}

TEST(each_norm_decides_and_is_told_to_the_monitor_and_the_history) {
    FOR_EACH_SOLVER_CHOICE(method) {
        for (const char *norm = "true"; norm != NULL; norm = next_choice("norm", norm)) {
            problem p;
            open_problem(&p, with_jump("diffusion7:7", 1e3), NULL,
                         "rtol=1e-6 history=on restart=9");
            if (hsp_solver_set_options(p.solver, text("method=%s norm=%s", method, norm)) !=
                HSP_OK) {
                assert_true(*norm != 't' && !is_symmetric_method(method));
                close_problem(&p);
                continue;
            }
            assert_ok(solve(&p));
            int64_t count;
            const double *norms;
            assert_ok(hsp_solver_history(p.solver, 0, &count, &norms));
            assert_int_equal(count, hsp_solver_iterations(p.solver) + 1);
            assert_true(fabs(norms[0] / jacobi_norm(&p, norm, true) - 1) < 1e-12);
            assert_true(fabs(norms[count - 1] / jacobi_norm(&p, norm, false) - 1) < 1e-3);
            assert_true(norms[count - 1] <= 1e-6 * norms[0] && norms[count - 2] > 1e-6 * norms[0]);

            diary quiet = {.count = count};
            diary told = {0};
            memcpy(quiet.norms, norms, count * sizeof *norms);
            assert_ok(hsp_solver_set_monitor(p.solver, world.rank == 0 ? note : NULL, &told));
            assert_ok(solve(&p));
            assert_true(world.rank > 0 || memcmp((void *)&told, (void *)&quiet, sizeof told) == 0);
            close_problem(&p);
        }
    }
}

TEST(chebyshev_finds_its_bounds_across_a_jump) {
    problem p;
    open_problem(&p, with_jump("diffusion7:10", 1e6), NULL, NULL);
    assert_ok(solve(&p));
    const int64_t with_jacobi = hsp_solver_iterations(p.solver);
    assert_ok(hsp_solver_set_options(p.solver, "precond=chebyshev"));
    assert_ok(solve(&p));
    assert_true(2 * hsp_solver_iterations(p.solver) < with_jacobi);
    double first = reported(&p, "chebyshev_upper");
    MPI_Bcast(&first, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    assert_true(first == reported(&p, "chebyshev_upper") && first > 1.9 && first < 2.3);
    close_problem(&p);
}

/* A banded matrix with a few long rows and stray entries, so that formats need several kernels. */
static sample band_with_spokes(int n) {
    sample a = {"spokes", n, .width = n};
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            const bool spoke = i == 7 || j == 7 || (i + j == n && i % 50 == 0);
            if (abs(i - j) <= 2 || spoke) {
                add_entry(&a, i, j, i == j ? 5 + i % 3 + (i == 7) * n : -noise(i + j, abs(i - j)));
            }
        }
    }
    return a;
}

/* z = M^-1 r for the eigenvalues from 0.5 to 2.5, by algorithm 12.1 of Saad (2003). */
static double *apply_chebyshev(const sample *a, int degree, const double *r) {
    double *z = checked_array(a->rows, sizeof *z);
    double *direction = checked_array(a->rows, sizeof *direction);
    double rho = 1 / 1.5;
    for (int step = 0; step <= degree; step++) {
        const double next = step == 0 ? rho : 1 / (3 - rho);
        for (int row = 0, entry = 0; row < a->rows; row++) {
            double residual = r[row];
            double diagonal = 1;
            for (; entry < a->count && a->row[entry] == row; entry++) {
                residual -= a->value[entry] * z[a->column[entry]];
                diagonal = a->column[entry] == row ? a->value[entry] : diagonal;
            }
            direction[row] = next * (rho * direction[row] + (step ? 2 : 1) * residual / diagonal);
        }
        for (int row = 0; row < a->rows; row++) {
            z[row] += direction[row];
        }
        rho = next;
    }
    free(direction);
    return z;
}

/* The first iterate of CG is a multiple of M^-1 b. */
static void check_polynomial(problem *p, int degree, double tolerance) {
    assert_ok(hsp_solver_set_options(p->solver, text("chebyshev-degree=%d", degree)));
    assert_int_equal(solve(p), HSP_NOT_CONVERGED);
    double *z = apply_chebyshev(&p->sample, degree, p->b);
    double xz = 0;
    double zz = 0;
    for (int row = 0; row < p->sample.rows; row++) {
        xz += p->x[row] * z[row];
        zz += z[row] * z[row];
    }
    assert_true(fabs(xz / zz - 1) < 0.1);
    for (int row = 0; row < p->sample.rows; row++) {
        assert_true(fabs(p->x[row] - xz / zz * z[row]) < tolerance);
    }
    free(z);
}

TEST(chebyshev_is_the_same_polynomial_with_and_without_an_epilogue) {
    static const char *const formats[] = {
        "csr-adaptive",         "cmrs",   "hyb hyb-rows=1",           "crsd crsd-compile=wait",
        "crsd crsd-codelets=0", "packed", "packed packed-reorder=on", "csr-binned"};
    for (size_t i = 0; i < 2 * sizeof formats / sizeof *formats; i++) {
        problem p;
        open_problem(&p, band_with_spokes(700),
                     text("format=%s precision=%s", formats[i / 2], i % 2 ? "f32" : "f64"),
                     "precond=chebyshev chebyshev-lower=0.5 chebyshev-upper=2.5 max-iterations=1 "
                     "keep=last norm=true rtol=0");
        check_polynomial(&p, 1, i % 2 ? 1e-6 : 1e-14);
        check_polynomial(&p, 4, i % 2 ? 1e-6 : 1e-14);
        close_problem(&p);
    }
}

TEST(point_block_jacobi_inverts_the_nodes) {
    sample a = {"blocks", 72, .width = 72};
    for (int i = 0; i < 3 * a.rows; i++) {
        add_entry(&a, i / 3, i / 9 * 3 + i % 3, i / 3 % 3 == i % 3 ? 0 : 1 + noise(i, 0));
    }
    problem p;
    open_problem(&p, a, NULL, "method=gmres precond=point-block-jacobi");
    assert_ok(solve(&p));
    assert_int_equal(hsp_solver_iterations(p.solver), 1);
    assert_true(reported(&p, "block_size") == 3);
    assert_ok(hsp_solver_set_options(p.solver, "block-size=1"));
    assert_fails(solve(&p), HSP_ERROR_INPUT, "row 1 (counting from 1) begins a singular");
    close_problem(&p);
}

typedef struct scaling {
    const problem *problem;
    hsp_location location;
    int result;
} scaling;

/* Jacobi, by hand. */
static int divide_by_diagonal(void *user, int k, const void *r, void *z) {
    const scaling *how = user;
    const subject *s = &how->problem->subject;
    assert_int_equal(k, 1);
    double *values = how->location == HSP_ON_HOST ? memcpy(z, r, s->rows * sizeof(double))
                                                  : from_device(s, r, s->rows);
    for (int i = s->first_entry; i < s->first_entry + s->entries; i++) {
        values[s->sample->row[i] - s->first_row] /=
            s->sample->row[i] == s->sample->column[i] ? s->sample->value[i] : 1;
    }
    if (how->location == HSP_ON_DEVICE) {
        assert_ok(hsp_copy(world.context, z, values, s->rows * sizeof(double)));
        free(values);
    }
    return how->result;
}

TEST(a_callback_does_what_the_built_in_one_does) {
    int turn = 0;
    FOR_EACH_SOLVER_CHOICE(method) {
        problem p;
        open_problem(&p, with_jump("diffusion7:6", 100), NULL, text("method=%s restart=7", method));
        assert_ok(solve(&p));
        const int64_t built_in = hsp_solver_iterations(p.solver);
        scaling how = {&p, turn++ % 2 ? HSP_ON_DEVICE : HSP_ON_HOST, 0};
        assert_ok(hsp_solver_set_preconditioner(p.solver, divide_by_diagonal, &how, how.location));
        assert_ok(solve(&p));
        assert_true(llabs(hsp_solver_iterations(p.solver) - built_in) <= 2);
        how.result = world.rank == world.ranks - 1 ? 7 : 0;
        assert_fails(solve(&p), HSP_ERROR_INPUT, "callback returned 7");
        assert_ok(hsp_solver_set_preconditioner(p.solver, NULL, NULL, HSP_ON_HOST));
        assert_ok(solve(&p));
        close_problem(&p);
    }
}

/* Column c is b, 0 or 10^8 b, in turn. */
static void check_columns(problem *p, int k, hsp_layout layout, int padding) {
    const subject *s = &p->subject;
    assert_ok(solve(p));
    const int64_t alone = hsp_solver_iterations(p->solver);
    double *b = checked_array((size_t)p->sample.rows * k, sizeof *b);
    double *x = checked_array((size_t)p->sample.rows * k, sizeof *x);
    for (int i = 0; i < p->sample.rows * k; i++) {
        b[i] = p->b[i / k] * (const double[]){1, 0, 1e8}[i % k % 3];
    }
    dense device_b = make_dense(s, b + (size_t)s->first_row * k, s->rows, k, layout, padding);
    dense device_x = make_dense(s, NULL, s->rows, k, layout, padding);
    assert_ok(hsp_solve_many(p->solver, layout, k, device_b.memory, device_b.ld, device_x.memory,
                             device_x.ld));
    gather_rows(s, read_dense(s, &device_x), k, x);
    const char *json;
    assert_ok(hsp_solver_report(p->solver, &json));
    const char *column = strstr(json, "\"columns\"");
    for (int c = 0; c < k; c++) {
        column = strchr(column + 1, '{');
        const double expected = c % 3 == 1 ? 0 : (double)alone;
        assert_true(fabs(json_number(column, "iterations") - expected) <= 0.2 * expected);
        assert_true(exact_residual(s->sample, b, x, k, c).plain <= 1.001e-8);
        assert_true(c % 3 != 1 || x[c] == 0);
    }
    hsp_free(world.context, device_b.memory);
    hsp_free(world.context, device_x.memory);
    free(b);
    free(x);
}

static double *scaled_values(const problem *p, double factor) {
    double *values = p->sample.value;
    for (int i = 0; i < p->sample.count; i++) {
        values[i] *= p->sample.row[i] == p->sample.column[i] ? factor * 1.25 : factor;
    }
    return values + p->subject.first_entry;
}

TEST(new_values_keep_the_graph_and_give_the_bits_of_a_fresh_solver) {
    FOR_EACH_SOLVER_CHOICE(precond) {
        for (int i = 0; i < 3; i++) {
            const char *method = solver_choice("method", i + (i > 0));
            sample a =
                i == 1 ? generated_sample("poisson2d:24") : with_jump("diffusion7:24,12,2", 1e4);
            problem p;
            open_problem(&p, a, "format=csr-adaptive",
                         text("method=%s precond=%s restart=5", method, precond));
            assert_ok(solve(&p));
            assert_ok(solve(&p));
            const hsp_recording before = p.solver->work.chunk;
            assert_ok(hsp_matrix_set_values(p.subject.matrix, scaled_values(&p, 3)));
            assert_ok(hsp_solver_prepare(p.solver, 1));
            assert_ptr_equal(p.solver->work.chunk.graph, before.graph);
            assert_true((before.graph != NULL) == reported(&p, "graphs"));
            assert_ok(solve(&p));
            double *kept = memcpy(checked_array(a.rows, sizeof *kept), p.x, a.rows * sizeof *kept);
            hsp_solver_destroy(p.solver);
            assert_ok(hsp_solver_create(p.subject.matrix,
                                        text("method=%s precond=%s restart=5", method, precond),
                                        &p.solver));
            assert_ok(solve(&p));
            assert_memory_equal(kept, p.x, a.rows * sizeof *kept);
            free(kept);
            close_problem(&p);
        }
    }
}

TEST(a_new_k_history_or_graphs_rebuilds_no_preconditioner) {
    problem p;
    open_problem(&p, generated_sample("elasticity:4"), NULL, "precond=chebyshev");
    p.solver->precond.exponent = 2; /* harmless, and any update would set it to 0 again */
    assert_ok(hsp_solver_set_options(p.solver, "history=on graphs=off method=minres"));
    check_columns(&p, 3, HSP_ROW_MAJOR, 0);
    assert_int_equal(p.solver->precond.exponent, 2);
    assert_ok(hsp_solver_set_options(p.solver, "chebyshev-degree=4"));
    assert_ok(solve(&p));
    assert_int_equal(p.solver->precond.exponent, 0);
    close_problem(&p);
}

TEST(each_right_hand_side_has_its_own_status) {
    int turn = 0;
    FOR_EACH_SOLVER_CHOICE(method) {
        problem p;
        open_problem(&p, generated_sample("elasticity:4"), NULL,
                     text("method=%s precond=%s", method, solver_choice("precond", turn % 5)));
        check_columns(&p, 3, turn % 2 ? HSP_COLUMN_MAJOR : HSP_ROW_MAJOR, turn % 3);
        if (turn++ == 0) {
            check_columns(&p, 8, HSP_ROW_MAJOR, 0);
            check_columns(&p, 35, HSP_COLUMN_MAJOR, 1);
        }
        close_problem(&p);
    }
}

TEST_MAIN(cmocka_unit_test(unsymmetric_and_indefinite_systems_have_their_methods),
          cmocka_unit_test(a_rotation_breaks_bicgstab_and_not_gmres),
          cmocka_unit_test(pipecg_does_not_blame_the_matrix_for_its_own_drift),
          cmocka_unit_test(pipecg_goes_on_through_negative_curvature),
          cmocka_unit_test(a_growing_residual_has_diverged),
          cmocka_unit_test(each_norm_decides_and_is_told_to_the_monitor_and_the_history),
          cmocka_unit_test(chebyshev_finds_its_bounds_across_a_jump),
          cmocka_unit_test(chebyshev_is_the_same_polynomial_with_and_without_an_epilogue),
          cmocka_unit_test(point_block_jacobi_inverts_the_nodes),
          cmocka_unit_test(a_callback_does_what_the_built_in_one_does),
          cmocka_unit_test(new_values_keep_the_graph_and_give_the_bits_of_a_fresh_solver),
          cmocka_unit_test(a_new_k_history_or_graphs_rebuilds_no_preconditioner),
          cmocka_unit_test(each_right_hand_side_has_its_own_status))
