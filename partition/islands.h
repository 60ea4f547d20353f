/* An island is a connected component of the graph that is far lighter than a part: an empty row, a
 * row with only its diagonal, or a few rows that use only each other. The rest is the core.
 *
 * Islands cost no halo wherever they go, and METIS takes time quadratic in their number. So only
 * the core goes to the library, and the islands then fill the room that it has left in the parts.
 * A rank sees only its own vertices, so a component that spans ranks counts as core.
 *
 * Both functions are collective, and agreed. Their arrays lie in the graph's arena. */
#ifndef HSP_PARTITION_ISLANDS_H
#define HSP_PARTITION_ISLANDS_H

#include "partition/graph.h"

typedef struct hsp_islands {
    int64_t total_weight; /* of the whole graph, on all ranks */
    int64_t core_weight;

    /* Of the whole graph. All are NULL if no rank has an island. */
    int64_t *starts;
    int64_t *leaders; /* by local vertex: the first one of its island, or -1 in the core */
    int64_t *weights; /* by local vertex: in the core its own, and for a leader its island's */
} hsp_islands;

/* Leaves the core in the graph, with its vertices renumbered in their order. */
hsp_status hsp_remove_islands(const hsp_partition_task *task, hsp_adjacency *graph,
                              hsp_islands *islands);

/* Given the parts of the core, makes the graph's starts and parts those of the whole graph. */
hsp_status hsp_place_islands(const hsp_partition_task *task, const hsp_islands *islands,
                             hsp_adjacency *graph);

#endif
