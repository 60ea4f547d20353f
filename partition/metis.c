#include "partition/graph.h"

#include <metis.h>
#include <stdlib.h>

#define TOLERATED_IMBALANCE 1.05

typedef struct metis_graph {
    idx_t vertices;
    idx_t parts;
    idx_t *offsets;
    idx_t *neighbours;
    idx_t *weights;
    idx_t *answer;
    int64_t *loads; /* by part */
} metis_graph;

/* Replaces an array with a copy in METIS's integers. */
static idx_t *convert(hsp_arena *arena, const int64_t *wide, int64_t count) {
    idx_t *copy = HSP_ARRAY(arena, idx_t, count);
    for (int64_t i = 0; copy != NULL && i < count; i++) {
        copy[i] = (idx_t)wide[i];
    }
    hsp_arena_drop(arena, wide);
    return copy;
}

static double imbalance_of(const metis_graph *graph) {
    for (idx_t part = 0; part < graph->parts; part++) {
        graph->loads[part] = 0;
    }
    int64_t total = 0;
    int64_t most = 0;
    for (idx_t vertex = 0; vertex < graph->vertices; vertex++) {
        int64_t *load = &graph->loads[graph->answer[vertex]];
        *load += graph->weights[vertex];
        total += graph->weights[vertex];
        most = HSP_MAX(most, *load);
    }
    return (double)most * graph->parts / (double)total;
}

static hsp_status call_metis(metis_graph *graph, bool by_bisection) {
    idx_t options[METIS_NOPTIONS];
    idx_t constraints = 1;
    idx_t edge_cut;
    METIS_SetDefaultOptions(options);

    /* METIS reseeds rand(). With glibc, this lends it a generator and spares the program's. */
    int32_t generator[32];
    char *callers_generator = initstate(1, (char *)generator, sizeof generator);
    const int outcome = (by_bisection ? METIS_PartGraphRecursive : METIS_PartGraphKway)(
        &graph->vertices, &constraints, graph->offsets, graph->neighbours, graph->weights, NULL,
        NULL, &graph->parts, NULL, NULL, options, &edge_cut, graph->answer);
    setstate(callers_generator);

    if (outcome == METIS_ERROR_MEMORY) {
        return hsp_fail(HSP_ERROR_MEMORY, "METIS ran out of host memory; ptscotch spreads the "
                                          "graph over the ranks");
    }
    return outcome == METIS_OK ? HSP_OK : hsp_fail(HSP_ERROR_SYSTEM, "METIS failed (%d)", outcome);
}

/* The k-way method cuts less, but loses its balance on small graphs and around heavy vertices. */
static hsp_status cut(const hsp_team *team, hsp_graph *graph, int parts) {
    (void)team;
    hsp_arena *arena = &graph->arena;
    const hsp_lists *lists = &graph->neighbours;
    metis_graph input = {.vertices = (idx_t)lists->count, .parts = parts};
    input.neighbours = convert(arena, lists->items, lists->offsets[lists->count]);
    input.offsets = convert(arena, lists->offsets, lists->count + 1);
    input.weights = convert(arena, graph->weights, lists->count);
    input.answer = HSP_ARRAY(arena, idx_t, lists->count);
    input.loads = HSP_ARRAY(arena, int64_t, parts);
    HSP_TRY(arena->status);

    double best = (double)parts + 1;
    for (int attempt = 0; attempt < 2 && best > TOLERATED_IMBALANCE; attempt++) {
        HSP_TRY(call_metis(&input, attempt == 1));
        const double imbalance = imbalance_of(&input);
        for (idx_t vertex = 0; imbalance < best && vertex < input.vertices; vertex++) {
            graph->parts[vertex] = input.answer[vertex];
        }
        best = HSP_MIN(best, imbalance);
    }
    return HSP_OK;
}

hsp_status hsp_split_by_metis(const hsp_partition_task *task, hsp_partition *partition) {
    static const hsp_graph_library metis = {"METIS", true, IDX_MAX, cut};
    return hsp_split_graph(task, &metis, partition);
}
