/* What is wrong with the way the ranks were started. */
#ifndef HSP_COMM_LAUNCH_H
#define HSP_COMM_LAUNCH_H

#include "comm/team.h"
#include "device/device.h"

/* Equal on all ranks. */
typedef struct hsp_launch_facts {
    int gpu_sharers;     /* the most ranks on one GPU */
    int crowded_threads; /* on the node that has the most per core, if that is over 1 */
    int crowded_cores;
    int lone_tasks; /* of a Slurm step in which MPI made each task a job of its own */
} hsp_launch_facts;

/* Collective over the team, of which `node` is this rank's part. */
hsp_launch_facts hsp_inspect_launch(const hsp_team *team, MPI_Comm node, const hsp_device *device);

void hsp_add_warnings(const hsp_launch_facts *facts, cJSON *report);

#endif
