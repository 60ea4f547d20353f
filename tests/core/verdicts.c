/* Systems on which a solver is tempted to claim too much, or to go on for too long. */
#include "support/exact.h"
#include "support/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 16,
    POINTS = SIDE * SIDE
};

static bool is_on_boundary(int point) {
    return point % SIDE % (SIDE - 1) == 0 || point / SIDE % (SIDE - 1) == 0;
}

/* The Laplacian of a grid whose rows sum to zero. With a cut, its two halves are separate. */
static sample neumann(bool cut) {
    sample a = {"neumann", POINTS, .width = POINTS};
    for (int row = 0; row < POINTS; row++) {
        const int neighbours[] = {row - SIDE, row % SIDE ? row - 1 : -1,
                                  (row + 1) % SIDE ? row + 1 : -1, row + SIDE};
        int degree = 0;
        for (int i = 0; i < 4; i++) {
            const int other = neighbours[i];
            if (other >= 0 && other < POINTS && !(cut && 2 * other / POINTS != 2 * row / POINTS)) {
                add_entry(&a, row, other, -1);
                degree++;
            }
        }
        add_entry(&a, row, row, degree);
    }
    return a;
}

static sample tridiagonal(int n, double (*link)(int), double (*shift)(int)) {
    sample a = {"tridiagonal", n, .width = n};
    for (int row = 0; row < n; row++) {
        const double left = row > 0 ? link(row - 1) : 0;
        const double right = row + 1 < n ? link(row) : 0;
        for (int column = row > 0 ? row - 1 : 0; column <= row + 1 && column < n; column++) {
            add_entry(&a, row, column,
                      column == row  ? left + right + shift(row)
                      : column < row ? -left
                                     : -right);
        }
    }
    return a;
}

static void set_rhs(problem *p, double value) {
    for (int row = 0; row < p->sample.rows; row++) {
        p->b[row] = value;
    }
}

static double largest_of(const double *values, int count) {
    double largest = 0;
    for (int i = 0; i < count; i++) {
        assert_true(isfinite(values[i]));
        largest = fmax(largest, fabs(values[i]));
    }
    return largest;
}

/* x + y on the boundary and harmonic inside, so that it is x + y everywhere. */
static double plane(int point) {
    const int x = point % SIDE;
    const int y = point / SIDE;
    return (x + y) / (2.0 * SIDE);
}

static void check_plane(problem *p, double boundary_diagonal) {
    for (int row = 0; row < POINTS; row++) {
        p->b[row] = is_on_boundary(row) ? boundary_diagonal * plane(row) : 0;
    }
    assert_ok(solve(p));
    for (int row = 0; row < POINTS; row++) {
        assert_true(fabs(p->x[row] - plane(row)) < 1e-6);
    }
    close_problem(p);
}

TEST(boundary_values_by_penalty_simply_solve) {
    FOR_EACH_SOLVER_CHOICE(method) {
        for (int i = 0; i < 8; i++) {
            const double penalty = i % 2 ? 1e10 : 1e30;
            sample a = neumann(false);
            for (int entry = 0; entry < a.count; entry++) {
                const bool fixed = a.row[entry] == a.column[entry] && is_on_boundary(a.row[entry]);
                a.value[entry] = fixed ? penalty : a.value[entry];
            }
            problem p;
            open_problem(&p, a, NULL,
                         text("method=%s precond=%s", method, solver_choice("precond", i / 2)));
            check_plane(&p, penalty);
        }
    }
}

TEST(identity_rows_beside_large_ones_simply_solve) {
    for (int i = 0; i < 6; i++) {
        sample a = neumann(false);
        for (int entry = 0; entry < a.count; entry++) {
            a.value[entry] = is_on_boundary(a.row[entry]) ? a.row[entry] == a.column[entry]
                                                          : a.value[entry] * 1e4;
        }
        problem p;
        open_problem(&p, a, NULL,
                     text("method=%s precond=%s", solver_choice("method", 2 + i / 2),
                          i % 2 ? "none" : "jacobi"));
        check_plane(&p, 1);
    }
}

