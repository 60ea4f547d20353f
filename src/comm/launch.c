#include "comm/launch.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

static int count_gpu_sharers(const hsp_team *team, MPI_Comm node, const hsp_device *device) {
    MPI_Comm same = MPI_COMM_NULL;
    int ranks = 1;
    if (device->ops->gpu != NULL &&
        HSP_MPI(team, MPI_Comm_split(node, (int)(device->identity >> 33), 0, &same)) == HSP_OK) {
        MPI_Comm_size(same, &ranks);
        MPI_Comm_free(&same);
    }
    return ranks;
}

/* With OMP_PROC_BIND the calling thread is pinned to one core, but OpenMP remembers them all. */
static void find_crowding(const hsp_team *team, MPI_Comm node, hsp_launch_facts *facts) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    HSP_MPI(team, MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, node));
    const bool pinned = omp_get_proc_bind() != omp_proc_bind_false;
    int counts[] = {omp_get_max_threads(), omp_get_num_procs()};
    HSP_MPI(team, MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, node));
    counts[1] = pinned || CPU_COUNT(&cores) == 0 ? counts[1] : CPU_COUNT(&cores);

    struct {
        double load;
        int rank;
    } worst = {(double)counts[0] / counts[1], team->rank};
    hsp_team_reduce(team, &worst, 1, MPI_DOUBLE_INT, MPI_MAXLOC);
    hsp_team_broadcast(team, counts, sizeof counts, worst.rank);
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

hsp_status hsp_inspect_launch(const hsp_team *team, MPI_Comm node, const hsp_device *device,
                              hsp_launch_facts *facts) {
    int job_ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &job_ranks);
    facts->gpu_sharers = (int)hsp_team_max(team, count_gpu_sharers(team, node, device));
    facts->job_gpu_sharers =
        (int)hsp_team_max(team, team->size < job_ranks ? facts->job_gpu_sharers : 1);
    facts->lone_tasks = count_lone_tasks();
    find_crowding(team, node, facts);
    return hsp_team_check(team, 0);
}

void hsp_add_warnings(const hsp_launch_facts *facts, cJSON *report) {
    cJSON *warnings = cJSON_AddArrayToObject(report, "warnings");
    char text[256];
    if (warnings != NULL && hsp_gpu_sharers(facts) > 1) {
        snprintf(text, sizeof text,
                 "%d ranks share one GPU, so timings say nothing about scaling; start one rank per "
                 "GPU (under Slurm, use srun with --gpus-per-node)",
                 hsp_gpu_sharers(facts));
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
