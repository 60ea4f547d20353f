/* What METIS and PT-Scotch have in common: guards before the call, and checks after it. */
#include "partition/graph.h"
#include "partition/lookup.h"

#include <inttypes.h>
#include <stdio.h>

/* With fewer, the libraries leave parts empty, and METIS complains on standard output. */
enum {
    FEWEST_NODES_PER_PART = 4
};

static hsp_status check_size(const hsp_partition_task *task, const hsp_graph_library *library,
                             int64_t edges) {
    const int64_t count = HSP_MAX(edges, hsp_graph_vertices(task));
    if (count > library->largest_index) {
        return hsp_fail(HSP_ERROR_DECLINED,
                        "this %s counts up to %" PRId64 ", and the graph needs %" PRId64
                        "; use a build of it with 64-bit integers, or block",
                        library->name, library->largest_index, count);
    }
    return HSP_OK;
}

static hsp_status cut_and_check(const hsp_partition_task *task, const hsp_graph_library *library,
                                hsp_graph *graph) {
    if (!library->serial || task->team->rank == 0) {
        HSP_TRY(library->cut(task->team, graph, task->parts));
    }
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        if (graph->parts[vertex] < 0 || graph->parts[vertex] >= task->parts) {
            return hsp_fail(HSP_ERROR_SYSTEM, "%s returned part %" PRId64 " of %d", library->name,
                            graph->parts[vertex], task->parts);
        }
    }
    return HSP_OK;
}

static hsp_status split(const hsp_partition_task *task, const hsp_graph_library *library,
                        hsp_graph *graph, hsp_partition *partition) {
    HSP_TRY(check_size(task, library, hsp_graph_fewest_edges(task)));
    HSP_TRY(hsp_build_graph(task, library->serial, graph));
    const int64_t edges =
        hsp_team_sum(task->team, graph->neighbours.offsets[graph->neighbours.count]);
    HSP_TRY(check_size(task, library, edges));
    if (edges == 0) {
        return hsp_split_into_blocks(task, partition);
    }
    HSP_TRY(hsp_agree(task->team, cut_and_check(task, library, graph)));

    snprintf(partition->reason, HSP_REASON_SIZE,
             "%s on a graph of %" PRId64 " vertices and %" PRId64 " edges", library->name,
             hsp_graph_vertices(task), edges / 2);
    for (int64_t row = 0; row < task->slab->rows; row++) {
        partition->row_parts[row] = (task->slab->first_row + row) / task->node_size;
    }
    return hsp_look_up_all(task->team, graph->starts, graph->parts, partition->row_parts,
                           task->slab->rows);
}

hsp_status hsp_split_graph(const hsp_partition_task *task, const hsp_graph_library *library,
                           hsp_partition *partition) {
    const int64_t nodes = task->slab->global_rows / task->node_size;
    if (task->parts == 1 || nodes / task->parts < FEWEST_NODES_PER_PART) {
        HSP_TRY(hsp_split_into_blocks(task, partition));
        snprintf(partition->reason, HSP_REASON_SIZE, "%s, so %s is not needed",
                 task->parts == 1 ? "there is one part" : "a part has very few rows",
                 library->name);
        return HSP_OK;
    }
    hsp_graph graph = {0};
    const hsp_status status = split(task, library, &graph, partition);
    hsp_arena_release(&graph.arena);
    return status;
}
