/* Calls that are wrong, or come from a host program with habits of its own. */
#include "support/problem.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define assert_refused(call) assert_fails(call, HSP_ERROR_INPUT, "the nearest is 'device'")

TEST(every_function_refuses_a_null_handle_and_keeps_the_first_message) {
    hsp_context *context;
    hsp_rows *rows = (hsp_rows *)&context;
    hsp_matrix *matrix = (hsp_matrix *)&context;
    hsp_solver *solver = (hsp_solver *)&context;
    const char *json;
    const double *constants;
    const int64_t *offsets;
    double *values;
    void *memory;
    double number = 0;
    int64_t count = 0;
    int k;
    assert_refused(hsp_context_create(MPI_COMM_WORLD, "devise=cpu", &context));
    assert_refused(hsp_context_set_stream(context, NULL));
    assert_refused(hsp_context_wait(context));
    assert_refused(hsp_context_report(context, &json));
    assert_refused(hsp_alloc(context, 8, &memory));
    assert_refused(hsp_copy(context, &count, &number, 8));
    assert_refused(hsp_timer_start(context));
    assert_refused(hsp_timer_stop(context, &number));
    assert_refused(hsp_check_output(context, "x.mtx"));
    assert_refused(hsp_rows_load(context, "poisson2d:2", &rows));
    assert_refused(hsp_check_files(context, 0, NULL));
    assert_refused(hsp_rows_load_with_room(context, "poisson2d:2", (hsp_room){0}, &rows));
    assert_refused(hsp_rows_from_coo(context, 0, 0, 0, NULL, NULL, NULL, &rows));
    assert_refused(hsp_rows_from_csr(context, 0, 0, &count, NULL, NULL, &rows));
    assert_refused(hsp_rows_report(rows, &json));
    assert_refused(hsp_rows_partition(rows, NULL));
    assert_refused(hsp_rows_plan_partition(rows, 2, NULL, NULL, &json));
    assert_refused(hsp_rows_to_partition(rows, HSP_AXIS_ROWS, 1, &number, &number));
    assert_refused(hsp_rows_from_partition(rows, HSP_AXIS_ROWS, 1, &number, &number));
    assert_refused(hsp_rows_write(rows, "x.mtx"));
    assert_refused(hsp_rows_write_vectors(rows, HSP_AXIS_ROWS, "x.mtx", 1, &number));
    assert_refused(hsp_rows_read_vectors(rows, HSP_AXIS_ROWS, "x.mtx", &k, &values));
    assert_refused(hsp_rows_stored_rhs(rows, &k, &values));
    assert_refused(hsp_rows_stored_coordinates(rows, &k, &(int64_t){0}, &values));
    assert_refused(hsp_rows_read_coordinates(rows, "x.mtx"));
    assert_refused(hsp_matrix_survey(rows, NULL, &json));
    assert_refused(hsp_matrix_create(rows, NULL, &matrix));
    assert_refused(hsp_matrix_report(matrix, &json));
    assert_refused(hsp_matrix_set_values(matrix, &number));
    assert_refused(hsp_matrix_set_null_space(matrix, 1, &number));
    assert_refused(hsp_matrix_set_coordinates(matrix, 1, 1, &number));
    assert_refused(hsp_matrix_set_near_null_space(matrix, 1, &number));
    assert_refused(hsp_spmv(matrix, 1, &number, 0, &count));
    assert_refused(hsp_spmm(matrix, HSP_ROW_MAJOR, 1, 1, &number, 1, 0, &count, 1));
    assert_refused(hsp_solver_create(matrix, NULL, &solver));
    assert_refused(hsp_solver_set_options(solver, NULL));
    assert_refused(hsp_solver_set_preconditioner(solver, NULL, NULL, HSP_ON_HOST));
    assert_refused(hsp_solver_set_monitor(solver, NULL, NULL));
    assert_refused(hsp_solver_set_up(solver));
    assert_refused(hsp_solver_precondition(solver, &number, &count));
    assert_refused(hsp_solve(solver, &number, &count));
    assert_refused(hsp_solve_many(solver, HSP_ROW_MAJOR, 1, &number, 1, &count, 1));
    assert_refused(hsp_solver_history(solver, 0, &count, &constants));
    assert_refused(hsp_solver_report(solver, &json));
    assert_true(strlen(hsp_last_error()) < 200 && !rows && !matrix && !solver && !memory);

    hsp_free(context, &number);
    hsp_rows_original_indices(rows, HSP_AXIS_ROWS, &count);
    hsp_rows_view(rows, &offsets, &offsets, &constants);
    assert_true(!offsets && !constants && !hsp_context_stream(context));
    assert_true(hsp_rows_global_size(rows, HSP_AXIS_ROWS) == 0 &&
                hsp_rows_global_entries(rows) == 0);
    assert_true(hsp_rows_local_size(rows, HSP_AXIS_ROWS) == 0 &&
                hsp_rows_first_index(rows, HSP_AXIS_ROWS) == 0);
    assert_true(hsp_matrix_element_size(matrix) == 0 && hsp_solver_iterations(solver) == 0);
    assert_true(isnan(hsp_solver_residual(solver)));
    assert_string_equal(hsp_solver_reason(solver), "none");
    assert_fails(hsp_context_create(MPI_COMM_WORLD, NULL, NULL), HSP_ERROR_INPUT, "NULL");
    assert_fails(hsp_context_report(world.context, NULL), HSP_ERROR_INPUT, "NULL");
}

