/* Nodes of several unknowns, coordinates, and near-null spaces. */
#include "comm/context.h"
#include "multigrid/systems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A beam, whose nodes up to four ranks share evenly. */
enum {
    LENGTH = 48,
    BREADTH = 4,
    NODES = LENGTH * BREADTH * BREADTH,
    ROWS = 3 * NODES
};

static sample beam(void) {
    return generated_sample(text("solid:%d,%d,%d", LENGTH, BREADTH, BREADTH));
}

static double coordinate(int node, int axis) {
    const int at[3] = {node % LENGTH, node / LENGTH % BREADTH, node / LENGTH / BREADTH};
    return at[axis];
}

static double *coordinates(double shift, double scale) {
    double *all = checked_array(ROWS, sizeof *all);
    for (int row = 0; row < ROWS; row++) {
        all[row] = shift + scale * coordinate(row / 3, row % 3);
    }
    return all;
}

static void give_coordinates(const problem *p, double shift, double scale) {
    const subject *s = &p->subject;
    double *all = coordinates(shift, scale);
    void *on_device = to_device(s, all + s->first_row, s->rows);
    assert_ok(hsp_matrix_set_coordinates(s->matrix, 3, s->rows / 3, on_device));
    hsp_free(world.context, on_device);
    free(all);
}

/* The six rigid-body modes, and after them copies of the first. */
static void give_modes(const problem *p, int k) {
    double *modes = checked_array((size_t)ROWS * k, sizeof *modes);
    for (int row = 0; row < ROWS; row++) {
        double *values = modes + (size_t)row * k;
        const int axis = row % 3;
        values[axis] = 1;
        values[3 + (axis + 1) % 3] = coordinate(row / 3, (axis + 2) % 3);
        values[3 + (axis + 2) % 3] = -coordinate(row / 3, (axis + 1) % 3);
        for (int copy = 6; copy < k; copy++) {
            values[copy] = values[0];
        }
    }
    const subject *s = &p->subject;
    assert_ok(hsp_matrix_set_near_null_space(s->matrix, k, modes + (size_t)s->first_row * k));
    free(modes);
}

static void assert_assumes(const problem *p, int node_size, int modes, const char *origin) {
    assert_int_equal(amg_number(p->solver, "node_size"), node_size);
    assert_int_equal(amg_number(p->solver, "modes"), modes);
    assert_string_equal(amg_text(p->solver, "modes_from"), origin);
}

TEST(rotations_halve_the_count_wherever_they_come_from) {
    problem p;
    const int without = open_and_solve(&p, beam(), "");
    assert_assumes(&p, 3, 3, "constants");

    give_coordinates(&p, 0, 1);
    const int with = solve_again(&p);
    assert_assumes(&p, 3, 6, "the coordinates");
    assert_in_range(with, 1, without / 2);
    give_coordinates(&p, 5e6, 0.01);
    assert_in_range(solve_again(&p), with - 1, with + 1);

    for (int k = 6; k <= 7; k++) {
        give_modes(&p, k);
        assert_in_range(solve_again(&p), 1, with + 3);
        assert_assumes(&p, 3, k, "the near-null space");
    }
    assert_ok(hsp_matrix_set_near_null_space(p.subject.matrix, 0, NULL));
    assert_ok(hsp_matrix_set_coordinates(p.subject.matrix, 0, 0, NULL));
    assert_int_equal(solve_again(&p), without);
    close_problem(&p);
}

/* Returns M^-1 b after a build, which a refresh must give again, and the build's peak of memory. */
static double *precondition_in_slabs(int64_t slab_bytes, int modes, int64_t *peak) {
    hsp_device *device = world.context->device;
    const int64_t usual = device->slab_bytes;
    problem p;
    device->slab_bytes = slab_bytes;
    open_problem(&p, beam(), NULL, "precond=jacobi");
    give_modes(&p, modes);
    device->peak_bytes = 0;
    assert_ok(hsp_solver_set_options(p.solver, "precond=amg amg-precision=full"));
    double *built = precondition(&p, p.b);
    *peak = device->peak_bytes;
    for (int refreshes = 1; refreshes <= 2; refreshes++) {
        change_values(&p, beam());
        double *refreshed = precondition(&p, p.b);
        assert_int_equal(amg_number(p.solver, "refreshes"), refreshes);
        assert_memory_equal(refreshed, built, ROWS * sizeof *built);
        free(refreshed);
    }
    close_problem(&p);
    device->slab_bytes = usual;
    return built;
}

TEST(slabs_give_the_same_cycle_in_less_memory) {
    for (int modes = 6; modes <= 7; modes++) {
        int64_t peaks[2];
        double *whole = precondition_in_slabs(1 << 30, modes, &peaks[0]);
        double *sliced = precondition_in_slabs(1 << 10, modes, &peaks[1]);
        double size = 0;
        for (int row = 0; row < ROWS; row++) {
            size = fmax(size, fabs(whole[row]));
        }
        for (int row = 0; row < ROWS; row++) {
            assert_true(fabs(sliced[row] - whole[row]) < 1e-8 * size);
        }
        assert_true(peaks[1] < peaks[0]);
        free(whole);
        free(sliced);
    }
}

TEST(many_loads_take_the_iterations_of_one) {
    problem p;
    open_problem(&p, beam(), NULL, "precond=amg");
    give_coordinates(&p, 0, 1);
    const int count = solve_again(&p);
    free(solve_multiples(&p, 3));
    assert_in_range(hsp_solver_iterations(p.solver), count - 2, count + 2);
    close_problem(&p);
}