TEST(the_scaled_norm_costs_a_well_scaled_system_no_iteration) {
    const char *sources[] = {"poisson3d:9", "diffusion7:9", "cloud:8", "elasticity:4"};
    FOR_EACH_SOLVER_CHOICE(method) {
        for (int i = 0; i < 4; i++) {
            problem p;
            open_problem(&p, generated_sample(sources[i]), NULL, text("method=%s", method));
            assert_ok(solve(&p));
            const int64_t iterations = hsp_solver_iterations(p.solver);
            assert_ok(hsp_solver_set_options(p.solver, "norm=true"));
            assert_ok(solve(&p));
            assert_int_equal(iterations, hsp_solver_iterations(p.solver));
            close_problem(&p);
        }
    }
}

TEST(a_residual_that_only_cancels_is_no_convergence) {
    FOR_EACH_SOLVER_CHOICE(method) {
        for (int single = 0; single < 2; single++) {
            const double corner = 1 + (single ? 1e-6 : 2e-15);
            const double values[] = {corner, -1, 0, 0, -1, 2, -1, 0, 0, -1, 2, -1, 0, 0, -1, 1};
            problem p;
            open_problem(&p, dense_sample(4, values), single ? "precision=f32" : NULL,
                         text("method=%s", method));
            memcpy(p.b, (const double[]){1 + single, 4, 4, 1}, 4 * sizeof(double));
            assert_fails(solve(&p), HSP_NOT_CONVERGED, "singular");
            close_problem(&p);
        }
    }
}

static double mean_of(const double *values, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += values[i];
    }
    return sum / count;
}

/* Gives a stretch of b that mean, and returns the sum of its squares. */
static double set_mean(double *b, int count, double mean) {
    const double shift = mean - mean_of(b, count);
    double squares = 0;
    for (int i = 0; i < count; i++) {
        b[i] += shift;
        squares += b[i] * b[i];
    }
    return squares;
}

TEST(a_constant_null_space_is_found_and_gives_the_least_squares_solution) {
    FOR_EACH_SOLVER_CHOICE(method) {
        problem p;
        open_problem(&p, neumann(false), NULL, text("method=%s", method));
        set_mean(p.b, POINTS, 0);
        assert_ok(solve(&p));
        const int64_t consistent = hsp_solver_iterations(p.solver);
        double least_squares[POINTS];
        memcpy(least_squares, p.x, sizeof least_squares);
        assert_true(fabs(mean_of(p.x, POINTS)) < 1e-12);
        for (int i = 0; i < 2; i++) {
            const double mean = i ? 1e-2 : 1e-6;
            const double stray = mean * sqrt(POINTS / set_mean(p.b, POINTS, mean));
            assert_fails(solve(&p), HSP_NOT_CONVERGED, text("size %.2e lies outside", stray));
            assert_string_equal(hsp_solver_reason(p.solver), "singular");
            assert_true(fabs(reported(&p, "stray") / stray - 1) < 1e-6);
            assert_true(hsp_solver_iterations(p.solver) < 1.3 * (double)consistent);
            for (int row = 0; row < POINTS; row++) {
                assert_true(fabs(p.x[row] - least_squares[row]) < 1e-5);
            }
        }
        close_problem(&p);
    }
}

TEST(new_values_may_bring_a_null_space_and_new_scales) {
    sample a = neumann(false);
    a.value[2] += 1;
    problem p;
    open_problem(&p, a, NULL, NULL);
    assert_ok(solve(&p));
    a.value[2] -= 1;
    assert_ok(hsp_matrix_set_values(p.subject.matrix, a.value + p.subject.first_entry));
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "lies outside its range");
    for (int entry = 0; entry < a.count; entry++) {
        const bool fixed = a.row[entry] == a.column[entry] && is_on_boundary(a.row[entry]);
        a.value[entry] = fixed ? 1e20 : a.value[entry];
    }
    assert_ok(hsp_matrix_set_values(p.subject.matrix, a.value + p.subject.first_entry));
    check_plane(&p, 1e20);
}

