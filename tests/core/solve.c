/* What every method must do, and what each says when it cannot. */
#include "api/matrix.h"
#include "solver/solver.h"
#include "support/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void open_with(problem *p, sample a, const char *method, const char *more) {
    open_problem(p, a, NULL, text("method=%s %s", method, more));
}

/* Textbook Jacobi CG in long double, from x = 0. Returns its iterations to 1e-8. */
static int textbook_cg(const sample *a, const double *b) {
    const int n = a->rows;
    long double *r = checked_array(4 * (size_t)n, sizeof *r);
    long double *p = r + n;
    long double *q = p + n;
    long double *d = q + n;
    for (int i = 0; i < a->count; i++) {
        d[a->row[i]] += a->row[i] == a->column[i] ? a->value[i] : 0;
        r[a->row[i]] = b[a->row[i]];
    }
    long double goal = 0;
    long double last_rz = INFINITY;
    for (int iteration = 0;; iteration++) {
        long double rr = 0;
        long double rz = 0;
        long double pq = 0;
        for (int i = 0; i < n; i++) {
            rr += r[i] * r[i];
            rz += r[i] * r[i] / d[i];
        }
        goal = iteration == 0 ? 1e-16L * rr : goal;
        if (rr <= goal) {
            free(r);
            return iteration;
        }
        for (int i = 0; i < n; i++) {
            p[i] = r[i] / d[i] + rz / last_rz * p[i];
            q[i] = 0;
        }
        for (int i = 0; i < a->count; i++) {
            q[a->row[i]] += a->value[i] * p[a->column[i]];
            pq += p[a->row[i]] * a->value[i] * p[a->column[i]];
        }
        for (int i = 0; i < n; i++) {
            r[i] -= rz / pq * q[i];
        }
        last_rz = rz;
    }
}

TEST(cg_takes_the_textbook_iterations_in_every_format) {
    FOR_EACH_CHOICE(format) {
        sample a = generated_sample("diffusion7:16,12,12");
        subject probe;
        if (make_subject(&a, text("format=%s", format), &probe) != HSP_OK) {
            assert_true(strstr(format, "cusparse") || strstr(format, "two-four"));
            free_sample(&a);
            continue;
        }
        hsp_matrix_destroy(probe.matrix);
        problem p;
        open_problem(&p, a, text("format=%s", format), NULL);
        assert_ok(solve(&p));
        assert_in_range(hsp_solver_iterations(p.solver) - textbook_cg(&a, p.b) + 1, 0, 2);
        close_problem(&p);
    }
}

TEST(every_method_and_preconditioner_converges) {
    FOR_EACH_SOLVER_CHOICE(method) {
        for (int i = 0; solver_choice("precond", i) != NULL; i++) {
            for (int wide = 0; wide < 2; wide++) {
                problem p;
                open_problem(&p, generated_sample(wide ? "elasticity:5" : "poisson3d:9"),
                             wide ? NULL : "precision=f32",
                             text("method=%s precond=%s", method, solver_choice("precond", i)));
                assert_ok(solve(&p));
                assert_true(hsp_solver_residual(p.solver) <= (wide ? 1e-8 : 1e-5));
                close_problem(&p);
            }
        }
    }
}

TEST(trivial_systems_take_trivial_work) {
    FOR_EACH_SOLVER_CHOICE(method) {
        problem p;
        open_with(&p, dense_sample(3, (const double[]){2, 0, 0, 0, 2, 0, 0, 0, 2}), method, "");
        assert_ok(solve(&p));
        assert_int_equal(hsp_solver_iterations(p.solver), 1);

        assert_ok(hsp_solver_set_options(p.solver, "guess=given"));
        assert_ok(solve(&p));
        assert_int_equal(hsp_solver_iterations(p.solver), 0);

        memset(p.b, 0, 3 * sizeof *p.b);
        assert_ok(solve(&p));
        assert_int_equal(hsp_solver_iterations(p.solver), 0);
        assert_true(p.x[0] == 0 && p.x[1] == 0 && p.x[2] == 0);
        close_problem(&p);
    }
}

TEST(the_iteration_limit_is_exact_and_x_is_written) {
    FOR_EACH_SOLVER_CHOICE(method) {
        problem p;
        open_with(&p, generated_sample("poisson2d:60"), method, "keep=last");
        const int limits[] = {0, 2, 37};
        for (int i = 0; i < 3; i++) {
            assert_ok(hsp_solver_set_options(p.solver, text("max-iterations=%d", limits[i])));
            assert_fails(solve(&p), HSP_NOT_CONVERGED, "raise max-iterations");
            assert_string_equal(hsp_solver_reason(p.solver), "iteration-limit");
            assert_int_equal(hsp_solver_iterations(p.solver), limits[i]);
            assert_true(isfinite(p.x[0]) && (p.x[0] != 0) == (limits[i] > 0));
        }
        close_problem(&p);
    }
}

