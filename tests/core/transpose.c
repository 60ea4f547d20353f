/* Transposes, and how they follow their originals. */
#include "support/samples.h"

#include <math.h>
#include <stdlib.h>

static sample transposed_sample(const sample *a) {
    sample t = {.name = a->name, .rows = a->width, .width = a->rows, .count = a->count};
    t.row = checked_array(a->count, sizeof *t.row);
    t.column = checked_array(a->count, sizeof *t.column);
    t.value = checked_array(a->count, sizeof *t.value);
    int *next = checked_array(a->width + 1, sizeof *next);
    for (int i = 0; i < a->count; i++) {
        next[a->column[i] + 1]++;
    }
    for (int column = 0; column < a->width; column++) {
        next[column + 1] += next[column];
    }
    for (int i = 0; i < a->count; i++) {
        const int place = next[a->column[i]]++;
        t.row[place] = a->column[i];
        t.column[place] = a->row[i];
        t.value[place] = a->value[i];
    }
    free(next);
    return t;
}

/* Checks that `matrix` is the transpose of the subject's sample as it is now. */
static void check_transpose(const subject *s, hsp_matrix *matrix) {
    sample t = transposed_sample(s->sample);
    subject view = {&t,
                    matrix,
                    s->size,
                    .first_row = s->first_column,
                    .rows = s->width,
                    .first_column = s->first_row,
                    .width = s->rows};
    while (view.first_entry < t.count && t.row[view.first_entry] < view.first_row) {
        view.first_entry++;
    }
    check_spmv(&view, 1.5, -1, 4);
    free_sample(&t);
}

static hsp_status give_values(sample *a, const subject *s, int seed, double scale) {
    for (int i = 0; i < a->count; i++) {
        a->value[i] = scale * (0.5 + noise(i, seed));
    }
    return hsp_matrix_set_values(s->matrix, a->value ? a->value + s->first_entry : NULL);
}

TEST(a_transpose_and_its_own_follow_new_values) {
    static const char *const options[] = {NULL, "format=packed", "precision=f32", "format=hyb"};
    sample a;
    for (int index = 0; awkward_sample(index, &a); index++) {
        subject s;
        if (!passed_over()) {
            assert_ok(make_subject(&a, options[index % 4], &s));
            hsp_matrix *once;
            subject twice = s;
            assert_ok(hsp_matrix_transpose(s.matrix, &once));
            assert_ok(hsp_matrix_transpose(once, &twice.matrix));
            for (int round = 0; round < 2; round++) {
                check_transpose(&s, once);
                check_spmv(&twice, 1, 0, round);
                assert_ok(give_values(&a, &s, round, 1));
            }
            hsp_matrix_destroy(s.matrix);
            check_transpose(&s, once);
            hsp_matrix_destroy(twice.matrix);
            hsp_matrix_destroy(once);
        }
        free_sample(&a);
    }
}

TEST(transposes_may_go_in_any_order_and_take_no_values_of_their_own) {
    sample a = generated_sample("convection7:6");
    subject s;
    assert_ok(make_subject(&a, NULL, &s));
    hsp_matrix *transposes[3];
    for (int i = 0; i < 3; i++) {
        assert_ok(hsp_matrix_transpose(s.matrix, &transposes[i]));
    }
    hsp_matrix_destroy(transposes[1]);
    assert_fails(hsp_matrix_set_values(transposes[0], a.value), HSP_ERROR_INPUT,
                 "follows the values of its original");
    assert_ok(give_values(&a, &s, 1, 1));
    for (int i = 0; i < 3; i += 2) {
        check_transpose(&s, transposes[i]);
        hsp_matrix_destroy(transposes[i]);
    }
    assert_ok(give_values(&a, &s, 2, 1));
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

TEST(a_failed_update_leaves_no_transpose_with_stale_values) {
    sample a = generated_sample("convection7:6");
    subject s;
    hsp_matrix *transposed;
    hsp_matrix *another;
    assert_ok(make_subject(&a, "precision=f32", &s));
    assert_ok(hsp_matrix_transpose(s.matrix, &transposed));
    assert_fails(give_values(&a, &s, 1, 1e60), HSP_ERROR_INPUT, "too large for f32");
    assert_fails(hsp_spmv(transposed, 1, NULL, 0, NULL), HSP_ERROR_INPUT, "has no values");
    assert_fails(hsp_matrix_transpose(s.matrix, &another), HSP_ERROR_INPUT, "has no values");
    assert_ok(give_values(&a, &s, 1, 1));
    check_transpose(&s, transposed);
    hsp_matrix_destroy(s.matrix);
    hsp_matrix_destroy(transposed);
    free_sample(&a);
}

/* b is the sum of each column of A, so the solution of the transposed system is all ones. */
TEST(a_solver_on_a_transpose_follows_too) {
    sample a = generated_sample("convection7:8");
    subject s;
    hsp_matrix *transposed;
    hsp_solver *solver;
    assert_ok(make_subject(&a, NULL, &s));
    assert_ok(hsp_matrix_transpose(s.matrix, &transposed));
    assert_ok(hsp_solver_create(transposed, "method=gmres rtol=1e-11", &solver));
    hsp_matrix_destroy(transposed);
    for (int round = 0; round < 2; round++) {
        double b[512] = {0};
        double x[512];
        for (int i = 0; i < a.count; i++) {
            b[a.column[i]] += a.value[i];
        }
        assert_ok(hsp_solve(solver, b + s.first_column, x));
        for (int i = 0; i < s.rows; i++) {
            assert_true(fabs(x[i] - 1) < 1e-7);
        }
        for (int i = 0; i < a.count; i++) {
            a.value[i] *= 1 + a.row[i] % 3;
        }
        assert_ok(hsp_matrix_set_values(s.matrix, a.value + s.first_entry));
    }
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(s.matrix);
    free_sample(&a);
}

TEST_MAIN(cmocka_unit_test(a_transpose_and_its_own_follow_new_values),
          cmocka_unit_test(transposes_may_go_in_any_order_and_take_no_values_of_their_own),
          cmocka_unit_test(a_failed_update_leaves_no_transpose_with_stale_values),
          cmocka_unit_test(a_solver_on_a_transpose_follows_too))