TEST(a_program_that_traps_floating_point_errors_gets_the_usual_answers) {
    const int traps = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;
    sample a = generated_sample("diffusion7:30"); /* large enough for several threads */
    subject s;
    hsp_solver *solver;
    assert_ok(make_subject(&a, NULL, &s));
    double *b = random_array(a.rows, 1);
    b[a.rows - 1] = INFINITY;
    void *device_b = to_device(&s, b + s.first_row, s.rows);
    void *device_x = to_device(&s, NULL, s.rows);
    a.value[a.count - 1] = 0;
    int trapping = 0;
#pragma omp parallel reduction(+ : trapping)
    {
        feclearexcept(FE_ALL_EXCEPT);
        trapping += feenableexcept(traps) == 0;
    }
    assert_ok(hsp_matrix_set_values(s.matrix, a.value + s.first_entry));
    assert_fails(hsp_solver_create(s.matrix, "method=cg precond=jacobi", &solver), HSP_ERROR_INPUT,
                 "zero or missing");
    assert_ok(hsp_solver_create(s.matrix, "precond=none", &solver));
    assert_fails(hsp_solve(solver, device_b, device_x), HSP_NOT_CONVERGED, "not finite");
#pragma omp parallel reduction(+ : trapping)
    trapping -= fedisableexcept(FE_ALL_EXCEPT) == traps;
    assert_int_equal(trapping, 0);
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(s.matrix);
    hsp_free(world.context, device_b);
    hsp_free(world.context, device_x);
    free(b);
    free_sample(&a);
}

TEST(operands_may_interleave_but_not_overlap) {
    problem p;
    open_problem(&p, generated_sample("poisson2d:6"), NULL, NULL);
    const int rows = p.subject.rows;
    double *host = random_array((size_t)4 * rows, 1);
    double *both = to_device(&p.subject, host, (size_t)4 * rows);
    assert_fails(hsp_solve(p.solver, both, both + 1), HSP_ERROR_INPUT, "b and x overlap");
    assert_fails(hsp_solve(p.solver, both + rows - 1, both), HSP_ERROR_INPUT, "b and x overlap");
    assert_ok(hsp_solve(p.solver, both, both + rows));
    assert_ok(hsp_solve_many(p.solver, HSP_ROW_MAJOR, 2, both, 4, both + 2, 4));
    assert_fails(hsp_solve_many(p.solver, HSP_ROW_MAJOR, 2, both, 4, both + 1, 4), HSP_ERROR_INPUT,
                 "overlap");
    assert_fails(hsp_solve_many(p.solver, HSP_ROW_MAJOR, 1, both, 2, both + 1, 3), HSP_ERROR_INPUT,
                 "overlap");
    assert_ok(hsp_solve_many(p.solver, HSP_COLUMN_MAJOR, 2, both, (int64_t)2 * rows, both + rows,
                             (int64_t)2 * rows));
    assert_fails(hsp_spmv(p.subject.matrix, 1, both, 0, both + 1), HSP_ERROR_INPUT,
                 "x and y overlap");
    assert_int_equal(hsp_context_wait(world.context), world.ranks > 1 ? HSP_ERROR_INPUT : HSP_OK);
    if (world.ranks > 1) {
        const int k = 1 + (world.rank == 1);
        assert_fails(hsp_solve_many(p.solver, HSP_ROW_MAJOR, k, both, 4, both + 2, 4),
                     HSP_ERROR_INPUT, "different numbers of right-hand sides");
        assert_fails(hsp_solve_many(p.solver, HSP_ROW_MAJOR, k - 1, both, 4, both + 2, 4),
                     HSP_ERROR_INPUT, "k from 1");
    }
    assert_ok(solve(&p));
    hsp_free(world.context, both);
    free(host);
    close_problem(&p);
}

