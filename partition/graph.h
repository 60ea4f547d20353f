/* The graph of a matrix, as METIS and PT-Scotch want it: symmetric, with no loops and with weights
 * whose sum fits 32 bits. The vertices of a square matrix are its nodes, joined as in A + A^T.
 * Those of a rectangular one are its rows and then its columns, which weigh nothing. */
#ifndef HSP_PARTITION_GRAPH_H
#define HSP_PARTITION_GRAPH_H

#include "partition/lists.h"
#include "partition/partitioner.h"

/* This rank's vertices. */
typedef struct hsp_adjacency {
    hsp_arena arena;
    int64_t *starts; /* of the ranks' vertices */
    hsp_lists neighbours;
    int64_t *weights;
    int64_t *parts; /* for the library to fill */
} hsp_adjacency;

typedef struct hsp_graph_library {
    const char *name;
    bool serial;           /* rank 0 gets every vertex, and alone calls `cut` */
    int64_t largest_index; /* that its integers hold */
    /* May free the graph's neighbours and weights. */
    hsp_status (*cut)(const hsp_team *team, hsp_adjacency *graph, int parts);
} hsp_graph_library;

/* Collective, and agreed. The caller releases the graph's arena, even after a failure. */
hsp_status hsp_build_graph(const hsp_partition_task *task, bool serial, hsp_adjacency *graph);

/* Collective, and agreed. A splitter, given the library that cuts the graph. */
hsp_status hsp_split_graph(const hsp_partition_task *task, const hsp_graph_library *library,
                           hsp_partition *partition);

/* Gives an array of the arena to a library whose integers have `size` bytes, 4 or 8. The array may
 * be freed. NULL if memory runs out. */
void *hsp_narrow(hsp_arena *arena, int64_t *wide, int64_t count, size_t size);

static inline int64_t hsp_graph_vertices(const hsp_partition_task *task) {
    return hsp_task_is_square(task) ? task->slab->global_rows / task->node_size
                                    : task->slab->global_rows + task->slab->global_columns;
}

/* Counted at both ends; up to twice as many if a square pattern is not symmetric. */
static inline int64_t hsp_graph_fewest_edges(const hsp_partition_task *task) {
    const int64_t entries = task->entries / task->node_size / task->node_size;
    return hsp_task_is_square(task) ? entries - hsp_graph_vertices(task) : 2 * entries;
}

#endif
