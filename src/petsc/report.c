#include "petsc/report.h"

#include <cjson/cJSON.h>

PetscErrorCode report_text(const char *json, const char *key, char *text, size_t size) {
    cJSON *report = cJSON_Parse(json);
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(report, key);
    const bool found = cJSON_IsString(item) || cJSON_IsNumber(item);
    if (cJSON_IsString(item)) {
        snprintf(text, size, "%s", item->valuestring);
    } else if (found) {
        snprintf(text, size, "%.0f", item->valuedouble);
    }
    cJSON_Delete(report);
    PetscCheck(found, PETSC_COMM_SELF, PETSC_ERR_LIB, "HaloSparse: a report lacks '%s'", key);
    return PETSC_SUCCESS;
}

PetscErrorCode report_view(const char *json, const char *key, PetscViewer viewer) {
    char text[256];
    PetscCall(report_text(json, key, text, sizeof text));
    return PetscViewerASCIIPrintf(viewer, "  HaloSparse %s: %s\n", key, text);
}

PetscErrorCode matrix_view(hsp_context *context, hsp_matrix *matrix, PetscViewer viewer) {
    const char *json;
    LIBRARY_CALL(PETSC_COMM_SELF, hsp_matrix_report(matrix, &json));
    PetscCall(report_view(json, "format", viewer));
    LIBRARY_CALL(PETSC_COMM_SELF, hsp_context_report(context, &json));
    PetscCall(report_view(json, "device", viewer));
    PetscCall(report_view(json, "transport", viewer));
    return report_view(json, "threads", viewer);
}
