/* Smoothing the tentative prolongator. kernels/loops/amg/prolongator.h defines the terms. */
#include "kernels/loops/amg/prolongator.h"

#include "precond/amg/hierarchy.h"

/* The weight that minimises P's energy is 4/3 over the largest eigenvalue of F over its diagonal.
 * For blocks that is about the smoother's. For scalars it is near 2, and lower on coarse levels. */
static double damping_weight(const hsp_visit *visit) {
    if (visit->hierarchy->unknowns.has_modes) {
        return 1.45 / visit->level->smoother.bound;
    }
    return visit->level->depth == 0 ? 2.0 / 3 : 0.8;
}

hsp_status hsp_prolongator_pattern(hsp_visit *visit, const hsp_shard *a,
                                   hsp_prolongator *prolongator) {
    hsp_store *store = &visit->level->store;
    HSP_TRY(hsp_filter_pattern(visit, a, &prolongator->filtered));
    HSP_TRY(hsp_extend(&prolongator->tentative, store, &visit->level->coarsening.tentative,
                       &a->columns));
    return hsp_shard_multiply(&prolongator->shard, store, &prolongator->filtered.shard,
                              &prolongator->tentative, HSP_FOR_ANYTHING);
}

hsp_status hsp_prolongator_values(hsp_visit *visit, const hsp_shard *a,
                                  hsp_prolongator *prolongator, double *values) {
    const hsp_level *level = visit->level;
    const hsp_shard *filtered = &prolongator->filtered.shard;
    const int32_t first_own = a->columns.numbering.lower;
    hsp_device *device = visit->scratch.device;
    HSP_SCRATCH_POOL(scratch, device);
    double *damping = HSP_TAKE(&scratch, double, hsp_level_local_rows(level));
    HSP_TRY(hsp_filter_values(visit, a, &prolongator->filtered, &scratch));
    HSP_FOR_LANES(device, find_damping, hsp_level_local_rows(level),
                  visit->hierarchy->unknowns.has_modes ? 1 : level->links / 2,
                  .filtered = filtered->blocks, .first_own = first_own,
                  .lumped = !visit->hierarchy->unknowns.has_modes, .roles = level->coarsening.roles,
                  .diagonal = visit->rows.diagonal, .weight = damping_weight(visit),
                  .damping = damping);
    HSP_TRY(
        hsp_extension_copy_values(&prolongator->tentative, &level->coarsening.tentative, &scratch));
    HSP_TRY(
        hsp_shard_multiply_values(&prolongator->shard, filtered, &prolongator->tentative, values));
    HSP_FOR_LANES(device, smooth_prolongator, hsp_level_local_rows(level),
                  hsp_mean_length(&prolongator->shard.blocks.csr) *
                      prolongator->shard.blocks.breadth,
                  .t = prolongator->tentative.blocks, .first_own = first_own, .damping = damping,
                  .pattern = prolongator->shard.blocks.csr, .values = values);
    hsp_filter_forget_columns(visit, a, &prolongator->filtered);
    return HSP_OK;
}
