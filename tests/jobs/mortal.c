/* Linked into the command. With FATE=killed or FATE=stopped, the last rank meets that fate at its
 * first message in a product, or at its tenth in a solve. */
#include <halosparse.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>

hsp_status __real_hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y);
hsp_status __real_hsp_solve_many(hsp_solver *solver, hsp_layout layout, int k, const void *b,
                                 int64_t ldb, void *x, int64_t ldx);

static int messages_left = -1;

static void start_countdown(int messages) {
    int rank;
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    messages_left = rank == ranks - 1 ? messages : -1;
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request) {
    const char *fate = getenv("FATE");
    if (messages_left > 0 && --messages_left == 0 && fate != NULL) {
        raise(strcmp(fate, "killed") == 0 ? SIGKILL : SIGSTOP);
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

hsp_status __wrap_hsp_spmv(hsp_matrix *matrix, double alpha, const void *x, double beta, void *y) {
    start_countdown(1);
    return __real_hsp_spmv(matrix, alpha, x, beta, y);
}

hsp_status __wrap_hsp_solve_many(hsp_solver *solver, hsp_layout layout, int k, const void *b,
                                 int64_t ldb, void *x, int64_t ldx) {
    start_countdown(10);
    return __real_hsp_solve_many(solver, layout, k, b, ldb, x, ldx);
}
