/* Making a matrix, and reporting on it. */
#include "matrix/matrix.h"

#include "comm/entry.h"

#include <stdio.h>

/* Consumes the plan. */
static hsp_status build(const hsp_source *source, hsp_status planned, hsp_plan *plan,
                        hsp_block **block) {
    const hsp_status status = planned == HSP_OK ? hsp_block_create(source, plan, block) : planned;
    hsp_arena_release(&plan->arena);
    return status;
}

hsp_status hsp_part_build(hsp_matrix *matrix, hsp_part *part, const double *values) {
    hsp_source source = part->source;
    source.csr.values = values;
    hsp_choice choice;
    hsp_status status;
    if (part == &matrix->local) {
        status = hsp_select_format(&source, &choice);
        source.options = &choice.options;
        snprintf(matrix->reason, sizeof matrix->reason, "%s", choice.reason);
        matrix->features = hsp_plan_features(&source, &choice.plan);
    } else {
        status = hsp_format_plan(hsp_plain_format(&source), &source, &choice.plan);
    }
    hsp_block *block;
    HSP_TRY(build(&source, status, &choice.plan, &block));
    hsp_matrix_discard_recordings(matrix);
    hsp_block_destroy(part->block);
    hsp_block_destroy(part->wide);
    part->block = block;
    part->wide = NULL;
    return HSP_OK;
}

hsp_status hsp_part_widen(hsp_part *part) {
    hsp_arena arena = {0};
    hsp_source source = part->source;
    double *values = HSP_ARRAY(&arena, double, part->block->entries);
    source.csr.values = values;
    hsp_status status = values ? hsp_block_recall(part->block, values) : HSP_ERROR_MEMORY;
    if (status == HSP_OK) {
        hsp_plan plan;
        status = build(&source, hsp_format_plan(&hsp_csr_binned_format, &source, &plan), &plan,
                       &part->wide);
    }
    hsp_arena_release(&arena);
    return status;
}

static hsp_status start_part(hsp_matrix *matrix, hsp_part *part, hsp_csr *csr,
                             const int32_t *row_map) {
    const double *values = csr->values;
    csr->values = NULL;
    part->source = (hsp_source){
        .csr = *csr,
        .row_map = row_map,
        .first_row = matrix->first_row,
        .first_column = matrix->first_column,
        .encodings = HSP_MIRRORED | HSP_REPEATED,
        .precision = matrix->precision,
        .device = matrix->context->device,
        .options = &matrix->options,
    };
    return row_map && csr->rows == 0 ? HSP_OK : hsp_part_build(matrix, part, values);
}

static hsp_status build_blocks(hsp_matrix *matrix, const hsp_rows *rows, hsp_arena *scratch) {
    hsp_split *split = &matrix->split;
    HSP_TRY(hsp_split_rows(rows, &matrix->arena, scratch, split));
    const double *copy = split->local.values != rows->slab.values ? split->local.values : NULL;
    HSP_TRY(start_part(matrix, &matrix->local, &split->local, NULL));
    hsp_arena_drop(scratch, copy);
    if (rows->axes[HSP_AXIS_ROWS].original != NULL) {
        matrix->original_rows = HSP_ARRAY(&matrix->arena, int64_t, split->local.rows);
        HSP_TRY(matrix->arena.status);
        hsp_rows_original_indices(rows, HSP_AXIS_ROWS, matrix->original_rows);
    }
    copy = split->remote.values;
    HSP_TRY(start_part(matrix, &matrix->remote, &split->remote, split->boundary_rows));
    hsp_arena_drop(scratch, copy);
    return HSP_OK;
}

static hsp_status set_up(hsp_matrix *matrix, const hsp_rows *rows, const char *options,
                         hsp_arena *scratch) {
    const hsp_team *team = &matrix->context->team;
    const double start = hsp_clock();
    HSP_TRY(hsp_agree_options(team, &matrix->options, HSP_SCOPE_MATRIX, options));
    if (team->rank > 0) {
        matrix->options.crsd_dump[0] = '\0';
    }
    matrix->precision = (hsp_precision)matrix->options.precision;
    HSP_TRY(hsp_agree(team, build_blocks(matrix, rows, scratch)));

    hsp_split *split = &matrix->split;
    matrix->square = hsp_team_all(team, split->local.rows == split->local.width);
    HSP_TRY(hsp_halo_plan(&matrix->halo, matrix->context->transport, matrix->precision,
                          rows->axes[HSP_AXIS_COLUMNS].starts, split->ghosts, split->remote.width));
    hsp_arena_drop(scratch, split->ghosts);
    split->ghosts = NULL;
    matrix->halo.phases = &matrix->phases;
    if (!hsp_matrix_is_in_range(matrix)) {
        HSP_TRY(hsp_matrix_check_range(matrix, rows->slab.values));
    }
    if (matrix->square && matrix->precision != HSP_F16) {
        HSP_TRY(hsp_agree(team, hsp_matrix_measure_rows(matrix, &rows->slab)));
    }
    const int k = matrix->options.expected_k;
    HSP_TRY(hsp_agree(
        team, hsp_matrix_reserve(matrix, &(hsp_product){.k = k, .x_stride = k, .y_stride = k})));
    matrix->setup_seconds = hsp_clock() - start;
    return hsp_context_wait(matrix->context);
}

