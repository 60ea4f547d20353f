/* Grouping nodes into aggregates, which may cross ranks. kernels/loops/amg/aggregates.h describes
 * the way. */
#include "kernels/loops/amg/aggregates.h"

#include "distributed/ranges.h"
#include "precond/amg/hierarchy.h"

enum {
    /* Reading whether a search has ended takes as long as a late round. So a GPU reads seldom. */
    UNREAD_ROUNDS = 6,
    MOST_JOINING_ROUNDS = 8,
    /* With fewer rows than these, a rank would spend its time on exchanges. */
    FEWEST_ROWS_ON_CPU = 1000,
    FEWEST_ROWS_ON_GPU = 10000
};

/* Whether some rank has work left after a round, which its loop has then noted in the word. */
static hsp_status needs_more(const hsp_visit *visit, const uint64_t *word, int round, bool *more) {
    uint64_t noted = 0;
    HSP_TRY(hsp_agree(visit->team, HSP_READ(visit->scratch.device, &noted, word)));
    *more = !hsp_team_all(visit->team, noted < (uint64_t)round);
    return hsp_team_check(visit->team, 0);
}

static hsp_status find_roots(hsp_visit *visit, const hsp_links *links, hsp_subset *roots) {
    const hsp_index_map *map = &visit->level->shard.columns;
    const int32_t nodes = map->numbering.own;
    hsp_device *device = visit->scratch.device;
    HSP_SCRATCH_POOL(scratch, device);
    const hsp_root_search search = {links->graph, map->numbering, visit->level->coarsening.flags,
                                    HSP_TAKE(&scratch, uint32_t, map->numbering.size),
                                    HSP_TAKE(&scratch, uint32_t, map->numbering.size)};
    uint64_t *undecided = HSP_TAKE_ZEROS(&scratch, uint64_t, 1);
    HSP_TRY(hsp_agree(visit->team, scratch.status
                                       ? scratch.status
                                       : hsp_subset_start(&visit->linking, nodes, roots)));
    HSP_FOR_LANES(device, draw_keys, nodes, visit->level->links, .search = search,
                  .roles = links->roles);
    const bool reads_seldom =
        device->ops->gpu != NULL && (visit->team->size == 1 || map->channel.connection != NULL);
    const int32_t steps = visit->level->links / 2; /* since most nodes are soon decided */
    bool searching = true;
    for (int round = 1; searching; round++) {
        HSP_TRY(HSP_SHARE(map, search.keys));
        HSP_FOR_LANES(device, spread_keys, nodes, steps, .search = search);
        HSP_TRY(HSP_SHARE(map, search.near_keys));
        HSP_FOR_LANES(device, elect_roots, nodes, steps, .search = search, .round = round,
                      .undecided = undecided);
        if (!reads_seldom || (round >= UNREAD_ROUNDS && round % 2 == 0)) {
            HSP_TRY(needs_more(visit, undecided, round, &searching));
        }
    }
    HSP_FOR(device, mark_roots, nodes, .keys = search.keys + map->numbering.lower, .roots = *roots);
    return hsp_agree(visit->team, hsp_subset_finish(device, roots));
}

/* First a root takes its neighbours. Then the rest follow their strong links. */
static hsp_status label_nodes(hsp_visit *visit, const hsp_links *links, hsp_subset roots,
                              int64_t first_label, const int64_t **own_labels) {
    const hsp_index_map *map = &visit->level->shard.columns;
    hsp_device *device = visit->scratch.device;
    int64_t *labels = HSP_TAKE(&visit->linking, int64_t, map->numbering.size);
    int64_t *spare = HSP_TAKE(&visit->linking, int64_t, map->numbering.size);
    uint64_t *waiting = HSP_TAKE_ZEROS(&visit->linking, uint64_t, 1);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_FOR(device, label_roots, map->numbering.own, .roots = roots, .first_label = first_label,
            .labels = labels + map->numbering.lower);
    bool joining = true;
    for (int round = 1; joining && round <= MOST_JOINING_ROUNDS; round++) {
        HSP_TRY(HSP_SHARE(map, labels));
        HSP_FOR_LANES(device, join_aggregates, map->numbering.own, visit->level->links,
                      .links = *links, .flags = visit->level->coarsening.flags,
                      .wanted = round == 1 ? HSP_MUTUAL : HSP_STRONG, .labels = labels,
                      .new_labels = spare, .round = round, .waiting = waiting);
        int64_t *joined = spare;
        spare = labels;
        labels = joined;
        HSP_TRY(needs_more(visit, waiting, round, &joining));
    }
    hsp_pool_drop(&visit->linking, spare);
    *own_labels = labels + map->numbering.lower;
    return HSP_OK;
}

/* An aggregate belongs to the rank of its root. Where that leaves too few rows to each, the first
 * of every 2, 4, 8 or more ranks takes those of the others. No index changes by that. */
static void merge_ranks(const hsp_visit *visit, int64_t *starts) {
    const int ranks = visit->team->size;
    const int64_t rows = starts[ranks] * visit->hierarchy->unknowns.mode_count;
    const int64_t fewest =
        visit->scratch.device->ops->gpu ? FEWEST_ROWS_ON_GPU : FEWEST_ROWS_ON_CPU;
    int group = 1;
    while (group < ranks && rows < fewest * hsp_divide_up(ranks, group)) {
        group *= 2;
    }
    for (int rank = 1; rank < ranks; rank++) {
        starts[rank] = starts[HSP_MIN(hsp_round_up(rank, group), ranks)];
    }
}

hsp_status hsp_aggregate(hsp_visit *visit, hsp_aggregates *aggregates) {
    hsp_level *level = visit->level;
    const hsp_team *team = visit->team;
    int32_t *roles = HSP_TAKE(&level->store.pool, int32_t, hsp_level_nodes(level));
    int64_t *starts = HSP_ARRAY(&level->store.arena, int64_t, team->size + 1);
    HSP_TRY(hsp_visit_agree(visit));
    hsp_device_copy(visit->scratch.device, roles, visit->rows.roles,
                    hsp_level_nodes(level) * sizeof *roles);
    level->coarsening.roles = roles;

    hsp_links links;
    hsp_subset roots = {0};
    HSP_TRY(hsp_weigh_symmetric_links(visit, &links));
    HSP_TRY(hsp_flag_links(visit, &level->shard, &links, &level->coarsening.flags));
    HSP_TRY(find_roots(visit, &links, &roots));
    HSP_TRY(hsp_gather_starts(team, roots.count, starts));
    *aggregates = (hsp_aggregates){starts[team->size], starts, NULL};
    HSP_TRY(label_nodes(visit, &links, roots, starts[team->rank], &aggregates->labels));
    merge_ranks(visit, starts);
    return HSP_OK;
}
