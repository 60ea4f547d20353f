/* The part of the matrix that a rank factorises. */
#include "precond/ilu/ilu.h"

static hsp_status choose_node_size(const hsp_ilu *ilu, int *size) {
    *size = ilu->options->block_size;
    HSP_TRY(*size == HSP_AUTO ? hsp_operator_find_node_size(ilu->matrix, size) : HSP_OK);
    *size = hsp_ranks_hold_whole_nodes(&ilu->matrix->split, *size) ? *size : 1;
    return HSP_OK;
}

/* The matrix's own halo may lack some unknowns of a ghost node. */
static hsp_status plan_halo(hsp_ilu *ilu) {
    hsp_operator *matrix = ilu->matrix;
    const hsp_index_map *map = &ilu->shard.columns;
    const int size = ilu->shard.blocks.height;
    const int32_t count = hsp_ghost_count(map) * size;
    HSP_SCRATCH_STORE(scratch, matrix->context->device);
    int64_t *ghosts = HSP_ARRAY(&scratch.arena, int64_t, count);
    HSP_TRY(hsp_agree(&matrix->context->team, scratch.arena.status));
    for (int32_t i = 0; i < count; i++) {
        ghosts[i] = map->ghosts[i / size] * size + i % size;
    }
    HSP_TRY(hsp_halo_plan(&ilu->halo, matrix->context->transport, ilu->precision,
                          matrix->split.row_starts, ghosts, count));
    ilu->halo.phases = &matrix->phases;
    return HSP_OK;
}

hsp_status hsp_ilu_find_subdomain(hsp_ilu *ilu) {
    hsp_shard *shard = &ilu->shard;
    int size = 1;
    HSP_TRY(choose_node_size(ilu, &size));
    HSP_TRY(hsp_shard_from_split(shard, &ilu->store, &ilu->matrix->split, size));
    const hsp_numbering columns = shard->columns.numbering;
    if (ilu->overlaps) {
        ilu->nodes = columns;
        HSP_TRY(hsp_extend(&ilu->subdomain, &ilu->store, shard, &shard->columns));
        return plan_halo(ilu);
    }
    ilu->nodes = (hsp_numbering){columns.first, .own = columns.own, .size = columns.own};
    ilu->subdomain = (hsp_extension){shard->blocks, .columns = shard->columns};
    return HSP_OK;
}

hsp_status hsp_ilu_fill_subdomain(hsp_ilu *ilu, hsp_pool *pool) {
    HSP_TRY(hsp_shard_read_all(&ilu->shard, hsp_operator_rows(ilu->matrix), pool));
    ilu->subdomain.blocks.csr.values = ilu->shard.blocks.csr.values;
    return ilu->overlaps ? hsp_extension_copy_values(&ilu->subdomain, &ilu->shard, pool) : HSP_OK;
}
