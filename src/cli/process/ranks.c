#include "cli/process/ranks.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

enum {
    GRACE_SECONDS = 5
};

static double timeout;

void ranks_set_timeout(double seconds) {
    timeout = seconds;
}

static int own_rank(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

/* Some rank may never come. Only an abort then ends the job. */
static void abort_job(void) {
    failure_print();
    MPI_Abort(MPI_COMM_WORLD, 3);
}

static void wait_or_abort(MPI_Request *request, double limit) {
    const double start = MPI_Wtime();
    for (int done = 0; !done;) {
        const double waited = MPI_Wtime() - start;
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (!done && limit > 0 && waited > limit) {
            if (*failure_message() == '\0') {
                failure_set("rank %d waited %g s for another rank, which has stalled or died; if "
                            "it is only slow, raise --timeout",
                            own_rank(), limit);
            }
            abort_job();
        }
    }
}

hsp_status agree(hsp_status status) {
    failure_note(status);
    /* Higher ranks wait longer, so that the first to abort is mostly the only one to speak. */
    const double grace = GRACE_SECONDS + log2(own_rank() + 1);
    const double limit = status == HSP_ERROR_SYSTEM ? grace : timeout;
    int first[2] = {status == HSP_OK ? INT_MAX : own_rank(), (int)status};
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD, &request);
    wait_or_abort(&request, limit);
    if (first[1] != HSP_OK) {
        char message[FAILURE_SIZE] = "";
        snprintf(message, sizeof message, "%s", failure_message());
        MPI_Ibcast(message, sizeof message, MPI_CHAR, first[0], MPI_COMM_WORLD, &request);
        wait_or_abort(&request, limit);
        failure_set("%s", message);
    }
    return (hsp_status)first[1];
}

static void reduce(double *values, int count, MPI_Op op) {
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, op, MPI_COMM_WORLD, &request);
    wait_or_abort(&request, timeout);
}

double largest_of_ranks(double value) {
    reduce(&value, 1, MPI_MAX);
    return value;
}

void largest_each_of_ranks(double *values, int count) {
    reduce(values, count, MPI_MAX);
}

double sum_of_ranks(double value) {
    reduce(&value, 1, MPI_SUM);
    return value;
}

void ranks_meet(void) {
    largest_of_ranks(0);
}

void ranks_gather(const void *mine, int bytes, void *all) {
    MPI_Request request;
    MPI_Igather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, 0, MPI_COMM_WORLD, &request);
    wait_or_abort(&request, timeout);
}