TEST(a_solve_takes_host_arrays_in_any_layout) {
    enum {
        K = 3,
        GAP = 2
    };
    problem p;
    open_problem(&p, generated_sample("diffusion7:5"), NULL, NULL);
    const int rows = p.subject.rows;
    const double *b = p.b + p.subject.first_row;
    const double *x = p.x + p.subject.first_row;
    assert_ok(solve(&p));
    double *found = checked_array(rows, sizeof *found);
    assert_ok(hsp_solve(p.solver, b, found));
    assert_memory_equal(found, x, rows * sizeof *x);
    assert_ok(hsp_solver_set_options(p.solver, "guess=given"));
    assert_ok(hsp_solve(p.solver, b, found));
    assert_int_equal(hsp_solver_iterations(p.solver), 0);
    assert_fails(hsp_solve(p.solver, b, NULL), HSP_ERROR_INPUT, "x is NULL");
    free(found);

    for (hsp_layout layout = HSP_ROW_MAJOR; layout <= HSP_COLUMN_MAJOR; layout++) {
        const int ld = (layout == HSP_ROW_MAJOR ? K : rows) + GAP;
        const int count = ld * (layout == HSP_ROW_MAJOR ? rows : K);
        double *many_b = checked_array(count, sizeof *many_b);
        double *many_x = checked_array(count, sizeof *many_x);
        for (int pass = 0; pass < 2; pass++) {
            for (int i = 0; i < count; i++) {
                const int row = layout == HSP_ROW_MAJOR ? i / ld : i % ld;
                const int column = layout == HSP_ROW_MAJOR ? i % ld : i / ld;
                const bool gap = row >= rows || column >= K;
                if (pass == 0) {
                    many_b[i] = gap ? NAN : column * b[row];
                    many_x[i] = gap ? 7 : 1;
                } else {
                    assert_true(fabs(many_x[i] - (gap ? 7 : column * x[row])) < 1e-6);
                }
            }
            assert_ok(hsp_solve_many(p.solver, layout, K, many_b, ld, many_x, ld));
        }
        free(many_b);
        free(many_x);
    }
    close_problem(&p);
}

TEST(the_environment_changes_neither_what_is_read_nor_what_is_pinned) {
    problem p;
    setenv("HSP_OPTIONS", "guess=given rtol=0.5 max-iterations=999", 1);
    open_problem(&p, generated_sample("poisson2d:9"), NULL, "rtol:=1e-10 max-iterations=1");
    assert_ok(hsp_solver_set_options(p.solver, "method=minres"));
    assert_ok(solve(&p)); /* x starts as NaN */
    assert_true(hsp_solver_residual(p.solver) <= 1e-10);
    unsetenv("HSP_OPTIONS");
    close_problem(&p);
}

static void interrupt_at_5(void *solver, int column, int64_t iteration, double norm) {
    (void)column;
    (void)norm;
    if (iteration == 5) {
        hsp_solver_interrupt(solver);
    }
}

TEST(an_interrupted_solve_leaves_its_best_x_and_a_sound_solver) {
    FOR_EACH_CHOICE(method) {
        problem p;
        open_problem(&p, generated_sample("poisson2d:9"), NULL,
                     text("method=%s precond=auto", method));
        assert_ok(hsp_solver_set_monitor(p.solver, interrupt_at_5, p.solver));
        if (world.ranks == 1) {
            assert_fails(solve(&p), HSP_NOT_CONVERGED, "interrupted");
            assert_string_equal(hsp_solver_reason(p.solver), "interrupted");
            assert_in_range(hsp_solver_iterations(p.solver), 5, 7);
            assert_true(hsp_solver_residual(p.solver) < 0.9);
            assert_ok(hsp_solver_set_monitor(p.solver, NULL, NULL));
        }
        assert_ok(solve(&p));
        close_problem(&p);
    }
}

TEST(a_fortran_handle_makes_a_context_and_a_matrix_tells_its_sizes) {
    hsp_context *context;
    assert_fails(hsp_context_create_fortran(MPI_Comm_c2f(MPI_COMM_NULL), NULL, &context),
                 HSP_ERROR_INPUT, "communicator");
    assert_ok(hsp_context_create_fortran(MPI_Comm_c2f(MPI_COMM_WORLD), world.options, &context));
    assert_int_equal(hsp_context_gpu(context) >= 0, hsp_context_stream(context) != NULL);
    sample a = {"wide", 6, .width = 12};
    add_entry(&a, 0, 11, 1);
    subject s;
    assert_ok(make_subject_in(context, world.rank, world.ranks, &a, NULL, &s));
    assert_int_equal(hsp_matrix_global_size(s.matrix, HSP_AXIS_ROWS), 6);
    assert_int_equal(hsp_matrix_global_size(s.matrix, HSP_AXIS_COLUMNS), 12);
    assert_int_equal(hsp_matrix_local_size(s.matrix, HSP_AXIS_ROWS), s.rows);
    assert_int_equal(hsp_matrix_local_size(s.matrix, HSP_AXIS_COLUMNS), s.width);
    hsp_matrix_destroy(s.matrix);
    hsp_context_destroy(context);
    free_sample(&a);
}

TEST_MAIN(cmocka_unit_test(an_interrupted_solve_leaves_its_best_x_and_a_sound_solver),
          cmocka_unit_test(a_fortran_handle_makes_a_context_and_a_matrix_tells_its_sizes),
          cmocka_unit_test(every_function_refuses_a_null_handle_and_keeps_the_first_message),
          cmocka_unit_test(a_program_that_traps_floating_point_errors_gets_the_usual_answers),
          cmocka_unit_test(operands_may_interleave_but_not_overlap),
          cmocka_unit_test(a_solve_takes_host_arrays_in_any_layout),
          cmocka_unit_test(the_environment_changes_neither_what_is_read_nor_what_is_pinned))
