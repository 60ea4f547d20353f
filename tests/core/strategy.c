/* method=auto and precond=auto: what they choose, and how they go on when that fails. */
#include "support/exact.h"
#include "support/problem.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char automatic[] = "method=auto precond=auto";

/* The last solve's attempts, as "METHOD+PRECOND:REASON ...". */
static const char *attempts(const problem *p) {
    const char *json;
    assert_ok(hsp_solver_report(p->solver, &json));
    cJSON *report = cJSON_Parse(json);
    const char *all = "";
    const cJSON *attempt;
    cJSON_ArrayForEach(attempt, cJSON_GetObjectItem(report, "attempts")) {
        assert_true(strlen(cJSON_GetObjectItem(attempt, "why")->valuestring) > 10);
        all = text("%s%s%s+%s:%s", all, all[0] ? " " : "",
                   cJSON_GetObjectItem(attempt, "method")->valuestring,
                   cJSON_GetObjectItem(attempt, "precond")->valuestring,
                   cJSON_GetObjectItem(attempt, "reason")->valuestring);
    }
    cJSON_Delete(report);
    return all;
}

/* Returns the iterations. */
static int64_t assert_solved_by(sample a, const char *options, const char *expected) {
    problem p;
    open_problem(&p, a, NULL, text("%s %s", automatic, options));
    assert_ok(solve(&p));
    assert_string_equal(attempts(&p), expected);
    const int64_t iterations = hsp_solver_iterations(p.solver);
    close_problem(&p);
    return iterations;
}

static sample shifted(const char *source, double shift) {
    sample a = generated_sample(source);
    for (int i = 0; i < a.count; i++) {
        a.value[i] += a.row[i] == a.column[i] ? shift : 0;
    }
    return a;
}

/* Every seventh row becomes a multiple of the identity's. Its column may stay. */
static sample with_lone_rows(const char *source, double diagonal, bool clears_columns) {
    sample a = generated_sample(source);
    for (int i = 0; i < a.count; i++) {
        if (a.row[i] % 7 == 0 || (clears_columns && a.column[i] % 7 == 0)) {
            a.value[i] = a.row[i] == a.column[i] ? diagonal : 0;
        }
    }
    return a;
}

/* The iterations that Jacobi gets for the first digit of a small system. */
static int jacobi_s_trial(void) {
    return hsp_context_gpu(world.context) >= 0 ? 500 : 80;
}

/* A string with many beads, on which Jacobi needs as many iterations. */
static sample slow_chain(void) {
    sample a = generated_sample(text("poisson2d:%d,1", 15 * jacobi_s_trial() / 2));
    for (int i = 0; i < a.count; i++) {
        a.value[i] = a.row[i] == a.column[i] ? 2 : -1;
    }
    return a;
}

TEST(small_matrices_begin_with_jacobi) {
    assert_solved_by(generated_sample("poisson2d:20"), "", "cg+jacobi:converged");
    assert_solved_by(generated_sample("convection7:9"), "", "bicgstab+jacobi:converged");
    assert_solved_by(saddle_sample(6, 1), "", "minres+jacobi:converged");
}

TEST(large_ones_begin_with_multigrid_if_they_are_elliptic) {
    if (strstr(world.options, "strict") != NULL) {
        skip(); /* that device takes a minute over them */
    }
    assert_solved_by(generated_sample("poisson2d:150"), "method=gmres", "gmres+amg:converged");
    assert_solved_by(generated_sample("poisson2d:150"), "", "cg+amg:converged");
    assert_solved_by(generated_sample("upwind:28"), "", "bicgstab+amg:converged");
    assert_solved_by(shifted("poisson2d:150", 1), "", "cg+jacobi:converged");
}

TEST(one_unequal_pair_is_not_symmetric) {
    for (int single = 0; single < 2; single++) {
        sample a = generated_sample("poisson2d:20");
        a.value[1] /= 2;
        problem p;
        open_problem(&p, a, single ? "precision=f32" : NULL, automatic);
        assert_ok(solve(&p));
        assert_string_equal(attempts(&p), "bicgstab+jacobi:converged");
        close_problem(&p);
    }
}

