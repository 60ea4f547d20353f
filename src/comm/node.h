/* A team's ranks on this rank's node, its *members*, and the memory that they share. */
#ifndef HSP_COMM_NODE_H
#define HSP_COMM_NODE_H

#include "comm/team.h"
#include "device/sharing.h"

/* An equal piece of each member's device memory, which all the others have mapped. */
typedef struct hsp_segment {
    int64_t bytes;
    void **pieces; /* by member */
    struct hsp_segment *older;
} hsp_segment;

typedef struct hsp_node {
    const hsp_team *team;
    hsp_device *device;
    hsp_arena arena;
    int members;
    int self;
    int *member_of; /* by rank of the team; negative for those on other nodes */
    hsp_segment *newest;
} hsp_node;

/* Collective, and agreed. `comm` holds the members. Close the node after a failure too. */
hsp_status hsp_node_open(hsp_node *node, const hsp_team *team, MPI_Comm comm, hsp_device *device);

/* Collective over the team, and agreed. Adds a segment of zeros, which becomes the newest. It fails
 * unless every member can reach every other. */
hsp_status hsp_node_add_segment(hsp_node *node, int64_t bytes);

/* On a GPU this waits for the other ranks, unless the team is lost. With `abandon`, this rank's own
 * pieces stay allocated for good. */
void hsp_node_close(hsp_node *node, bool abandon);

#endif
