/* A solver's ordered copy of its matrix, which the caller must never see. */
#include "api/matrix.h"
#include "operator/ordered.h"
#include "support/exact.h"
#include "support/problem.h"
#include "support/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *solver_says(const problem *p, const char *key) {
    const char *json;
    assert_ok(hsp_solver_report(p->solver, &json));
    return json_string(json, key);
}

static void assert_solves(problem *p, const char *order) {
    assert_ok(solve(p));
    assert_true(exact_residual(&p->sample, p->b, p->x, 1, 0).plain <= 1e-8);
    assert_string_equal(solver_says(p, "order"), order);
}

static void give_values(const problem *p) {
    assert_ok(hsp_matrix_set_values(p->subject.matrix, p->sample.value + p->subject.first_entry));
}

TEST(an_ordered_solve_takes_the_same_steps) {
    static const char *const preconds[] = {"jacobi", "point-block-jacobi", "chebyshev"};
    for (int size = 1; size <= 3; size++) {
        problem p;
        open_problem(&p, scattered_cube(size, 0), "format=tiled",
                     text("order=locality precond=%s", preconds[size - 1]));
        assert_solves(&p, "locality");
        const int64_t iterations = hsp_solver_iterations(p.solver);
        assert_ok(hsp_solver_set_options(p.solver, "order=given"));
        assert_solves(&p, "given");
        assert_in_range(hsp_solver_iterations(p.solver), iterations - 1, iterations + 1);
        close_problem(&p);
    }
}

TEST(a_resting_matrix_takes_values_and_wakes_for_a_product) {
    problem p;
    open_problem(&p, scattered_cube(1, 0), "format=tiled",
                 "order=locality method=auto precond=amg");
    const hsp_operator *op = &p.subject.matrix->op;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < p.sample.count; i++) {
            p.sample.value[i] *= round == 0 ? 3 : 1 + noise(p.sample.row[i], round) / 2;
        }
        give_values(&p);
        assert_solves(&p, "locality");
        assert_int_equal(op->rests, round < 2);
        if (round > 0) {
            check_spmv(&p.subject, 1, 0, round);
        }
    }
    close_problem(&p);
}

TEST(a_resting_matrix_has_a_transpose) {
    sample a = scattered_cube(1, 0);
    sample transpose = scattered_cube(1, 0);
    for (int i = 0; i < a.count; i++) {
        a.value[i] *= 1 + noise(a.row[i], 0);
        transpose.value[i] *= 1 + noise(a.column[i], 0);
    }
    problem p;
    open_problem(&p, a, NULL, "order=locality");
    subject s = p.subject;
    s.sample = &transpose;
    assert_ok(hsp_matrix_transpose(p.subject.matrix, &s.matrix));
    assert_true(p.subject.matrix->op.rests);
    check_spmv(&s, 1, 0, 1);
    hsp_matrix_destroy(s.matrix);
    free_sample(&transpose);
    close_problem(&p);
}

TEST(columns_on_the_host_keep_their_order) {
    enum {
        K = 3
    };
    problem p;
    open_problem(&p, scattered_cube(1, 0), NULL, "order=locality guess=given");
    const subject *s = &p.subject;
    const int64_t ld = s->rows + 2;
    double *b = checked_array(K * ld, sizeof *b);
    double *x = checked_array(K * ld, sizeof *x);
    for (int64_t i = 0; i < K * ld; i++) {
        b[i] = i % ld < s->rows ? noise(s->first_row + i % ld, i / ld) : NAN;
    }
    assert_ok(hsp_solve_many(p.solver, HSP_COLUMN_MAJOR, K, b, ld, x, ld));
    for (int column = 0; column < K; column++) {
        double *mine = checked_array(s->rows, sizeof *mine);
        gather_rows(s, memcpy(mine, x + column * ld, s->rows * sizeof *x), 1, p.x);
        for (int row = 0; row < CUBE_NODES; row++) {
            p.b[row] = noise(row, column);
        }
        assert_true(exact_residual(&p.sample, p.b, p.x, 1, 0).plain <= 1e-8);
    }
    assert_ok(hsp_solve_many(p.solver, HSP_COLUMN_MAJOR, K, b, ld, x, ld));
    assert_int_equal(hsp_solver_iterations(p.solver), 0);
    free(b);
    free(x);
    close_problem(&p);
}

TEST(a_preconditioner_and_its_refusal_speak_of_the_callers_rows) {
    sample a = scattered_cube(1, 0);
    for (int i = 0; i < a.count; i++) {
        a.value[i] = a.row[i] == a.column[i] ? 1 << a.row[i] % 5 : a.value[i];
    }
    problem p;
    open_problem(&p, a, NULL, "order=locality");
    const subject *s = &p.subject;
    assert_ok(hsp_solver_precondition(p.solver, p.b + s->first_row, p.x + s->first_row));
    for (int row = s->first_row; row < s->first_row + s->rows; row++) {
        assert_true(p.x[row] == p.b[row] / (1 << row % 5));
    }
    for (int i = 0; i < a.count; i++) {
        a.value[i] = a.row[i] == 1233 && a.column[i] == 1233 ? 0 : a.value[i];
    }
    give_values(&p);
    assert_fails(hsp_solver_set_up(p.solver), HSP_ERROR_INPUT, "row 1234 ");
    close_problem(&p);
}

TEST(factorisations_keep_the_given_order_unless_asked) {
    problem p;
    open_problem(&p, scattered_cube(1, 0), NULL, "order=locality precond=ilu");
    assert_solves(&p, "locality");
    assert_ok(hsp_solver_set_options(p.solver, "ilu-order=given"));
    assert_solves(&p, "given");
    close_problem(&p);
}

