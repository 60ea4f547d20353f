/* The next level's matrix: the Galerkin product R (A P).
 *
 * Each slab of A P is added to the coarse rows that it reaches, and then makes way for the next.
 * The rows of A P that other ranks need are collected on the way, and travel last. */
#include "kernels/loops/amg/slabs.h"
#include "precond/amg/hierarchy.h"

static hsp_status plan_products(hsp_level *level) {
    hsp_coarsening *c = &level->coarsening;
    hsp_store *store = &level->store;
    const hsp_shard *restrictor = &c->restrictor.shard;
    HSP_TRY(hsp_shard_multiply(&c->product, store, &level->shard, &c->extended_prolongator,
                               HSP_AS_RIGHT_FACTOR));
    HSP_TRY(hsp_extend(&c->extended_product, store, &c->product, &restrictor->columns));
    return hsp_shard_multiply(&level->coarser->shard, store, restrictor, &c->extended_product,
                              HSP_FOR_ANYTHING);
}

static void forget_patterns(const hsp_visit *visit) {
    hsp_level *level = visit->level;
    HSP_FORGET(visit, level, level->coarsening.product.blocks.csr.offsets);
    HSP_FORGET(visit, level, level->coarsening.product.blocks.csr.columns);
    if (level->depth == 0 || hsp_is_thinned(level)) {
        hsp_level *owner = level->depth == 0 ? level : level->finer;
        HSP_FORGET(visit, owner, level->shard.blocks.csr.offsets);
        HSP_FORGET(visit, owner, level->shard.blocks.csr.columns);
    }
}

/* On one rank, an extension has the arrays of its shard. */
static hsp_status recover_patterns(hsp_level *level) {
    hsp_coarsening *c = &level->coarsening;
    hsp_csr *product = &c->product.blocks.csr;
    hsp_csr *extended = &c->extended_product.blocks.csr;
    hsp_csr *coarse = &level->coarser->shard.blocks.csr;
    if (product->offsets == NULL) {
        HSP_TRY(hsp_multiply_pattern(&level->store.pool, &level->shard.blocks.csr,
                                     &c->extended_prolongator.blocks.csr, HSP_AS_RIGHT_FACTOR,
                                     product));
        *extended = hsp_shard_team(&c->product)->size == 1 ? *product : *extended;
    }
    return coarse->offsets
               ? HSP_OK
               : hsp_multiply_pattern(&level->store.pool, &c->restrictor.shard.blocks.csr, extended,
                                      HSP_FOR_ANYTHING, coarse);
}

/* The coarse rows that each slab adds to. */
static hsp_status find_reaches(const hsp_visit *visit, hsp_bsr *reaches) {
    const hsp_shard *restrictor = &visit->level->coarsening.restrictor.shard;
    const hsp_bsr *coarse = &visit->level->coarser->shard.blocks;
    const int count = visit->slabs.count;
    if (count == 1) {
        reaches[0] = *coarse;
        return HSP_OK;
    }
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    hsp_range *found = HSP_TAKE_ZEROS(&scratch, hsp_range, count);
    HSP_TRY(scratch.status);
    HSP_FOR(scratch.device, find_reaches, coarse->csr.rows, .restrictor = restrictor->blocks.csr,
            .coarse = coarse->csr, .first_own = restrictor->columns.numbering.lower,
            .step = visit->slabs.step, .count = count, .reaches = found);
    hsp_range ranges[HSP_MOST_SLABS];
    HSP_TRY(hsp_device_read(scratch.device, ranges, found, count * sizeof *ranges));
    for (int i = 0; i < count; i++) {
        const uint64_t from = hsp_range_is_empty(ranges[i]) ? 0 : hsp_range_least(ranges[i]);
        reaches[i] = hsp_slab_of(coarse, hsp_cut_of_key(from), hsp_cut_of_key(ranges[i].greatest));
    }
    return HSP_OK;
}

/* Takes some rows of the extended A P, which have these values. */
static hsp_status restrict_rows(const hsp_visit *visit, hsp_cut from, hsp_cut to,
                                const double *values, const hsp_bsr *coarse, bool adds) {
    const hsp_coarsening *c = &visit->level->coarsening;
    hsp_bsr rows = hsp_slab_of(&c->extended_product.blocks, from, to);
    rows.csr.values = values;
    return from.entry == to.entry
               ? HSP_OK
               : hsp_multiply_values(visit->scratch.device, &c->restrictor.shard.blocks, &rows,
                                     coarse, adds);
}