TEST(a_null_space_of_one_side_only_is_not_taken_out_of_b) {
    sample a = neumann(false);
    for (int entry = 0; entry < a.count; entry++) {
        a.value[entry] *= is_on_boundary(a.row[entry]) ? 2 : 1;
    }
    problem p;
    open_problem(&p, a, NULL, "method=bicgstab");
    set_mean(p.b, POINTS, 0);
    for (int row = 0; row < POINTS; row++) {
        p.b[row] *= is_on_boundary(row) ? 2 : 1;
    }
    assert_ok(solve(&p));
    assert_true(fabs(mean_of(p.x, POINTS)) < 1e-12 && fabs(mean_of(p.b, POINTS)) > 1e-4);
    close_problem(&p);
}

TEST(the_callers_null_space_is_used_or_refused) {
    double vectors[POINTS][2];
    for (int row = 0; row < POINTS; row++) {
        vectors[row][0] = 3;
        vectors[row][1] = 2 * row < POINTS;
    }
    problem p;
    open_problem(&p, neumann(true), NULL, NULL);
    hsp_matrix *matrix = p.subject.matrix;
    const double *mine = vectors[p.subject.first_row];
    const double squares =
        set_mean(p.b, POINTS / 2, 0.01) + set_mean(p.b + POINTS / 2, POINTS / 2, -0.01);
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "give the null space");
    assert_true(hsp_solver_iterations(p.solver) < 600 && largest_of(p.x, POINTS) < 100);

    void *on_device = to_device(&p.subject, mine, (size_t)2 * p.subject.rows);
    assert_ok(hsp_matrix_set_null_space(matrix, 2, on_device));
    hsp_free(world.context, on_device);
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "lies outside its range");
    assert_true(fabs(hsp_solver_residual(p.solver) / (0.01 * sqrt(POINTS / squares)) - 1) < 1e-6);
    assert_true(fabs(mean_of(p.x, POINTS / 2)) < 1e-12 && reported(&p, "null_space") == 2);

    vectors[POINTS - 1][1] = 1;
    assert_ok(hsp_matrix_set_null_space(matrix, 2, mine));
    assert_fails(solve(&p), HSP_ERROR_INPUT, "vector 2 of the null space (counting from 1) is no");
    for (int row = 0; row < POINTS; row++) {
        vectors[row][1] = -1;
    }
    assert_fails(hsp_matrix_set_null_space(matrix, 2, mine), HSP_ERROR_INPUT, "a combination");
    vectors[POINTS - 1][0] = NAN;
    assert_fails(hsp_matrix_set_null_space(matrix, 2, mine), HSP_ERROR_INPUT, "not finite");
    assert_ok(hsp_matrix_set_null_space(matrix, 0, NULL));
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "give the null space");
    close_problem(&p);
}

TEST(an_unknown_null_space_gives_nearly_the_least_squares_solution_soon) {
    for (int i = 0; i < 4; i++) {
        const double mean = i % 2 ? 1e-3 : 2e-8;
        problem p;
        open_problem(&p, neumann(true), NULL, i / 2 ? "method=minres precond=none" : NULL);
        const double squares =
            set_mean(p.b, POINTS / 2, mean) + set_mean(p.b + POINTS / 2, POINTS / 2, -mean);
        assert_fails(solve(&p), HSP_NOT_CONVERGED, "singular");
        assert_true(hsp_solver_residual(p.solver) < 10 * mean * sqrt(POINTS / squares));
        assert_true(hsp_solver_iterations(p.solver) < 2500 && largest_of(p.x, POINTS) < 100);
        close_problem(&p);
    }
}

TEST(a_stray_part_is_found_behind_noise_and_beyond_the_tolerance) {
    for (int i = 0; i < 3; i++) {
        sample a = neumann(false);
        for (int entry = 0; entry < a.count; entry++) {
            a.value[entry] *= 0.1 + (i == 0 ? 1e-14 * noise(entry, 2) : 0); /* a file's digits */
        }
        problem p;
        open_problem(&p, a, i == 1 ? "precision=f32" : NULL, i == 0 ? NULL : "rtol=1e-16");
        assert_fails(solve(&p), HSP_NOT_CONVERGED, "lies outside its range");
        close_problem(&p);
    }
}

