/* The order of elimination, and the pattern of the factors in it. */
#include "kernels/loops/ilu/order.h"
#include "precond/ilu/ilu.h"

/* On a GPU, each front costs a trip to memory, in which a product would read about 30,000 entries.
 * Some dozens of fronts hide behind the other kernels of an iteration. */
enum {
    ENTRIES_PER_FRONT = 30000,
    FREE_FRONTS = 64
};

typedef struct ordering {
    hsp_ilu *ilu;
    hsp_pool *scratch;
    hsp_subdomain_graph graph;
    int64_t *one_way;
    int32_t one_way_count;
    int64_t fronts;
    int64_t *keys;
    int32_t *positions;
} ordering;

static hsp_status sort_keys(hsp_device *device, hsp_sort sort, int64_t bound) {
    sort.first_bit = HSP_PLACE_BITS;
    sort.end_bit = HSP_PLACE_BITS + hsp_bit_length(bound);
    return hsp_sort_on_device(device, sort);
}

static hsp_status find_neighbours(ordering *o) {
    const hsp_ilu *ilu = o->ilu;
    hsp_device *device = o->scratch->device;
    const hsp_numbering *columns = &ilu->subdomain.columns.numbering;
    const hsp_csr *rows = &ilu->subdomain.blocks.csr;
    o->graph = (hsp_subdomain_graph){*rows, HSP_TAKE(o->scratch, int32_t, columns->size),
                                     HSP_TAKE(o->scratch, int32_t, rows->rows)};
    hsp_subset one_way;
    HSP_TRY(hsp_subset_start(o->scratch, rows->entries, &one_way));
    HSP_FOR(device, match_columns, columns->size, .graph = o->graph, .columns = *columns,
            .nodes = ilu->nodes);
    HSP_FOR(device, mark_one_way_entries, hsp_stretches(rows->entries), .graph = o->graph,
            .one_way = one_way);
    HSP_TRY(hsp_subset_finish(device, &one_way));
    const int32_t *entries = hsp_subset_list(o->scratch, one_way);
    o->one_way = HSP_TAKE(o->scratch, int64_t, one_way.count);
    o->one_way_count = one_way.count;
    o->keys = HSP_TAKE(o->scratch, int64_t, rows->rows);
    HSP_TRY(o->scratch->status);
    HSP_FOR(device, key_one_way_entries, one_way.count, .graph = o->graph, .entries = entries,
            .keys = o->one_way);
    return sort_keys(device, (hsp_sort){.keys = o->one_way, .count = one_way.count}, rows->rows);
}

static hsp_status make_fronts(ordering *o) {
    const int32_t nodes = o->graph.rows.rows;
    HSP_SCRATCH_POOL(scratch, o->scratch->device);
    uint64_t *words = HSP_TAKE_ZEROS(&scratch, uint64_t, nodes);
    uint64_t *fronts = HSP_TAKE_ZEROS(&scratch, uint64_t, 1);
    HSP_TRY(scratch.status);
    HSP_FOR(scratch.device, join_fronts, nodes, .graph = o->graph, .one_way = o->one_way,
            .one_way_count = o->one_way_count, .by_colours = o->ilu->by_colours, .words = words,
            .fronts = fronts, .keys = o->keys);
    return HSP_READ(scratch.device, &o->fronts, fronts);
}

static hsp_status choose_fronts(ordering *o) {
    hsp_ilu *ilu = o->ilu;
    const hsp_team *team = &ilu->matrix->context->team;
    ilu->by_colours = ilu->options->ilu_order == HSP_ORDER_COLOURS;
    HSP_TRY(hsp_agree(team, make_fronts(o)));
    const bool affordable = o->scratch->device->ops->immediate ||
                            o->fronts <= FREE_FRONTS + o->graph.rows.entries / ENTRIES_PER_FRONT;
    if (ilu->options->ilu_order == HSP_AUTO && !hsp_team_all(team, affordable)) {
        ilu->by_colours = true;
        HSP_TRY(hsp_agree(team, make_fronts(o)));
    }
    ilu->fronts = hsp_team_max(team, o->fronts);
    return HSP_OK;
}

