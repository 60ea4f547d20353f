/* Leaving entries out of a matrix. kernels/loops/amg/filter.h defines the terms. */
#include "kernels/loops/amg/filter.h"

#include "precond/amg/hierarchy.h"

/* Of the diagonal. No common stencil has an entry of just this share, which rounding could put on
 * one side of it and its mirror image on the other. */
#define NEGLIGIBLE_IN_A_CYCLE 0.00313

static hsp_status list_columns(hsp_pool *pool, const hsp_csr *a, const uint8_t *flags,
                               hsp_csr *filtered) {
    int32_t *columns = HSP_TAKE(pool, int32_t, filtered->entries);
    HSP_TRY(pool->status);
    HSP_FOR_LANES(pool->device, list_kept, a->rows, hsp_mean_length(a), .a = *a, .flags = flags,
                  .offsets = filtered->offsets, .columns = columns);
    filtered->columns = columns;
    return HSP_OK;
}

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
    filtered->offsets = offsets;
    return list_columns(pool, a, flags, filtered);
}

hsp_status hsp_filter_pattern(hsp_visit *visit, const hsp_shard *a, hsp_filtered *filtered) {
    filtered->shard = *a;
    return hsp_agree(visit->team, list_entries(&visit->level->store.pool, &a->blocks.csr,
                                               filtered->flags, &filtered->shard.blocks.csr));
}

void hsp_filter_forget_columns(hsp_visit *visit, const hsp_shard *a, hsp_filtered *filtered) {
    hsp_csr *f = &filtered->shard.blocks.csr;
    if (f->entries < a->blocks.csr.entries) {
        hsp_pool_drop(&visit->level->store.pool, f->columns);
        f->columns = NULL;
    }
}

hsp_status hsp_filter_values(const hsp_visit *visit, const hsp_shard *a, hsp_filtered *filtered,
                             hsp_pool *pool) {
    hsp_csr *f = &filtered->shard.blocks.csr;
    const bool shares = f->entries == a->blocks.csr.entries;
    if (!shares && f->columns == NULL) {
        list_columns(pool, &a->blocks.csr, filtered->flags, f);
    }
    f->values = a->blocks.csr.values;
    double *values = shares ? NULL : hsp_shard_take_values(&filtered->shard, pool);
    if (values != NULL && hsp_shard_is_scalar(a)) {
        HSP_FOR_LANES(pool->device, lump_scalars, f->rows, visit->level->links, .a = a->blocks.csr,
                      .first_own = a->columns.numbering.lower, .flags = filtered->flags,
                      .offsets = f->offsets, .values = values);
    } else if (values != NULL) {
        HSP_FOR_LANES(pool->device, copy_kept_blocks, f->rows, 4 * hsp_block_area(&a->blocks),
                      .a = a->blocks, .flags = filtered->flags, .offsets = f->offsets,
                      .values = values);
    }
    return hsp_agree(hsp_shard_team(a), pool->status);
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
    level->thinned.flags = flags;
    HSP_TRY(hsp_filter_pattern(visit, a, &level->thinned));
    level->cycled_entries = hsp_team_sum(visit->team, level->thinned.shard.blocks.csr.entries);
    return HSP_OK;
}

hsp_status hsp_thin_level(hsp_visit *visit, const hsp_shard **thinned) {
    hsp_level *level = visit->level;
    *thinned = &level->shard;
    if (visit->hierarchy->unknowns.has_modes) {
        return HSP_OK;
    }
    HSP_TRY(visit->hierarchy->building ? plan_thinning(visit) : HSP_OK);
    *thinned = &level->thinned.shard;
    return hsp_filter_values(visit, &level->shard, &level->thinned, &visit->scratch);
}
