/* Which links are strong. kernels/loops/amg/links.h defines the terms. */
#include "precond/amg/hierarchy.h"

enum {
    /* New values have cut a link once it is this many times too weak to be strong. */
    CUT_FACTOR = 8,
    HARMLESS_CUTS = 16
};

/* The norms of blocks know no sign, and coarse levels spread them over more links. */
static double strength_threshold(const hsp_visit *visit) {
    const hsp_hierarchy *hierarchy = visit->hierarchy;
    const double given = hierarchy->options->amg_strength;
    if (!hierarchy->unknowns.has_modes) {
        return given != HSP_AUTO ? given : 0.3;
    }
    return ldexp(given != HSP_AUTO ? given : 0.15, -visit->level->depth);
}

hsp_status hsp_weigh_links(hsp_visit *visit, const hsp_shard *a, hsp_links *links) {
    hsp_device *device = visit->linking.device;
    const hsp_numbering *nodes = &a->columns.numbering;
    const bool by_norms = visit->hierarchy->unknowns.has_modes;
    int32_t *roles = HSP_TAKE(&visit->linking, int32_t, nodes->size);
    double *weights = by_norms ? HSP_TAKE(&visit->linking, double, a->blocks.csr.entries) : NULL;
    HSP_TRY(hsp_visit_agree(visit));
    hsp_device_copy(device, roles + nodes->lower, visit->rows.roles, nodes->own * sizeof *roles);
    *links = (hsp_links){a->blocks.csr, nodes->lower, visit->rows.diagonal, roles};
    if (by_norms) {
        for (hsp_bsr slab = {0}; hsp_next_slab(visit, a, &slab);) {
            HSP_FOR_LANES(device, weigh_blocks, slab.csr.rows, visit->level->links, .a = slab,
                          .sums = visit->rows.sums, .weights = weights);
        }
        links->graph.values = weights;
        links->diagonal = NULL;
    }
    return HSP_SHARE(&a->columns, roles);
}

hsp_status hsp_weigh_symmetric_links(hsp_visit *visit, hsp_links *links) {
    const hsp_shard *a = &visit->level->shard;
    const hsp_shard *transposed = &visit->level->coarsening.transposed.shard;
    HSP_TRY(hsp_weigh_links(visit, a, links));
    if (visit->hierarchy->symmetric) {
        return HSP_OK;
    }
    hsp_links mirrors;
    double *sums = HSP_TAKE(&visit->linking, double, links->graph.entries);
    HSP_TRY(hsp_weigh_links(visit, transposed, &mirrors));
    HSP_FOR_LANES(visit->linking.device, add_mirrors, links->graph.rows, visit->level->links,
                  .a = links->graph, .columns = a->columns.numbering, .transposed = mirrors.graph,
                  .transposed_columns = transposed->columns.numbering, .sums = sums);
    links->graph.values = sums;
    return HSP_OK;
}

static hsp_status flag_links(hsp_visit *visit, const hsp_shard *a, const hsp_links *links,
                             double threshold, uint8_t *flags) {
    hsp_device *device = visit->linking.device;
    double *peaks = HSP_TAKE(&visit->linking, double, a->columns.numbering.size);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_FOR_LANES(device, find_link_peaks, links->graph.rows, visit->level->links, .links = *links,
                  .peaks = peaks);
    HSP_TRY(HSP_SHARE(&a->columns, peaks));
    HSP_FOR_LANES(device, flag_links, links->graph.rows, visit->level->links, .links = *links,
                  .peaks = peaks, .threshold = threshold,
                  .keeps_weak = visit->hierarchy->unknowns.has_modes, .flags = flags);
    hsp_pool_drop(&visit->linking, peaks);
    return HSP_OK;
}

hsp_status hsp_flag_links(hsp_visit *visit, const hsp_shard *a, const hsp_links *links,
                          const uint8_t **flags) {
    uint8_t *made = HSP_TAKE(&visit->level->store.pool, uint8_t, links->graph.entries);
    *flags = made;
    return flag_links(visit, a, links, strength_threshold(visit), made);
}

hsp_status hsp_find_staleness(hsp_visit *visit, bool *stale) {
    const hsp_level *level = visit->level;
    hsp_device *device = visit->linking.device;
    hsp_links links;
    uint8_t *flags = HSP_TAKE(&visit->linking, uint8_t, level->shard.blocks.csr.entries);
    uint64_t *changes = HSP_TAKE_ZEROS(&visit->linking, uint64_t, 1);
    HSP_TRY(hsp_weigh_symmetric_links(visit, &links));
    HSP_TRY(
        flag_links(visit, &level->shard, &links, strength_threshold(visit) / CUT_FACTOR, flags));
    HSP_FOR_LANES(device, count_changes, links.graph.rows, visit->level->links,
                  .graph = links.graph, .flags_before = level->coarsening.flags, .flags_now = flags,
                  .roles_before = level->coarsening.roles, .roles_now = visit->rows.roles,
                  .changes = changes);
    uint64_t count = 0;
    HSP_TRY(hsp_agree(visit->team, HSP_READ(device, &count, changes)));
    *stale = hsp_team_sum(visit->team, (int64_t)count) > HARMLESS_CUTS;
    return HSP_OK;
}
