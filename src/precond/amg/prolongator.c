/* Smoothing the tentative prolongator. kernels/loops/amg/prolongator.h defines the terms. */
#include "kernels/loops/amg/prolongator.h"

#include "precond/amg/hierarchy.h"

/* Over the smoother's bound. That is 4/3 over the largest eigenvalue, which minimises P's energy.
 */
#define BLOCK_DAMPING 1.45

/* Where every entry is kept, F shares the arrays of A. */
static hsp_status filter_pattern(hsp_pool *pool, const hsp_csr *a, const uint8_t *flags,
                                 hsp_csr *filtered) {
    hsp_device *device = pool->device;
    int32_t *offsets = HSP_TAKE(pool, int32_t, a->rows + 1);
    HSP_TRY(pool->status);
    HSP_FOR(device, count_kept, a->rows, .a = *a, .flags = flags, .lengths = offsets);
    HSP_SCAN(device, offsets, a->rows);
    HSP_TRY(HSP_READ(device, &filtered->entries, offsets + a->rows));
    if (filtered->entries == a->entries) {
        hsp_pool_drop(pool, offsets);
        return HSP_OK;
    }
    int32_t *columns = HSP_TAKE(pool, int32_t, filtered->entries);
    HSP_TRY(pool->status);
    HSP_FOR(device, list_kept, a->rows, .a = *a, .flags = flags, .offsets = offsets,
            .columns = columns);
    filtered->offsets = offsets;
    filtered->columns = columns;
    return HSP_OK;
}

hsp_status hsp_prolongator_pattern(hsp_visit *visit, const hsp_shard *a,
                                   hsp_prolongator *prolongator) {
    hsp_store *store = &visit->level->store;
    prolongator->filtered = *a;
    HSP_TRY(hsp_agree(visit->team, filter_pattern(&store->pool, &a->blocks.csr, prolongator->flags,
                                                  &prolongator->filtered.blocks.csr)));
    HSP_TRY(hsp_extend(&prolongator->tentative, store, &visit->level->coarsening.tentative,
                       &a->columns));
    return hsp_shard_multiply(&prolongator->shard, store, &prolongator->filtered,
                              &prolongator->tentative);
}

hsp_status hsp_prolongator_values(hsp_visit *visit, const hsp_shard *a,
                                  hsp_prolongator *prolongator, double *values) {
    const hsp_level *level = visit->level;
    hsp_device *device = visit->scratch.device;
    hsp_shard *filtered = &prolongator->filtered;
    const int32_t nodes = hsp_level_nodes(level);
    const bool shares = filtered->blocks.csr.entries == a->blocks.csr.entries;
    HSP_SCRATCH_POOL(scratch, device);
    filtered->blocks.csr.values = a->blocks.csr.values;
    const hsp_filter filter = {.a = a->blocks,
                               .first_own = a->columns.numbering.lower,
                               .flags = prolongator->flags,
                               .roles = level->coarsening.roles,
                               .diagonal = visit->rows.diagonal,
                               .offsets = filtered->blocks.csr.offsets,
                               .values = shares ? NULL : hsp_shard_take_values(filtered, &scratch),
                               .damping = HSP_TAKE(&scratch, double, hsp_level_local_rows(level))};
    HSP_TRY(hsp_agree(visit->team, scratch.status));
    if (visit->hierarchy->unknowns.has_modes) {
        HSP_FOR(device, filter_blocks, nodes, .filter = filter,
                .weight = BLOCK_DAMPING / level->smoother.bound);
    } else {
        HSP_FOR(device, filter_scalars, nodes, .filter = filter);
    }
    HSP_TRY(
        hsp_extension_copy_values(&prolongator->tentative, &level->coarsening.tentative, &scratch));
    HSP_TRY(
        hsp_shard_multiply_values(&prolongator->shard, filtered, &prolongator->tentative, values));
    HSP_FOR(device, smooth_prolongator, nodes, .t = prolongator->tentative.blocks,
            .first_own = filter.first_own, .damping = filter.damping,
            .pattern = prolongator->shard.blocks.csr, .values = values);
    return HSP_OK;
}
