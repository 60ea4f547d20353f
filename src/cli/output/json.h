/* The result of a run is one cJSON object. JSON and the text for people are two views of it. */
#ifndef HSP_CLI_OUTPUT_JSON_H
#define HSP_CLI_OUTPUT_JSON_H

#include "cli/output/failure.h"

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdio.h>

/* A missing member, or a missing object, gives NULL, NaN and "". */
cJSON *json_item(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key);

/* Copies a member, if it is there, and replaces any with the new key. */
void json_copy(cJSON *to, const char *new_key, const cJSON *from, const char *key);
/* Collective. Parses a report of the library. The caller deletes the object. */
hsp_status json_parse(const char *report, cJSON **object);
/* Collective. Copies all members of a report of the library. */
hsp_status json_merge(cJSON *to, const char *report);

/* Valid JSON whatever the object holds: a number that is not finite becomes null, and a byte that
 * is not UTF-8 a question mark. Returns false, with nothing written, if memory ran out. */
bool json_write(const cJSON *object, FILE *out);

#endif
