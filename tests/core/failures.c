/* A failure on one rank ends the call on all of them, with one message and no leak. */
#include "comm/context.h"
#include "device/device.h"
#include "support/heap.h"
#include "support/problem.h"

#include <stdlib.h>
#include <string.h>

static void assert_same_on_all_ranks(hsp_status status) {
    char mine[1100];
    char first[sizeof mine];
    strncpy(mine, text("%d %s", status, status == HSP_OK ? "" : hsp_last_error()), sizeof mine - 1);
    mine[sizeof mine - 1] = '\0';
    memcpy(first, mine, sizeof mine);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
    assert_string_equal(mine, first);
}

typedef struct handles {
    hsp_context *context;
    hsp_rows *rows;
    hsp_matrix *matrix;
    hsp_solver *solver;
} handles;

static const char *solver_options = "max-iterations=2";

static hsp_status whole_life(handles *h, const char *options) {
    static double b[4096] = {1};
    static double x[4096];
    static double values[16384];
    HSP_TRY(hsp_context_create(MPI_COMM_WORLD, options, &h->context));
    HSP_TRY(hsp_rows_load(h->context, "poisson2d:20", &h->rows));
    HSP_TRY(hsp_rows_partition(h->rows, NULL));
    HSP_TRY(hsp_matrix_create(h->rows, NULL, &h->matrix));
    HSP_TRY(hsp_solver_create(h->matrix, solver_options, &h->solver));
    for (int i = 0; i < 16384; i++) {
        values[i] = 1 + noise(i, 0);
    }
    HSP_TRY(hsp_matrix_set_values(h->matrix, values));
    const hsp_status status = hsp_solve(h->solver, b, x);
    return status == HSP_NOT_CONVERGED ? HSP_OK : status;
}

/* Returns whether the allocation that was to fail was reached. */
static bool live_with_failure(const char *options, long which, bool may_recover) {
    const long before = heap.bytes;
    handles h = {0};
    heap.countdown = world.rank == world.ranks - 1 ? which : -1;
    const hsp_status status = whole_life(&h, options);
    int reached = heap.countdown < 0;
    heap.countdown = -1;
    MPI_Bcast(&reached, 1, MPI_INT, world.ranks - 1, MPI_COMM_WORLD);
    assert_same_on_all_ranks(status);
    const bool fails = reached && !(may_recover && status == HSP_OK);
    assert_fails(status, fails ? HSP_ERROR_MEMORY : HSP_OK, fails ? "out of host memory" : "");
    hsp_context_destroy(h.context);
    hsp_rows_destroy(h.rows);
    hsp_matrix_destroy(h.matrix);
    hsp_solver_destroy(h.solver);
    assert_int_equal(heap.bytes, before);
    return reached;
}

TEST(any_allocation_may_fail) {
    FOR_EACH_CHOICE(format) {
        long which = 0;
        while (!strstr(format, "cusparse") && !strstr(format, "two-four") &&
               live_with_failure(
                   text("device=cpu partitioner=block format=%s method=cg precond=jacobi", format),
                   which, false)) {
            which++;
        }
    }
}

TEST(so_may_any_of_an_order_for_locality) {
    for (int unseen = 0; unseen <= 1; unseen++) {
        solver_options = unseen ? "max-iterations=2 order=locality" : "max-iterations=2";
        const char *options = unseen ? "device=cpu partitioner=block precond=jacobi"
                                     : "device=cpu partitioner=block precond=jacobi order=locality";
        for (long which = 0; live_with_failure(options, which, true); which++) {
        }
    }
    solver_options = "max-iterations=2";
}

/* auto goes on with another attempt where one has found no memory. */
TEST(so_may_any_of_auto_and_of_a_factorisation) {
    for (int direct = 0; direct <= has_lu(); direct++) {
        const char *options =
            direct ? "device=cpu partitioner=block precond=lu" : "device=cpu partitioner=block";
        for (long which = 0; live_with_failure(options, which, !direct); which++) {
        }
    }
}

TEST(a_failed_device_ends_a_solve_on_every_rank) {
    hsp_context *usual = world.context;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, "device=strict timeout=60", &world.context));
    problem p;
    open_problem(&p, generated_sample("poisson2d:20"), NULL, NULL);
    void *b = to_device(&p.subject, p.b + p.subject.first_row, p.subject.rows);
    void *x = to_device(&p.subject, NULL, p.subject.rows);
    meet_before_fault();
    heap.countdown =
        world.rank == world.ranks - 1 ? 0 : -1; /* the strict device's queues allocate */
    const hsp_status status = hsp_solve(p.solver, b, x);
    heap.countdown = -1;
    assert_true(status == HSP_ERROR_MEMORY || status == HSP_ERROR_SYSTEM);
    assert_same_on_all_ranks(status);
    hsp_free(world.context, b);
    hsp_free(world.context, x);
    close_problem(&p);
    hsp_context_destroy(world.context);
    world.context = usual;
}

TEST(a_stalled_rank_ends_the_wait_with_a_message) {
    if (world.ranks == 1) {
        skip();
    }
    hsp_context *usual = world.context;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, "device=cpu", &world.context));
    sample a = generated_sample("poisson2d:10");
    subject s;
    assert_ok(make_subject(&a, NULL, &s));
    double x[100] = {0};
    double y[100];
    meet_before_fault();
    world.context->team.health->timeout = 1; /* only now: a busy machine may be slow to set up */
    if (world.rank == 0) {
        assert_fails(hsp_spmv(s.matrix, 1, x, 0, y), HSP_ERROR_SYSTEM,
                     "waited 1 s for another rank");
        assert_fails(hsp_context_wait(world.context), HSP_ERROR_SYSTEM, "waited 1 s");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    hsp_matrix_destroy(s.matrix);
    hsp_context_destroy(world.context);
    world.context = usual;
    free_sample(&a);
}

TEST_MAIN(cmocka_unit_test(any_allocation_may_fail),
          cmocka_unit_test(so_may_any_of_an_order_for_locality),
          cmocka_unit_test(so_may_any_of_auto_and_of_a_factorisation),
          cmocka_unit_test(a_failed_device_ends_a_solve_on_every_rank),
          cmocka_unit_test(a_stalled_rank_ends_the_wait_with_a_message))