TEST(a_guess_that_only_holds_the_penalty_values_is_not_the_best) {
    sample a = neumann(false);
    for (int entry = 0; entry < a.count; entry++) {
        const bool fixed = a.row[entry] == a.column[entry] && is_on_boundary(a.row[entry]);
        a.value[entry] = fixed ? 0x1p100 : a.value[entry];
    }
    problem p;
    open_problem(&p, a, NULL, "guess=given rtol=0 max-iterations=50");
    for (int row = 0; row < POINTS; row++) {
        p.x[row] = is_on_boundary(row) ? plane(row) : 0;
        p.b[row] = 0x1p100 * p.x[row];
    }
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "");
    assert_true(fabs(p.x[POINTS / 2 + 5] - plane(POINTS / 2 + 5)) < 1e-6);
    close_problem(&p);
}

TEST(an_empty_row_is_singular_within_a_few_iterations) {
    for (int i = 0; i < 3; i++) {
        problem p;
        open_problem(&p, dense_sample(4, (const double[16]){[0] = 1, [5] = 2, [10] = 3}), NULL,
                     text("precond=none method=%s", solver_choice("method", 3 + i)));
        set_rhs(&p, 1);
        assert_fails(solve(&p), HSP_NOT_CONVERGED, "singular");
        assert_string_equal(hsp_solver_reason(p.solver), "singular");
        assert_true(hsp_solver_iterations(p.solver) <= 5 && largest_of(p.x, 4) < 10);
        assert_true(fabs(hsp_solver_residual(p.solver) - 0.5) < 1e-12);
        close_problem(&p);
    }
}

static double graded_link(int i) {
    return pow(10, 6 * noise(i, 5) - 3);
}

static double first_row_only(int i) {
    return i == 0;
}

TEST(gmres_keeps_its_basis_orthogonal) {
    enum {
        ROWS = 120
    };
    for (int i = 0; i < 2; i++) {
        problem p;
        open_problem(&p, tridiagonal(ROWS, graded_link, first_row_only), NULL,
                     text("method=gmres restart=%d rtol=1e-6 norm=true precond=%s", ROWS,
                          i ? "none" : "jacobi"));
        set_rhs(&p, 1);
        assert_ok(solve(&p));
        assert_true(hsp_solver_iterations(p.solver) <= ROWS + 5);
        close_problem(&p);
    }
}

TEST(a_method_that_gets_nowhere_stops_soon_with_true_advice) {
    enum {
        ROWS = 60
    };
    static double values[ROWS * ROWS];
    for (int i = 0; i < ROWS * ROWS; i++) {
        values[i] = noise(i, 9) - 0.5;
    }
    problem p;
    open_problem(&p, dense_sample(ROWS, values), NULL, "method=gmres precond=none restart=10");
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "raise restart above 10");
    assert_string_equal(hsp_solver_reason(p.solver), "stagnated");
    assert_true(hsp_solver_iterations(p.solver) < 500);
    assert_ok(hsp_solver_set_options(p.solver, "restart=60"));
    assert_ok(solve(&p));
    close_problem(&p);

    sample upper = generated_sample("poisson2d:16");
    for (int i = 0; i < upper.count; i++) {
        upper.value[i] *= upper.column[i] < upper.row[i]   ? 0
                          : upper.column[i] > upper.row[i] ? 2
                                                           : 1;
    }
    open_problem(&p, upper, NULL, "method=minres");
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "not symmetric");
    assert_true(hsp_solver_iterations(p.solver) < 2000);
    close_problem(&p);
}

