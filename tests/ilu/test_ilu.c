/* precond=ilu, and amg-smoother=ilu. */
#include "ilu/textbook.h"
#include "multigrid/systems.h"
#include "support/exact.h"

#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *report_of(const problem *p) {
    const char *json;
    assert_ok(hsp_solver_report(p->solver, &json));
    return json;
}

static double ilu_number(const problem *p, const char *key) {
    cJSON *report = cJSON_Parse(report_of(p));
    const cJSON *item = cJSON_GetObjectItem(cJSON_GetObjectItem(report, "ilu"), key);
    assert_true(cJSON_IsNumber(item));
    const double number = cJSON_GetNumberValue(item);
    cJSON_Delete(report);
    return number;
}

static void open_ilu(problem *p, sample a, const char *options) {
    open_problem(p, a, NULL, text("method=auto precond=ilu ilu-order=given %s", options));
}

/* With its first method. */
static int solve_at_once(problem *p, const char *method) {
    const int iterations = solve_again(p);
    assert_string_equal(json_string(report_of(p), "method"), method);
    cJSON *report = cJSON_Parse(report_of(p));
    assert_int_equal(cJSON_GetArraySize(cJSON_GetObjectItem(report, "attempts")), 1);
    cJSON_Delete(report);
    return iterations;
}

/* Few of its entries have a mirror image. Row 5 and column 9 are nearly full. */
static sample lopsided(int rows) {
    sample a = {"lopsided", rows, .width = rows};
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < rows; column++) {
            if (column == row) {
                add_entry(&a, row, row, row % 3 ? 6 : -9);
            } else if (noise(row, column) < (row == 5 || column == 9 ? 0.9 : 5.0 / rows)) {
                add_entry(&a, row, column, noise(column, row + rows) - 0.7);
            }
        }
    }
    return a;
}

static sample chain(int rows, double ends) {
    sample a = generated_sample(text("poisson2d:%d,1", rows));
    for (int i = 0; i < a.count; i++) {
        const bool at_end = a.row[i] == 0 || a.row[i] == rows - 1;
        a.value[i] = a.row[i] != a.column[i] ? -1 : at_end ? ends : 2;
    }
    return a;
}

static void assert_like_textbook(const problem *p, ilu_kind kind, double tolerance) {
    const subject *s = &p->subject;
    double *z = precondition(p, p->b);
    assert_int_equal(ilu_number(p, "node_size"), kind.node_size);
    assert_true(ilu_number(p, "shift") == 0 && ilu_number(p, "replaced_pivots") == 0);
    double *expected = apply_textbook_ilu(s, kind, p->b);
    double size = 0;
    for (int row = s->first_row; row < s->first_row + s->rows; row++) {
        size = fmax(size, fabs(expected[row]));
    }
    for (int row = s->first_row; row < s->first_row + s->rows; row++) {
        assert_true(fabs(z[row] - expected[row]) <= tolerance * size);
    }
    free(z);
    free(expected);
}

/* Nodes of 2 or 4 rows give the lopsided matrix blocks with gaps. */
TEST(every_kind_is_the_textbook_s) {
    static const struct {
        const char *source;
        int node_size;
    } cases[] = {{"convection7:5", 1},
                 {"tets:6", 1},
                 {"elasticity:4,3,3", 3},
                 {NULL, 1},
                 {NULL, 2},
                 {NULL, 4}};
    for (int turn = 0; turn < 8 * (int)(sizeof cases / sizeof *cases); turn++) {
        const char *source = cases[turn / 8].source;
        const ilu_kind kind = {cases[turn / 8].node_size, turn & 1, turn & 2};
        const bool single = turn & 4;
        problem p;
        open_problem(&p, source ? generated_sample(source) : lopsided(144),
                     single ? "precision=f32" : NULL,
                     text("precond=ilu ilu-order=%s ilu-overlap=%d block-size=%s",
                          kind.by_colours ? "colours" : "given", kind.overlaps,
                          source ? "auto" : text("%d", kind.node_size)));
        assert_like_textbook(&p, kind, single ? 1e-5 : 1e-13);
        close_problem(&p);
    }
}

TEST(a_clique_of_more_than_64_nodes_is_solved_by_either_order) {
    for (int by_colours = 0; by_colours < 2; by_colours++) {
        sample a = {"clique", 70, .width = 70};
        for (int i = 0; i < 70 * 70; i++) {
            add_entry(&a, i / 70, i % 70, noise(i, 1) + (i % 71 ? 0 : 9));
        }
        problem p;
        open_ilu(&p, a, by_colours ? "block-size=1 ilu-order=colours" : "block-size=1");
        assert_int_equal(solve_at_once(&p, "bicgstab"), 1);
        assert_int_equal(ilu_number(&p, "fronts"), 70);
        close_problem(&p);
    }
}

