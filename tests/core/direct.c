/* precond=lu. */
#include "support/exact.h"
#include "support/problem.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char direct[] = "method=auto precond=lu";

static void open_direct(problem *p, sample a, const char *matrix_options) {
    if (!has_lu()) {
        free_sample(&a);
        skip();
    }
    open_problem(p, a, matrix_options, direct);
}

static bool factored_as_symmetric(const problem *p) {
    const char *json;
    assert_ok(hsp_solver_report(p->solver, &json));
    cJSON *report = cJSON_Parse(json);
    const cJSON *factors = cJSON_GetObjectItem(report, "lu");
    assert_true(cJSON_GetObjectItem(factors, "entries")->valuedouble >= p->sample.rows);
    const bool symmetric = cJSON_IsTrue(cJSON_GetObjectItem(factors, "symmetric"));
    cJSON_Delete(report);
    return symmetric;
}

/* Three random entries in each row, and none on the diagonal. */
static sample scattered(int rows) {
    sample a = {"scattered", rows, .width = rows};
    for (int row = 0; row < rows; row++) {
        for (int i = 1; i <= 3; i++) {
            add_entry(&a, row, (row + i * i * 7) % rows, noise(row, i) - (i == 2 ? -1 : 0.5));
        }
    }
    return a;
}

TEST(any_regular_matrix_takes_a_few_iterations) {
    for (int i = 0; i < 6; i++) {
        const int kind = i / 2;
        problem p;
        open_direct(&p,
                    kind == 0   ? generated_sample("elasticity:3")
                    : kind == 1 ? saddle_sample(9, 1e-2)
                                : scattered(201),
                    i % 2 ? "precision=f32" : NULL);
        assert_ok(hsp_solver_set_options(p.solver, i % 2 ? "rtol=1e-3" : NULL));
        assert_ok(solve(&p));
        assert_in_range(hsp_solver_iterations(p.solver), 1, 4);
        assert_int_equal(factored_as_symmetric(&p), kind < 2);
        close_problem(&p);
    }
}

TEST(new_values_may_break_the_symmetry_and_mend_it) {
    problem p;
    open_direct(&p, generated_sample("poisson2d:11"), NULL);
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < p.sample.count; i++) {
            const bool upper = p.sample.column[i] > p.sample.row[i];
            const bool diagonal = p.sample.column[i] == p.sample.row[i];
            p.sample.value[i] = diagonal ? 4 + round : upper && round == 2 ? -0.5 : -1;
        }
        assert_ok(hsp_matrix_set_values(p.subject.matrix, p.sample.value + p.subject.first_entry));
        assert_ok(solve(&p));
        assert_int_equal(hsp_solver_iterations(p.solver), 1);
        assert_int_equal(factored_as_symmetric(&p), round != 2);
    }
    close_problem(&p);
}

/* Pairs of rows that differ by 10^-11, each by another amount, so each raised pivot costs GMRES an
 * iteration of its own. */
TEST(pivots_are_delayed_when_raising_them_is_not_enough) {
    sample a = {"pairs", 400, .width = 400};
    for (int row = 0; row < a.rows; row++) {
        const int first = row - row % 2;
        add_entry(&a, row, first, 1);
        add_entry(&a, row, first + 1,
                  row % 2 ? 1 + pow(10, -9 - 4 * noise(row, 0)) * (row % 4 - 2) : 1);
    }
    problem p;
    open_direct(&p, a, NULL);
    for (int row = 0; row < a.rows; row++) {
        p.b[row] = 1 + a.value[2 * row + 1];
    }
    assert_ok(hsp_solver_set_options(p.solver, "rtol=1e-15 restart=3"));
    assert_ok(solve(&p));
    const char *json;
    assert_ok(hsp_solver_report(p.solver, &json));
    assert_non_null(strstr(json, "\"replaced_pivots\":0"));
    close_problem(&p);
}

/* The last row repeats the first. */
TEST(a_singular_system_is_solved_or_called_so) {
    for (int consistent = 0; consistent < 2; consistent++) {
        sample a = scattered(60);
        for (int i = 0; i < 3; i++) {
            a.column[a.count - 3 + i] = a.column[i];
            a.value[a.count - 3 + i] = a.value[i];
        }
        problem p;
        open_direct(&p, a, NULL);
        p.b[a.rows - 1] = p.b[0] + !consistent;
        assert_fails(solve(&p), consistent ? HSP_OK : HSP_NOT_CONVERGED, "");
        assert_string_equal(hsp_solver_reason(p.solver), consistent ? "converged" : "singular");
        assert_true(exact_residual(&p.sample, p.b, p.x, 1, 0).plain <= 1);
        close_problem(&p);
    }
}

/* The leaves of a star have equal rows, and here they are too many to delay. */
TEST(so_is_one_with_thousands_of_null_vectors) {
    sample a = {"star", 2500, .width = 2500};
    for (int leaf = 1; leaf < a.rows; leaf++) {
        add_entry(&a, 0, leaf, 1);
    }
    for (int leaf = 1; leaf < a.rows; leaf++) {
        add_entry(&a, leaf, 0, 1);
    }
    problem p;
    open_direct(&p, a, NULL);
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "singular");
    assert_true(hsp_solver_iterations(p.solver) < 50);
    close_problem(&p);
}

TEST(what_it_cannot_factorise_is_refused_on_every_rank) {
    problem p;
    open_direct(&p, generated_sample("poisson2d:11"), NULL);
    hsp_solver *solver;
    setenv("HSP_HOST_MEMORY", "1", 1);
    assert_fails(hsp_solver_create(p.subject.matrix, direct, &solver), HSP_ERROR_MEMORY,
                 "its factors need");
    unsetenv("HSP_HOST_MEMORY");
    p.sample.value[p.sample.count - 1] = INFINITY;
    assert_ok(hsp_matrix_set_values(p.subject.matrix, p.sample.value + p.subject.first_entry));
    assert_fails(solve(&p), HSP_ERROR_INPUT, "NaN or an Inf");
    close_problem(&p);
}

TEST_MAIN(cmocka_unit_test(any_regular_matrix_takes_a_few_iterations),
          cmocka_unit_test(new_values_may_break_the_symmetry_and_mend_it),
          cmocka_unit_test(pivots_are_delayed_when_raising_them_is_not_enough),
          cmocka_unit_test(a_singular_system_is_solved_or_called_so),
          cmocka_unit_test(so_is_one_with_thousands_of_null_vectors),
          cmocka_unit_test(what_it_cannot_factorise_is_refused_on_every_rank))
