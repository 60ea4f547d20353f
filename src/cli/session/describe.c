#include "cli/output/json.h"
#include "cli/session/session.h"

void describe_shape(cJSON *object, const hsp_rows *rows) {
    cJSON_AddNumberToObject(object, "rows", (double)hsp_rows_global_size(rows, HSP_AXIS_ROWS));
    cJSON_AddNumberToObject(object, "cols", (double)hsp_rows_global_size(rows, HSP_AXIS_COLUMNS));
    cJSON_AddNumberToObject(object, "nnz", (double)hsp_rows_global_entries(rows));
}

void describe_triangle(cJSON *object, const hsp_rows *rows) {
    const int64_t *offsets;
    const int64_t *columns;
    const double *values;
    hsp_rows_view(rows, &offsets, &columns, &values);
    const int64_t first = hsp_rows_first_index(rows, HSP_AXIS_ROWS);
    const int64_t count = hsp_rows_local_size(rows, HSP_AXIS_ROWS);
    bool lower = false;
    bool upper = false;
    for (int64_t row = 0; row < count && !(lower && upper); row++) {
        if (offsets[row] < offsets[row + 1]) {
            lower |= columns[offsets[row]] < first + row;
            upper |= columns[offsets[row + 1] - 1] > first + row;
        }
    }
    lower = largest_of_ranks(lower) > 0;
    upper = largest_of_ranks(upper) > 0;
    if (lower != upper &&
        hsp_rows_global_size(rows, HSP_AXIS_ROWS) == hsp_rows_global_size(rows, HSP_AXIS_COLUMNS)) {
        cJSON_AddStringToObject(object, "triangle", lower ? "lower" : "upper");
    }
}

hsp_status describe_context(session *run) {
    const char *report = NULL;
    TRY(agree(hsp_context_report(run->context, &report)));
    TRY(json_merge(run->result, report));
    cJSON_DeleteItemFromObject(run->result, "timed_out"); /* it may yet, and "error" then says so */
    cJSON_DeleteItemFromObject(run->result, "peak_bytes"); /* it is only one rank's */
    return HSP_OK;
}

hsp_status describe_matrix(session *run, cJSON *object, const char *format_key) {
    static const char *const keys[] = {
        "variant",    "precision",       "bytes",    "halo_entries", "halo_bytes",
        "neighbours", "compile_seconds", "rebuilds", "phases",       "features"};
    const char *text;
    cJSON *report;
    TRY(hsp_matrix_report(run->matrix, &text));
    TRY(json_parse(text, &report));
    json_copy(object, format_key, report, "format");
    json_copy(object, "format_reason", report, "reason");
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        json_copy(object, keys[i], report, keys[i]);
    }
    cJSON_Delete(report);
    return describe_context(run);
}
