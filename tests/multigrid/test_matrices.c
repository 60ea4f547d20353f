/* Matrices on which multigrid libraries have been seen to fail. */
#include "multigrid/systems.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 20,
    MANY = 100000
};

static sample poisson(void) {
    return diffusion(SIDE, ELIMINATED, NULL);
}

static int poisson_count(void) {
    static int count;
    count = count > 0 ? count : count_iterations(poisson(), "");
    return count;
}

static sample diagonal(int rows, double spread) {
    sample a = {.rows = rows, .width = rows};
    for (int row = 0; row < rows; row++) {
        add_entry(&a, row, row, 1 + spread * noise(row, 1));
    }
    return a;
}

static void assert_about(int count, int expected) {
    assert_in_range(count, 1, expected + 2);
}

TEST(poisson_takes_few_iterations_on_a_sparse_hierarchy) {
    problem p;
    assert_in_range(open_and_solve(&p, poisson(), ""), 6, 10);
    assert_int_equal(level_count(p.solver), 3);
    assert_int_equal(level_number(p.solver, 0, "entries"), p.sample.count);
    assert_true(amg_number(p.solver, "operator_complexity") < 1.5);
    assert_string_equal(amg_text(p.solver, "precision"), "f32");
    close_problem(&p);
}

TEST(a_matrix_with_no_strong_link_is_only_smoothed) {
    problem p;
    assert_int_equal(open_and_solve(&p, diagonal(MANY, 1e3), ""), 1);
    assert_int_equal(level_count(p.solver), 1);
    assert_true(level_number(p.solver, 0, "degree") > 0);
    close_problem(&p);

    sample mass = poisson();
    for (int i = 0; i < mass.count; i++) {
        mass.value[i] = mass.value[i] > 0 ? 8 : 1;
    }
    assert_in_range(open_and_solve(&p, mass, ""), 1, 14);
    assert_int_equal(level_count(p.solver), 1);
    close_problem(&p);
}

TEST(a_small_matrix_is_solved_at_once_on_any_number_of_ranks) {
    assert_int_equal(count_iterations(diffusion(5, ELIMINATED, NULL), ""), 1);
    assert_int_equal(count_iterations(generated_sample("upwind:5"), "method=gmres"), 1);
}

TEST(identity_rows_and_islands_do_not_stall_coarsening) {
    sample a = poisson();
    append_sample(&a, diagonal(MANY, 0));
    for (int island = 0; island < 3000; island++) {
        append_sample(&a, dense_sample(2, (const double[]){2, -1, -1, 2}));
    }
    problem p;
    assert_about(open_and_solve(&p, a, ""), poisson_count());
    assert_true(level_number(p.solver, level_count(p.solver) - 1, "rows") <= 160);
    close_problem(&p);
}

TEST(penalty_rows_keep_the_count) {
    for (int digits = 10; digits <= 30; digits += 20) {
        sample a = diffusion(SIDE + 2, INSULATED, NULL);
        for (int i = 0; i < a.count; i++) {
            const bool fixed = a.row[i] == a.column[i] && is_outermost(SIDE + 2, a.row[i]);
            a.value[i] = fixed ? pow(10, digits) : a.value[i];
        }
        assert_about(count_iterations(a, ""), poisson_count());
    }
}

TEST(neumann_problems_keep_the_count_and_a_bounded_solution) {
    for (int regions = 1; regions <= 2; regions++) {
        sample a = diffusion(SIDE, INSULATED, NULL);
        const int size = a.rows;
        if (regions == 2) {
            append_sample(&a, diffusion(SIDE, INSULATED, NULL));
        }
        problem p;
        open_problem(&p, a, NULL, "precond=amg");
        for (double *b = p.b; b < p.b + a.rows; b += size) {
            double sum = 0;
            for (int i = 0; i < size; i++) {
                sum += b[i];
            }
            for (int i = 0; i < size; i++) {
                b[i] -= sum / size;
            }
        }
        assert_about(solve_again(&p), poisson_count());
        for (int i = 0; i < a.rows; i++) {
            assert_true(fabs(p.x[i]) < 10);
        }
        assert_int_equal(amg_number(p.solver, "builds"), 1);
        close_problem(&p);
    }
}