TEST(auto_takes_colours_only_for_a_serial_order_on_a_queue) {
    const bool queues = strstr(world.options, "strict") || strstr(world.options, "cuda");
    for (int serial = 0; serial < 2; serial++) {
        problem p;
        open_ilu(&p, serial ? chain(300, 2) : generated_sample("poisson3d:6"), "ilu-order=auto");
        solve_at_once(&p, "cg");
        assert_int_equal(ilu_number(&p, "fronts") == 2, serial && queues);
        assert_int_equal(strstr(report_of(&p), "colours") != NULL, serial && queues);
        close_problem(&p);
    }
}

TEST(an_overlap_is_taken_where_cg_is_not) {
    const bool several = world.ranks > 1;
    problem p;
    open_ilu(&p, generated_sample("jumps:6"), "");
    solve_at_once(&p, "cg");
    assert_int_equal(ilu_number(&p, "overlap"), 0);
    change_values(&p, generated_sample("upwind:6"));
    solve_at_once(&p, "bicgstab");
    assert_int_equal(ilu_number(&p, "overlap"), several);
    assert_like_textbook(&p, (ilu_kind){1, .overlaps = true}, 1e-13);
    change_values(&p, generated_sample("jumps:6"));
    assert_ok(hsp_solver_set_options(p.solver, "ilu-overlap=1"));
    solve_at_once(&p, "bicgstab");
    assert_int_equal(ilu_number(&p, "overlap"), several);
    close_problem(&p);
}

static sample scaled_rows(const char *source, double spread) {
    sample a = generated_sample(source);
    for (int i = 0; i < a.count; i++) {
        a.value[i] *= 1 + spread * noise(a.row[i], 3) * (a.row[i] == a.column[i] ? 2 : 1);
    }
    return a;
}

TEST(new_values_keep_the_graph) {
    problem p;
    open_ilu(&p, scaled_rows("upwind:6", 0.1), "");
    solve_again(&p);
    solve_again(&p);
    const bool recorded = reported(&p, "graphs");
    change_values(&p, scaled_rows("upwind:6", 0.3));
    assert_like_textbook(&p, (ilu_kind){1, .overlaps = true}, 1e-13);
    assert_int_equal(reported(&p, "graphs"), recorded);
    solve_again(&p);
    close_problem(&p);
}

TEST(many_right_hand_sides_take_the_iterations_of_one) {
    enum {
        K = 3
    };
    static const char *const options[] = {"", "ilu-overlap=1", "precond=amg amg-smoother=ilu"};
    for (int turn = 0; turn < 3; turn++) {
        problem p;
        open_ilu(&p, generated_sample("solid:6,4,4"), options[turn]);
        const subject *s = &p.subject;
        const int count = solve_again(&p);
        double *b = checked_array((size_t)K * p.sample.rows, sizeof *b);
        for (int i = 0; i < K * p.sample.rows; i++) {
            b[i] = ldexp(p.b[i / K], i % K);
        }
        double *mine = checked_array((size_t)K * s->rows, sizeof *mine);
        double *x = checked_array((size_t)K * p.sample.rows, sizeof *x);
        assert_ok(
            hsp_solve_many(p.solver, HSP_ROW_MAJOR, K, b + (size_t)K * s->first_row, K, mine, K));
        assert_in_range(hsp_solver_iterations(p.solver), 0.8 * count, 1.2 * count);
        gather_rows(s, mine, K, x);
        for (int column = 0; column < K; column++) {
            assert_true(exact_residual(&p.sample, b, x, K, column).plain <= 1.001e-8);
        }
        assert_int_equal(solve_again(&p), count);
        free(b);
        free(x);
        close_problem(&p);
    }
}

/* Kershaw's (1978) matrix is definite, but its last incomplete pivot is negative. */
TEST(a_definite_matrix_gets_definite_factors) {
    static const double block[4][4] = {
        {3, -2, 0, 2}, {-2, 3, -2, 0}, {0, -2, 3, -2}, {2, 0, -2, 3}};
    for (int sign = -1; sign <= 1; sign += 2) {
        sample a = {"kershaw", 48, .width = 48};
        for (int i = 0; i < 4 * a.rows; i++) {
            const int row = i / 4;
            if (block[row % 4][i % 4] != 0) {
                add_entry(&a, row, row - row % 4 + i % 4, sign * block[row % 4][i % 4]);
            }
        }
        problem p;
        open_ilu(&p, a, "");
        assert_in_range(solve_at_once(&p, "cg"), 1, 5);
        assert_true(ilu_number(&p, "shift") == 0.25 && ilu_number(&p, "replaced_pivots") == 0);
        close_problem(&p);
    }
}

