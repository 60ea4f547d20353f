/* Inverting the coarsest level, which lies on one rank. */
#include "kernels/loops/amg/coarsest.h"

#include "precond/amg/hierarchy.h"

hsp_status hsp_invert_level(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_pool *scratch = &visit->scratch;
    hsp_device *device = scratch->device;
    const int32_t size = hsp_level_local_rows(level);
    const int64_t area = (int64_t)size * size;
    if (visit->hierarchy->building) {
        level->inverse = HSP_TAKE(&level->store.pool, double, area);
    }
    const hsp_tableau tableau = {
        size, hsp_negligible_share(visit->hierarchy), HSP_TAKE(scratch, double, size),
        HSP_TAKE_ZEROS(scratch, int32_t, size), HSP_TAKE_ZEROS(scratch, int32_t, size)};
    double *const values[2] = {HSP_TAKE_ZEROS(scratch, double, area),
                               HSP_TAKE(scratch, double, area)};
    uint64_t *pivots = HSP_TAKE_ZEROS(scratch, uint64_t, size + 1);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_FOR(device, find_scales, size, .references = visit->rows.references,
            .scales = tableau.scales);
    HSP_FOR(device, fill_tableau, size, .tableau = tableau, .a = level->shard.blocks,
            .values = values[0], .pivot = pivots);
    for (int32_t step = 0; step < size; step++) {
        HSP_FOR_LANES(device, exchange_pivot, size, size, .tableau = tableau,
                      .before = values[step % 2], .after = values[1 - step % 2],
                      .pivots = pivots + step);
    }
    HSP_FOR(device, read_inverse, area, .tableau = tableau, .values = values[size % 2],
            .inverse = level->inverse);
    return HSP_OK;
}