TEST(a_failed_solve_returns_nothing_worse_than_its_guess) {
    problem p;
    open_problem(&p, generated_sample("poisson2d:40"), NULL, "max-iterations=3 guess=given");
    set_rhs(&p, 1); /* on which CG's residual first grows */
    for (int row = 0; row < p.sample.rows; row++) {
        p.x[row] = 1e-3;
    }
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "raise max-iterations");
    for (int row = 0; row < p.sample.rows; row++) {
        assert_true(p.x[row] == 1e-3);
    }
    assert_ok(hsp_solver_set_options(p.solver, "keep=last"));
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "raise max-iterations");
    assert_true(hsp_solver_residual(p.solver) > 2 && p.x[100] > 1);
    close_problem(&p);
}

/* Blocks of 4 rows. The one at row 8 has rank 3, or all are regular and scaled on both sides. */
static sample with_blocks(bool deficient) {
    sample a = {"blocks", 48, .width = 48};
    for (int row = 0; row < a.rows; row++) {
        for (int column = row / 4 * 4; column < row / 4 * 4 + 4; column++) {
            double value = 0;
            for (int term = 0; term < 4 - (deficient && row / 4 == 2); term++) {
                value += (noise(row, term) - 0.5) * (noise(column, 7 + term) - 0.5);
            }
            add_entry(&a, row, column,
                      deficient ? value : value * pow(1e3, row % 4) * pow(1e-4, column % 4));
        }
    }
    return a;
}

TEST(point_block_jacobi_tells_a_singular_block_from_a_badly_scaled_one) {
    for (int single = 0; single < 2; single++) {
        sample a = with_blocks(true);
        subject s;
        hsp_solver *solver;
        assert_ok(make_subject(&a, single ? "precision=f32" : NULL, &s));
        assert_fails(hsp_solver_create(s.matrix, "precond=point-block-jacobi", &solver),
                     HSP_ERROR_INPUT, "row 9 (counting from 1) begins a singular");
        hsp_matrix_destroy(s.matrix);
        free_sample(&a);
    }
    problem p;
    open_problem(&p, with_blocks(false), NULL, "method=gmres precond=point-block-jacobi");
    for (int row = 0; row < p.sample.rows; row++) {
        p.b[row] *= pow(1e3, row % 4);
    }
    assert_ok(solve(&p));
    close_problem(&p);
}

TEST(minres_solves_a_negative_definite_system) {
    FOR_EACH_SOLVER_CHOICE(precond) {
        int64_t iterations[2];
        for (int negative = 0; negative < 2; negative++) {
            sample a = generated_sample("diffusion7:6");
            for (int i = 0; i < a.count; i++) {
                a.value[i] *= negative ? -1 : 1;
            }
            problem p;
            open_problem(&p, a, NULL, text("method=minres precond=%s", precond));
            assert_ok(solve(&p));
            iterations[negative] = hsp_solver_iterations(p.solver);
            close_problem(&p);
        }
        assert_int_equal(iterations[0], iterations[1]);
    }
}

/* A beam on two supports: the square of the second difference. */
static sample beam(int n) {
    sample a = {"beam", n, .width = n};
    for (int row = 0; row < n; row++) {
        for (int column = row > 2 ? row - 2 : 0; column <= row + 2 && column < n; column++) {
            const double value = (const double[]){6, -4, 1}[abs(column - row)];
            add_entry(&a, row, column, value - (column == row && row % (n - 1) == 0));
        }
    }
    return a;
}

TEST(the_rounding_floor_satisfies_the_default_tolerance_only) {
    for (int single = 0; single < 2; single++) {
        const double usual = single ? 1e-5 : 1e-8;
        problem p;
        open_problem(&p, beam(single ? 14 : 330), single ? "precision=f32" : NULL, NULL);
        for (int row = 0; row < p.sample.rows; row++) {
            p.b[row] = 1 + noise(row, 1);
        }
        assert_ok(solve(&p));
        const double floor = reported(&p, "floor");
        assert_true(usual < hsp_solver_residual(p.solver) &&
                    hsp_solver_residual(p.solver) <= floor);
        assert_ok(hsp_solver_set_options(p.solver, text("rtol=%g", usual)));
        assert_fails(solve(&p), HSP_NOT_CONVERGED,
                     text("rounding floor of f%d, which is %.1e", single ? 32 : 64, floor));
        assert_string_equal(hsp_solver_reason(p.solver), "stagnated");
        assert_true((strstr(hsp_last_error(), "use precision=f64") != NULL) == single);
        assert_ok(hsp_solver_set_options(p.solver, text("rtol=%g", floor)));
        assert_ok(solve(&p));
        close_problem(&p);
    }
    problem p;
    open_problem(&p, beam(60), "precision=f32", NULL);
    set_rhs(&p, 0.1);
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "f32");
    close_problem(&p);
}

