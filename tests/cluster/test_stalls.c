/* Wherever one rank stalls, the other's call ends with a message. */
#include "comm/context.h"
#include "support/harness.h"

enum {
    POLLS_TO_DRAIN = 100,
    ROWS = 144
};

/* A rank stalls by acting as if its team were lost, with no alarm, so it posts nothing more. It
 * tells the other, whose time limit then passes at once: no outcome depends on a clock. */
static struct {
    hsp_health *health;
    int waits_left; /* on the rank that is to stall */
    int polls_left; /* on the other, once it has heard */
    bool happened;
} stall;

static bool hears_of_stall(void) {
    int arrived = 0;
    MPI_Iprobe(1 - world.rank, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
    return arrived;
}

int MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    const int result = PMPI_Test(request, flag, status);
    if (stall.health == NULL) {
        return result;
    }
    if (*flag && request != &stall.health->listening && --stall.waits_left == 0) {
        stall.health->loss = (hsp_notice){.status = HSP_ERROR_SYSTEM, .message = "it has stalled"};
        stall.happened = true;
        MPI_Send(NULL, 0, MPI_INT, 1 - world.rank, 0, MPI_COMM_WORLD);
    }
    if (!*flag && hears_of_stall() && --stall.polls_left <= 0) {
        stall.health->timeout = 1e-12;
        stall.health->busy_ranks = 0; /* a stall inside long work is not noticed */
    }
    return result;
}

/* The call in which the time limit passes must itself fail. */
static hsp_status checked(hsp_status status) {
    assert_true(status != HSP_OK || stall.health->loss.status == HSP_OK || stall.happened);
    return status;
}

#define STEP(call) HSP_TRY(checked(call))

typedef struct handles {
    hsp_context *context;
    hsp_rows *rows;
    hsp_rows *loaded;
    hsp_matrix *matrix;
    hsp_solver *solver;
} handles;

static hsp_status solve_on_boxes(handles *h) {
    static double b[ROWS] = {1};
    static double x[ROWS];
    static double values[5 * ROWS] = {1};
    const char *report;
    STEP(hsp_rows_load(h->context, "poisson2d:12", &h->rows));
    STEP(hsp_rows_partition(h->rows, "partitioner=box"));
    STEP(hsp_rows_to_partition(h->rows, HSP_AXIS_ROWS, 1, b, x));
    STEP(hsp_matrix_create(h->rows, NULL, &h->matrix));
    STEP(hsp_solver_create(h->matrix, "precond=chebyshev rtol=0.5", &h->solver));
    STEP(hsp_solve(h->solver, b, x));
    STEP(hsp_matrix_report(h->matrix, &report));
    STEP(hsp_matrix_set_values(h->matrix, values));
    STEP(hsp_solver_set_preconditioner(h->solver, NULL, NULL, HSP_ON_HOST));
    STEP(hsp_solver_set_monitor(h->solver, NULL, NULL));
    return HSP_OK;
}

static hsp_status write_read_and_partition(handles *h) {
    const char *path = text("%s/stalled.mtx", world.scratch);
    STEP(hsp_rows_load(h->context, "cloud-shuffled:4", &h->rows));
    STEP(hsp_rows_write(h->rows, path));
    STEP(hsp_rows_load(h->context, path, &h->loaded));
    STEP(hsp_rows_partition(h->loaded, NULL));
    return HSP_OK;
}

/* Returns whether the wait after which the victim was to stall was reached. */
static bool live_with_stall(hsp_status (*life)(handles *), int victim, int waits) {
    handles h = {0};
    assert_ok(hsp_context_create(MPI_COMM_WORLD, text("%s timeout=0", world.options), &h.context));
    stall.health = h.context->team.health;
    stall.waits_left = world.rank == victim ? waits : -1;
    stall.polls_left = POLLS_TO_DRAIN;
    stall.happened = false;
    const hsp_status lived = life(&h);
    if (lived != HSP_OK) {
        assert_fails(lived, HSP_ERROR_SYSTEM, "has stalled");
    }
    stall.waits_left = -1;
    const hsp_status later = hsp_context_wait(h.context);
    stall.health = NULL;
    MPI_Bcast(&stall.happened, 1, MPI_C_BOOL, victim, MPI_COMM_WORLD);
    if (stall.happened && world.rank != victim) {
        MPI_Recv(NULL, 0, MPI_INT, victim, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    assert_int_equal(later, stall.happened ? HSP_ERROR_SYSTEM : HSP_OK);
    hsp_solver_destroy(h.solver);
    hsp_matrix_destroy(h.matrix);
    hsp_rows_destroy(h.rows);
    hsp_rows_destroy(h.loaded);
    hsp_context_destroy(h.context);
    return stall.happened;
}

static void stall_everywhere(hsp_status (*life)(handles *)) {
    for (int victim = 0; victim < 2; victim++) {
        int waits = 1;
        while (live_with_stall(life, victim, waits)) {
            waits++;
        }
        assert_true(waits > 50);
    }
}

TEST(a_rank_may_stall_anywhere_in_set_up_or_a_solve) {
    stall_everywhere(solve_on_boxes);
}

TEST(a_rank_may_stall_anywhere_in_files_or_partitioning) {
    stall_everywhere(write_read_and_partition);
}

TEST(a_failure_that_nobody_came_to_hear_of_is_kept) {
    hsp_context *context;
    hsp_rows *rows;
    assert_ok(hsp_context_create(MPI_COMM_WORLD, "device=cpu", &context));
    meet_before_fault();
    context->team.health->timeout = 0.01;
    if (world.rank == 0) {
        assert_fails(hsp_agree(&context->team, hsp_fail(HSP_ERROR_MEMORY, "no room")),
                     HSP_ERROR_SYSTEM, "had already failed: no room");
        assert_fails(hsp_rows_load(context, "poisson2d:4", &rows), HSP_ERROR_SYSTEM, "no room");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    hsp_team_lose(&context->team, HSP_ERROR_SYSTEM);
    hsp_context_destroy(context);
}

TEST_MAIN(cmocka_unit_test(a_rank_may_stall_anywhere_in_set_up_or_a_solve),
          cmocka_unit_test(a_rank_may_stall_anywhere_in_files_or_partitioning),
          cmocka_unit_test(a_failure_that_nobody_came_to_hear_of_is_kept))
