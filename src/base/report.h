/* The JSON text that a handle hands out. */
#ifndef HSP_BASE_REPORT_H
#define HSP_BASE_REPORT_H

#include "base/status.h"

#include <cjson/cJSON.h>

typedef struct hsp_report {
    char *text;
} hsp_report;

/* Replaces the report's text with that of object, and deletes the object. */
hsp_status hsp_report_publish(hsp_report *report, cJSON *object, const char **json);
void hsp_report_release(hsp_report *report);

#endif
