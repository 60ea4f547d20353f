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
    HSP_SCRATCH_POOL(scratch, store->pool.device);
    hsp_shard filtered;
    HSP_TRY(hsp_filter_pattern(a, prolongator->flags, &scratch, &filtered));
    HSP_TRY(hsp_extend(&prolongator->tentative, store, &visit->level->coarsening.tentative,
                       &a->columns));
    return hsp_shard_multiply(&prolongator->shard, store, &filtered, &prolongator->tentative,
                              HSP_FOR_ANYTHING);
}

hsp_status hsp_prolongator_values(hsp_visit *visit, const hsp_shard *a,
                                  hsp_prolongator *prolongator, double *values) {
    const hsp_level *level = visit->level;
    const bool has_modes = visit->hierarchy->unknowns.has_modes;
    hsp_device *device = visit->scratch.device;
    hsp_extension *t = &prolongator->tentative;
    HSP_SCRATCH_POOL(scratch, device);
    HSP_TRY(has_modes ? hsp_extension_copy_values(t, &level->coarsening.tentative, &scratch)
                      : HSP_OK);
    smooth_scalars_arguments smoothing = {.flags = prolongator->flags,
                                          .t = t->blocks.csr,
                                          .first_own = a->columns.numbering.lower,
                                          .breadth = t->blocks.breadth,
                                          .roles = level->coarsening.roles,
                                          .diagonal = visit->rows.diagonal,
                                          .weight = damping_weight(visit),
                                          .pattern = prolongator->shard.blocks.csr,
                                          .values = values};
    while (hsp_next_slab(visit, a, &smoothing.a)) {
        const hsp_loop_call call = {.items = smoothing.a.csr.rows,
                                    .length =
                                        has_modes ? 4 * (t->blocks.breadth - 1) : level->links / 2};
        hsp_launch_loop(device, has_modes ? HSP_LOOP_smooth_blocks : HSP_LOOP_smooth_scalars, call,
                        &smoothing, sizeof smoothing);
    }
    return HSP_OK;
}
