#include "cli/failure.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    GRACE_SECONDS = 5
};

static char message[2048];

void failure_set(const char *format, ...) {
    char text[sizeof message] = "";
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    memcpy(message, text, sizeof message);
}

void failure_note(hsp_status status) {
    if (status != HSP_OK && message[0] == '\0') {
        failure_set("%s", hsp_last_error());
    }
}

const char *failure_message(void) {
    return message;
}

void failure_clear(void) {
    message[0] = '\0';
}

/* After a failure of the machine, some rank may never come. Only an abort then ends the job. */
static void wait_or_abort(MPI_Request *request) {
    const double start = MPI_Wtime();
    int done = 0;
    while (!done) {
        if (MPI_Wtime() - start > GRACE_SECONDS) {
            fprintf(stderr, "halosparse: %s\n", message);
            MPI_Abort(MPI_COMM_WORLD, 3);
        }
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
    }
}

hsp_status agree(hsp_status status) {
    failure_note(status);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int first[2] = {status == HSP_OK ? INT_MAX : rank, (int)status};
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, first, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD, &request);
    if (status == HSP_ERROR_SYSTEM) {
        wait_or_abort(&request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (first[1] != HSP_OK) {
        MPI_Bcast(message, sizeof message, MPI_CHAR, first[0], MPI_COMM_WORLD);
    }
    return (hsp_status)first[1];
}