TEST(sign_and_scale_do_not_change_the_count) {
    static const double factors[] = {-1, 0x1p40, 0x1p-40, 0x1p200, -0x1p-200};
    for (size_t turn = 0; turn < sizeof factors / sizeof *factors; turn++) {
        sample a = poisson();
        for (int i = 0; i < a.count; i++) {
            a.value[i] *= factors[turn];
        }
        assert_int_equal(count_iterations(a, ""), poisson_count());
    }
}

TEST(large_rows_beside_unit_rows_keep_the_count) {
    for (int eliminated = 0; eliminated < 2; eliminated++) {
        sample a = diffusion(SIDE + 2, ELIMINATED, NULL);
        for (int i = 0; i < a.count; i++) {
            const bool fixed = is_outermost(SIDE + 2, a.row[i]) ||
                               (eliminated && is_outermost(SIDE + 2, a.column[i]));
            a.value[i] = fixed ? a.row[i] == a.column[i] : 1000 * a.value[i];
        }
        assert_about(count_iterations(a, eliminated ? "" : "method=fgmres"), poisson_count() + 2);
    }
}

static double with_pores(int x, int y, int z) {
    return x % 4 == 1 && y % 4 == 1 && z % 4 == 1 ? 1e-6 : 1;
}

/* A pore's row sums to zero, and all its links are weak for its neighbours. */
TEST(a_row_whose_links_are_all_weak_keeps_the_prolongator_bounded) {
    problem p;
    assert_about(open_and_solve(&p, diffusion(SIDE, ELIMINATED, with_pores), ""), poisson_count());
    for (int i = 0; i < p.sample.rows; i++) {
        p.b[i] = with_pores(i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE);
    }
    double *z = precondition(&p, p.b);
    for (int i = 0; i < p.sample.rows; i++) {
        assert_true(z[i] > 0 && z[i] < SIDE * SIDE / 8.0);
    }
    free(z);
    close_problem(&p);
}

