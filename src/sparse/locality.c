/* The order is that of the leaves of a tree of clusters, so it needs no coordinates.
 *
 * The smallest clusters grow around random seeds. Then, level by level, neighbours that have many
 * links for their sizes merge, until they are large. On the way back down, the children of each
 * cluster line up so that each lies towards its neighbours, as the pieces of a space-filling curve
 * do. */
#include "sparse/locality.h"

#include "kernels/loops/arrays.h"
#include "kernels/loops/locality.h"
#include "sparse/distinct.h"
#include "sparse/nodes.h"

enum {
    GROWTH_ROUNDS = 4, /* an even number, so that the last writes the result */
    MOST_LEVELS = 32,
    LARGE_CLUSTER = 8192, /* nodes, beyond which the order matters to no tile and no cache */
    PULL_BITS = 8
};

/* Level 0 is the mesh, and has no weights or sizes. */
typedef struct level {
    hsp_cluster_graph clusters;
    int32_t *parents; /* in the next level */
} level;

static bool is_mesh(const level *fine) {
    return fine->clusters.sizes == NULL;
}

/* Leaves each vertex's leader in place of its parent. A leader stands for its cluster. */
static hsp_status elect_leaders(hsp_device *device, const level *fine) {
    const hsp_csr *graph = &fine->clusters.graph;
    HSP_SCRATCH_POOL(scratch, device);
    int32_t *spare = HSP_TAKE(&scratch, int32_t, graph->rows);
    HSP_TRY(scratch.status);
    if (!is_mesh(fine)) {
        HSP_FOR_LANES(device, choose_partners, graph->rows, hsp_mean_length(graph),
                      .clusters = fine->clusters, .partners = spare);
        HSP_FOR(device, merge_partners, graph->rows, .partners = spare, .leaders = fine->parents);
        return HSP_OK;
    }
    int32_t *turns[] = {spare, fine->parents};
    for (int round = 0; round < GROWTH_ROUNDS; round++) {
        HSP_FOR_LANES(device, grow_clusters, graph->rows, round < 2 ? hsp_mean_length(graph) : 1,
                      .graph = *graph, .before = round > 0 ? turns[1 - round % 2] : NULL,
                      .last = round == GROWTH_ROUNDS - 1, .leaders = turns[round % 2]);
    }
    return HSP_OK;
}

/* Makes the links of `coarse`, whose clusters are counted, from those of the level below. */
static hsp_status link_clusters(hsp_pool *pool, const level *fine, hsp_cluster_graph *coarse) {
    hsp_device *device = pool->device;
    const hsp_csr *below = &fine->clusters.graph;
    hsp_csr *graph = &coarse->graph;
    const int bits = hsp_bit_length(graph->rows);
    const int32_t count = is_mesh(fine) ? 2 * below->rows : below->entries;
    HSP_SCRATCH_POOL(scratch, device);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, count);
    int64_t *sorted = is_mesh(fine) ? keys : HSP_TAKE(&scratch, int64_t, count);
    HSP_TRY(scratch.status);
    if (is_mesh(fine)) {
        HSP_FOR_LANES(device, sample_cluster_links, below->rows, hsp_mean_length(below),
                      .graph = *below, .parents = fine->parents, .bits = bits, .keys = keys);
    } else {
        HSP_FOR_LANES(device, key_cluster_links, below->rows, hsp_mean_length(below),
                      .graph = *below, .parents = fine->parents, .bits = bits, .keys = keys);
        hsp_device_copy(device, sorted, keys, count * sizeof *keys);
    }
    const int64_t *distinct = NULL;
    HSP_TRY(hsp_list_distinct(&scratch, sorted, count, (int64_t)graph->rows << bits, &distinct,
                              &graph->entries));
    int32_t *offsets = HSP_TAKE(pool, int32_t, graph->rows + 1);
    int32_t *columns = HSP_TAKE(pool, int32_t, graph->entries);
    uint64_t *weights = HSP_TAKE_ZEROS(pool, uint64_t, graph->entries);
    HSP_TRY(pool->status);
    graph->offsets = offsets;
    graph->columns = columns;
    coarse->weights = weights;
    HSP_FOR(device, unpack_cluster_links, HSP_MAX(graph->rows + 1, graph->entries),
            .keys = distinct, .clusters = graph->rows, .links = graph->entries, .bits = bits,
            .offsets = offsets, .columns = columns);
    HSP_FOR(device, weigh_cluster_links, count, .graph = *graph, .keys = keys, .bits = bits,
            .key_weights = fine->clusters.weights, .weights = weights);
    return HSP_OK;
}