static hsp_status make_triangle(const ordering *o, bool upper, hsp_triangle *triangle) {
    hsp_ilu *ilu = o->ilu;
    hsp_pool *pool = &ilu->store.pool;
    hsp_device *device = pool->device;
    const int32_t nodes = o->graph.rows.rows;
    int32_t *offsets = HSP_TAKE(pool, int32_t, (int64_t)nodes + 1);
    HSP_TRY(pool->status);
    HSP_FOR(device, list_triangle, nodes, .graph = o->graph, .positions = o->positions,
            .upper = upper, .offsets = offsets);
    HSP_SCAN(device, offsets, nodes);
    int32_t entries = 0;
    HSP_TRY(HSP_READ(device, &entries, offsets + nodes));

    HSP_SCRATCH_POOL(scratch, device);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, entries);
    int32_t *columns = HSP_TAKE(pool, int32_t, entries);
    int32_t *sources = HSP_TAKE(pool, int32_t, entries);
    HSP_TRY(pool->status ? pool->status : scratch.status);
    HSP_FOR(device, list_triangle, nodes, .graph = o->graph, .positions = o->positions,
            .upper = upper, .offsets = offsets, .keys = keys);
    HSP_TRY(sort_keys(device,
                      (hsp_sort){.keys = keys, .count = entries, .offsets = offsets, .rows = nodes},
                      nodes));
    HSP_FOR(device, unpack_triangle, entries, .keys = keys, .columns = columns, .sources = sources);
    const size_t block_bytes =
        hsp_block_area(&ilu->shard.blocks) * hsp_element_size(ilu->precision);
    *triangle = (hsp_triangle){entries, offsets, columns, sources,
                               hsp_pool_take(pool, entries, block_bytes)};
    return pool->status;
}

static hsp_status make_pattern(ordering *o) {
    hsp_ilu *ilu = o->ilu;
    hsp_pool *pool = &ilu->store.pool;
    const int32_t nodes = o->graph.rows.rows;
    const int64_t pivot_values = (int64_t)nodes * hsp_block_area(&ilu->shard.blocks);
    o->positions = HSP_TAKE(o->scratch, int32_t, nodes);
    ilu->origins = HSP_TAKE(pool, int32_t, nodes);
    ilu->diagonals = HSP_TAKE(pool, int32_t, nodes);
    ilu->factors = (hsp_ilu_factors){nodes, ilu->shard.blocks.height,
                                     .inverse_pivots = HSP_TAKE(pool, double, pivot_values)};
    HSP_TRY(pool->status ? pool->status : o->scratch->status);
    /* The CPU takes one node at a time, and the given order suits its caches. */
    if (ilu->by_colours || !pool->device->ops->immediate) {
        HSP_TRY(sort_keys(pool->device, (hsp_sort){.keys = o->keys, .count = nodes}, o->fronts));
    }
    HSP_FOR(pool->device, place_nodes, nodes, .graph = o->graph, .nodes = ilu->nodes,
            .keys = o->keys, .positions = o->positions, .origins = ilu->origins,
            .diagonals = ilu->diagonals);
    HSP_TRY(make_triangle(o, false, &ilu->factors.lower));
    return make_triangle(o, true, &ilu->factors.upper);
}

hsp_status hsp_ilu_order(hsp_ilu *ilu) {
    const hsp_team *team = &ilu->matrix->context->team;
    HSP_SCRATCH_POOL(scratch, ilu->store.pool.device);
    ordering o = {ilu, .scratch = &scratch};
    HSP_TRY(hsp_agree(team, find_neighbours(&o)));
    HSP_TRY(choose_fronts(&o));
    return hsp_agree(team, make_pattern(&o));
}
