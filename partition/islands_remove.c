/* Finds the islands of a graph, and takes them out. */
#include "partition/islands.h"

#include "base/sort.h"
#include "partition/lookup.h"

/* An island weighs at most this fraction of a part. Placing it whole costs that much balance. */
enum {
    ISLANDS_PER_PART = 64
};

/* Union-find with path halving. A vertex points to itself or an earlier one of its set. */
static int64_t find_leader(int64_t *leaders, int64_t vertex) {
    while (leaders[vertex] != vertex) {
        leaders[vertex] = leaders[leaders[vertex]];
        vertex = leaders[vertex];
    }
    return vertex;
}

/* Gives each local vertex the first vertex of its component. `weights` gets, at
 * each leader, the component's weight, plus `surcharge` for each vertex with a remote neighbour. */
static void find_components(const hsp_adjacency *graph, int64_t first, int64_t surcharge,
                            int64_t *leaders, int64_t *weights) {
    const hsp_lists *lists = &graph->neighbours;
    for (int64_t vertex = 0; vertex < lists->count; vertex++) {
        bool remote = false;
        leaders[vertex] = vertex;
        for (int64_t edge = lists->offsets[vertex]; edge < lists->offsets[vertex + 1]; edge++) {
            const int64_t far = lists->items[edge] - first;
            remote |= far < 0 || far >= lists->count;
            if (far >= 0 && far < vertex) {
                const int64_t one = find_leader(leaders, vertex);
                const int64_t other = find_leader(leaders, far);
                leaders[HSP_MAX(one, other)] = HSP_MIN(one, other);
            }
        }
        weights[vertex] = graph->weights[vertex] + (remote ? surcharge : 0);
    }
    for (int64_t vertex = 0; vertex < lists->count; vertex++) {
        leaders[vertex] = leaders[leaders[vertex]];
        if (leaders[vertex] != vertex) {
            weights[leaders[vertex]] += weights[vertex];
        }
    }
}

/* Fills the leaders and weights, and returns the number of local vertices in the core. */
static int64_t mark_core(const hsp_partition_task *task, const hsp_adjacency *graph,
                         hsp_islands *islands) {
    const int64_t count = graph->neighbours.count;
    const int64_t heaviest = islands->total_weight / task->parts / ISLANDS_PER_PART;
    find_components(graph, graph->starts[task->team->rank], heaviest + 1, islands->leaders,
                    islands->weights);
    int64_t core = 0;
    /* Backwards, so that a leader keeps its component's weight until the others have read it. */
    for (int64_t vertex = count - 1; vertex >= 0; vertex--) {
        if (islands->weights[islands->leaders[vertex]] > heaviest) {
            islands->leaders[vertex] = -1;
            islands->weights[vertex] = graph->weights[vertex];
            core++;
        }
    }
    return core;
}

/* Moves the lists and weights of the core to the front. `numbers` gets each core vertex's index,
 * counted from `first`. */
static void close_gaps(const int64_t *leaders, int64_t first, hsp_adjacency *graph,
                       int64_t *numbers) {
    hsp_lists *lists = &graph->neighbours;
    int64_t vertices = 0;
    for (int64_t vertex = 0, edge = 0, edges = 0; vertex < lists->count; vertex++) {
        const int64_t end = lists->offsets[vertex + 1];
        if (leaders[vertex] < 0) {
            while (edge < end) {
                lists->items[edges++] = lists->items[edge++];
            }
            numbers[vertex] = first + vertices;
            graph->weights[vertices++] = graph->weights[vertex];
            lists->offsets[vertices] = edges;
        }
        edge = end;
    }
    lists->count = vertices;
}

static hsp_status keep_core(const hsp_team *team, int64_t core, hsp_adjacency *graph,
                            hsp_islands *islands) {
    islands->starts = graph->starts;
    graph->starts = HSP_ZEROS(&graph->arena, int64_t, team->size + 1);
    HSP_TRY(hsp_agree(team, graph->arena.status));
    HSP_TRY(hsp_team_gather(team, &core, sizeof core, graph->starts + 1));
    hsp_lengths_to_offsets(graph->starts, team->size);

    int64_t *numbers = graph->parts; /* which is not in use yet */
    hsp_lists *lists = &graph->neighbours;
    close_gaps(islands->leaders, graph->starts[team->rank], graph, numbers);
    return hsp_look_up_all(team, islands->starts, numbers, lists->items,
                           lists->offsets[lists->count]);
}

static int64_t weigh(const hsp_team *team, const hsp_adjacency *graph) {
    int64_t total = 0;
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        total += graph->weights[vertex];
    }
    return hsp_team_sum(team, total);
}

hsp_status hsp_remove_islands(const hsp_partition_task *task, hsp_adjacency *graph,
                              hsp_islands *islands) {
    const hsp_team *team = task->team;
    const int64_t count = graph->neighbours.count;
    const int64_t total = weigh(team, graph);
    *islands = (hsp_islands){.total_weight = total, .core_weight = total};
    hsp_islands found = *islands;
    found.leaders = HSP_ARRAY(&graph->arena, int64_t, count);
    found.weights = HSP_ARRAY(&graph->arena, int64_t, count);
    HSP_TRY(hsp_agree(team, graph->arena.status));

    const int64_t core = mark_core(task, graph, &found);
    if (hsp_team_all(team, core == count)) {
        hsp_arena_drop(&graph->arena, found.leaders);
        hsp_arena_drop(&graph->arena, found.weights);
        return hsp_team_check(team, 0);
    }
    HSP_TRY(keep_core(team, core, graph, &found));
    found.core_weight = weigh(team, graph);
    *islands = found;
    return hsp_team_check(team, 0);
}
