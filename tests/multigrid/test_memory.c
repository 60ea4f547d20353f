/* Multigrid's memory: it stays flat, and any allocation may fail. */
#include "base/status.h"
#include "multigrid/systems.h"
#include "support/heap.h"

static int communicators;

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
    communicators++;
    return PMPI_Comm_dup(comm, newcomm);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm) {
    communicators++;
    return PMPI_Comm_split(comm, color, key, newcomm);
}

/* On several ranks, the first has no rows, and the last has none on the second level. */
TEST(a_thousand_set_ups_take_no_more_memory_and_no_communicator) {
    problem p;
    const int count = open_and_solve(&p, diffusion(7, ELIMINATED, NULL), "amg-reuse=none");
    const long bytes = heap.bytes;
    const int before = communicators;
    for (int turn = 0; turn < 1000; turn++) {
        assert_ok(hsp_matrix_set_values(p.subject.matrix, p.sample.value + p.subject.first_entry));
        assert_ok(hsp_solver_set_up(p.solver));
    }
    assert_true(heap.bytes < bytes + 8000); /* a block's usable size varies; a leak would be more */
    assert_int_equal(communicators, before);
    assert_int_equal(amg_number(p.solver, "builds"), 1001);
    assert_int_equal(solve_again(&p), count);
    close_problem(&p);
}

static hsp_status set_up_twice(const subject *s, const char *options, hsp_solver **solver) {
    HSP_TRY(hsp_solver_create(s->matrix, options, solver));
    HSP_TRY(hsp_matrix_set_values(s->matrix, s->sample->value + s->first_entry));
    return hsp_solver_set_up(*solver);
}

/* Returns whether the allocation that was to fail was reached. */
static bool set_up_with_failure(const sample *a, const char *options, long which) {
    const long before = heap.bytes;
    subject s;
    hsp_solver *solver = NULL;
    assert_ok(make_subject(a, NULL, &s));
    heap.countdown = world.rank == world.ranks - 1 ? which : -1;
    const hsp_status status = set_up_twice(&s, options, &solver);
    int reached = heap.countdown < 0;
    heap.countdown = -1;
    MPI_Bcast(&reached, 1, MPI_INT, world.ranks - 1, MPI_COMM_WORLD);
    assert_fails(status, reached ? HSP_ERROR_MEMORY : HSP_OK, reached ? "out of host memory" : "");
    hsp_solver_destroy(solver);
    hsp_matrix_destroy(s.matrix);
    assert_int_equal(heap.bytes, before);
    return reached;
}

TEST(any_allocation_of_a_build_or_a_refresh_may_fail) {
    static const char *const cases[][2] = {{"upwind:6", "precond=amg amg-smoother=ilu"},
                                           {"solid:4", "precond=amg"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sample a = generated_sample(cases[i][0]);
        long which = 0;
        while (set_up_with_failure(&a, cases[i][1], which)) {
            which++;
        }
        assert_true(which > 300);
        free_sample(&a);
    }
}

TEST_MAIN(cmocka_unit_test(a_thousand_set_ups_take_no_more_memory_and_no_communicator),
          cmocka_unit_test(any_allocation_of_a_build_or_a_refresh_may_fail))
