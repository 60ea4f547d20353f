#include "cli/output/json.h"
#include "cli/session/session.h"

void describe_shape(cJSON *object, const hsp_rows *rows) {
    cJSON_AddNumberToObject(object, "rows", (double)hsp_rows_global_size(rows, HSP_AXIS_ROWS));
    cJSON_AddNumberToObject(object, "cols", (double)hsp_rows_global_size(rows, HSP_AXIS_COLUMNS));
    cJSON_AddNumberToObject(object, "nnz", (double)hsp_rows_global_entries(rows));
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
