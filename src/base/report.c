#include "base/report.h"

hsp_status hsp_report_publish(hsp_report *report, cJSON *object, const char **json) {
    hsp_report_release(report);
    report->text = cJSON_PrintUnformatted(object);
    cJSON_Delete(object);
    *json = report->text;
    return *json ? HSP_OK : hsp_fail(HSP_ERROR_MEMORY, "out of host memory for a report");
}

void hsp_report_release(hsp_report *report) {
    cJSON_free(report->text);
    report->text = NULL;
}
