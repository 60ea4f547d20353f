#include "comm/launch.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static int count_gpu_sharers(MPI_Comm node, const hsp_device *device) {
    MPI_Comm same;
    int ranks;
    MPI_Comm_split(node, (int)(device->identity >> 33), 0, &same);
    MPI_Comm_size(same, &ranks);
    MPI_Comm_free(&same);
    return device->ops->gpu != NULL ? ranks : 1;
}

/* With OMP_PROC_BIND the calling thread is pinned to one core, but OpenMP remembers them all. */
static void find_crowding(const hsp_team *team, MPI_Comm node, hsp_launch_facts *facts) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node);
    const bool pinned = omp_get_proc_bind() != omp_proc_bind_false;
    int counts[] = {omp_get_max_threads(), omp_get_num_procs()};
    MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, node);
    counts[1] = pinned || CPU_COUNT(&cores) == 0 ? counts[1] : CPU_COUNT(&cores);

    struct {
        double load;
        int rank;
    } worst = {(double)counts[0] / counts[1], team->rank};
    HSP_AWAIT(team, MPI_Iallreduce, MPI_IN_PLACE, &worst, 1, MPI_DOUBLE_INT, MPI_MAXLOC);
    HSP_AWAIT(team, MPI_Ibcast, counts, 2, MPI_INT, worst.rank);
    facts->crowded_threads = worst.load > 1 ? counts[0] : 0;
    facts->crowded_cores = counts[1];
}

static int count_lone_tasks(void) {
    const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
    int world;
    MPI_Comm_size(MPI_COMM_WORLD, &world);
    const long count = tasks != NULL && world == 1 ? strtol(tasks, NULL, 10) : 0;
    return count > 1 ? (int)count : 0;
}

hsp_launch_facts hsp_inspect_launch(const hsp_team *team, MPI_Comm node, const hsp_device *device) {
    hsp_launch_facts facts = {
        .gpu_sharers = (int)hsp_team_max(team, count_gpu_sharers(node, device)),
        .lone_tasks = count_lone_tasks(),
    };
    find_crowding(team, node, &facts);
    return facts;
}

void hsp_add_warnings(const hsp_launch_facts *facts, cJSON *report) {
    cJSON *warnings = cJSON_AddArrayToObject(report, "warnings");
    char text[256];
    if (warnings != NULL && facts->gpu_sharers > 1) {
        snprintf(text, sizeof text,
                 "%d ranks share one GPU, so timings say nothing about scaling; start one rank per "
                 "GPU (under Slurm, use srun with --gpus-per-node)",
                 facts->gpu_sharers);
        cJSON_AddItemToArray(warnings, cJSON_CreateString(text));
    }
    if (warnings != NULL && facts->crowded_threads > 0) {
        snprintf(
            text, sizeof text,
            "%d threads share %d cores on one node; start fewer ranks, or lower OMP_NUM_THREADS",
            facts->crowded_threads, facts->crowded_cores);
        cJSON_AddItemToArray(warnings, cJSON_CreateString(text));
    }
    if (warnings != NULL && facts->lone_tasks > 0) {
        snprintf(text, sizeof text,
                 "Slurm started %d tasks, but MPI made each a one-rank job of its own; use srun "
                 "--mpi=pmix",
                 facts->lone_tasks);
        cJSON_AddItemToArray(warnings, cJSON_CreateString(text));
    }
}
