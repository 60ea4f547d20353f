/* Starts and ends MPI for a program that does not. */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static pid_t starter;

bool hsp_python_mpi_has_ended(void) {
    int ended;
    MPI_Finalized(&ended);
    return ended;
}

/* It runs after the interpreter has ended, so Python's own exit handlers may still use MPI. */
static void end_mpi(void) {
    if (getpid() == starter && !hsp_python_mpi_has_ended()) {
        MPI_Finalize();
    }
}

bool hsp_python_mpi_has_started(void) {
    int started;
    MPI_Initialized(&started);
    return started;
}

/* Solvers on different threads call MPI at the same time. */
void hsp_python_start_mpi(void) {
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    starter = getpid();
    atexit(end_mpi);
}

MPI_Fint hsp_python_comm_self(void) {
    return MPI_Comm_c2f(MPI_COMM_SELF);
}
