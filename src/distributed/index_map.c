#include "distributed/index_map.h"

#include "comm/halo.h"
#include "sparse/distinct.h"

static hsp_status find_ghosts(hsp_index_map *map, hsp_store *store, const hsp_team *team,
                              const int64_t *globals, int64_t count, int32_t *ghost_count) {
    hsp_device *device = store->pool.device;
    HSP_SCRATCH_POOL(scratch, device);
    hsp_subset foreign;
    HSP_TRY(hsp_subset_start(&scratch, count, &foreign));
    HSP_FOR(device, mark_foreign_indices, foreign.universe, .globals = globals,
            .first = map->starts[team->rank], .end = map->starts[team->rank + 1],
            .foreign = foreign);
    HSP_TRY(hsp_subset_finish(device, &foreign));
    const int32_t *places = hsp_subset_list(&scratch, foreign);
    int64_t *keys = HSP_TAKE(&scratch, int64_t, foreign.count);
    HSP_TRY(scratch.status);
    hsp_pick_items(device, globals, places, foreign.count, sizeof *keys, keys);
    HSP_TRY(hsp_list_distinct(&store->pool, keys, foreign.count, map->starts[team->size],
                              &map->numbering.ghosts, ghost_count));
    return HSP_FETCH(device, &store->arena, map->numbering.ghosts, *ghost_count, &map->ghosts);
}

hsp_status hsp_index_map_create(hsp_index_map *map, hsp_store *store, const hsp_team *team,
                                const int64_t *starts, const int64_t *globals, int64_t count) {
    const int32_t own = (int32_t)(starts[team->rank + 1] - starts[team->rank]);
    *map = (hsp_index_map){starts, .numbering = {.first = starts[team->rank], .own = own}};
    int32_t ghost_count = 0;
    if (team->size > 1) {
        HSP_TRY(hsp_agree(team, find_ghosts(map, store, team, globals, count, &ghost_count)));
    }

    HSP_SCRATCH_STORE(scratch, store->pool.device);
    hsp_exchange_plan plan;
    int32_t *wanted = NULL;
    HSP_TRY(hsp_request_ghosts(team, starts, map->ghosts, ghost_count, &store->arena, &plan,
                               &scratch.arena, &wanted));
    HSP_TRY(hsp_channel_open(&map->channel, store, team, plan, wanted, own));
    map->numbering.lower = map->channel.lower;
    map->numbering.size = own + ghost_count;
    return HSP_OK;
}
