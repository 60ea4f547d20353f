/* The cycle as an operator: its symmetry, its bits, its precision, and its life over new values. */
#include "multigrid/systems.h"
#include "precond/amg/hierarchy.h"
#include "solver/solver.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 16
};

static double dot(const double *u, const double *v, int count) {
    long double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += (long double)u[i] * v[i];
    }
    return (double)sum;
}

TEST(the_cycle_is_symmetric_and_positive_to_its_precision) {
    static const char *const sources[] = {"jumps:16", "tets:13", "solid:12,4,6"};
    for (int turn = 0; turn < 6; turn++) {
        problem p;
        open_problem(&p, generated_sample(sources[turn / 2]), NULL,
                     text("precond=amg amg-precision=%s", turn % 2 ? "full" : "auto"));
        const int rows = p.sample.rows;
        double *v = random_array(rows, 11);
        double *m_u = precondition(&p, p.b);
        double *m_v = precondition(&p, v);
        assert_true(dot(p.b, m_u, rows) > 0 && dot(v, m_v, rows) > 0);
        const double size = sqrt(dot(p.b, m_u, rows) * dot(v, m_v, rows));
        assert_true(fabs(dot(p.b, m_v, rows) - dot(v, m_u, rows)) <
                    (turn % 2 ? 1e-12 : 1e-4) * size);
        free(v);
        free(m_u);
        free(m_v);
        close_problem(&p);
    }
}

TEST(a_second_set_up_has_the_same_bits_on_other_threads_and_leaves_rand_alone) {
    const int threads = omp_get_max_threads();
    double *results[2];
    int rows = 0;
    srand(7);                 // NOLINT(cert-msc32-c,cert-msc51-cpp)
    const int first = rand(); // NOLINT(cert-msc30-c,cert-msc50-cpp)
    srand(7);                 // NOLINT(cert-msc32-c,cert-msc51-cpp)
    for (int turn = 0; turn < 2; turn++) {
        omp_set_num_threads(turn ? 3 : 1);
        problem p;
        open_problem(&p, generated_sample("jumps:28"), NULL, "precond=amg");
        rows = p.sample.rows;
        results[turn] = precondition(&p, p.b);
        close_problem(&p);
    }
    omp_set_num_threads(threads);
    assert_memory_equal(results[0], results[1], rows * sizeof(double));
    assert_int_equal(rand(), first); // NOLINT(cert-msc30-c,cert-msc50-cpp)
    free(results[0]);
    free(results[1]);
}

TEST(slabs_give_the_same_cycle) {
    static const char *const sources[] = {"tets:13", "upwind:14", "cloud-shuffled:14"};
    hsp_device *device = world.context->device;
    const int64_t usual = device->slab_bytes;
    for (int source = 0; source < 3; source++) {
        double *results[2];
        int rows = 0;
        for (int sliced = 0; sliced < 2; sliced++) {
            problem p;
            device->slab_bytes = sliced ? 1 << 12 : 1 << 30;
            open_problem(&p, generated_sample(sources[source]), NULL,
                         "precond=amg amg-precision=full");
            rows = p.sample.rows;
            results[sliced] = precondition(&p, p.b);
            close_problem(&p);
        }
        const double size = sqrt(dot(results[0], results[0], rows));
        for (int row = 0; row < rows; row++) {
            assert_true(fabs(results[1][row] - results[0][row]) < 1e-12 * size);
        }
        free(results[0]);
        free(results[1]);
    }
    device->slab_bytes = usual;
}

TEST(a_residual_of_any_size_on_the_host_is_preconditioned_alike) {
    problem p;
    open_problem(&p, diffusion(SIDE, ELIMINATED, NULL), NULL, "precond=amg");
    const subject *s = &p.subject;
    double *expected = precondition(&p, p.b);
    for (int exponent = -400; exponent <= 400; exponent += 800) {
        double *r = checked_array(s->rows, sizeof *r);
        for (int i = 0; i < s->rows; i++) {
            r[i] = ldexp(p.b[s->first_row + i], exponent);
        }
        assert_ok(hsp_solver_precondition(p.solver, r, p.x));
        for (int i = 0; i < s->rows; i++) {
            assert_true(p.x[i] == ldexp(expected[s->first_row + i], exponent));
        }
        free(r);
    }
    assert_fails(hsp_solver_precondition(p.solver, p.x, p.x), HSP_ERROR_INPUT, "overlap");
    assert_ok(hsp_solver_set_options(p.solver, "norm=preconditioned"));
    const int count = solve_again(&p);
    for (int i = 0; i < p.sample.rows; i++) {
        p.b[i] *= 0x1p-400;
    }
    assert_int_equal(solve_again(&p), count);
    free(expected);
    close_problem(&p);
}