hsp_status hsp_matrix_create(const hsp_rows *rows, const char *options, hsp_matrix **matrix) {
    HSP_REQUIRE(matrix);
    *matrix = NULL;
    HSP_ENTER(rows);
    hsp_context *context = rows->context;
    hsp_arena arena = {0};
    hsp_matrix *made = HSP_ARRAY(&arena, hsp_matrix, 1);
    hsp_status status = hsp_agree(&context->team, arena.status);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        return status;
    }
    *made = (hsp_matrix){
        .arena = arena,
        .pool = {.device = context->device},
        .references = 1,
        .context = hsp_context_retain(context),
        .options = context->options,
        .global_rows = rows->slab.global_rows,
        .global_columns = rows->slab.global_columns,
        .first_row = rows->slab.first_row,
        .first_column = hsp_rows_first_index(rows, HSP_AXIS_COLUMNS),
        .patterns = {.device = context->device},
        .transposed = {.device = context->device},
        .phases = {.device = context->options.phases ? context->device : NULL},
        .route = hsp_route_retain(rows->route),
    };
    hsp_arena scratch = {0};
    status = set_up(made, rows, options, &scratch);
    hsp_arena_release(&scratch);
    if (status != HSP_OK) {
        hsp_matrix_destroy(made);
        return status;
    }
    *matrix = made;
    return HSP_OK;
}

void hsp_matrix_destroy(hsp_matrix *matrix) {
    if (matrix == NULL || --matrix->references > 0) {
        return;
    }
    HSP_BORROW_THREAD();
    hsp_block_destroy(matrix->local.block);
    hsp_block_destroy(matrix->local.wide);
    hsp_block_destroy(matrix->remote.block);
    hsp_block_destroy(matrix->remote.wide);
    hsp_pool_release(&matrix->patterns);
    hsp_pool_release(&matrix->transposed);
    hsp_halo_release(&matrix->halo);
    hsp_pool_release(&matrix->pool);
    hsp_route_release(matrix->route);
    hsp_report_release(&matrix->report);
    hsp_context_destroy(matrix->context);
    hsp_arena_release(&matrix->arena);
}

size_t hsp_matrix_element_size(const hsp_matrix *matrix) {
    return matrix ? hsp_element_size(matrix->precision) : 0;
}

static int64_t part_bytes(const hsp_part *part) {
    return (part->block ? part->block->pool.bytes : 0) + (part->wide ? part->wide->pool.bytes : 0);
}

hsp_status hsp_matrix_report(hsp_matrix *matrix, const char **json) {
    HSP_ENTER(matrix);
    HSP_REQUIRE(json);
    const hsp_team *team = &matrix->context->team;
    const hsp_block *block = matrix->local.block;
    const int64_t bytes = part_bytes(&matrix->local) + part_bytes(&matrix->remote) +
                          matrix->pool.bytes + matrix->patterns.bytes + matrix->transposed.bytes +
                          matrix->halo.pool.bytes + matrix->halo.buffers.bytes;
    cJSON *report = cJSON_CreateObject();
    cJSON_AddStringToObject(report, "format", block->format->name);
    cJSON_AddStringToObject(report, "variant", block->variant);
    cJSON_AddStringToObject(report, "reason", matrix->reason);
    cJSON_AddStringToObject(report, "precision", hsp_precision_name(matrix->precision));
    cJSON_AddNumberToObject(report, "bytes", (double)hsp_team_sum(team, bytes));
    cJSON_AddNumberToObject(report, "halo_entries",
                            (double)hsp_team_sum(team, matrix->split.remote.width));
    cJSON_AddNumberToObject(report, "setup_seconds",
                            hsp_team_max_real(team, matrix->setup_seconds));
    cJSON_AddNumberToObject(report, "compile_seconds",
                            hsp_team_max_real(team, block->compile_seconds));
    cJSON_AddNumberToObject(report, "rebuilds", matrix->rebuilds);
    hsp_add_spread(team, report, "halo_bytes",
                   (double)hsp_element_size(matrix->precision) * matrix->split.remote.width);
    hsp_add_spread(team, report, "neighbours", matrix->halo.plan.receive.count);
    hsp_add_features(report, matrix->features);
    hsp_add_phases(team, report, &matrix->phases);
    return hsp_agree(team, hsp_report_publish(&matrix->report, report, json));
}
