/* What METIS and PT-Scotch have in common: guards before the call, and checks after it. */
#include "partition/islands.h"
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
                                hsp_adjacency *graph, int parts) {
    const hsp_team *team = task->team;
    if (!library->serial) {
        HSP_TRY(library->cut(team, graph, parts));
    } else if (team->rank == 0) {
        HSP_TRY(HSP_LONG_WORK(team, library->cut(team, graph, parts)));
    }
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        if (graph->parts[vertex] < 0 || graph->parts[vertex] >= parts) {
            return hsp_fail(HSP_ERROR_SYSTEM, "%s returned part %" PRId64 " of %d", library->name,
                            graph->parts[vertex], parts);
        }
    }
    return HSP_OK;
}

/* Each part gets a range of vertices, with about the same weight. */
static hsp_status cut_in_order(const hsp_team *team, hsp_adjacency *graph, int64_t total,
                               int parts) {
    int64_t own = 0;
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        own += graph->weights[vertex];
    }
    int64_t before = hsp_team_sum_before(team, own);
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        const int64_t middle = before + graph->weights[vertex] / 2;
        graph->parts[vertex] = HSP_MIN(middle * parts / HSP_MAX(total, 1), parts - 1);
        before += graph->weights[vertex];
    }
    return hsp_team_check(team, 0);
}

/* The core goes into the fewest parts that hold it, as each further one would add to the halo. */
static hsp_status cut_core(const hsp_partition_task *task, const hsp_graph_library *library,
                           const hsp_islands *islands, hsp_adjacency *graph, char *reason) {
    const hsp_team *team = task->team;
    const int parts =
        (int)hsp_divide_up(islands->core_weight * task->parts, HSP_MAX(islands->total_weight, 1));
    int64_t weighty = 0;
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        weighty += graph->weights[vertex] > 0;
    }
    if (parts <= 1 || hsp_team_sum(team, weighty) / parts < FEWEST_NODES_PER_PART) {
        snprintf(reason, HSP_PARTITION_REASON_SIZE,
                 "few rows depend on others, so %s is not needed", library->name);
        return cut_in_order(team, graph, islands->core_weight, HSP_MAX(parts, 1));
    }
    const int64_t edges = hsp_team_sum(team, graph->neighbours.offsets[graph->neighbours.count]);
    HSP_TRY(check_size(task, library, edges));
    if (edges == 0) {
        snprintf(reason, HSP_PARTITION_REASON_SIZE,
                 "no row depends on another, so %s is not needed", library->name);
        return cut_in_order(team, graph, islands->core_weight, parts);
    }
    snprintf(reason, HSP_PARTITION_REASON_SIZE,
             "%s on a graph of %" PRId64 " vertices and %" PRId64 " edges", library->name,
             graph->starts[team->size], edges / 2);
    return hsp_agree(team, cut_and_check(task, library, graph, parts));
}

static hsp_status split(const hsp_partition_task *task, const hsp_graph_library *library,
                        hsp_adjacency *graph, hsp_partition *partition) {
    hsp_islands islands;
    HSP_TRY(check_size(task, library, hsp_graph_fewest_edges(task)));
    HSP_TRY(hsp_build_graph(task, library->serial, graph));
    HSP_TRY(hsp_remove_islands(task, graph, &islands));
    HSP_TRY(cut_core(task, library, &islands, graph, partition->reason));
    HSP_TRY(hsp_place_islands(task, &islands, graph));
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
        snprintf(partition->reason, HSP_PARTITION_REASON_SIZE, "%s, so %s is not needed",
                 task->parts == 1 ? "there is one part" : "a part has very few rows",
                 library->name);
        return HSP_OK;
    }
    hsp_adjacency graph = {0};
    const hsp_status status = split(task, library, &graph, partition);
    hsp_arena_release(&graph.arena);
    return status;
}
