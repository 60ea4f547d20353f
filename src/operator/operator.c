/* Making an operator. */
#include "operator/operator.h"

#include "operator/ordered.h"

#include <stdio.h>

/* Consumes the plan. */
static hsp_status build(const hsp_source *source, hsp_status planned, hsp_plan *plan,
                        hsp_block **block) {
    const hsp_status status = planned == HSP_OK ? hsp_block_create(source, plan, block) : planned;
    hsp_plan_release(plan);
    return status;
}

hsp_status hsp_part_build(hsp_operator *matrix, hsp_part *part, const double *values) {
    hsp_source source = part->source;
    source.csr.values = values;
    hsp_choice choice;
    hsp_status status;
    if (part == &matrix->local && source.shape.height == 0) {
        status = hsp_select_format(&source, &choice);
        source.options = &choice.options;
        snprintf(matrix->reason, sizeof matrix->reason, "%s", choice.reason);
        matrix->features = hsp_plan_features(&source, &choice.plan);
    } else {
        status = hsp_format_plan(hsp_plain_format(&source), &source, &choice.plan);
    }
    hsp_block *block;
    HSP_TRY(build(&source, status, &choice.plan, &block));
    hsp_operator_discard_recordings(matrix);
    hsp_block_destroy(part->block);
    hsp_block_destroy(part->wide);
    part->block = block;
    part->wide = NULL;
    return HSP_OK;
}

static hsp_status measure(hsp_source *source) {
    return hsp_measure_attributes(source->builder, &source->csr,
                                  hsp_element_size(source->precision), &source->attributes);
}

hsp_status hsp_part_widen(hsp_part *part) {
    hsp_source source = part->source;
    HSP_SCRATCH_POOL(scratch, source.device);
    source.csr.values = hsp_part_recall(part, &scratch);
    HSP_TRY(scratch.status);
    HSP_TRY(source.attributes.mean_row > 0 ? HSP_OK : measure(&source));
    hsp_plan plan;
    return build(&source, hsp_format_plan(&hsp_csr_binned_format, &source, &plan), &plan,
                 &part->wide);
}

static hsp_source local_source(const hsp_split *split, hsp_device *device,
                               const hsp_options *options) {
    return (hsp_source){
        .csr = split->local,
        .shape = split->shape,
        .first_row = split->first_row,
        .first_column = split->first_column,
        .precision = (hsp_precision)options->precision,
        .device = device,
        .builder = split->pool.device,
        .options = options,
    };
}

hsp_status hsp_local_source(const hsp_split *split, hsp_device *device, const hsp_options *options,
                            hsp_source *source) {
    *source = local_source(split, device, options);
    source->encodings = HSP_MIRRORED | HSP_REPEATED;
    return measure(source);
}

static hsp_status build_remote(hsp_operator *matrix, const double *values) {
    const hsp_split *split = &matrix->split;
    if (split->remote.csr.entries == 0) {
        return HSP_OK;
    }
    hsp_source *remote = &matrix->remote.source;
    *remote = matrix->local.source;
    remote->csr = split->remote.csr;
    remote->row_map = split->remote.row_map;
    remote->attributes = (hsp_attributes){0};
    HSP_TRY(matrix->auxiliary ? HSP_OK : measure(remote));
    return hsp_part_build(matrix, &matrix->remote, values);
}

static hsp_status build_blocks(hsp_operator *matrix, hsp_split_values values) {
    hsp_part *local = &matrix->local;
    hsp_device *device = matrix->context->device;
    if (matrix->auxiliary) {
        local->source = local_source(&matrix->split, device, &matrix->options);
    } else {
        HSP_TRY(hsp_local_source(&matrix->split, device, &matrix->options, &local->source));
    }
    local->source.has_locality = matrix->has_locality;
    HSP_TRY(hsp_part_build(matrix, local, values.local));
    return build_remote(matrix, values.remote);
}

static hsp_status copy_blocks(hsp_operator *matrix, const hsp_operator *original) {
    hsp_part *local = &matrix->local;
    local->source = original->local.source;
    local->source.precision = (hsp_precision)matrix->options.precision;
    local->source.options = &matrix->options;
    if (local->source.precision != original->precision) {
        HSP_TRY(hsp_block_narrow(original->local.block, &local->block));
    }
    HSP_SCRATCH_POOL(scratch, matrix->context->device);
    const double *values = local->block ? NULL : hsp_part_recall(&original->local, &scratch);
    const double *remote_values = hsp_part_recall(&original->remote, &scratch);
    HSP_TRY(scratch.status);
    HSP_TRY(local->block ? HSP_OK : hsp_part_build(matrix, local, values));
    return build_remote(matrix, remote_values);
}

/* All that follows the blocks, whose making has had this outcome. */
static hsp_status connect_ranks(hsp_operator *matrix, hsp_status blocks) {
    hsp_context *context = matrix->context;
    const hsp_split *split = &matrix->split;
    matrix->pool = matrix->transposed = (hsp_pool){context->device, .kind = HSP_CACHED};
    matrix->precision = (hsp_precision)matrix->options.precision;
    HSP_TRY(hsp_agree(&context->team, blocks));
    matrix->square = hsp_team_all(&context->team, split->local.rows == split->local.width);
    HSP_TRY(hsp_halo_plan(&matrix->halo, context->transport, matrix->precision,
                          split->column_starts, split->ghosts, split->remote.csr.width));
    matrix->halo.phases = &matrix->phases;
    return HSP_OK;
}

hsp_status hsp_operator_build(hsp_operator *matrix, hsp_split_values values) {
    HSP_TRY(connect_ranks(matrix, build_blocks(matrix, values)));
    return hsp_operator_check_range(matrix, values);
}

hsp_status hsp_operator_copy(hsp_operator *matrix, const hsp_operator *original) {
    matrix->split = hsp_split_borrow(&original->split);
    return connect_ranks(matrix, copy_blocks(matrix, original));
}

hsp_status hsp_operator_create(hsp_operator *matrix, int64_t local_rows, int64_t local_columns,
                               const hsp_csr_arrays *arrays) {
    hsp_context *context = matrix->context;
    const hsp_team *team = &context->team;
    hsp_split *split = &matrix->split;
    matrix->phases.device = context->options.phases ? context->device : NULL;
    if (team->rank > 0) {
        matrix->options.crsd_dump[0] = '\0';
    }
    HSP_TRY(hsp_split_create(split, team, context->device, local_rows, local_columns, arrays));

    HSP_SCRATCH_POOL(scratch, context->device);
    hsp_split_values values = {0};
    HSP_TRY(hsp_agree(
        team, hsp_split_take_values(split, arrays->values, arrays->single, &scratch, &values)));
    HSP_TRY(hsp_operator_build(matrix, values));
    hsp_pool_release(&scratch);

    const int k = matrix->options.expected_k;
    const hsp_product expected = {.k = k, .x_stride = k, .y_stride = k};
    return hsp_agree(team, hsp_operator_reserve(matrix, &expected));
}

void hsp_operator_release(hsp_operator *matrix) {
    hsp_ordered_release(matrix);
    hsp_block_destroy(matrix->local.block);
    hsp_block_destroy(matrix->local.wide);
    hsp_block_destroy(matrix->remote.block);
    hsp_block_destroy(matrix->remote.wide);
    hsp_split_release(&matrix->split);
    hsp_pool_release(&matrix->transposed);
    hsp_halo_release(&matrix->halo);
    hsp_pool_release(&matrix->modes.pool);
    hsp_pool_release(&matrix->pool);
    hsp_arena_release(&matrix->arena);
}