TEST(a_zero_on_the_diagonal_is_refused_by_its_row) {
    sample a = poisson();
    for (int i = 0; i < a.count; i++) {
        a.value[i] = a.row[i] == 6000 && a.column[i] == 6000 ? 0 : a.value[i];
    }
    subject s;
    hsp_solver *solver;
    assert_ok(make_subject(&a, NULL, &s));
    assert_fails(hsp_solver_create(s.matrix, "precond=amg", &solver), HSP_ERROR_INPUT, "row 6001");
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

TEST(values_that_are_not_finite_end_the_solve) {
    for (int turn = 0; turn < 2; turn++) {
        sample a = poisson();
        a.value[a.count / 2 + turn] = turn ? INFINITY : NAN;
        problem p;
        open_problem(&p, a, NULL, "precond=amg");
        assert_fails(solve(&p), HSP_NOT_CONVERGED, "finite");
        close_problem(&p);
    }
}

/* Each hub is linked to nine points in ten. */
static sample with_hubs(int side, double weight) {
    enum {
        HUBS = 5
    };
    sample grid = diffusion(side, ELIMINATED, NULL);
    sample a = {.rows = grid.rows + HUBS, .width = grid.rows + HUBS};
    for (int i = 0; i < grid.count; i++) {
        const int row = grid.row[i];
        add_entry(&a, row, grid.column[i], grid.value[i]);
        for (int hub = 0; grid.column[i] == row && hub < HUBS; hub++) {
            if (noise(row, hub) < 0.9) {
                add_entry(&a, row, row, weight);
                add_entry(&a, row, grid.rows + hub, -weight);
            }
        }
    }
    for (int hub = 0; hub < HUBS; hub++) {
        for (int point = 0; point < grid.rows; point++) {
            if (noise(point, hub) < 0.9) {
                add_entry(&a, grid.rows + hub, grid.rows + hub, weight);
                add_entry(&a, grid.rows + hub, point, -weight);
            }
        }
    }
    free_sample(&grid);
    return a;
}

TEST(nearly_dense_rows_keep_the_count_and_the_fill) {
    for (int turn = 0; turn < 4; turn++) {
        problem p;
        const sample a = with_hubs(turn % 2 ? SIDE : 12, turn < 2 ? 1e-3 : 1);
        assert_about(open_and_solve(&p, a, ""), poisson_count());
        assert_true(amg_number(p.solver, "operator_complexity") < 1.5);
        close_problem(&p);
    }
}

TEST(rows_of_500_entries_keep_the_count_and_the_fill) {
    for (int rows = 1001; rows <= 2001; rows += 1000) {
        sample a = {.rows = rows, .width = rows};
        for (int row = 0; row < rows; row++) {
            for (int column = row - 250; column <= row + 250; column++) {
                if (column >= 0 && column < rows) {
                    add_entry(&a, row, column, column == row ? 500 : -1);
                }
            }
        }
        problem p;
        assert_about(open_and_solve(&p, a, ""), poisson_count());
        assert_true(amg_number(p.solver, "operator_complexity") < 1.1);
        close_problem(&p);
    }
}

static double with_inclusions(int x, int y, int z) {
    return x % 6 >= 3 && y % 6 >= 3 && z % 6 >= 3 ? 1e8 : 1;
}

/* The references are the counts of CG with the default BoomerAMG of hypre 2.26, on one rank and to
 * the same tolerance. The contrast's is above its rounding floor. */
TEST(hard_elements_take_at_most_half_as_many_iterations_again_as_hypre) {
    const struct {
        sample a;
        const char *options;
        int reference;
    } cases[] = {{bricks(24, 1, 50), "", 27},
                 {bricks(24, 1, 0.02), "", 39},
                 {bricks(10, 2, 1), "", 7},
                 {diffusion(26, ELIMINATED, with_inclusions), "rtol=1e-5 norm=true", 7}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_in_range(count_iterations(cases[i].a, cases[i].options), 1,
                        3 * cases[i].reference / 2);
    }
}

TEST(convection_gets_a_restrictor_of_its_own) {
    problem p;
    assert_in_range(open_and_solve(&p, generated_sample("upwind:24"), "method=bicgstab"), 1, 9);
    assert_false(amg_number(p.solver, "symmetric"));
    close_problem(&p);
}

TEST_MAIN(cmocka_unit_test(poisson_takes_few_iterations_on_a_sparse_hierarchy),
          cmocka_unit_test(a_matrix_with_no_strong_link_is_only_smoothed),
          cmocka_unit_test(a_small_matrix_is_solved_at_once_on_any_number_of_ranks),
          cmocka_unit_test(identity_rows_and_islands_do_not_stall_coarsening),
          cmocka_unit_test(penalty_rows_keep_the_count),
          cmocka_unit_test(neumann_problems_keep_the_count_and_a_bounded_solution),
          cmocka_unit_test(sign_and_scale_do_not_change_the_count),
          cmocka_unit_test(large_rows_beside_unit_rows_keep_the_count),
          cmocka_unit_test(a_row_whose_links_are_all_weak_keeps_the_prolongator_bounded),
          cmocka_unit_test(a_zero_on_the_diagonal_is_refused_by_its_row),
          cmocka_unit_test(values_that_are_not_finite_end_the_solve),
          cmocka_unit_test(nearly_dense_rows_keep_the_count_and_the_fill),
          cmocka_unit_test(rows_of_500_entries_keep_the_count_and_the_fill),
          cmocka_unit_test(hard_elements_take_at_most_half_as_many_iterations_again_as_hypre),
          cmocka_unit_test(convection_gets_a_restrictor_of_its_own))
