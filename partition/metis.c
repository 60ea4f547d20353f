#include "partition/graph.h"

#include <metis.h>
#include <stdlib.h>

/* METIS aims at 1.03. */
#define TOLERATED_IMBALANCE 1.035

typedef struct metis_graph {
    idx_t vertices;
    idx_t parts;
    idx_t *offsets;
    idx_t *neighbours;
    idx_t *weights;
    idx_t *answer;
    int64_t *loads; /* by part */
} metis_graph;

/* The part of a neighbour that has room for the vertex, or -1. */
static idx_t neighbour_with_room(const metis_graph *graph, idx_t vertex, int64_t limit) {
    for (idx_t edge = graph->offsets[vertex]; edge < graph->offsets[vertex + 1]; edge++) {
        const idx_t part = graph->answer[graph->neighbours[edge]];
        if (graph->loads[part] + graph->weights[vertex] <= limit) {
            return part;
        }
    }
    return -1;
}

/* METIS loses its balance on small graphs and around hubs. Parts that are too heavy shed vertices,
 * first to their neighbours and then to any part under the mean. */
static void restore_balance(const metis_graph *graph) {
    int64_t total = 0;
    for (idx_t vertex = 0; vertex < graph->vertices; vertex++) {
        graph->loads[graph->answer[vertex]] += graph->weights[vertex];
        total += graph->weights[vertex];
    }
    const int64_t mean = hsp_divide_up(total, graph->parts);
    const int64_t limit =
        HSP_MAX(mean, (int64_t)(TOLERATED_IMBALANCE * (double)total / graph->parts));
    idx_t light = 0;
    for (int round = 0; round < 2; round++) {
        for (idx_t vertex = 0; vertex < graph->vertices; vertex++) {
            const idx_t from = graph->answer[vertex];
            const idx_t weight = graph->weights[vertex];
            if (graph->loads[from] <= limit || weight == 0) {
                continue;
            }
            while (light < graph->parts - 1 && graph->loads[light] >= mean) {
                light++;
            }
            const idx_t to = round == 0 ? neighbour_with_room(graph, vertex, limit) : light;
            if (to >= 0 && graph->loads[to] + weight < graph->loads[from]) {
                graph->loads[from] -= weight;
                graph->loads[to] += weight;
                graph->answer[vertex] = to;
            }
        }
    }
}

static hsp_status call_metis(metis_graph *graph) {
    idx_t options[METIS_NOPTIONS];
    idx_t constraints = 1;
    idx_t edge_cut;
    METIS_SetDefaultOptions(options);

    /* METIS reseeds rand(). With glibc, this lends it a generator and spares the program's. */
    int32_t generator[32];
    char *callers_generator = initstate(1, (char *)generator, sizeof generator);
    const int outcome = METIS_PartGraphKway(
        &graph->vertices, &constraints, graph->offsets, graph->neighbours, graph->weights, NULL,
        NULL, &graph->parts, NULL, NULL, options, &edge_cut, graph->answer);
    setstate(callers_generator);

    if (outcome == METIS_ERROR_MEMORY) {
        return hsp_fail(HSP_ERROR_MEMORY, "METIS ran out of host memory; ptscotch spreads the "
                                          "graph over the ranks");
    }
    return outcome == METIS_OK ? HSP_OK : hsp_fail(HSP_ERROR_SYSTEM, "METIS failed (%d)", outcome);
}

static hsp_status cut(const hsp_team *team, hsp_graph *graph, int parts) {
    (void)team;
    hsp_arena *arena = &graph->arena;
    const hsp_lists *lists = &graph->neighbours;
    metis_graph input = {.vertices = (idx_t)lists->count, .parts = parts};
    input.neighbours = hsp_narrow(arena, lists->items, lists->offsets[lists->count], sizeof(idx_t));
    input.offsets = hsp_narrow(arena, lists->offsets, lists->count + 1, sizeof(idx_t));
    input.weights = hsp_narrow(arena, graph->weights, lists->count, sizeof(idx_t));
    input.answer = HSP_ARRAY(arena, idx_t, lists->count);
    input.loads = HSP_ZEROS(arena, int64_t, parts);
    HSP_TRY(arena->status);

    HSP_TRY(call_metis(&input));
    restore_balance(&input);
    for (idx_t vertex = 0; vertex < input.vertices; vertex++) {
        graph->parts[vertex] = input.answer[vertex];
    }
    return HSP_OK;
}

hsp_status hsp_split_by_metis(const hsp_partition_task *task, hsp_partition *partition) {
    static const hsp_graph_library metis = {"METIS", true, IDX_MAX, cut};
    return hsp_split_graph(task, &metis, partition);
}