TEST(boundary_rows_leave_a_matrix_symmetric_and_definite) {
    const int64_t condensed =
        assert_solved_by(with_lone_rows("poisson2d:20", 4, true), "", "cg+jacobi:converged");
    const double diagonals[] = {1, 1e-4, -1, 1e10, 1e30};
    for (int i = 0; i < 10; i++) {
        const sample a = with_lone_rows("poisson2d:20", diagonals[i / 2], i % 2);
        assert_true(assert_solved_by(a, "", "cg+jacobi:converged") <= 2 * condensed);
    }
    assert_true(assert_solved_by(with_lone_rows("poisson2d:30", 1, false), "precond=amg",
                                 "cg+amg:converged") < 20);
}

TEST(solving_the_boundary_rows_never_spoils_a_guess) {
    problem p;
    open_problem(&p, with_lone_rows("poisson2d:20", 1e-6, false), NULL,
                 text("%s max-iterations=1", automatic));
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "iteration limit");
    assert_true(exact_residual(&p.sample, p.b, p.x, 1, 0).plain <= 1 + 1e-12);
    close_problem(&p);
}

TEST(an_explicit_choice_is_obeyed_and_the_other_fits_it) {
    assert_solved_by(slow_chain(), "precond=jacobi", "cg+jacobi:converged");
    assert_solved_by(generated_sample("convection7:9"), "precond=amg", "bicgstab+amg:converged");
    assert_solved_by(shifted("poisson2d:9", -1.1), "precond=jacobi",
                     "cg+jacobi:indefinite minres+jacobi:converged");
    assert_solved_by(saddle_sample(2, 1), "method=gmres restart=100", "gmres+none:converged");
}

static void count_call(void *user, int column, int64_t iteration, double norm) {
    (void)column;
    (void)norm;
    assert_int_equal(iteration, (*(int64_t *)user)++);
}

TEST(a_slow_choice_gives_way_soon_and_for_good) {
    problem p;
    open_problem(&p, slow_chain(), NULL, text("%s history=on", automatic));
    int64_t calls = 0;
    assert_ok(hsp_solver_set_monitor(p.solver, count_call, &calls));
    assert_ok(solve(&p));
    assert_string_equal(attempts(&p), "cg+jacobi:too-slow cg+amg:converged");
    const int64_t first = hsp_solver_iterations(p.solver);
    assert_in_range(first, jacobi_s_trial(), jacobi_s_trial() + 70);
    assert_int_equal(calls, first + 1);
    int64_t count;
    const double *norms;
    assert_ok(hsp_solver_history(p.solver, 0, &count, &norms));
    assert_int_equal(count, first + 1);
    for (int i = 0; i < jacobi_s_trial(); i++) {
        assert_true(norms[i] > 0.1 * norms[0] && norms[i] < 1e3 * norms[0]);
    }
    assert_true(norms[first] <= 1e-8 * norms[0]);

    assert_ok(hsp_solver_set_monitor(p.solver, NULL, NULL));
    assert_ok(hsp_solver_set_options(p.solver, "rtol=1e-7"));
    assert_ok(hsp_matrix_set_values(p.subject.matrix, p.sample.value + p.subject.first_entry));
    assert_ok(solve(&p));
    assert_string_equal(attempts(&p), "cg+amg:converged");
    assert_true(hsp_solver_iterations(p.solver) < 40);
    close_problem(&p);
}

TEST(values_of_another_kind_get_another_choice) {
    problem p;
    open_problem(&p, generated_sample("poisson2d:20"), NULL, automatic);
    assert_ok(solve(&p));
    for (int i = 0; i < p.sample.count; i++) {
        p.sample.value[i] *= p.sample.column[i] > p.sample.row[i] ? 0.5 : 1;
    }
    assert_ok(hsp_matrix_set_values(p.subject.matrix, p.sample.value + p.subject.first_entry));
    assert_ok(solve(&p));
    assert_string_equal(attempts(&p), "bicgstab+jacobi:converged");
    close_problem(&p);
}