TEST(f32_takes_the_iterations_of_f64_and_a_higher_degree_fewer) {
    const int narrow = count_iterations(generated_sample("jumps:16"), "");
    assert_int_equal(count_iterations(generated_sample("jumps:16"), "amg-precision=full"), narrow);
    assert_in_range(count_iterations(generated_sample("jumps:16"), "amg-degree=3"), 1, narrow - 1);
}

/* The tiny shift that makes this problem regular is lost when its diagonal is rounded to f32. */
TEST(a_nearly_singular_system_is_solved) {
    sample a = diffusion(SIDE, INSULATED, NULL);
    for (int i = 0; i < a.count; i++) {
        a.value[i] = (a.value[i] + (a.row[i] == a.column[i]) * 1e-10) / 3;
    }
    assert_in_range(count_iterations(a, "rtol=1e-3"), 1, 15);
}

/* Gives the finest smoother a weight that makes the cycle slow, indefinite or not finite. */
static void spoil_cycle(const problem *p, double weight) {
    const hsp_hierarchy *hierarchy = p->solver->precond.state;
    const hsp_step_constants weights[2] = {{weight}, {weight}};
    assert_ok(
        hsp_copy(world.context, hierarchy->finest->smoother.weights, weights, sizeof weights));
}

TEST(a_failed_solve_goes_on_with_a_new_hierarchy_and_then_in_f64) {
    problem p;
    const int count = open_and_solve(&p, diffusion(SIDE, ELIMINATED, NULL), "history=on");
    change_values(&p, diffusion(SIDE, ELIMINATED, NULL));
    assert_ok(hsp_solver_set_up(p.solver));
    for (int turn = 0; turn < 2; turn++) {
        spoil_cycle(&p, turn ? NAN : 5);
        assert_in_range(solve_again(&p), count, count + 20);
        assert_string_equal(amg_text(p.solver, "precision"), turn ? "f64" : "f32");
        assert_int_equal(amg_number(p.solver, "builds"), 2 + turn);
    }
    spoil_cycle(&p, NAN);
    assert_fails(solve(&p), HSP_NOT_CONVERGED, "finite");
    close_problem(&p);
}

TEST(a_refreshed_hierarchy_that_has_become_slow_is_built_anew) {
    problem p;
    const int count = open_and_solve(&p, diffusion(SIDE, ELIMINATED, NULL), "");
    change_values(&p, diffusion(SIDE, ELIMINATED, NULL));
    assert_ok(hsp_solver_set_up(p.solver));
    spoil_cycle(&p, 0.05);
    assert_true(solve_again(&p) > 3 * count / 2);
    assert_int_equal(amg_number(p.solver, "builds"), 1);
    assert_int_equal(solve_again(&p), count);
    assert_int_equal(amg_number(p.solver, "builds"), 2);
    close_problem(&p);
}

TEST(many_right_hand_sides_take_the_iterations_of_one) {
    enum {
        K = 3
    };
    problem p;
    const int count = open_and_solve(&p, generated_sample("jumps:16"), "");
    const subject *s = &p.subject;
    double *x = solve_multiples(&p, K);
    assert_in_range(hsp_solver_iterations(p.solver), count - 1, count + 1);
    const double size = sqrt(dot(p.x, p.x, p.sample.rows));
    for (int i = 0; i < K * s->rows; i++) {
        assert_true(fabs(x[i] / (i % K + 1) - p.x[s->first_row + i / K]) < 1e-7 * size);
    }
    assert_int_equal(solve_again(&p), count);
    assert_int_equal(amg_number(p.solver, "builds"), 1);
    free(x);
    close_problem(&p);
}

static int front;

static double behind_front(int x, int y, int z) {
    return (x + y + z) % 12 < front ? 1e4 : 1;
}

static double wavy(int x, int y, int z) {
    return 3 + sin(x + 2 * y + 3 * z + front);
}

TEST(new_values_keep_the_patterns_and_the_graph) {
    problem p;
    const int fresh = open_and_solve(&p, diffusion(SIDE, ELIMINATED, NULL), "");
    for (front = 0; front < 3; front++) {
        change_values(&p, diffusion(SIDE, ELIMINATED, wavy));
        assert_ok(hsp_solver_set_up(p.solver));
        const bool recorded = reported(&p, "graphs");
        assert_in_range(solve_again(&p), 1, fresh + 2);
        assert_true(front == 0 || recorded == reported(&p, "graphs"));
    }
    assert_in_range(amg_number(p.solver, "refreshes"), 2, 3);
    assert_int_equal(amg_number(p.solver, "builds"), 1);
    close_problem(&p);
}