TEST(the_last_pivot_of_a_singular_chain_is_replaced) {
    problem p;
    open_ilu(&p, chain(60, 1), "");
    memset(p.b, 0, p.sample.rows * sizeof *p.b);
    p.b[3] = 1;
    p.b[50] = -1;
    assert_in_range(solve_at_once(&p, "cg"), 1, 2 * world.ranks);
    assert_int_equal(ilu_number(&p, "replaced_pivots"), world.ranks == 1);
    close_problem(&p);
}

/* Each pair of rows is an exchange, which as a node needs no replaced pivot. */
TEST(a_missing_diagonal_is_filled_replaced_or_exchanged) {
    problem p;
    open_ilu(&p, saddle_sample(8, 1), "restart=100");
    solve_at_once(&p, "gmres");
    assert_true(world.ranks > 1 || ilu_number(&p, "replaced_pivots") == 0);
    close_problem(&p);
    for (int size = 1; size <= 2; size++) {
        sample a = {"exchanges", 36, .width = 36};
        for (int row = 0; row < a.rows; row++) {
            add_entry(&a, row, row ^ 1, 1 + row);
        }
        open_ilu(&p, a, text("block-size=%d", size));
        const int iterations = solve_at_once(&p, "gmres");
        assert_int_equal(ilu_number(&p, "replaced_pivots"), size == 1 ? 18 : 0);
        assert_int_equal(iterations == 1, size == 2);
        close_problem(&p);
    }
}

TEST(penalties_and_extreme_sizes_cost_no_iterations) {
    int plain = 0;
    for (int turn = 0; turn < 4; turn++) {
        sample a = diffusion(8, ELIMINATED, NULL);
        for (int i = 0; i < a.count; i++) {
            const bool fixed = a.row[i] == a.column[i] && is_outermost(8, a.row[i]);
            a.value[i] *= turn == 1 && fixed ? 1e30 : turn == 2 ? 1e-200 : turn == 3 ? 1e200 : 1;
        }
        problem p;
        open_ilu(&p, a, "");
        const int iterations = solve_at_once(&p, "cg");
        plain = turn == 0 ? iterations : plain;
        assert_in_range(iterations, 1, plain + 1);
        close_problem(&p);
    }
}

/* On a GPU, an element whose word looked unpublished would be awaited for ever. */
TEST(no_nan_stops_a_substitution_or_outlasts_it) {
    problem p;
    open_ilu(&p, generated_sample("upwind:6"), "");
    double *r = random_array(p.sample.rows, 2);
    memset(r, 0xff, sizeof *r);
    double *z = precondition(&p, r);
    assert_true(isnan(z[0]) && isnan(z[1]));
    assert_like_textbook(&p, (ilu_kind){1, .overlaps = true}, 1e-13);
    free(r);
    free(z);
    close_problem(&p);
}

TEST(as_a_smoother_it_saves_iterations_and_takes_new_values) {
    static const char *const sources[] = {"jumps:14", "upwind:14", "solid:12,4,6"};
    for (int turn = 0; turn < 3; turn++) {
        const char *method = turn == 1 ? "bicgstab" : "cg";
        const int polynomial = count_iterations(generated_sample(sources[turn]),
                                                text("method=%s amg-degree=1", method));
        problem p;
        open_ilu(&p, generated_sample(sources[turn]), "precond=amg amg-smoother=ilu");
        const int count = solve_at_once(&p, method);
        assert_in_range(count, 1, polynomial - 1);
        assert_non_null(strstr(report_of(&p), "\"smoother\":\"ilu\""));
        sample a = generated_sample(sources[turn]);
        for (int i = 0; i < a.count; i++) {
            a.value[i] *= 4;
        }
        change_values(&p, a);
        assert_int_equal(solve_at_once(&p, method), count);
        assert_int_equal(amg_number(p.solver, "refreshes"), 1);
        close_problem(&p);
    }
}

TEST_MAIN(cmocka_unit_test(every_kind_is_the_textbook_s),
          cmocka_unit_test(a_clique_of_more_than_64_nodes_is_solved_by_either_order),
          cmocka_unit_test(auto_takes_colours_only_for_a_serial_order_on_a_queue),
          cmocka_unit_test(an_overlap_is_taken_where_cg_is_not),
          cmocka_unit_test(new_values_keep_the_graph),
          cmocka_unit_test(many_right_hand_sides_take_the_iterations_of_one),
          cmocka_unit_test(a_definite_matrix_gets_definite_factors),
          cmocka_unit_test(the_last_pivot_of_a_singular_chain_is_replaced),
          cmocka_unit_test(a_missing_diagonal_is_filled_replaced_or_exchanged),
          cmocka_unit_test(penalties_and_extreme_sizes_cost_no_iterations),
          cmocka_unit_test(no_nan_stops_a_substitution_or_outlasts_it),
          cmocka_unit_test(as_a_smoother_it_saves_iterations_and_takes_new_values))
