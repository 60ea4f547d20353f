/* METIS's integers have 4 or 8 bytes, and its header need not tell which: a PETSc with 64-bit
 * indices brings a METIS of its own, whose functions win over those that we were linked with. So
 * the width is asked of the running library, and nothing here uses the header's idx_t. */
#include "partition/graph.h"

#include <metis.h>
#include <stdlib.h>

/* METIS aims at 1.03. */
#define TOLERATED_IMBALANCE 1.035

/* The arrays of type void hold METIS's integers. */
typedef struct metis_graph {
    size_t width;
    int64_t vertices;
    int parts;
    void *offsets;
    void *neighbours;
    void *weights;
    int64_t *answer;
    int64_t *loads; /* by part */
} metis_graph;

typedef union metis_integer {
    int32_t narrow;
    int64_t wide;
} metis_integer;

/* METIS sets each of its options to -1, so the bytes that it fills tell the width. Gives 0 for a
 * library that does anything else. */
static size_t find_width(void) {
    int64_t options[2 * METIS_NOPTIONS] = {0};
    METIS_SetDefaultOptions((void *)options);
    const unsigned char *bytes = (const unsigned char *)options;
    size_t filled = 0;
    while (filled < sizeof options && bytes[filled] == 0xff) {
        filled++;
    }
    const bool known =
        filled == METIS_NOPTIONS * sizeof(int32_t) || filled == METIS_NOPTIONS * sizeof(int64_t);
    return known ? filled / METIS_NOPTIONS : 0;
}

static metis_integer to_metis(const metis_graph *graph, int64_t value) {
    return graph->width == sizeof(int64_t) ? (metis_integer){.wide = value}
                                           : (metis_integer){.narrow = (int32_t)value};
}

static int64_t element(const metis_graph *graph, const void *array, int64_t index) {
    return graph->width == sizeof(int64_t) ? ((const int64_t *)array)[index]
                                           : ((const int32_t *)array)[index];
}

/* The part of a neighbour that has room for the vertex, or -1. */
static int64_t neighbour_with_room(const metis_graph *graph, int64_t vertex, int64_t limit) {
    const int64_t end = element(graph, graph->offsets, vertex + 1);
    for (int64_t edge = element(graph, graph->offsets, vertex); edge < end; edge++) {
        const int64_t part = graph->answer[element(graph, graph->neighbours, edge)];
        if (graph->loads[part] + element(graph, graph->weights, vertex) <= limit) {
            return part;
        }
    }
    return -1;
}

/* METIS loses its balance on small graphs and around hubs. Parts that are too heavy shed vertices,
 * first to their neighbours and then to any part under the mean. */
static void restore_balance(const metis_graph *graph) {
    int64_t total = 0;
    for (int64_t vertex = 0; vertex < graph->vertices; vertex++) {
        graph->loads[graph->answer[vertex]] += element(graph, graph->weights, vertex);
        total += element(graph, graph->weights, vertex);
    }
    const int64_t mean = hsp_divide_up(total, graph->parts);
    const int64_t limit =
        HSP_MAX(mean, (int64_t)(TOLERATED_IMBALANCE * (double)total / graph->parts));
    int64_t light = 0;
    for (int round = 0; round < 2; round++) {
        for (int64_t vertex = 0; vertex < graph->vertices; vertex++) {
            const int64_t from = graph->answer[vertex];
            const int64_t weight = element(graph, graph->weights, vertex);
            if (graph->loads[from] <= limit || weight == 0) {
                continue;
            }
            while (light < graph->parts - 1 && graph->loads[light] >= mean) {
                light++;
            }
            const int64_t to = round == 0 ? neighbour_with_room(graph, vertex, limit) : light;
            if (to >= 0 && graph->loads[to] + weight < graph->loads[from]) {
                graph->loads[from] -= weight;
                graph->loads[to] += weight;
                graph->answer[vertex] = to;
            }
        }
    }
}

static hsp_status call_metis(const metis_graph *graph, void *answer) {
    metis_integer vertices = to_metis(graph, graph->vertices);
    metis_integer constraints = to_metis(graph, 1);
    metis_integer parts = to_metis(graph, graph->parts);
    metis_integer edge_cut;
    int64_t options[METIS_NOPTIONS];
    METIS_SetDefaultOptions((void *)options);

    /* METIS reseeds rand(). With glibc, this lends it a generator and spares the program's. */
    int32_t generator[32];
    char *callers_generator = initstate(1, (char *)generator, sizeof generator);
    const int outcome = METIS_PartGraphKway(
        (void *)&vertices, (void *)&constraints, graph->offsets, graph->neighbours, graph->weights,
        NULL, NULL, (void *)&parts, NULL, NULL, (void *)options, (void *)&edge_cut, answer);
    setstate(callers_generator);

    if (outcome == METIS_ERROR_MEMORY) {
        return hsp_fail(HSP_ERROR_MEMORY, "METIS ran out of host memory; ptscotch spreads the "
                                          "graph over the ranks");
    }
    return outcome == METIS_OK ? HSP_OK : hsp_fail(HSP_ERROR_SYSTEM, "METIS failed (%d)", outcome);
}

static hsp_status cut(const hsp_team *team, hsp_adjacency *graph, int parts) {
    (void)team;
    hsp_arena *arena = &graph->arena;
    const hsp_lists *lists = &graph->neighbours;
    const size_t width = find_width();
    metis_graph input = {
        .width = width, .vertices = lists->count, .parts = parts, .answer = graph->parts};
    input.neighbours = hsp_narrow(arena, lists->items, lists->offsets[lists->count], width);
    input.offsets = hsp_narrow(arena, lists->offsets, lists->count + 1, width);
    input.weights = hsp_narrow(arena, graph->weights, lists->count, width);
    input.loads = HSP_ZEROS(arena, int64_t, parts);
    void *answer = hsp_arena_take(arena, lists->count, width);
    HSP_TRY(arena->status);

    HSP_TRY(call_metis(&input, answer));
    for (int64_t vertex = 0; vertex < input.vertices; vertex++) {
        input.answer[vertex] = element(&input, answer, vertex);
    }
    restore_balance(&input);
    return HSP_OK;
}

hsp_status hsp_split_by_metis(const hsp_partition_task *task, hsp_partition *partition) {
    /* Only rank 0 runs METIS, so only its library counts. */
    const int64_t width = hsp_team_sum(task->team, task->team->rank == 0 ? (int)find_width() : 0);
    HSP_TRY(hsp_team_check(task->team, 0));
    if (width == 0) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "the METIS in this process is no METIS 5 with 32- or 64-bit integers; "
                        "another library, such as libscotchmetis, may have taken its place");
    }
    const hsp_graph_library metis = {"METIS", true, width == 8 ? INT64_MAX : INT32_MAX, cut};
    return hsp_split_graph(task, &metis, partition);
}