TEST(the_iteration_limit_holds_for_all_attempts_together) {
    problem p;
    open_problem(&p, slow_chain(), NULL,
                 text("%s max-iterations=%d", automatic, jacobi_s_trial() + 3));
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "iteration limit");
    assert_string_equal(attempts(&p), "cg+jacobi:too-slow cg+amg:iteration-limit");
    assert_int_equal(hsp_solver_iterations(p.solver), jacobi_s_trial() + 3);
    close_problem(&p);
}

/* GMRES takes one column at a time, so the first batch is cut up, and the second never formed. */
TEST(every_column_follows_a_change_of_method) {
    enum {
        K = 35
    };
    problem p;
    open_problem(&p, shifted("poisson2d:9", -1.1), NULL, automatic);
    const subject *s = &p.subject;
    double *b = random_array((size_t)p.sample.rows * K, 5);
    double *x = checked_array((size_t)p.sample.rows * K, sizeof *x);
    dense device_b = make_dense(s, b + (size_t)s->first_row * K, s->rows, K, HSP_COLUMN_MAJOR, 1);
    dense device_x = make_dense(s, NULL, s->rows, K, HSP_COLUMN_MAJOR, 2);
    assert_ok(hsp_solve_many(p.solver, HSP_COLUMN_MAJOR, K, device_b.memory, device_b.ld,
                             device_x.memory, device_x.ld));
    gather_rows(s, read_dense(s, &device_x), K, x);
    for (int c = 0; c < K; c++) {
        assert_true(exact_residual(&p.sample, b, x, K, c).plain <= 1.001e-8);
    }
    assert_non_null(strstr(attempts(&p), "cg+jacobi:indefinite gmres+lu:"));
    hsp_free(world.context, device_b.memory);
    hsp_free(world.context, device_x.memory);
    free(b);
    free(x);
    close_problem(&p);
}

TEST(a_factorisation_that_does_not_fit_is_passed_over) {
    problem p;
    open_problem(&p, shifted("poisson2d:9", -1.1), NULL, automatic);
    setenv("HSP_HOST_MEMORY", "1", 1);
    assert_ok(solve(&p));
    unsetenv("HSP_HOST_MEMORY");
    assert_string_equal(attempts(&p),
                        "cg+jacobi:indefinite gmres+lu:refused minres+jacobi:converged");
    close_problem(&p);
}

/* With zeros on its diagonal and no preconditioner, this chain is too slow for GMRES. */
TEST(incomplete_factors_stand_in_for_complete_ones) {
    sample a = generated_sample("convection7:240,1,1");
    for (int i = 0; i < a.count; i++) {
        const int offset = a.column[i] - a.row[i];
        a.value[i] = offset == 0 ? 2 * (a.row[i] % 50 != 7) : offset < 0 ? -1.01 : -0.99;
    }
    problem p;
    open_problem(&p, a, NULL, "precond=none");
    setenv("HSP_HOST_MEMORY", "1", 1);
    assert_ok(hsp_solver_set_options(p.solver, automatic));
    assert_ok(solve(&p));
    unsetenv("HSP_HOST_MEMORY");
    assert_string_equal(attempts(&p), "gmres+lu:refused gmres+none:too-slow gmres+ilu:converged");
    close_problem(&p);
}

/* Each row needs another, in one long cycle that jumps about: no Krylov method gets anywhere. */
TEST(when_nothing_works_the_message_says_what_was_lacking) {
    sample a = {"cycle", 400, .width = 400};
    for (int row = 0; row < a.rows; row++) {
        add_entry(&a, row, (21 * row + 171) % a.rows, 1);
    }
    problem p;
    open_problem(&p, a, NULL, "precond=none");
    memset(p.b, 0, a.rows * sizeof *p.b);
    p.b[0] = 1;
    setenv("HSP_HOST_MEMORY", "1", 1);
    assert_ok(hsp_solver_set_options(p.solver, automatic));
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "precond=lu cannot be used");
    unsetenv("HSP_HOST_MEMORY");
    assert_true(hsp_solver_iterations(p.solver) < 500);
    assert_true(exact_residual(&p.sample, p.b, p.x, 1, 0).plain <= 1);
    close_problem(&p);
}

typedef struct sweep {
    int rows;
    double coupling;
} sweep;