static hsp_status restrict_own_rows(hsp_visit *visit, double *outgoing) {
    const hsp_coarsening *c = &visit->level->coarsening;
    const hsp_bsr *coarse = &visit->level->coarser->shard.blocks;
    const hsp_channel *entries = &c->extended_product.entries;
    const hsp_cut lead = {c->restrictor.shard.columns.numbering.lower, entries->lower};
    const bool adds = visit->slabs.count > 1 || hsp_ghost_count(&c->restrictor.shard.columns) > 0;
    hsp_device *device = visit->scratch.device;
    hsp_cut cuts[HSP_MOST_SLABS + 1];
    hsp_bsr reaches[HSP_MOST_SLABS];
    HSP_TRY(hsp_cut_into_slabs(visit, &c->product.blocks.csr, cuts));
    HSP_TRY(find_reaches(visit, reaches));
    HSP_SCRATCH_POOL(scratch, device);
    double *buffer = hsp_take_slab_buffer(visit, &c->product.blocks, cuts, &scratch);
    HSP_TRY(scratch.status);
    if (adds) {
        device->ops->clear(device, (double *)coarse->csr.values,
                           hsp_bsr_values(coarse) * sizeof(double));
    }
    for (int i = 0; i < visit->slabs.count; i++) {
        const hsp_bsr a = hsp_level_slab(visit, i);
        hsp_bsr product = hsp_slab_of(&c->product.blocks, cuts[i], cuts[i + 1]);
        product.csr.values = buffer;
        HSP_TRY(hsp_multiply_values(device, &a, &c->extended_prolongator.blocks, &product, false));
        HSP_FOR_LANES(device, pick_from_slab, entries->outgoing, hsp_block_area(&product),
                      .slab = product, .entries = entries->sent, .blocks = outgoing);
        const hsp_cut from = {lead.row + cuts[i].row, lead.entry + cuts[i].entry};
        const hsp_cut to = {lead.row + cuts[i + 1].row, lead.entry + cuts[i + 1].entry};
        HSP_TRY(restrict_rows(visit, from, to, buffer, &reaches[i], adds));
    }
    return HSP_OK;
}

static hsp_status restrict_ghost_rows(const hsp_visit *visit, const double *incoming) {
    const hsp_coarsening *c = &visit->level->coarsening;
    const hsp_bsr *coarse = &visit->level->coarser->shard.blocks;
    const hsp_numbering *nodes = &c->restrictor.shard.columns.numbering;
    const hsp_channel *entries = &c->extended_product.entries;
    const hsp_cut higher = {nodes->lower + nodes->own, entries->lower + entries->own};
    HSP_TRY(restrict_rows(visit, (hsp_cut){0, 0}, (hsp_cut){nodes->lower, entries->lower}, incoming,
                          coarse, true));
    return restrict_rows(visit, higher, (hsp_cut){nodes->size, higher.entry + entries->higher},
                         incoming + (int64_t)entries->lower * hsp_block_area(&c->product.blocks),
                         coarse, true);
}

hsp_status hsp_make_coarser_matrix(hsp_visit *visit, hsp_visit *next) {
    hsp_level *level = visit->level;
    hsp_coarsening *c = &level->coarsening;
    const hsp_channel *entries = &c->extended_product.entries;
    HSP_TRY(visit->hierarchy->building ? plan_products(level)
                                       : hsp_agree(visit->team, recover_patterns(level)));
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    const size_t block_bytes = hsp_block_area(&c->product.blocks) * sizeof(double);
    double *outgoing = hsp_pool_take(&scratch, entries->outgoing, block_bytes);
    double *incoming = hsp_pool_take(&scratch, hsp_channel_incoming(entries), block_bytes);
    hsp_shard_take_values(&next->level->shard, &next->scratch);
    const hsp_status status = scratch.status ? scratch.status : next->scratch.status;
    HSP_TRY(hsp_agree(visit->team, status ? status : restrict_own_rows(visit, outgoing)));
    HSP_TRY(hsp_channel_deliver(entries, outgoing, incoming, block_bytes));
    HSP_TRY(hsp_agree(visit->team, restrict_ghost_rows(visit, incoming)));
    hsp_pool_drop(&visit->scratch, level->shard.blocks.csr.values);
    hsp_pool_drop(&visit->scratch, visit->slabs.buffer);
    forget_patterns(visit);
    return HSP_OK;
}
