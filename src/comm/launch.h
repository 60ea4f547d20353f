/* What is wrong with the way the ranks were started. */
#ifndef HSP_COMM_LAUNCH_H
#define HSP_COMM_LAUNCH_H

#include "comm/team.h"
#include "device/device.h"

/* Equal on all ranks. */
typedef struct hsp_launch_facts {
    int gpu_sharers;     /* the most ranks of the team on one GPU */
    int job_gpu_sharers; /* the same for the whole job, as far as the choice of GPU foresees it */
    int crowded_threads; /* on the node that has the most per core, if that is over 1 */
    int crowded_cores;
    int lone_tasks; /* of a Slurm step in which MPI made each task a job of its own */
} hsp_launch_facts;

/* Collective over the team, of which `node` is this rank's part. Completes the facts, of which
 * job_gpu_sharers is this rank's so far. */
hsp_status hsp_inspect_launch(const hsp_team *team, MPI_Comm node, const hsp_device *device,
                              hsp_launch_facts *facts);

static inline int hsp_gpu_sharers(const hsp_launch_facts *facts) {
    return facts->gpu_sharers > facts->job_gpu_sharers ? facts->gpu_sharers
                                                       : facts->job_gpu_sharers;
}

void hsp_add_warnings(const hsp_launch_facts *facts, cJSON *report);

#endif