TEST(an_impossible_tolerance_stagnates_soon) {
    FOR_EACH_SOLVER_CHOICE(method) {
        problem p;
        open_with(&p, generated_sample("diffusion7:7"), method, "");
        assert_ok(solve(&p));
        const int64_t usual = hsp_solver_iterations(p.solver);
        assert_ok(hsp_solver_set_options(p.solver, "rtol=1e-30"));
        assert_fails(solve(&p), HSP_NOT_CONVERGED, "stagnated");
        assert_true(hsp_solver_iterations(p.solver) < 5 * usual);
        assert_true(hsp_solver_residual(p.solver) < 1e-13);
        close_problem(&p);
    }
}

TEST(cg_names_what_is_wrong_with_the_matrix) {
    problem p;
    for (int i = 0; i < 2; i++) {
        open_with(&p, dense_sample(2, (const double[]){1, 0, 0, -1}), "cg",
                  i ? "precond=none" : "");
        p.b[0] = p.b[1] = 1;
        assert_fails(solve(&p), HSP_NOT_CONVERGED, "indefinite; try method=minres");
        assert_string_equal(hsp_solver_reason(p.solver), "indefinite");
        close_problem(&p);
    }
    open_with(&p, dense_sample(3, (const double[]){1, 5, 0, -4, 1, 3, 0, -6, 1}), "cg",
              "max-iterations=40");
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "not symmetric; try method=bicgstab");
    close_problem(&p);

    open_with(&p, dense_sample(2, (const double[]){-2, 1, 1, -3}), "cg", "");
    assert_ok(solve(&p)); /* negative definite is definite */
    close_problem(&p);
}

TEST(jacobi_names_the_row_without_a_diagonal) {
    sample a = generated_sample("cloud-shuffled:5");
    for (int i = 0; i < a.count; i++) {
        a.value[i] = a.row[i] == a.column[i] && a.row[i] % 50 == 41 ? 0 : a.value[i];
    }
    int64_t *indices = checked_array(2 * (size_t)a.count, sizeof *indices);
    for (int i = 0; i < a.count; i++) {
        indices[i] = a.row[i];
        indices[a.count + i] = a.column[i];
    }
    const int mine = world.rank == 0 ? a.rows : 0;
    hsp_rows *rows;
    hsp_matrix *matrix;
    hsp_solver *solver;
    assert_ok(hsp_rows_from_coo(world.context, mine, mine, mine ? a.count : 0, indices,
                                indices + a.count, a.value, &rows));
    assert_ok(hsp_rows_partition(rows, NULL));
    assert_ok(hsp_matrix_create(rows, NULL, &matrix));
    assert_fails(hsp_solver_create(matrix, "method=cg precond=jacobi", &solver), HSP_ERROR_INPUT,
                 "row 42 (counting from 1)");
    assert_null(solver);
    hsp_matrix_destroy(matrix);
    hsp_rows_destroy(rows);
    free(indices);
    free_sample(&a);
}

TEST(a_nan_on_one_rank_stops_every_rank_at_once) {
    FOR_EACH_SOLVER_CHOICE(method) {
        for (int in_matrix = 0; in_matrix < 2; in_matrix++) {
            sample a = generated_sample("diffusion7:6");
            a.value[a.count - 2] = in_matrix ? NAN : a.value[a.count - 2];
            problem p;
            open_with(&p, a, method, "");
            p.b[a.rows - 1] = in_matrix ? 1 : NAN;
            assert_fails(solve(&p), HSP_NOT_CONVERGED, "not finite");
            assert_true(hsp_solver_iterations(p.solver) <= in_matrix);
            close_problem(&p);
        }
    }
}

TEST(bad_scaling_neither_overflows_nor_deceives) {
    static const struct {
        double matrix;
        double rhs;
        const char *precision;
    } scales[] = {{1e280, 1e290, "f64"},  {1e-280, 1e-290, "f64"}, {1, 1e-300, "f64"},
                  {1e-150, 1e140, "f64"}, {1e30, 1e33, "f32"},     {1e-30, 1e-20, "f32"}};
    FOR_EACH_SOLVER_CHOICE(method) {
        for (int i = 0; i < 12; i++) {
            sample a = generated_sample("diffusion7:5");
            for (int entry = 0; entry < a.count; entry++) {
                a.value[entry] *= scales[i / 2].matrix;
            }
            problem p;
            open_problem(&p, a, text("precision=%s", scales[i / 2].precision),
                         text("method=%s precond=%s", method, i % 2 ? "none" : "jacobi"));
            for (int row = 0; row < a.rows; row++) {
                p.b[row] *= scales[i / 2].rhs;
            }
            assert_ok(solve(&p));
            close_problem(&p);
        }
    }
}

