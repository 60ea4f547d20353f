/* New values on the same pattern. */
#include "operator/ordered.h"

hsp_status hsp_operator_check_blocks(const hsp_operator *matrix) {
    if (matrix->lost) {
        return hsp_fail(HSP_ERROR_MEMORY, "the matrix was lost when memory ran out while a solver "
                                          "reordered it; make it again, and use order=given");
    }
    return HSP_OK;
}

hsp_status hsp_operator_check_values(const hsp_operator *matrix) {
    HSP_TRY(hsp_operator_check_blocks(matrix));
    if (matrix->spoilt) {
        return hsp_fail(HSP_ERROR_INPUT, "the matrix has no values: its last update failed");
    }
    return HSP_OK;
}

bool hsp_operator_is_rounded(const hsp_operator *matrix) {
    const hsp_operator *holder = matrix->rests ? &matrix->ordered->op : matrix;
    const hsp_block *remote = holder->remote.block;
    return holder->rounded || holder->local.block->rounded || (remote && remote->rounded);
}

/* Gives up, for good, the encoding that the new values broke. */
static hsp_status rebuild_local(hsp_operator *matrix, const double *values) {
    hsp_part *part = &matrix->local;
    hsp_csr csr = part->source.csr;
    csr.values = values;
    bool symmetric = true;
    if (part->block->encodings & HSP_MIRRORED) {
        HSP_TRY(hsp_check_symmetry(part->source.builder, &csr, &symmetric));
    }
    part->source.encodings &= symmetric ? ~HSP_REPEATED : ~HSP_MIRRORED;
    return hsp_part_build(matrix, part, values);
}

/* Only the part's own block can have an encoding that no longer holds. */
static hsp_status refill(const hsp_part *part, const double *values, bool *holds) {
    HSP_TRY(part->wide ? hsp_block_refill(part->wide, values, holds) : HSP_OK);
    return part->block ? hsp_block_refill(part->block, values, holds) : HSP_OK;
}

/* With no local values, those are in place already. */
static hsp_status store(hsp_operator *matrix, hsp_split_values values, bool *holds) {
    HSP_TRY(refill(&matrix->remote, values.remote, holds));
    HSP_TRY(values.local ? refill(&matrix->local, values.local, holds) : HSP_OK);
    return *holds ? HSP_OK : rebuild_local(matrix, values.local);
}

hsp_status hsp_operator_set_values(hsp_operator *matrix, hsp_split_values values) {
    const hsp_team *team = &matrix->context->team;
    bool holds = true;
    hsp_status status = HSP_OK;
    if (!matrix->rests) {
        status = hsp_agree(team, store(matrix, values, &holds));
        status = status ? status : hsp_operator_check_range(matrix, values);
    }
    status = status ? status : hsp_ordered_follow_values(matrix, values);
    matrix->row_sizes.current = false;
    matrix->rounded = false;
    matrix->spoilt = status != HSP_OK;
    matrix->version++;
    matrix->rebuilds += !hsp_team_all(team, holds);
    return status ? status : hsp_team_check(team, 0);
}

hsp_status hsp_operator_copy_values(hsp_operator *matrix, const hsp_operator *original) {
    HSP_SCRATCH_POOL(scratch, matrix->context->device);
    hsp_split_values values = {.remote = hsp_part_recall(&original->remote, &scratch)};
    if (matrix->local.block->narrowed && matrix->local.wide == NULL) {
        hsp_block_narrow_values(original->local.block, matrix->local.block);
    } else {
        values.local = hsp_part_recall(&original->local, &scratch);
    }
    HSP_TRY(hsp_agree(&matrix->context->team, scratch.status));
    return hsp_operator_set_values(matrix, values);
}

hsp_status hsp_operator_recall(const hsp_operator *matrix, hsp_pool *scratch,
                               hsp_split_values *values) {
    HSP_TRY(hsp_operator_check_values(matrix));
    if (matrix->rests) {
        return hsp_ordered_recall(matrix, scratch, values);
    }
    values->local = hsp_part_recall(&matrix->local, scratch);
    values->remote = hsp_part_recall(&matrix->remote, scratch);
    return scratch->status;
}
