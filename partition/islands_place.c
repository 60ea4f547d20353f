/* Deals the islands to the parts, in their order. Every part gets the same weight of them as far as
 * it has room, so that the many short rows do not gather in one. Rows that weigh nothing are dealt
 * by their number. */
#include "partition/islands.h"

#include "base/sort.h"

/* Islands fill a part up to this multiple of the mean. The last one may pass it. */
#define FILLED_IMBALANCE 1.01

/* The weight that the parts take, if none takes more than `share` or passes `limit`. */
static int64_t capacity(const int64_t *loads, int parts, int64_t limit, int64_t share) {
    int64_t total = 0;
    for (int part = 0; part < parts; part++) {
        total += HSP_MAX(HSP_MIN(limit - loads[part], share), 0);
    }
    return total;
}

/* Turns the core's weight in each part, in bounds[1..parts], into the ranges of the islands' summed
 * weight that the parts take. Bisection finds the least share with which all islands fit. */
static void find_bounds(const hsp_islands *islands, int parts, int64_t *bounds) {
    int64_t *loads = bounds + 1;
    const int64_t limit = (int64_t)(FILLED_IMBALANCE * (double)islands->total_weight / parts) + 1;
    int64_t low = 0;
    int64_t share = limit;
    while (low < share) {
        const int64_t middle = (low + share) / 2;
        if (capacity(loads, parts, limit, middle) < islands->total_weight - islands->core_weight) {
            low = middle + 1;
        } else {
            share = middle;
        }
    }
    for (int part = 0; part < parts; part++) {
        loads[part] = capacity(&loads[part], 1, limit, share);
    }
    hsp_lengths_to_offsets(bounds, parts);
}

/* Moves the core's parts from the front of the array to the places of their vertices. */
static void spread_core(const hsp_islands *islands, int64_t count, hsp_adjacency *graph,
                        int64_t *loads) {
    for (int64_t vertex = count - 1, core = graph->neighbours.count; vertex >= 0; vertex--) {
        if (islands->leaders[vertex] < 0) {
            graph->parts[vertex] = graph->parts[--core];
            loads[graph->parts[vertex]] += islands->weights[vertex];
        }
    }
}

static void deal(const hsp_partition_task *task, const hsp_islands *islands, int64_t count,
                 const int64_t *bounds, int64_t *parts) {
    const hsp_team *team = task->team;
    /* The vertices after these are columns, and nothing reads the part of an unused one. */
    const int64_t rows = task->slab->global_rows / task->node_size - islands->starts[team->rank];
    int64_t weight = 0;
    int64_t weightless = 0;
    for (int64_t vertex = 0; vertex < count; vertex++) {
        if (islands->leaders[vertex] == vertex) {
            weight += islands->weights[vertex];
            weightless += islands->weights[vertex] == 0 && vertex < rows;
        }
    }
    const int64_t all_weightless = HSP_MAX(hsp_team_sum(team, weightless), 1);
    int64_t weightless_before = hsp_team_sum_before(team, weightless);
    int64_t weight_before = hsp_team_sum_before(team, weight);

    for (int64_t vertex = 0; vertex < count; vertex++) {
        const int64_t leader = islands->leaders[vertex];
        if (leader == vertex && islands->weights[vertex] > 0) {
            const int64_t middle = weight_before + islands->weights[vertex] / 2;
            parts[vertex] = hsp_owner(bounds, task->parts, middle);
            weight_before += islands->weights[vertex];
        } else if (leader == vertex) {
            const double place = (double)weightless_before++ * task->parts / (double)all_weightless;
            parts[vertex] = HSP_MIN((int64_t)place, task->parts - 1);
        } else if (leader >= 0) {
            parts[vertex] = parts[leader];
        }
    }
}

hsp_status hsp_place_islands(const hsp_partition_task *task, const hsp_islands *islands,
                             hsp_adjacency *graph) {
    if (islands->starts == NULL) {
        return HSP_OK;
    }
    const hsp_team *team = task->team;
    const int64_t count = islands->starts[team->rank + 1] - islands->starts[team->rank];
    int64_t *bounds = HSP_ZEROS(&graph->arena, int64_t, task->parts + 1);
    HSP_TRY(hsp_agree(team, graph->arena.status));
    spread_core(islands, count, graph, bounds + 1);
    HSP_TRY(hsp_team_reduce(team, bounds + 1, task->parts, MPI_INT64_T, MPI_SUM));
    find_bounds(islands, task->parts, bounds);
    deal(task, islands, count, bounds, graph->parts);
    graph->starts = islands->starts;
    return hsp_team_check(team, 0);
}
