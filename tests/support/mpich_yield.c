/* Makes an MPICH rank give up its core while it waits, as Open MPI's mpi_yield_when_idle does.
 *
 * MPICH has no such setting. With more ranks than cores, each message then costs a time slice. But
 * Debian's MPICH polls the library UCX in every wait, and this function takes the place of that
 * poll. An MPICH without UCX never calls it. */
#include <dlfcn.h>
#include <sched.h>
#include <string.h>

__attribute__((visibility("default"))) unsigned ucp_worker_progress(void *worker) {
    static unsigned (*poll_ucx)(void *);
    if (poll_ucx == NULL) {
        const void *address = dlsym(RTLD_NEXT, "ucp_worker_progress");
        memcpy(&poll_ucx, &address, sizeof address);
    }
    const unsigned events = poll_ucx(worker);
    if (events == 0) {
        sched_yield();
    }
    return events;
}