/* Gives the level its parents. Counts those, and finds their sizes. */
static hsp_status merge(hsp_pool *pool, level *fine, hsp_cluster_graph *coarse) {
    hsp_device *device = pool->device;
    const int32_t count = fine->clusters.graph.rows;
    fine->parents = HSP_TAKE(pool, int32_t, count);
    HSP_TRY(pool->status);
    HSP_TRY(elect_leaders(device, fine));
    HSP_SCRATCH_POOL(scratch, device);
    hsp_subset leaders;
    HSP_TRY(hsp_subset_start(&scratch, count, &leaders));
    HSP_FOR(device, mark_leaders, count, .leaders = fine->parents, .set = leaders);
    HSP_TRY(hsp_subset_finish(device, &leaders));
    uint64_t *sizes = HSP_TAKE_ZEROS(pool, uint64_t, leaders.count);
    HSP_TRY(pool->status);
    HSP_FOR(device, number_clusters, count, .set = leaders, .sizes = fine->clusters.sizes,
            .parents = fine->parents, .parent_sizes = sizes);
    *coarse = (hsp_cluster_graph){{.rows = leaders.count, .width = leaders.count}, .sizes = sizes};
    return HSP_OK;
}

/* Overwrites the places of a level's parents with those of its own vertices, or of their rows. */
static hsp_status descend(hsp_device *device, const level *fine, int32_t parents, int node_size,
                          int64_t *keys, int32_t *places) {
    const hsp_csr *graph = &fine->clusters.graph;
    const int parent_bits = hsp_bit_length(parents);
    const int pull_bits = is_mesh(fine) ? 0 : HSP_MIN((int)PULL_BITS, 32 - parent_bits);
    HSP_FOR_LANES(device, key_children, graph->rows, is_mesh(fine) ? 1 : hsp_mean_length(graph),
                  .children = fine->clusters, .parents = fine->parents, .parent_places = places,
                  .pull_bits = pull_bits, .keys = keys);
    HSP_TRY(hsp_sort_on_device(device,
                               (hsp_sort){.keys = keys,
                                          .count = graph->rows,
                                          .first_bit = HSP_PLACE_BITS,
                                          .end_bit = HSP_PLACE_BITS + parent_bits + pull_bits}));
    HSP_FOR(device, place_by_keys, (int64_t)graph->rows * node_size, .keys = keys,
            .size = node_size, .places = places);
    return HSP_OK;
}

hsp_status hsp_order_for_locality(hsp_device *device, const hsp_csr *pattern, int node_size,
                                  int32_t *places) {
    if (pattern->entries == 0 || pattern->rows / node_size > INT32_MAX / 2) {
        HSP_FOR(device, fill_multiples, pattern->rows, .step = 1, .array = places);
        return HSP_OK;
    }
    HSP_SCRATCH_POOL(scratch, device);
    level levels[MOST_LEVELS + 1] = {0};
    HSP_TRY(hsp_make_node_graph(&scratch, pattern, node_size, &levels[0].clusters.graph));
    const int32_t nodes = levels[0].clusters.graph.rows;
    int top = 0;
    for (bool merging = true; merging; top++) {
        hsp_cluster_graph *coarse = &levels[top + 1].clusters;
        HSP_TRY(merge(&scratch, &levels[top], coarse));
        merging = top + 1 < MOST_LEVELS && coarse->graph.rows > 1 + nodes / LARGE_CLUSTER &&
                  (top == 0 || coarse->graph.rows < levels[top].clusters.graph.rows);
        HSP_TRY(merging ? link_clusters(&scratch, &levels[top], coarse) : HSP_OK);
    }
    int64_t *keys = HSP_TAKE(&scratch, int64_t, nodes);
    HSP_TRY(scratch.status);
    HSP_FOR(device, fill_multiples, levels[top].clusters.graph.rows, .step = 1, .array = places);
    for (; top > 0; top--) {
        HSP_TRY(descend(device, &levels[top - 1], levels[top].clusters.graph.rows,
                        top == 1 ? node_size : 1, keys, places));
    }
    return HSP_OK;
}
