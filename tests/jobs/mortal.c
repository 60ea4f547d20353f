/* Linked into the command, where FATE says what befalls the last rank:
 *
 *     killed, stopped                  as it begins a product, or after an iteration of a solve
 *     stopped-loading, stopped-loaded  before or after loading
 *     late                             its first large message is held up by 3 s
 *     sluggish                         each piece of a file is held up a little */
#include <halosparse.h>

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

hsp_status __real_hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y);
hsp_status __real_hsp_solve_many(hsp_solver *solver, hsp_layout layout, int k, const void *b,
                                 int64_t ldb, void *x, int64_t ldx);
hsp_status __real_hsp_rows_load_with_room(hsp_context *context, const char *source, hsp_room room,
                                          hsp_rows **rows);

static bool is_last_rank(void) {
    int rank;
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    return rank == ranks - 1;
}

static bool fate_is(const char *name) {
    const char *fate = getenv("FATE");
    return fate != NULL && strcmp(fate, name) == 0 && is_last_rank();
}

static void stop_if(const char *fate) {
    if (fate_is(fate)) {
        raise(SIGSTOP);
    }
}

static void strike(void) {
    stop_if("stopped");
    if (fate_is("killed")) {
        raise(SIGKILL);
    }
}

static void strike_in_solve(void *user, int column, int64_t iteration, double norm) {
    (void)user;
    (void)column;
    (void)norm;
    if (iteration > 0) {
        strike();
    }
}

hsp_status __wrap_hsp_rows_load_with_room(hsp_context *context, const char *source, hsp_room room,
                                          hsp_rows **rows) {
    stop_if("stopped-loading");
    const hsp_status status = __real_hsp_rows_load_with_room(context, source, room, rows);
    stop_if("stopped-loaded");
    return status;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    static int large_messages;
    if (fate_is("late") && count > 2000 && large_messages++ == 0) {
        sleep(3);
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
               MPI_Request *request) {
    if (fate_is("sluggish")) {
        usleep(20000);
    }
    return PMPI_Issend(buf, count, datatype, dest, tag, comm, request);
}

hsp_status __wrap_hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y) {
    strike();
    return __real_hsp_spmv(matrix, alpha, x, beta, y);
}

hsp_status __wrap_hsp_solve_many(hsp_solver *solver, hsp_layout layout, int k, const void *b,
                                 int64_t ldb, void *x, int64_t ldx) {
    hsp_solver_set_monitor(solver, strike_in_solve, NULL);
    return __real_hsp_solve_many(solver, layout, k, b, ldb, x, ldx);
}
