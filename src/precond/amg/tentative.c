/* The tentative prolongator. kernels/loops/amg/tentative.h defines it. */
#include "kernels/loops/amg/tentative.h"

#include "precond/amg/hierarchy.h"

hsp_status hsp_tentative_pattern(hsp_visit *visit, const hsp_aggregates *aggregates) {
    hsp_level *level = visit->level;
    hsp_shard *t = &level->coarsening.tentative;
    hsp_pool *pool = &level->store.pool;
    hsp_device *device = pool->device;
    const int32_t nodes = hsp_level_nodes(level);
    *t = (hsp_shard){
        {.height = level->shard.blocks.height, .breadth = visit->hierarchy->unknowns.mode_count},
        .row_starts = level->shard.row_starts};
    int32_t *offsets = HSP_TAKE(pool, int32_t, nodes + 1);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_TRY(hsp_index_map_create(&t->columns, &level->store, visit->team, aggregates->starts,
                                 aggregates->labels, nodes));
    HSP_FOR(device, count_labels, nodes, .labels = aggregates->labels, .lengths = offsets);
    HSP_SCAN(device, offsets, nodes);
    int32_t entries = 0;
    HSP_TRY(hsp_agree(visit->team, HSP_READ(device, &entries, offsets + nodes)));

    int32_t *columns = HSP_TAKE(pool, int32_t, entries);
    t->blocks.csr = (hsp_csr){nodes, t->columns.numbering.size, entries, offsets, columns, NULL};
    HSP_TRY(hsp_visit_agree(visit));
    HSP_FOR(device, list_aggregates, nodes, .labels = aggregates->labels,
            .aggregates = t->columns.numbering, .offsets = offsets, .columns = columns);
    return HSP_OK;
}

/* T^T T has just its diagonal blocks, since no node lies in two aggregates. */
static hsp_status multiply_by_transpose(const hsp_shard *t, hsp_store *scratch,
                                        const double **grams) {
    hsp_transpose transposed;
    hsp_extension extended;
    hsp_shard product;
    HSP_TRY(hsp_shard_transpose(&transposed, scratch, t));
    HSP_TRY(hsp_shard_transpose_values(&transposed, t, &scratch->pool));
    HSP_TRY(hsp_extend(&extended, scratch, t, &transposed.shard.columns));
    HSP_TRY(hsp_extension_copy_values(&extended, t, &scratch->pool));
    HSP_TRY(hsp_shard_multiply(&product, scratch, &transposed.shard, &extended, HSP_FOR_ANYTHING));
    *grams = hsp_shard_take_values(&product, &scratch->pool);
    HSP_TRY(hsp_agree(hsp_shard_team(t), scratch->pool.status));
    return hsp_agree(hsp_shard_team(t),
                     hsp_multiply_values(scratch->pool.device, &transposed.shard.blocks,
                                         &extended.blocks, &product.blocks, false));
}

/* On each aggregate the modes are Q U, with orthonormal Q. Q is T, and U the next level's modes. */
static hsp_status orthonormalize(const hsp_visit *visit, hsp_shard *t, hsp_visit *next) {
    hsp_device *device = visit->scratch.device;
    const hsp_numbering *aggregates = &t->columns.numbering;
    const int size = t->blocks.breadth;
    const int64_t area = (int64_t)size * size;
    HSP_SCRATCH_STORE(scratch, device);
    const double *grams = NULL;
    HSP_TRY(multiply_by_transpose(t, &scratch, &grams));
    double *factors = HSP_TAKE(&next->scratch, double, aggregates->size *area);
    HSP_TRY(hsp_agree(visit->team, next->scratch.status));
    next->modes = factors + aggregates->lower * area;
    HSP_FOR(device, factor_grams, aggregates->own, .size = size, .grams = grams,
            .factors = next->modes);
    HSP_TRY(hsp_channel_fill(&t->columns.channel, factors, area * sizeof *factors));
    HSP_FOR(device, orthonormalize_modes, t->blocks.csr.entries, .t = t->blocks, .factors = factors,
            .values = (double *)t->blocks.csr.values);
    return HSP_OK;
}

hsp_status hsp_tentative_values(hsp_visit *visit, hsp_visit *next) {
    hsp_shard *t = &visit->level->coarsening.tentative;
    if (!visit->hierarchy->unknowns.has_modes || t->blocks.csr.values != NULL) {
        return HSP_OK;
    }
    HSP_TRY(visit->level->depth == 0 ? hsp_make_finest_modes(visit) : HSP_OK);
    double *values = hsp_shard_take_values(t, &visit->level->store.pool);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_FOR_LANES(visit->scratch.device, cut_modes, t->blocks.csr.rows, hsp_block_area(&t->blocks),
                  .rows = visit->rows, .modes = visit->modes, .t = t->blocks, .values = values);
    hsp_pool_drop(&visit->scratch, visit->modes);
    return orthonormalize(visit, t, next);
}
