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

static double number_of(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

static const char *text_of(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
}

static PetscErrorCode hierarchy_view(const cJSON *amg, PetscViewer viewer) {
    PetscCall(PetscViewerASCIIPrintf(
        viewer, "    cycled in %s, complexity %.2f, node size %d, modes %d from %s\n",
        text_of(amg, "precision"), number_of(amg, "operator_complexity"),
        (int)number_of(amg, "node_size"), (int)number_of(amg, "modes"),
        text_of(amg, "modes_from")));
    int depth = 0;
    const cJSON *level;
    cJSON_ArrayForEach(level, cJSON_GetObjectItemCaseSensitive(amg, "levels")) {
        PetscCall(
            PetscViewerASCIIPrintf(viewer, "    level %d: rows %.0f, entries %.0f, ranks %d, %s\n",
                                   depth++, number_of(level, "rows"), number_of(level, "entries"),
                                   (int)number_of(level, "ranks"), text_of(level, "format")));
    }
    return PETSC_SUCCESS;
}

PetscErrorCode precond_view(hsp_solver *solver, PetscViewer viewer) {
    const char *json;
    LIBRARY_CALL(PETSC_COMM_SELF, hsp_solver_report(solver, &json));
    PetscCall(report_view(json, "precond", viewer));
    cJSON *report = cJSON_Parse(json);
    const cJSON *amg = cJSON_GetObjectItemCaseSensitive(report, "amg");
    const PetscErrorCode error = amg ? hierarchy_view(amg, viewer) : PETSC_SUCCESS;
    cJSON_Delete(report);
    return error;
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
