#include "sparse/nodes.h"

#include "kernels/loops/node_graph.h"

/* The subset is left unfinished. */
static hsp_status mark_runs(hsp_pool *pool, const hsp_csr *csr, hsp_subset *runs) {
    HSP_TRY(hsp_subset_start(pool, csr->rows, runs));
    HSP_FOR(pool->device, mark_new_patterns, csr->rows, .a = *csr, .rows = *runs);
    return HSP_OK;
}

hsp_status hsp_find_nodes(hsp_pool *pool, const hsp_csr *csr, int32_t most_rows,
                          int32_t most_entries, hsp_nodes *nodes) {
    hsp_device *device = pool->device;
    HSP_SCRATCH_POOL(scratch, device);
    hsp_subset runs;
    hsp_subset firsts;
    HSP_TRY(mark_runs(&scratch, csr, &runs));
    HSP_TRY(hsp_subset_finish(device, &runs));
    const int32_t *run_starts = hsp_subset_list(&scratch, runs);
    HSP_TRY(hsp_subset_start(&scratch, csr->rows, &firsts));
    HSP_FOR(device, mark_nodes, csr->rows, .a = *csr, .runs = runs, .run_starts = run_starts,
            .most_rows = most_rows, .most_entries = most_entries, .nodes = firsts);
    HSP_TRY(hsp_subset_finish(device, &firsts));
    *nodes = (hsp_nodes){firsts.count, hsp_subset_list(pool, firsts)};
    return pool->status;
}

hsp_status hsp_make_node_graph(hsp_pool *pool, const hsp_csr *csr, int size, hsp_csr *graph) {
    if (size == 1) {
        *graph = *csr;
        return HSP_OK;
    }
    hsp_device *device = pool->device;
    const int32_t nodes = csr->rows / size;
    int32_t *offsets = HSP_TAKE(pool, int32_t, nodes + 1);
    HSP_TRY(pool->status);
    *graph = (hsp_csr){nodes, csr->width / size, .offsets = offsets};
    HSP_FOR_LANES(device, list_node_links, nodes, hsp_mean_length(csr) / size, .a = *csr,
                  .size = size, .offsets = offsets);
    HSP_SCAN(device, offsets, nodes);
    HSP_TRY(HSP_READ(device, &graph->entries, offsets + nodes));
    int32_t *columns = HSP_TAKE(pool, int32_t, graph->entries);
    HSP_TRY(pool->status);
    HSP_FOR_LANES(device, list_node_links, nodes, hsp_mean_length(csr) / size, .a = *csr,
                  .size = size, .offsets = offsets, .columns = columns);
    graph->columns = columns;
    return HSP_OK;
}

hsp_status hsp_count_repeats(hsp_device *device, const hsp_csr *csr, int64_t first_row,
                             uint64_t repeats[HSP_LARGEST_NODE + 1]) {
    HSP_SCRATCH_POOL(scratch, device);
    uint64_t *counts = HSP_TAKE_ZEROS(&scratch, uint64_t, HSP_LARGEST_NODE + 1);
    hsp_subset runs;
    HSP_TRY(mark_runs(&scratch, csr, &runs));
    HSP_FOR_LARGE(device, count_repeats,
                  hsp_divide_up(csr->rows, HSP_COUNTED_ROWS) * HSP_LARGEST_NODE, .runs = runs,
                  .first_row = first_row, .repeats = counts);
    return hsp_device_read(device, repeats, counts, (HSP_LARGEST_NODE + 1) * sizeof *counts);
}