TEST(a_refresh_gives_the_bits_of_a_build) {
    static const char *const sources[] = {"upwind:14", "solid:12,4,6"};
    for (int turn = 0; turn < 2; turn++) {
        problem p;
        open_problem(&p, generated_sample(sources[turn]), NULL, "precond=amg");
        double *built = precondition(&p, p.b);
        sample a = generated_sample(sources[turn]);
        for (int i = 0; i < a.count; i++) {
            a.value[i] *= 4;
        }
        change_values(&p, a);
        double *refreshed = precondition(&p, p.b);
        assert_int_equal(amg_number(p.solver, "refreshes"), 1);
        for (int i = 0; i < a.rows; i++) {
            assert_true(4 * refreshed[i] == built[i]);
        }
        free(built);
        free(refreshed);
        close_problem(&p);
    }
}

TEST(a_jump_that_moves_stays_near_a_fresh_count) {
    problem p;
    front = 3;
    open_and_solve(&p, diffusion(SIDE, ELIMINATED, behind_front), "");
    for (front = 5; front <= 13; front += 4) {
        change_values(&p, diffusion(SIDE, ELIMINATED, behind_front));
        const int fresh = count_iterations(diffusion(SIDE, ELIMINATED, behind_front), "");
        assert_in_range(solve_again(&p), 1, 3 * fresh / 2);
    }
    assert_true(amg_number(p.solver, "builds") > 1);
    close_problem(&p);
}

TEST(new_values_that_are_not_symmetric_rebuild) {
    problem p;
    open_and_solve(&p, generated_sample("jumps:14"), "method=bicgstab");
    change_values(&p, generated_sample("upwind:14"));
    assert_int_equal(solve_again(&p),
                     count_iterations(generated_sample("upwind:14"), "method=bicgstab"));
    assert_false(amg_number(p.solver, "symmetric"));
    close_problem(&p);
}

TEST(reuse_can_be_total_or_none) {
    for (int frozen = 0; frozen < 2; frozen++) {
        problem p;
        front = 0;
        open_problem(&p, diffusion(SIDE, ELIMINATED, wavy), NULL,
                     text("precond=amg amg-precision=full amg-reuse=%s", frozen ? "all" : "none"));
        double *before = precondition(&p, p.b);
        front = 1;
        change_values(&p, diffusion(SIDE, ELIMINATED, wavy));
        double *after = precondition(&p, p.b);
        assert_int_equal(memcmp(before, after, p.sample.rows * sizeof *after) == 0, frozen);
        assert_int_equal(amg_number(p.solver, "builds"), frozen ? 1 : 2);
        assert_in_range(solve_again(&p), 1, 25);
        free(before);
        free(after);
        close_problem(&p);
    }
}

TEST(a_hierarchy_in_use_can_be_frozen_and_thawed) {
    problem p;
    front = 0;
    open_problem(&p, diffusion(SIDE, ELIMINATED, wavy), NULL, "precond=amg");
    double *before = precondition(&p, p.b);
    front = 1;
    change_values(&p, diffusion(SIDE, ELIMINATED, wavy));
    for (int thawed = 0; thawed < 2; thawed++) {
        assert_ok(hsp_solver_set_options(p.solver, thawed ? "amg-reuse=auto" : "amg-reuse=all"));
        double *after = precondition(&p, p.b);
        assert_int_equal(memcmp(before, after, p.sample.rows * sizeof *after) != 0, thawed);
        assert_int_equal(amg_number(p.solver, "builds"), 1);
        free(after);
    }
    free(before);
    close_problem(&p);
}

TEST_MAIN(
    cmocka_unit_test(a_hierarchy_in_use_can_be_frozen_and_thawed),
    cmocka_unit_test(the_cycle_is_symmetric_and_positive_to_its_precision),
    cmocka_unit_test(a_second_set_up_has_the_same_bits_on_other_threads_and_leaves_rand_alone),
    cmocka_unit_test(slabs_give_the_same_cycle),
    cmocka_unit_test(a_residual_of_any_size_on_the_host_is_preconditioned_alike),
    cmocka_unit_test(f32_takes_the_iterations_of_f64_and_a_higher_degree_fewer),
    cmocka_unit_test(a_nearly_singular_system_is_solved),
    cmocka_unit_test(a_failed_solve_goes_on_with_a_new_hierarchy_and_then_in_f64),
    cmocka_unit_test(a_refreshed_hierarchy_that_has_become_slow_is_built_anew),
    cmocka_unit_test(many_right_hand_sides_take_the_iterations_of_one),
    cmocka_unit_test(new_values_keep_the_patterns_and_the_graph),
    cmocka_unit_test(a_refresh_gives_the_bits_of_a_build),
    cmocka_unit_test(a_jump_that_moves_stays_near_a_fresh_count),
    cmocka_unit_test(new_values_that_are_not_symmetric_rebuild),
    cmocka_unit_test(reuse_can_be_total_or_none))