TEST(a_singular_consistent_system_converges) {
    FOR_EACH_SOLVER_CHOICE(method) {
        sample a = generated_sample("poisson2d:12");
        for (int i = 0; i < a.count; i++) { /* Neumann boundaries: every row sums to 0 */
            const int x = a.row[i] % 12;
            const int y = a.row[i] / 12;
            a.value[i] = a.row[i] != a.column[i] ? -1 : 4 - (x % 11 == 0) - (y % 11 == 0);
        }
        problem p;
        open_with(&p, a, method, "");
        for (int row = 0; row < a.rows; row += 2) {
            p.b[row + 1] = -p.b[row];
        }
        assert_ok(solve(&p));
        close_problem(&p);
    }
}

static void poison_workspace(hsp_solver *solver) {
    const hsp_workspace *work = &solver->work;
    void *poison = checked_array(work->vector_bytes, 1);
    memset(poison, 0xff, work->vector_bytes);
    void *const vectors[] = {work->e, work->r, work->vectors, work->vectors + work->vector_bytes};
    for (int i = 0; i < 4; i++) {
        assert_ok(hsp_copy(world.context, vectors[i], poison, work->vector_bytes));
    }
    free(poison);
}

TEST(repeated_solves_give_the_same_bits_with_or_without_graphs) {
    FOR_EACH_SOLVER_CHOICE(method) {
        problem p;
        open_with(&p, generated_sample("cloud:10"), method, "");
        double *first = checked_array(p.sample.rows, sizeof *first);
        assert_ok(solve(&p));
        memcpy(first, p.x, p.sample.rows * sizeof *first);
        const int64_t iterations = hsp_solver_iterations(p.solver);
        for (int run = 0; run < 4; run++) {
            poison_workspace(p.solver);
            assert_ok(hsp_solver_set_options(p.solver, run == 3 ? "graphs=off" : NULL));
            assert_ok(solve(&p));
            assert_int_equal(hsp_solver_iterations(p.solver), iterations);
            assert_memory_equal(first, p.x, p.sample.rows * sizeof *first);

            const bool queued = world.ranks == 1 || strstr(world.options, "nccl") ||
                                strstr(world.options, "queued") || strstr(world.options, "peer");
            const char *json;
            assert_ok(hsp_solver_report(p.solver, &json));
            assert_true(json_number(json, "graphs") ==
                        (run < 3 && queued && !strstr(world.options, "cpu")));
        }
        free(first);
        close_problem(&p);
    }
}

TEST(new_tolerances_and_values_need_no_new_analysis) {
    problem p;
    open_with(&p, generated_sample("poisson3d:16"), "cg", "rtol=1e-3");
    const hsp_block *block = p.subject.matrix->op.local.block;
    assert_ok(solve(&p));
    assert_ok(hsp_solver_set_options(p.solver, "rtol=1e-11"));
    assert_ok(solve(&p));
    assert_true(hsp_solver_residual(p.solver) <= 1e-11);
    const double before = p.x[100];
    for (int i = 0; i < p.sample.count; i++) {
        p.sample.value[i] *= 2;
    }
    assert_ok(hsp_matrix_set_values(p.subject.matrix, p.sample.value + p.subject.first_entry));
    assert_ok(solve(&p));
    assert_true(p.x[100] == before / 2);
    assert_ptr_equal(block, p.subject.matrix->op.local.block);

    for (int i = 0; i < p.sample.count; i++) { /* no longer constant: block and graph are remade */
        p.sample.value[i] += p.sample.row[i] == p.sample.column[i] ? noise(i, 0) / 100 : 0;
    }
    assert_ok(hsp_matrix_set_values(p.subject.matrix, p.sample.value + p.subject.first_entry));
    assert_ok(solve(&p));
    close_problem(&p);
}

TEST(a_rectangular_matrix_is_refused) {
    sample a = generated_sample("random:20,30,0.2");
    subject s;
    hsp_solver *solver;
    assert_ok(make_subject(&a, NULL, &s));
    assert_fails(hsp_solver_create(s.matrix, NULL, &solver), HSP_ERROR_INPUT, "20 x 30");
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

TEST_MAIN(cmocka_unit_test(cg_takes_the_textbook_iterations_in_every_format),
          cmocka_unit_test(every_method_and_preconditioner_converges),
          cmocka_unit_test(trivial_systems_take_trivial_work),
          cmocka_unit_test(the_iteration_limit_is_exact_and_x_is_written),
          cmocka_unit_test(an_impossible_tolerance_stagnates_soon),
          cmocka_unit_test(cg_names_what_is_wrong_with_the_matrix),
          cmocka_unit_test(jacobi_names_the_row_without_a_diagonal),
          cmocka_unit_test(a_nan_on_one_rank_stops_every_rank_at_once),
          cmocka_unit_test(bad_scaling_neither_overflows_nor_deceives),
          cmocka_unit_test(a_singular_consistent_system_converges),
          cmocka_unit_test(repeated_solves_give_the_same_bits_with_or_without_graphs),
          cmocka_unit_test(new_tolerances_and_values_need_no_new_analysis),
          cmocka_unit_test(a_rectangular_matrix_is_refused))
