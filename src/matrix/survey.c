/* What a matrix looks like and what each format would cost, with nothing put on the device. */
#include "comm/entry.h"
#include "format/attributes.h"
#include "matrix/matrix.h"

#include <math.h>

/* Of the local blocks, which are what a format stores. */
static void add_attributes(const hsp_team *team, const hsp_source *source, cJSON *object) {
    const hsp_csr *csr = &source->csr;
    const hsp_attributes mine = hsp_measure_attributes(csr);
    const double rows = fmax(hsp_team_sum_real(team, csr->rows), 1);
    const double mean = hsp_team_sum_real(team, hsp_csr_entries(csr)) / rows;
    const double square =
        hsp_team_sum_real(team, csr->rows * (pow(mine.row_spread, 2) + pow(mine.mean_row, 2)));
    cJSON_AddNumberToObject(object, "row_mean", mean);
    cJSON_AddNumberToObject(object, "row_spread", sqrt(fmax(square / rows - mean * mean, 0)));
    cJSON_AddNumberToObject(object, "row_max", (double)hsp_team_max(team, mine.longest_row));
    cJSON_AddNumberToObject(object, "empty_rows", hsp_team_sum_real(team, mine.empty_rows));
    cJSON_AddNumberToObject(object, "column_span",
                            hsp_team_sum_real(team, mine.mean_span * csr->rows) / rows);
    const double gathers =
        hsp_gather_share(csr, hsp_element_size(source->precision)) * hsp_csr_entries(csr);
    cJSON_AddNumberToObject(object, "gather_share",
                            hsp_team_sum_real(team, gathers) / fmax(mean * rows, 1));
    cJSON_AddBoolToObject(object, "symmetric", hsp_team_all(team, hsp_csr_is_symmetric(csr)));
}

static hsp_status add_format(const hsp_team *team, const hsp_source *source,
                             const hsp_format *format, cJSON *list) {
    hsp_plan plan = {0};
    const bool empty = hsp_csr_entries(&source->csr) == 0;
    const hsp_status status =
        hsp_agree(team, empty ? HSP_OK : hsp_format_plan(format, source, &plan));
    hsp_arena_release(&plan.arena);
    if (status != HSP_OK && status != HSP_ERROR_DECLINED && status != HSP_ERROR_UNAVAILABLE) {
        return status;
    }
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "format", format->name);
    if (status != HSP_OK) {
        cJSON_AddStringToObject(object, "declined", hsp_last_error());
    } else {
        const double entries = fmax(hsp_team_sum_real(team, hsp_csr_entries(&source->csr)), 1);
        const double bytes = hsp_team_sum_real(team, (double)plan.bytes);
        cJSON_AddStringToObject(object, "variant", plan.variant);
        cJSON_AddNumberToObject(object, "bytes", bytes);
        cJSON_AddNumberToObject(object, "bytes_per_entry", bytes / entries);
        cJSON_AddNumberToObject(object, "padding",
                                hsp_team_sum_real(team, (double)plan.padding) / entries);
    }
    if (!cJSON_AddItemToArray(list, object)) {
        cJSON_Delete(object);
    }
    return HSP_OK;
}

static hsp_status survey(const hsp_rows *rows, const char *text, hsp_arena *arena, cJSON *report) {
    const hsp_team *team = &rows->context->team;
    hsp_options options = rows->context->options;
    HSP_TRY(hsp_agree_options(team, &options, HSP_SCOPE_MATRIX, text));
    if (options.format != HSP_AUTO && hsp_format_at(options.format) == NULL) {
        options.format = HSP_AUTO; /* tune would build on the device */
    }
    hsp_split split;
    HSP_TRY(hsp_agree(team, hsp_split_rows(rows, arena, arena, &split)));
    const hsp_source source = {
        .csr = split.local,
        .first_row = rows->slab.first_row,
        .first_column = hsp_rows_first_index(rows, HSP_AXIS_COLUMNS),
        .encodings = HSP_MIRRORED | HSP_REPEATED,
        .precision = (hsp_precision)options.precision,
        .device = rows->context->device,
        .options = &options,
    };
    add_attributes(team, &source, cJSON_AddObjectToObject(report, "attributes"));
    cJSON *list = cJSON_AddArrayToObject(report, "formats");
    for (int i = 0; hsp_format_at(i) != NULL; i++) {
        HSP_TRY(add_format(team, &source, hsp_format_at(i), list));
    }
    hsp_choice choice;
    const hsp_status status = hsp_agree(team, hsp_select_format(&source, &choice));
    hsp_arena_release(&choice.plan.arena);
    HSP_TRY(status);
    cJSON_AddStringToObject(report, "chosen", choice.plan.format->name);
    cJSON_AddStringToObject(report, "reason", choice.reason);
    return HSP_OK;
}

hsp_status hsp_matrix_survey(hsp_rows *rows, const char *options, const char **json) {
    HSP_REQUIRE(json);
    *json = NULL;
    HSP_ENTER(rows);
    hsp_arena arena = {0};
    cJSON *report = cJSON_CreateObject();
    const hsp_status status = survey(rows, options, &arena, report);
    hsp_arena_release(&arena);
    if (status != HSP_OK) {
        cJSON_Delete(report);
        return status;
    }
    return hsp_agree(&rows->context->team, hsp_report_publish(&rows->report, report, json));
}