TEST(values_that_the_precision_cannot_hold_are_named) {
    static const struct {
        const char *precision;
        double values[4];
        const char *refusal;
    } cases[] = {
        {"f32", {1e-50, 0, 0, 2e-50}, "1e-50 in row 1 (counting from 1) is too small for f32"},
        {"f32", {1, 0, 1, 3e-41}, "3e-41 in row 2 (counting from 1) is too small"},
        {"f32", {1, 0, 0, -1e40}, "-1e+40 in row 2 (counting from 1) is too large for f32"},
        {"f16", {1, 1, 2e-13, 0}, "2e-13 in row 2 (counting from 1) is too small for f16"},
        {"f16", {70000, 0, 0, 1}, "70000 in row 1 (counting from 1) is too large for f16"},
        {"f32", {1, 1e-50, 1e-60, 1}, NULL},
        {"f16", {0x1p-22, 0, 2e-8, 1}, "2e-08 in row 2"},
        {"f16", {2.3e-5, 0, 0, 1}, NULL},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hsp_status status = cases[i].refusal ? HSP_ERROR_INPUT : HSP_OK;
        const char *phrase = cases[i].refusal ? cases[i].refusal : "";
        sample a = dense_sample(2, (const double[]){1, 2, 3, 4});
        subject s;
        assert_ok(make_subject(&a, text("precision=%s", cases[i].precision), &s));
        assert_fails(hsp_matrix_set_values(s.matrix, cases[i].values + s.first_entry), status,
                     phrase);
        hsp_matrix_destroy(s.matrix);
        memcpy(a.value, cases[i].values, sizeof cases[i].values);
        assert_fails(make_subject(&a, text("precision=%s", cases[i].precision), &s), status,
                     phrase);
        hsp_matrix_destroy(s.matrix);
        free_sample(&a);
    }
}

TEST_MAIN(cmocka_unit_test(boundary_values_by_penalty_simply_solve),
          cmocka_unit_test(identity_rows_beside_large_ones_simply_solve),
          cmocka_unit_test(the_scaled_norm_costs_a_well_scaled_system_no_iteration),
          cmocka_unit_test(a_residual_that_only_cancels_is_no_convergence),
          cmocka_unit_test(a_constant_null_space_is_found_and_gives_the_least_squares_solution),
          cmocka_unit_test(new_values_may_bring_a_null_space_and_new_scales),
          cmocka_unit_test(a_null_space_of_one_side_only_is_not_taken_out_of_b),
          cmocka_unit_test(the_callers_null_space_is_used_or_refused),
          cmocka_unit_test(an_unknown_null_space_gives_nearly_the_least_squares_solution_soon),
          cmocka_unit_test(a_stray_part_is_found_behind_noise_and_beyond_the_tolerance),
          cmocka_unit_test(a_guess_that_only_holds_the_penalty_values_is_not_the_best),
          cmocka_unit_test(an_empty_row_is_singular_within_a_few_iterations),
          cmocka_unit_test(gmres_keeps_its_basis_orthogonal),
          cmocka_unit_test(a_method_that_gets_nowhere_stops_soon_with_true_advice),
          cmocka_unit_test(a_failed_solve_returns_nothing_worse_than_its_guess),
          cmocka_unit_test(point_block_jacobi_tells_a_singular_block_from_a_badly_scaled_one),
          cmocka_unit_test(minres_solves_a_negative_definite_system),
          cmocka_unit_test(the_rounding_floor_satisfies_the_default_tolerance_only),
          cmocka_unit_test(values_that_the_precision_cannot_hold_are_named))
