/* Taking a large level in slabs, so that set-up needs little memory besides what it keeps.
 *
 * The product A P is as large as A, and exists only a slab at a time. The finest A is not copied
 * whole either, where that can be helped: its slabs are read from the solver's matrix. */
#include "kernels/loops/amg/slabs.h"

#include "precond/amg/hierarchy.h"

hsp_status hsp_cut_into_slabs(const hsp_visit *visit, const hsp_csr *a, hsp_cut *cuts) {
    const hsp_slabs *slabs = &visit->slabs;
    cuts[0] = (hsp_cut){0, 0};
    cuts[1] = (hsp_cut){a->rows, a->entries};
    if (slabs->count == 1) {
        return HSP_OK;
    }
    HSP_SCRATCH_POOL(scratch, visit->scratch.device);
    hsp_cut *found = HSP_TAKE(&scratch, hsp_cut, slabs->count + 1);
    HSP_TRY(scratch.status);
    HSP_FOR(scratch.device, read_cuts, slabs->count + 1, .a = *a, .step = slabs->step,
            .cuts = found);
    return hsp_device_read(scratch.device, cuts, found, (slabs->count + 1) * sizeof *cuts);
}

double *hsp_take_slab_buffer(const hsp_visit *visit, const hsp_bsr *a, const hsp_cut *cuts,
                             hsp_pool *pool) {
    int64_t most = 0;
    for (int slab = 0; slab < visit->slabs.count; slab++) {
        most = HSP_MAX(most, cuts[slab + 1].entry - cuts[slab].entry);
    }
    return HSP_TAKE(pool, double, most *hsp_block_area(a));
}

/* Where the numbering jumps about, every slab reaches most of the coarse matrix, and so costs a
 * pass over that. */
static int64_t slab_bytes(const hsp_visit *visit) {
    const hsp_source *finest = &visit->hierarchy->matrix->local.source;
    const bool jumps = 8 * finest->attributes.mean_span > finest->csr.rows;
    return visit->scratch.device->slab_bytes * (jumps ? 4 : 1);
}

hsp_status hsp_plan_slabs(hsp_visit *visit) {
    const hsp_bsr *a = &visit->level->shard.blocks;
    hsp_slabs *slabs = &visit->slabs;
    const int64_t wanted =
        hsp_divide_up(hsp_bsr_values(a) * (int64_t)sizeof(double), slab_bytes(visit));
    const int64_t count = HSP_MAX(HSP_MIN(wanted, HSP_MOST_SLABS), 1);
    slabs->step = (int32_t)HSP_MAX(hsp_divide_up(a->csr.rows, count), 1);
    slabs->count = (int)HSP_MAX(hsp_divide_up(a->csr.rows, slabs->step), 1);
    HSP_TRY(hsp_agree(visit->team, hsp_cut_into_slabs(visit, &a->csr, slabs->cuts)));
    if (visit->level->depth > 0) {
        return HSP_OK;
    }
    slabs->buffer = hsp_take_slab_buffer(visit, a, slabs->cuts, &visit->scratch);
    slabs->buffered = -1;
    return hsp_visit_agree(visit);
}

hsp_bsr hsp_level_slab(hsp_visit *visit, int number) {
    const hsp_shard *a = &visit->level->shard;
    hsp_slabs *slabs = &visit->slabs;
    hsp_bsr slab = hsp_slab_of(&a->blocks, slabs->cuts[number], slabs->cuts[number + 1]);
    if (slab.csr.values != NULL) {
        return slab;
    }
    if (slabs->buffered != number) {
        hsp_shard_read(a, hsp_operator_rows(visit->hierarchy->matrix), &slab, slabs->buffer);
        slabs->buffered = number;
    }
    slab.csr.values = slabs->buffer;
    return slab;
}

bool hsp_next_slab(hsp_visit *visit, const hsp_shard *a, hsp_bsr *slab) {
    const int32_t done = slab->start.row + slab->csr.rows;
    if (done == a->blocks.csr.rows) {
        return false;
    }
    *slab = a->blocks.csr.values ? a->blocks : hsp_level_slab(visit, done / visit->slabs.step);
    return true;
}

hsp_status hsp_hold_values(hsp_visit *visit) {
    hsp_shard *a = &visit->level->shard;
    if (a->blocks.csr.values == NULL && visit->slabs.count == 1) {
        a->blocks.csr.values = hsp_level_slab(visit, 0).csr.values;
    }
    double *values = a->blocks.csr.values ? NULL : hsp_shard_take_values(a, &visit->scratch);
    if (values != NULL) {
        hsp_shard_read(a, hsp_operator_rows(visit->hierarchy->matrix), &a->blocks, values);
    }
    return hsp_visit_agree(visit);
}

void hsp_let_values_go(hsp_visit *visit) {
    hsp_csr *a = &visit->level->shard.blocks.csr;
    if (visit->level->depth == 0 && visit->slabs.count > 1) {
        hsp_pool_drop(&visit->scratch, a->values);
        a->values = NULL;
    }
}