/* A forward sweep over this rank's rows, which is symmetric only if it couples none. */
static int sweep_forward(void *user, int k, const void *r, void *z) {
    const sweep *s = user;
    double *to = z;
    for (int i = 0; i < s->rows * k; i++) {
        to[i] = (((const double *)r)[i] + (i >= k ? s->coupling * to[i - k] : 0)) / 4;
    }
    return 0;
}

TEST(a_callback_is_probed_for_symmetry) {
    for (int couples = 0; couples < 2; couples++) {
        problem p;
        open_problem(&p, generated_sample("poisson2d:20"), NULL, automatic);
        sweep s = {p.subject.rows, couples};
        assert_ok(hsp_solver_set_preconditioner(p.solver, sweep_forward, &s, HSP_ON_HOST));
        assert_ok(solve(&p));
        assert_string_equal(attempts(&p), couples ? "cg+callback:refused minres+callback:refused "
                                                    "gmres+callback:converged"
                                                  : "cg+callback:converged");
        close_problem(&p);
    }
}

static int fail_on_last_rank(void *calls, int k, const void *r, void *z) {
    (void)k;
    (void)r;
    (void)z;
    ++*(int *)calls;
    return world.rank == world.ranks - 1;
}

TEST(a_callback_that_has_failed_is_not_probed_further) {
    problem p;
    int calls = 0;
    open_problem(&p, generated_sample("poisson2d:6"), NULL, automatic);
    assert_ok(hsp_solver_set_preconditioner(p.solver, fail_on_last_rank, &calls, HSP_ON_HOST));
    assert_fails(solve(&p), HSP_ERROR_INPUT, "callback returned 1");
    assert_int_equal(calls, 1);
    close_problem(&p);
}

/* The Schur complement's diagonal follows any scaling of the constraints. */
TEST(minres_gets_a_definite_jacobi) {
    int64_t iterations[2];
    for (int scaled = 0; scaled < 2; scaled++) {
        iterations[scaled] = assert_solved_by(saddle_sample(12, scaled ? 0x1p-12 : 1),
                                              "method=minres precond=jacobi norm=natural",
                                              "minres+jacobi:converged");
    }
    assert_in_range(iterations[1], 0.8 * (double)iterations[0], 1.2 * (double)iterations[0]);

    sample a = {"signs", 6, .width = 6};
    for (int row = 0; row < a.rows; row++) {
        add_entry(&a, row, row, row % 2 ? -row : row + 1);
    }
    assert_int_equal(assert_solved_by(a, "method=minres precond=jacobi", "minres+jacobi:converged"),
                     2);
}

TEST(a_matrix_that_is_not_finite_gets_one_attempt) {
    sample a = generated_sample("poisson2d:5");
    a.value[7] = NAN;
    problem p;
    open_problem(&p, a, NULL, automatic);
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "not finite");
    assert_null(strchr(attempts(&p), ' '));
    close_problem(&p);
}

TEST_MAIN(cmocka_unit_test(small_matrices_begin_with_jacobi),
          cmocka_unit_test(large_ones_begin_with_multigrid_if_they_are_elliptic),
          cmocka_unit_test(one_unequal_pair_is_not_symmetric),
          cmocka_unit_test(boundary_rows_leave_a_matrix_symmetric_and_definite),
          cmocka_unit_test(solving_the_boundary_rows_never_spoils_a_guess),
          cmocka_unit_test(an_explicit_choice_is_obeyed_and_the_other_fits_it),
          cmocka_unit_test(a_slow_choice_gives_way_soon_and_for_good),
          cmocka_unit_test(values_of_another_kind_get_another_choice),
          cmocka_unit_test(the_iteration_limit_holds_for_all_attempts_together),
          cmocka_unit_test(every_column_follows_a_change_of_method),
          cmocka_unit_test(a_factorisation_that_does_not_fit_is_passed_over),
          cmocka_unit_test(incomplete_factors_stand_in_for_complete_ones),
          cmocka_unit_test(when_nothing_works_the_message_says_what_was_lacking),
          cmocka_unit_test(a_callback_is_probed_for_symmetry),
          cmocka_unit_test(a_callback_that_has_failed_is_not_probed_further),
          cmocka_unit_test(minres_gets_a_definite_jacobi),
          cmocka_unit_test(a_matrix_that_is_not_finite_gets_one_attempt))
