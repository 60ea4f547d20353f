/* From one level to the next: P, R, and the Galerkin product R (A P). */
#include "precond/amg/hierarchy.h"

/* If A is not symmetric, each of the two prolongators follows its own matrix's strong links. */
static hsp_status plan_own_links(hsp_visit *visit, const hsp_shard *a,
                                 hsp_prolongator *prolongator) {
    hsp_links links;
    HSP_TRY(hsp_weigh_links(visit, a, &links));
    HSP_TRY(hsp_flag_links(visit, a, &links, &prolongator->filtered.flags));
    hsp_pool_release(&visit->linking);
    return hsp_prolongator_pattern(visit, a, prolongator);
}

static hsp_status plan_transfers(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_coarsening *c = &level->coarsening;
    if (visit->hierarchy->symmetric) {
        c->prolongator.filtered.flags = c->flags;
        HSP_TRY(hsp_prolongator_pattern(visit, &level->shard, &c->prolongator));
        return hsp_shard_transpose(&c->restrictor, &level->store, &c->prolongator.shard);
    }
    HSP_TRY(plan_own_links(visit, &level->shard, &c->prolongator));
    HSP_TRY(plan_own_links(visit, &c->transposed.shard, &c->adjoint));
    return hsp_shard_transpose(&c->restrictor, &level->store, &c->adjoint.shard);
}

static hsp_status plan_product(hsp_level *level) {
    hsp_coarsening *c = &level->coarsening;
    hsp_store *store = &level->store;
    const hsp_shard *restrictor = &c->restrictor.shard;
    HSP_TRY(
        hsp_extend(&c->extended_prolongator, store, &c->prolongator.shard, &level->shard.columns));
    HSP_TRY(hsp_shard_multiply(&c->product, store, &level->shard, &c->extended_prolongator,
                               HSP_AS_RIGHT_FACTOR));
    HSP_TRY(hsp_extend(&c->extended_product, store, &c->product, &restrictor->columns));
    return hsp_shard_multiply(&level->coarser->shard, store, restrictor, &c->extended_product,
                              HSP_FOR_ANYTHING);
}

static hsp_status fill_prolongators(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_coarsening *c = &level->coarsening;
    hsp_pool *scratch = &visit->scratch;
    if (!visit->hierarchy->symmetric) {
        double *values = hsp_shard_take_values(&c->adjoint.shard, scratch);
        HSP_TRY(hsp_visit_agree(visit));
        HSP_TRY(hsp_prolongator_values(visit, &c->transposed.shard, &c->adjoint, values));
        hsp_pool_drop(scratch, c->transposed.shard.blocks.csr.values);
    }
    double *values =
        hsp_extension_take_values(&c->extended_prolongator, &c->prolongator.shard, scratch);
    HSP_TRY(hsp_visit_agree(visit));
    return hsp_prolongator_values(visit, &level->shard, &c->prolongator, values);
}

/* Set-up's memory peaks here, with A, P and A P at once. So R gets its values only afterwards. */
static hsp_status fill_product(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_coarsening *c = &level->coarsening;
    double *values = hsp_extension_take_values(&c->extended_product, &c->product, &visit->scratch);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_TRY(hsp_extension_fetch_values(&c->extended_prolongator));
    HSP_TRY(
        hsp_shard_multiply_values(&c->product, &level->shard, &c->extended_prolongator, values));
    hsp_pool_drop(&visit->scratch, level->shard.blocks.csr.values);
    return hsp_extension_fetch_values(&c->extended_product);
}

static hsp_status fill_restrictor(hsp_visit *visit) {
    hsp_coarsening *c = &visit->level->coarsening;
    const hsp_prolongator *original = visit->hierarchy->symmetric ? &c->prolongator : &c->adjoint;
    HSP_TRY(hsp_shard_transpose_values(&c->restrictor, &original->shard, &visit->scratch));
    hsp_pool_drop(&visit->scratch, c->adjoint.shard.blocks.csr.values);
    return HSP_OK;
}

static hsp_status fill_coarser_matrix(hsp_visit *visit, hsp_visit *next) {
    hsp_coarsening *c = &visit->level->coarsening;
    double *values = hsp_shard_take_values(&next->level->shard, &next->scratch);
    HSP_TRY(hsp_visit_agree(next));
    HSP_TRY(hsp_shard_multiply_values(&next->level->shard, &c->restrictor.shard,
                                      &c->extended_product, values));
    hsp_pool_drop(&visit->scratch, c->extended_product.blocks.csr.values);
    return HSP_OK;
}

static hsp_status restrict_references(hsp_visit *visit, hsp_visit *next) {
    hsp_device *device = visit->scratch.device;
    const hsp_shard *restrictor = &visit->level->coarsening.restrictor.shard;
    const hsp_numbering *nodes = &restrictor->columns.numbering;
    const size_t node_bytes = restrictor->blocks.breadth * sizeof(double);
    const int32_t coarse_rows = hsp_level_local_rows(next->level);
    char *fine = hsp_pool_take(&visit->scratch, nodes->size, node_bytes);
    next->rows.references = HSP_TAKE(&next->scratch, double, coarse_rows);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_TRY(hsp_visit_agree(next));
    hsp_device_copy(device, fine + nodes->lower * node_bytes, visit->rows.references,
                    nodes->own * node_bytes);
    HSP_TRY(hsp_channel_fill(&restrictor->columns.channel, fine, node_bytes));
    HSP_FOR_LANES(device, restrict_references, coarse_rows, HSP_WARP,
                  .restrictor = restrictor->blocks, .fine = (const double *)fine,
                  .coarse = next->rows.references);
    return HSP_OK;
}

hsp_status hsp_coarsen(hsp_visit *visit, hsp_visit *next) {
    hsp_level *level = visit->level;
    if (visit->hierarchy->building) {
        HSP_TRY(plan_transfers(visit));
        hsp_charge_stage(visit, HSP_STAGE_PROLONGATORS);
        HSP_TRY(plan_product(level));
        hsp_charge_stage(visit, HSP_STAGE_GALERKIN);
    }
    HSP_TRY(fill_prolongators(visit));
    hsp_charge_stage(visit, HSP_STAGE_PROLONGATORS);
    HSP_TRY(fill_product(visit));
    HSP_TRY(fill_restrictor(visit));
    HSP_TRY(fill_coarser_matrix(visit, next));
    HSP_TRY(restrict_references(visit, next));
    hsp_charge_stage(visit, HSP_STAGE_GALERKIN);
    HSP_TRY(hsp_level_store(visit, &level->coarsening.prolongator.shard, &level->prolongator));
    HSP_TRY(hsp_level_store(visit, &level->coarsening.restrictor.shard, &level->restrictor));
    hsp_charge_stage(visit, HSP_STAGE_FORMATS);
    return HSP_OK;
}
