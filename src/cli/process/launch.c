#include "cli/process/launch.h"

#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The rank that a launcher announced, or -1. */
static long announced_rank(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID", "ALPS_APP_PE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (value != NULL) {
            return strtol(value, NULL, 10);
        }
    }
    return -1;
}

bool launched_first(void) {
    return announced_rank() <= 0;
}

/* The first two numbers in a file, or 0 in their place. */
static void read_numbers(const char *path, double numbers[2]) {
    char line[64] = "";
    FILE *file = fopen(path, "r");
    if (file != NULL) {
        line[fread(line, 1, sizeof line - 1, file)] = '\0';
        fclose(file);
    }
    char *rest;
    numbers[0] = strtod(line, &rest);
    numbers[1] = strtod(rest, NULL);
}

/* A container may show many cores and grant the time of a few. */
static double core_quota(void) {
    double limit[2];
    read_numbers("/sys/fs/cgroup/cpu.max", limit);
    if (limit[0] <= 0) {
        double period[2];
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", limit);
        read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period);
        limit[1] = period[0];
    }
    return limit[0] > 0 && limit[1] > 0 ? limit[0] / limit[1] : INFINITY;
}

/* Whether Open MPI has started more ranks on this node than there are cores. A rank that spins
 * while it waits then takes the core from the rank that it waits for, which makes a sum several
 * hundred times slower. The cores counted are the launcher's, since this rank may be bound to
 * one. */
static bool ranks_outnumber_cores(void) {
    const char *ranks = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    cpu_set_t cores;
    return ranks != NULL && sched_getaffinity(getppid(), sizeof cores, &cores) == 0 &&
           strtod(ranks, NULL) > fmin(CPU_COUNT(&cores), core_quota());
}

/* Sets mine[core] to 1 for each core that this rank may use. Under OMP_PROC_BIND the calling thread
 * is already bound to one OpenMP place, so the cores of all places are added to its own. */
static void mark_my_cores(int *mine) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    int members[CPU_SETSIZE];
    for (int place = 0; place < omp_get_num_places(); place++) {
        const int count = omp_get_place_num_procs(place);
        if (count <= CPU_SETSIZE) {
            omp_get_place_proc_ids(place, members);
            for (int i = 0; i < count; i++) {
                CPU_SET(members[i], &cores);
            }
        }
    }
    for (int core = 0; core < CPU_SETSIZE; core++) {
        mine[core] = CPU_ISSET(core, &cores) != 0;
    }
}

/* Collective. Each core is divided evenly among the ranks that may run on it. */
static int share_of_cores(void) {
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int ranks;
    MPI_Comm_size(node, &ranks);
    int mine[CPU_SETSIZE];
    int users[CPU_SETSIZE];
    mark_my_cores(mine);
    MPI_Allreduce(mine, users, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
    MPI_Comm_free(&node);

    double share = 0;
    for (int core = 0; core < CPU_SETSIZE; core++) {
        share += mine[core] ? 1.0 / users[core] : 0;
    }
    return (int)fmax(1, fmin(share, core_quota() / ranks) + 1e-6);
}

void launch(void) {
    if (announced_rank() < 0) {
        /* Alone, Open MPI need neither start a daemon nor search for networks. With no daemon, all
         * lone runs would share one session folder, and remove it under each other's feet. */
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
        setenv("OMPI_MCA_pml", "ob1", 0);
    }
    if (ranks_outnumber_cores()) {
        setenv("OMPI_MCA_mpi_yield_when_idle", "1", 0);
    }
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);

    const int threads = share_of_cores();
    const char *asked = getenv("OMP_NUM_THREADS");
    if (asked == NULL || *asked == '\0') {
        omp_set_num_threads(threads);
    }
}
