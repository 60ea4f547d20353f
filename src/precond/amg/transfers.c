/* The prolongator P and the restrictor R between a level and the next. */
#include "precond/amg/hierarchy.h"

/* If A is not symmetric, each of the two prolongators follows its own matrix's strong links. */
static hsp_status plan_prolongator(hsp_visit *visit, const hsp_shard *a,
                                   hsp_prolongator *prolongator) {
    prolongator->flags = visit->level->coarsening.flags;
    if (!visit->hierarchy->symmetric) {
        hsp_links links;
        HSP_TRY(hsp_weigh_links(visit, a, &links));
        HSP_TRY(hsp_flag_links(visit, a, &links, &prolongator->flags));
        hsp_pool_release(&visit->linking);
    }
    return hsp_prolongator_pattern(visit, a, prolongator);
}

static hsp_status make_adjoint(hsp_visit *visit) {
    hsp_coarsening *c = &visit->level->coarsening;
    const hsp_shard *transposed = &c->transposed.shard;
    HSP_TRY(visit->hierarchy->building ? plan_prolongator(visit, transposed, &c->adjoint) : HSP_OK);
    double *values = hsp_shard_take_values(&c->adjoint.shard, &visit->scratch);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_TRY(hsp_prolongator_values(visit, transposed, &c->adjoint, values));
    hsp_pool_drop(&visit->scratch, transposed->blocks.csr.values);
    return HSP_OK;
}

static hsp_status make_prolongator(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_coarsening *c = &level->coarsening;
    if (visit->hierarchy->building) {
        HSP_TRY(plan_prolongator(visit, &level->shard, &c->prolongator));
        HSP_TRY(hsp_extend(&c->extended_prolongator, &level->store, &c->prolongator.shard,
                           &level->shard.columns));
    }
    double *values =
        hsp_extension_take_values(&c->extended_prolongator, &c->prolongator.shard, &visit->scratch);
    HSP_TRY(hsp_visit_agree(visit));
    HSP_TRY(hsp_prolongator_values(visit, &level->shard, &c->prolongator, values));
    return hsp_extension_fetch_values(&c->extended_prolongator);
}

/* If only its sources were freed, R keeps the pattern that its operator may be using. */
static hsp_status plan_restrictor(hsp_level *level, const hsp_shard *original) {
    hsp_transpose *restrictor = &level->coarsening.restrictor;
    hsp_csr *pattern = &restrictor->shard.blocks.csr;
    const hsp_csr before = *pattern;
    HSP_TRY(hsp_shard_transpose(restrictor, &level->store, original));
    if (before.offsets != NULL) {
        hsp_pool_drop(&level->store.pool, pattern->offsets);
        hsp_pool_drop(&level->store.pool, pattern->columns);
        *pattern = before;
    }
    return HSP_OK;
}

static hsp_status make_restrictor(hsp_visit *visit) {
    hsp_coarsening *c = &visit->level->coarsening;
    const hsp_prolongator *original = visit->hierarchy->symmetric ? &c->prolongator : &c->adjoint;
    HSP_TRY(c->restrictor.sources ? HSP_OK : plan_restrictor(visit->level, &original->shard));
    HSP_TRY(hsp_shard_transpose_values(&c->restrictor, &original->shard, &visit->scratch));
    hsp_pool_drop(&visit->scratch, c->adjoint.shard.blocks.csr.values);
    return HSP_OK;
}

static hsp_status restrict_references(hsp_visit *visit, hsp_visit *next) {
    hsp_device *device = visit->scratch.device;
    const hsp_shard *restrictor = &visit->level->coarsening.restrictor.shard;
    const hsp_numbering *nodes = &restrictor->columns.numbering;
    const size_t node_bytes = restrictor->blocks.breadth * sizeof(double);
    const int32_t coarse_rows = restrictor->blocks.csr.rows * restrictor->blocks.height;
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
    hsp_pool_drop(&visit->scratch, fine);
    return HSP_OK;
}

hsp_status hsp_make_transfers(hsp_visit *visit, hsp_visit *next) {
    hsp_coarsening *c = &visit->level->coarsening;
    HSP_TRY(hsp_tentative_values(visit, next));
    HSP_TRY(visit->hierarchy->symmetric ? HSP_OK : make_adjoint(visit));
    HSP_TRY(make_prolongator(visit));
    hsp_let_values_go(visit);
    HSP_FORGET(visit, visit->level, c->tentative.blocks.csr.values);
    HSP_TRY(make_restrictor(visit));
    HSP_FORGET(visit, visit->level, c->restrictor.sources);
    HSP_TRY(restrict_references(visit, next));
    const void *served[] = {visit->rows.diagonal, visit->rows.sums, visit->rows.references,
                            visit->rows.roles};
    for (int i = 0; i < HSP_COUNT(served); i++) {
        hsp_pool_drop(&visit->scratch, served[i]);
    }
    return HSP_OK;
}

hsp_status hsp_store_transfers(hsp_visit *visit) {
    hsp_level *level = visit->level;
    const hsp_shard *restrictor = &level->coarsening.restrictor.shard;
    HSP_TRY(hsp_level_store(visit, restrictor, &level->restrictor));
    hsp_pool_drop(&visit->scratch, restrictor->blocks.csr.values);
    return hsp_level_store(visit, &level->coarsening.prolongator.shard, &level->prolongator);
}
