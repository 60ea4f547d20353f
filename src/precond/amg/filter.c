/* Leaving entries out of a matrix. kernels/loops/amg/filter.h defines the terms. */
#include "kernels/loops/amg/filter.h"

#include "precond/amg/hierarchy.h"

/* Of the diagonal. No common stencil has an entry of just this share, which rounding could put on
 * one side of it and its mirror image on the other. */
#define NEGLIGIBLE_IN_A_CYCLE 0.00313

static hsp_status list_entries(hsp_pool *pool, const hsp_csr *a, const uint8_t *flags,
                               hsp_csr *filtered) {
    hsp_device *device = pool->device;
    int32_t *offsets = HSP_TAKE(pool, int32_t, a->rows + 1);
    HSP_TRY(pool->status);
    HSP_FOR_LANES(device, count_kept, a->rows, hsp_mean_length(a), .a = *a, .flags = flags,
                  .lengths = offsets);
    HSP_SCAN(device, offsets, a->rows);
    HSP_TRY(HSP_READ(device, &filtered->entries, offsets + a->rows));
    if (filtered->entries == a->entries) {
        hsp_pool_drop(pool, offsets);
        return HSP_OK;
    }
    int32_t *columns = HSP_TAKE(pool, int32_t, filtered->entries);
    HSP_TRY(pool->status);
    HSP_FOR_LANES(device, list_kept, a->rows, hsp_mean_length(a), .a = *a, .flags = flags,
                  .offsets = offsets, .columns = columns);
    filtered->offsets = offsets;
    filtered->columns = columns;
    return HSP_OK;
}

hsp_status hsp_filter_pattern(const hsp_shard *a, const uint8_t *flags, hsp_pool *pool,
                              hsp_shard *filtered) {
    *filtered = *a;
    return hsp_agree(hsp_shard_team(a),
                     list_entries(pool, &a->blocks.csr, flags, &filtered->blocks.csr));
}

static hsp_status plan_thinning(hsp_visit *visit) {
    hsp_level *level = visit->level;
    const hsp_shard *a = &level->shard;
    const hsp_numbering *nodes = &a->columns.numbering;
    hsp_device *device = visit->scratch.device;
    uint8_t *flags = HSP_TAKE(&level->store.pool, uint8_t, a->blocks.csr.entries);
    double *diagonal = HSP_TAKE(&visit->scratch, double, nodes->size);
    HSP_TRY(hsp_visit_agree(visit));
    hsp_device_copy(device, diagonal + nodes->lower, visit->rows.diagonal,
                    nodes->own * sizeof *diagonal);
    HSP_TRY(HSP_SHARE(&a->columns, diagonal));
    HSP_FOR_LANES(device, flag_large_entries, nodes->own, level->links, .a = a->blocks.csr,
                  .first_own = nodes->lower, .diagonal = diagonal, .share = NEGLIGIBLE_IN_A_CYCLE,
                  .flags = flags);
    level->thinning = flags;
    HSP_TRY(hsp_filter_pattern(a, flags, &level->store.pool, &level->thinned));
    level->cycled_entries = hsp_team_sum(visit->team, level->thinned.blocks.csr.entries);
    return HSP_OK;
}

hsp_status hsp_store_thinned(hsp_visit *visit) {
    hsp_level *level = visit->level;
    const hsp_shard *a = &level->shard;
    if (visit->hierarchy->unknowns.has_modes) {
        return hsp_level_store(visit, a, &level->own);
    }
    HSP_TRY(visit->hierarchy->building ? plan_thinning(visit) : HSP_OK);
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    hsp_csr *thinned = &level->thinned.blocks.csr;
    thinned->values = a->blocks.csr.values;
    double *values =
        hsp_is_thinned(level) ? hsp_shard_take_values(&level->thinned, &scratch) : NULL;
    HSP_TRY(hsp_agree(visit->team, scratch.status));
    HSP_FOR_LANES(scratch.device, lump_scalars, values ? thinned->rows : 0, level->links,
                  .a = a->blocks.csr, .first_own = a->columns.numbering.lower,
                  .flags = level->thinning, .offsets = thinned->offsets, .values = values);
    return hsp_level_store(visit, &level->thinned, &level->own);
}