/* D L D, for a graph's Laplacian L, annuls the inverse of the diagonal D. */
TEST(a_null_space_follows) {
    sample a = scattered_cube(1, 0);
    double *degrees = checked_array(CUBE_NODES, sizeof *degrees);
    double *null = checked_array(CUBE_NODES, sizeof *null);
    for (int i = 0; i < a.count; i++) {
        degrees[a.row[i]] += a.row[i] != a.column[i];
        null[a.row[i]] = 1.0 / (1 << a.row[i] % 3);
    }
    for (int i = 0; i < a.count; i++) {
        a.value[i] =
            (a.row[i] == a.column[i] ? degrees[a.row[i]] : -1) / null[a.row[i]] / null[a.column[i]];
    }
    problem p;
    open_problem(&p, a, NULL, "order=locality");
    assert_ok(hsp_matrix_set_null_space(p.subject.matrix, 1, null + p.subject.first_row));
    memset(p.b, 0, CUBE_NODES * sizeof *p.b);
    p.b[0] = p.b[3] = 1;
    p.b[CUBE_NODES - 3] = -2;
    assert_solves(&p, "locality");
    double component = 0;
    for (int row = 0; row < CUBE_NODES; row++) {
        component += null[row] * p.x[row];
    }
    assert_true(fabs(component) < 1e-9);
    free(degrees);
    free(null);
    close_problem(&p);
}

/* Gaps hide the nodes from the pattern, so only coordinates that come first keep them whole. */
TEST(coordinates_follow_or_bring_back_the_given_order) {
    for (int late = 0; late <= 1; late++) {
        problem p;
        open_problem(&p, scattered_cube(3, 0.3), NULL, late ? "order=locality" : "order=given");
        const subject *s = &p.subject;
        double *coordinates = checked_array(s->rows, sizeof *coordinates);
        for (int row = 0; row < s->rows; row++) {
            coordinates[row] = cube_point((s->first_row + row) / 3, row % 3);
        }
        assert_ok(hsp_matrix_set_coordinates(s->matrix, 3, s->rows / 3, coordinates));
        assert_ok(hsp_solver_set_options(p.solver, "order=locality precond=amg"));
        assert_solves(&p, late ? "given" : "locality");

        const hsp_operator *copy = &s->matrix->op.ordered->op;
        int32_t *given_rows = checked_array(s->rows, sizeof *given_rows);
        double *moved = checked_array(s->rows, sizeof *moved);
        assert_int_equal(copy->modes.dimensions, late ? 0 : 3);
        if (!late) {
            assert_ok(hsp_copy(world.context, given_rows, copy->given_rows, s->rows * sizeof(int)));
            assert_ok(
                hsp_copy(world.context, moved, copy->modes.coordinates, s->rows * sizeof *moved));
        }
        for (int row = 0; !late && row < s->rows; row++) {
            assert_true(moved[row] == coordinates[given_rows[row]]);
        }
        free(coordinates);
        free(given_rows);
        free(moved);
        close_problem(&p);
    }
}

TEST(a_long_row_and_an_idle_rank_are_ordered_too) {
    sample a = {"an arrow", 3001, .width = 3001};
    for (int column = 0; column < a.rows; column++) {
        add_entry(&a, 0, column, column == 0 ? 4000 : -noise(column, 0));
    }
    for (int row = 1; row < a.rows; row++) {
        add_entry(&a, row, 0, -noise(row, 0));
        add_entry(&a, row, row, 2 + row % 7);
    }
    problem p;
    open_problem(&p, a, NULL, "order=locality");
    assert_solves(&p, "locality");
    check_spmv(&p.subject, 1, 0, 1);
    close_problem(&p);
}

static const char *order_of_auto(const char *source, const char *options) {
    hsp_rows *rows;
    problem p = {0};
    assert_ok(hsp_rows_load(world.context, source, &rows));
    assert_ok(hsp_matrix_create(rows, NULL, &p.subject.matrix));
    assert_ok(hsp_solver_create(p.subject.matrix, options, &p.solver));
    const char *order = solver_says(&p, "order");
    hsp_rows_destroy(rows);
    close_problem(&p);
    return order;
}

TEST(auto_orders_only_a_large_scattered_mesh) {
    if (world.ranks > 1 || strstr(world.options, "cuda") == NULL) {
        skip();
    }
    const int64_t cache = world.context->device->cache_bytes;
    const int side = (int)cbrt(4.0 * (double)cache / 12 / 15); /* 15 entries a row, or more */
    assert_string_equal(order_of_auto(text("cloud-shuffled:%d", side), NULL), "locality");
    assert_string_equal(order_of_auto(text("cloud-shuffled:%d", side), "precond=ilu"), "given");
    assert_string_equal(order_of_auto(text("cloud-shuffled:%d", side / 2), NULL), "given");
    assert_string_equal(order_of_auto(text("cloud:%d", side), NULL), "given");
}

TEST_MAIN(cmocka_unit_test(an_ordered_solve_takes_the_same_steps),
          cmocka_unit_test(a_resting_matrix_takes_values_and_wakes_for_a_product),
          cmocka_unit_test(a_resting_matrix_has_a_transpose),
          cmocka_unit_test(columns_on_the_host_keep_their_order),
          cmocka_unit_test(a_preconditioner_and_its_refusal_speak_of_the_callers_rows),
          cmocka_unit_test(factorisations_keep_the_given_order_unless_asked),
          cmocka_unit_test(a_null_space_follows),
          cmocka_unit_test(coordinates_follow_or_bring_back_the_given_order),
          cmocka_unit_test(a_long_row_and_an_idle_rank_are_ordered_too),
          cmocka_unit_test(auto_orders_only_a_large_scattered_mesh))