TEST(coordinates_on_one_point_do_no_harm) {
    problem p;
    const int without = open_and_solve(&p, beam(), "");
    give_coordinates(&p, 7, 0);
    assert_in_range(solve_again(&p), 1, without + without / 4);
    close_problem(&p);
}

TEST(rollers_fix_single_unknowns_of_a_node) {
    sample a = beam();
    for (int i = 0; i < a.count; i++) {
        const bool rolls = a.row[i] % 3 == 2 && coordinate(a.row[i] / 3, 2) == 0;
        a.value[i] = rolls && a.row[i] == a.column[i] ? 1e12 : a.value[i];
    }
    problem p;
    open_problem(&p, a, NULL, "precond=amg");
    give_coordinates(&p, 0, 1);
    assert_in_range(solve_again(&p), 1, 30);
    close_problem(&p);
}

TEST(unknowns_by_component_or_with_gaps_make_no_false_nodes) {
    for (int gaps = 0; gaps < 2; gaps++) {
        sample whole = generated_sample("solid:8");
        int *places = checked_array(whole.rows, sizeof *places);
        for (int row = 0, kept = 0; row < whole.rows; row++) {
            const int with_gaps = row % 128 == 40 ? -1 : kept++;
            places[row] = gaps ? with_gaps : row % 3 * (whole.rows / 3) + row / 3;
        }
        problem p;
        assert_in_range(open_and_solve(&p, rearranged(&whole, places), ""), 1, 100);
        assert_int_equal(p.sample.rows % 3, 0);
        assert_assumes(&p, 1, 1, "constants");
        assert_string_equal(amg_text(p.solver, "nodes_from"), "the pattern");
        close_problem(&p);
        free(places);
        free_sample(&whole);
    }
}

TEST(ranks_that_divide_a_node_get_scalars_and_say_so) {
    if (world.ranks != 3) {
        skip();
    }
    problem p;
    open_and_solve(&p, generated_sample("solid:5"), "");
    assert_assumes(&p, 1, 1, "constants");
    assert_non_null(strstr(amg_text(p.solver, "nodes_from"), "divide"));
    close_problem(&p);
}

/* With random signs S, the smooth vector of S A S is the diagonal of S. */
TEST(a_near_null_vector_serves_a_scaled_scalar_problem) {
    sample a = diffusion(24, ELIMINATED, NULL);
    double *vector = checked_array(a.rows, sizeof *vector);
    for (int row = 0; row < a.rows; row++) {
        vector[row] = noise(row, 2) < 0.5 ? -1 : 1;
    }
    for (int i = 0; i < a.count; i++) {
        a.value[i] *= vector[a.row[i]] * vector[a.column[i]];
    }
    problem p;
    const int without = open_and_solve(&p, a, "");
    assert_ok(hsp_matrix_set_near_null_space(p.subject.matrix, 1, vector + p.subject.first_row));
    assert_in_range(solve_again(&p), 1, 2 * without / 3);
    free(vector);
    close_problem(&p);
}

TEST(wrong_coordinates_are_refused_and_the_right_ones_stay) {
    problem p;
    open_problem(&p, beam(), NULL, "precond=amg");
    give_coordinates(&p, 0, 1);
    hsp_matrix *matrix = p.subject.matrix;
    const int nodes = p.subject.rows / 3;
    double *all = coordinates(0, 1);
    double *own = all + p.subject.first_row;
    assert_fails(hsp_matrix_set_coordinates(matrix, 4, nodes, own), HSP_ERROR_INPUT, "up to 3");
    assert_fails(hsp_matrix_set_coordinates(matrix, 3, nodes - (world.rank == 0), own),
                 HSP_ERROR_INPUT, "do not fit");
    assert_fails(hsp_matrix_set_coordinates(matrix, 3, nodes, NULL), HSP_ERROR_INPUT, "NULL");
    assert_fails(hsp_matrix_set_near_null_space(matrix, 17, own), HSP_ERROR_INPUT, "0 to 16");
    all[ROWS - 2] = NAN;
    assert_fails(hsp_matrix_set_coordinates(matrix, 3, nodes, own), HSP_ERROR_INPUT,
                 text("not finite, at row %d", ROWS - 2));
    assert_fails(hsp_matrix_set_near_null_space(matrix, 1, own), HSP_ERROR_INPUT,
                 text("not finite, at row %d", ROWS - 1));
    solve_again(&p);
    assert_assumes(&p, 3, 6, "the coordinates");
    free(all);
    close_problem(&p);
}

TEST_MAIN(cmocka_unit_test(rotations_halve_the_count_wherever_they_come_from),
          cmocka_unit_test(slabs_give_the_same_cycle_in_less_memory),
          cmocka_unit_test(many_loads_take_the_iterations_of_one),
          cmocka_unit_test(coordinates_on_one_point_do_no_harm),
          cmocka_unit_test(rollers_fix_single_unknowns_of_a_node),
          cmocka_unit_test(unknowns_by_component_or_with_gaps_make_no_false_nodes),
          cmocka_unit_test(ranks_that_divide_a_node_get_scalars_and_say_so),
          cmocka_unit_test(a_near_null_vector_serves_a_scaled_scalar_problem),
          cmocka_unit_test(wrong_coordinates_are_refused_and_the_right_ones_stay))
