/* What a matrix looks like, what each format would cost, and how a solve would begin. The CPU runs
 * the loops of the plans, for the context's device, so nothing is put on that. */
#include "api/matrix.h"
#include "comm/entry.h"
#include "rows/rows.h"
#include "solver/strategy.h"

#include <math.h>

/* Of the local blocks, which are what a format stores. */
static void add_attributes(const hsp_team *team, const hsp_source *source, bool symmetric,
                           cJSON *object) {
    const hsp_csr *csr = &source->csr;
    const hsp_attributes mine = source->attributes;
    const double rows = fmax(hsp_team_sum_real(team, csr->rows), 1);
    const double mean = hsp_team_sum_real(team, csr->entries) / rows;
    const double square =
        hsp_team_sum_real(team, csr->rows * (pow(mine.row_spread, 2) + pow(mine.mean_row, 2)));
    cJSON_AddNumberToObject(object, "row_mean", mean);
    cJSON_AddNumberToObject(object, "row_spread", sqrt(fmax(square / rows - mean * mean, 0)));
    cJSON_AddNumberToObject(object, "row_max", (double)hsp_team_max(team, mine.longest_row));
    cJSON_AddNumberToObject(object, "empty_rows", hsp_team_sum_real(team, mine.empty_rows));
    cJSON_AddNumberToObject(object, "column_span",
                            hsp_team_sum_real(team, mine.mean_span * csr->rows) / rows);
    const double gathers = mine.gather_share * csr->entries;
    cJSON_AddNumberToObject(object, "gather_share",
                            hsp_team_sum_real(team, gathers) / fmax(mean * rows, 1));
    cJSON_AddBoolToObject(object, "symmetric", hsp_team_all(team, symmetric));
}

static hsp_status add_format(const hsp_team *team, const hsp_source *source,
                             const hsp_format *format, cJSON *list) {
    hsp_plan plan = {0};
    const bool empty = source->csr.entries == 0;
    const hsp_status status =
        hsp_agree(team, empty ? HSP_OK : hsp_format_plan(format, source, &plan));
    hsp_plan_release(&plan);
    if (status != HSP_OK && status != HSP_ERROR_DECLINED && status != HSP_ERROR_UNAVAILABLE) {
        return status;
    }
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "format", format->name);
    if (status != HSP_OK) {
        cJSON_AddStringToObject(object, "declined", hsp_last_error());
    } else {
        const double entries = fmax(hsp_team_sum_real(team, source->csr.entries), 1);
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

/* Traits take products, and so an operator: a plain one, in a context that has the CPU for its
 * device and borrows the ranks. */
static hsp_status measure_on_host(const hsp_context *original, const hsp_split *split,
                                  hsp_split_values values, hsp_traits *traits) {
    hsp_device *host = split->pool.device;
    hsp_transport transport = {.team = &original->team, .device = host};
    hsp_context context = {.team = original->team, .device = host, .transport = &transport};
    hsp_operator matrix = {
        .context = &context, .auxiliary = true, .split = hsp_split_borrow(split)};
    hsp_options_default(&matrix.options, original->options.table);
    hsp_status status = hsp_agree_options(&context.team, &matrix.options, HSP_SCOPE_MATRIX,
                                          "format:=csr-adaptive precision:=f64");
    status = status ? status : hsp_transport_open_as(&transport, &hsp_mpi_transport);
    status = status ? status : hsp_operator_build(&matrix, values);
    status = status ? status : hsp_measure_traits(&matrix, traits);
    hsp_operator_release(&matrix);
    hsp_transport_close(&transport);
    return status;
}

static hsp_status add_solver(const hsp_context *context, const hsp_split *split,
                             hsp_split_values values, cJSON *report) {
    if (!hsp_team_all(&context->team, split->local.rows == split->local.width)) {
        return HSP_OK;
    }
    hsp_strategy strategy = {0};
    HSP_TRY(measure_on_host(context, split, values, &strategy.traits));
    hsp_plan_strategy(&strategy, &context->options, false, split->global_rows,
                      context->device->ops->gpu != NULL);
    hsp_describe_attempt(&strategy.attempts[0], cJSON_AddObjectToObject(report, "solver"));
    return HSP_OK;
}

static hsp_status survey(const hsp_rows *rows, const char *text, hsp_device *host, hsp_split *split,
                         cJSON *report) {
    const hsp_team *team = &rows->context->team;
    hsp_options options = rows->context->options;
    HSP_TRY(hsp_agree_options(team, &options, HSP_SCOPE_MATRIX, text));
    if (options.format != HSP_AUTO && hsp_format_at(options.format) == NULL) {
        options.format = HSP_AUTO; /* tune would build on the device */
    }
    const hsp_csr_arrays arrays = hsp_arrays_of_rows(rows);
    HSP_TRY(hsp_agree(team, host->ops->open(host)));
    HSP_TRY(hsp_split_create(split, team, host, rows->slab.rows,
                             hsp_rows_local_size(rows, HSP_AXIS_COLUMNS), &arrays));
    HSP_SCRATCH_POOL(scratch, host);
    hsp_split_values values = {0};
    hsp_source source;
    bool symmetric = false;
    HSP_TRY(hsp_agree(team, hsp_split_take_values(split, arrays.values, false, &scratch, &values)));
    HSP_TRY(hsp_agree(team, hsp_local_source(split, rows->context->device, &options, &source)));
    source.csr.values = values.local;
    HSP_TRY(hsp_agree(team, hsp_check_symmetry(host, &source.csr, &symmetric)));
    add_attributes(team, &source, symmetric, cJSON_AddObjectToObject(report, "attributes"));
    cJSON *list = cJSON_AddArrayToObject(report, "formats");
    for (int i = 0; hsp_format_at(i) != NULL; i++) {
        HSP_TRY(add_format(team, &source, hsp_format_at(i), list));
    }
    hsp_choice choice;
    const hsp_status status = hsp_agree(team, hsp_select_format(&source, &choice));
    hsp_plan_release(&choice.plan);
    HSP_TRY(status);
    cJSON_AddStringToObject(report, "chosen", choice.plan.format->name);
    cJSON_AddStringToObject(report, "reason", choice.reason);
    return add_solver(rows->context, split, values, report);
}

hsp_status hsp_matrix_survey(hsp_rows *rows, const char *options, const char **json) {
    HSP_REQUIRE(json);
    *json = NULL;
    HSP_ENTER(rows);
    hsp_device host = {.ops = &hsp_cpu_device};
    hsp_split split = {0};
    cJSON *report = cJSON_CreateObject();
    const hsp_status status = survey(rows, options, &host, &split, report);
    hsp_split_release(&split);
    host.ops->close(&host);
    if (status != HSP_OK) {
        cJSON_Delete(report);
        return status;
    }
    return hsp_agree(&rows->context->team, hsp_report_publish(&rows->report, report, json));
}
