#include "partition/graph.h"

enum {
    ENTRY_WEIGHT = 16,
    MOST_WEIGHT = 1 << 29,
    MOST_CAPPINGS = 100
};

/* Adds each edge to the lists of both its vertices, which makes the graph symmetric. An item is 2 *
 * neighbour, plus 1 in the list of the vertex whose row holds the entry. weigh_vertices counts
 * those marks. */
static void list_edges(const void *subject, hsp_list_buffer *buffer) {
    const hsp_partition_task *task = subject;
    const hsp_slab *slab = task->slab;
    const int size = task->node_size;
    const int64_t column_shift = hsp_task_is_square(task) ? 0 : slab->global_rows;
    for (int64_t row = (size - slab->first_row % size) % size; row < slab->rows; row += size) {
        const int64_t near = (slab->first_row + row) / size;
        int64_t previous = -1;
        for (int64_t entry = slab->offsets[row]; entry < slab->offsets[row + 1]; entry++) {
            const int64_t far = slab->columns[entry] / size + column_shift;
            if (far != previous) {
                hsp_add_to_list(buffer, near, 2 * far + 1);
                hsp_add_to_list(buffer, far, 2 * near);
            }
            previous = far;
        }
    }
}

/* Turns the items into neighbours, and counts a vertex's own entries as its weight. */
static void weigh_vertices(int64_t first, hsp_adjacency *graph) {
    hsp_lists *lists = &graph->neighbours;
    for (int64_t vertex = 0, item = 0, kept = 0; vertex < lists->count; vertex++) {
        int64_t previous = -1;
        for (; item < lists->offsets[vertex + 1]; item++) {
            const int64_t far = lists->items[item] / 2;
            graph->weights[vertex] += lists->items[item] % 2;
            if (far != previous && far != first + vertex) {
                lists->items[kept++] = far;
            }
            previous = far;
        }
        lists->offsets[vertex + 1] = kept;
    }
}

static int64_t total_weight(const hsp_team *team, const hsp_adjacency *graph, int64_t cap) {
    int64_t total = 0;
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        total += HSP_MIN(graph->weights[vertex], cap);
    }
    return hsp_team_sum(team, total);
}

/* Scales the weights to fit the libraries' integers. An empty row whose column is in use gets a
 * fraction of an entry's weight, so that a few long rows still fill every part. */
static void scale_weights(const hsp_partition_task *task, hsp_adjacency *graph) {
    const int64_t first = graph->starts[task->team->rank];
    const int64_t total = total_weight(task->team, graph, INT64_MAX) * ENTRY_WEIGHT;
    const int64_t divisor = (total + task->slab->global_rows) / MOST_WEIGHT + 1;
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        const int64_t *edges = graph->neighbours.offsets + vertex;
        const int64_t least = first + vertex < task->slab->global_rows && edges[1] > edges[0];
        const int64_t weight = HSP_MAX(graph->weights[vertex] * ENTRY_WEIGHT, least);
        const int64_t rounding = (int64_t)(hsp_mix(first + vertex) % divisor);
        graph->weights[vertex] = (weight + rounding) / divisor;
    }
}

/* A vertex that outweighs a part gets one to itself. Its excess would only make the libraries
 * leave other parts empty. */
static void cap_weights(const hsp_partition_task *task, hsp_adjacency *graph) {
    int64_t cap = INT64_MAX;
    for (int round = 0; round < MOST_CAPPINGS; round++) {
        const int64_t mean = HSP_MAX(total_weight(task->team, graph, cap) / task->parts, 1);
        if (mean == cap) {
            break;
        }
        cap = mean;
    }
    for (int64_t vertex = 0; vertex < graph->neighbours.count; vertex++) {
        graph->weights[vertex] = HSP_MIN(graph->weights[vertex], cap);
    }
}

hsp_status hsp_build_graph(const hsp_partition_task *task, bool serial, hsp_adjacency *graph) {
    const hsp_team *team = task->team;
    const int64_t vertices = hsp_graph_vertices(task);
    hsp_arena *arena = &graph->arena;
    graph->starts = HSP_ZEROS(arena, int64_t, team->size + 1);
    HSP_TRY(hsp_agree(team, arena->status));
    for (int rank = 1; rank <= team->size; rank++) {
        graph->starts[rank] = serial ? vertices : hsp_even_start(vertices, team->size, rank);
    }
    HSP_TRY(hsp_gather_lists(team, graph->starts, 2 * vertices, list_edges, task, arena,
                             &graph->neighbours));
    graph->weights = HSP_ZEROS(arena, int64_t, graph->neighbours.count);
    graph->parts = HSP_ZEROS(arena, int64_t, graph->neighbours.count);
    HSP_TRY(hsp_agree(team, arena->status));
    weigh_vertices(graph->starts[team->rank], graph);
    scale_weights(task, graph);
    cap_weights(task, graph);
    return HSP_OK;
}

void *hsp_narrow(hsp_arena *arena, int64_t *wide, int64_t count, size_t size) {
    if (size == sizeof *wide) {
        return wide;
    }
    int32_t *narrow = HSP_ARRAY(arena, int32_t, count);
    for (int64_t i = 0; narrow != NULL && i < count; i++) {
        narrow[i] = (int32_t)wide[i];
    }
    hsp_arena_drop(arena, wide);
    return narrow;
}
