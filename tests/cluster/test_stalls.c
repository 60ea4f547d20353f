/* Wherever one rank stalls, the other's call ends with a message. */
#include "comm/context.h"
#include "support/harness.h"

enum {
    POLLS_TO_DRAIN = 100,
    ROWS = 144
};

/* A rank stalls by acting as if its team were lost, so it posts nothing more. It tells the other,
 * whose time limit then passes at once: no outcome depends on a clock. */
static struct {
    hsp_patience *patience;
    int waits_left; /* on the rank that is to stall */
    int polls_left; /* on the other, once it has heard */
    bool happened;
} stall;

static bool hears_of_stall(void) {
    int arrived = 0;
    MPI_Iprobe(1 - world.rank, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
    return arrived;
}

int MPI_Testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses) {
    const int result = PMPI_Testall(count, requests, flag, statuses);
    if (stall.patience != NULL && *flag && --stall.waits_left == 0) {
        stall.patience->lost = stall.happened = true;
        MPI_Send(NULL, 0, MPI_INT, 1 - world.rank, 0, MPI_COMM_WORLD);
    }
    if (stall.patience != NULL && !*flag && hears_of_stall() && --stall.polls_left == 0) {
        stall.patience->seconds = 1e-12;
    }
    return result;
}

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
    HSP_TRY(hsp_rows_load(h->context, "poisson2d:12", &h->rows));
    HSP_TRY(hsp_rows_partition(h->rows, "partitioner=box"));
    HSP_TRY(hsp_rows_to_partition(h->rows, HSP_AXIS_ROWS, 1, b, x));
    HSP_TRY(hsp_matrix_create(h->rows, NULL, &h->matrix));
    HSP_TRY(hsp_solver_create(h->matrix, "precond=chebyshev rtol=0.5", &h->solver));
    HSP_TRY(hsp_solve(h->solver, b, x));
    HSP_TRY(hsp_matrix_set_values(h->matrix, values));
    return hsp_matrix_report(h->matrix, &report);
}

static hsp_status write_read_and_partition(handles *h) {
    const char *path = text("%s/stalled.mtx", world.scratch);
    HSP_TRY(hsp_rows_load(h->context, "cloud-shuffled:4", &h->rows));
    HSP_TRY(hsp_rows_write(h->rows, path));
    HSP_TRY(hsp_rows_load(h->context, path, &h->loaded));
    return hsp_rows_partition(h->loaded, NULL);
}

/* Returns whether the wait after which the victim was to stall was reached. */
static bool live_with_stall(hsp_status (*life)(handles *), int victim, int waits) {
    handles h = {0};
    assert_ok(hsp_context_create(MPI_COMM_WORLD, "device=cpu timeout=0", &h.context));
    stall.patience = &h.context->patience;
    stall.waits_left = world.rank == victim ? waits : -1;
    stall.polls_left = POLLS_TO_DRAIN;
    stall.happened = false;
    const hsp_status lived = life(&h);
    if (stall.patience->lost) {
        assert_fails(lived, lived == HSP_OK ? HSP_OK : HSP_ERROR_SYSTEM,
                     lived ? "has stalled" : "");
    } else {
        assert_ok(lived);
    }
    stall.waits_left = -1;
    const hsp_status later = hsp_context_wait(h.context);
    stall.patience = NULL;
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

TEST_MAIN(cmocka_unit_test(a_rank_may_stall_anywhere_in_set_up_or_a_solve),
          cmocka_unit_test(a_rank_may_stall_anywhere_in_files_or_partitioning))
