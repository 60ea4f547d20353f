#include "comm/placement.h"

#include "base/arithmetic.h"

#include <stdlib.h>

hsp_gpu_choice hsp_choose_gpu(hsp_gpu_facts facts) {
    const int dealt = facts.place.rank % facts.visible;
    const int ordinal = facts.asked != HSP_AUTO ? facts.asked
                        : facts.current >= 0    ? facts.current
                                                : dealt;
    /* Only the deal can be foreseen. A mask of one GPU is mostly each rank's own. */
    const bool foreseen =
        facts.visible == 1 ? !facts.masked : facts.asked == HSP_AUTO && facts.current < 0;
    const int sharers = (int)hsp_divide_up(facts.place.ranks - dealt, facts.visible);
    return (hsp_gpu_choice){ordinal, foreseen ? HSP_MAX(sharers, 1) : 1};
}

static int read_variable(const char *name) {
    const char *text = getenv(name);
    const long value = text != NULL ? strtol(text, NULL, 10) : -1;
    return value >= 0 && value <= INT32_MAX ? (int)value : -1;
}

/* Slurm comes last: under mpirun its variables are those of the batch script. */
static const struct {
    const char *rank;
    const char *ranks;
} launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"}, /* MPICH and Intel MPI */
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"},
    {"PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {"FLUX_TASK_LOCAL_ID", ""},
    {"SLURM_LOCALID", "SLURM_NTASKS_PER_NODE"},
};

hsp_node_place hsp_find_node_place(const hsp_team *team, MPI_Comm node) {
    hsp_node_place place = {0};
    int job_ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &job_ranks);
    if (team->size >= job_ranks) {
        MPI_Comm_rank(node, &place.rank);
        MPI_Comm_size(node, &place.ranks);
        return place;
    }
    for (int i = 0; i < HSP_COUNT(launchers); i++) {
        if (read_variable(launchers[i].rank) >= 0) {
            const int ranks = read_variable(launchers[i].ranks);
            return (hsp_node_place){read_variable(launchers[i].rank), HSP_MAX(ranks, 0)};
        }
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &place.rank); /* as if the nodes were filled one by one */
    return place;
}
