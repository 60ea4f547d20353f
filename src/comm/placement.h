/* Which GPU a rank takes. */
#ifndef HSP_COMM_PLACEMENT_H
#define HSP_COMM_PLACEMENT_H

#include "comm/team.h"

/* A rank's place on its node, among all ranks of the job. */
typedef struct hsp_node_place {
    int rank;
    int ranks; /* 0 if unknown */
} hsp_node_place;

typedef struct hsp_gpu_facts {
    int visible; /* the GPUs that this process sees; at least 1 */
    int asked;   /* the `gpu` option, or HSP_AUTO */
    int current; /* the one that the calling thread has chosen, or -1 */
    bool masked; /* CUDA_VISIBLE_DEVICES is set, so the other ranks may see other GPUs */
    hsp_node_place place;
} hsp_gpu_facts;

typedef struct hsp_gpu_choice {
    int ordinal;
    int sharers; /* the ranks of the job that are known to take it, this one included */
} hsp_gpu_choice;

/* The GPU that was asked for, or else the caller's, or else the node's GPUs dealt in turn. */
hsp_gpu_choice hsp_choose_gpu(hsp_gpu_facts facts);

/* `node` holds the team's ranks on this node. A team that is not the whole job cannot ask MPI about
 * the others, since they take no part in the call, and so believes the launcher. */
hsp_node_place hsp_find_node_place(const hsp_team *team, MPI_Comm node);

#endif
