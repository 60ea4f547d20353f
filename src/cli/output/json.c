#include "cli/output/json.h"

#include "cli/process/ranks.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

cJSON *json_item(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

double json_number(const cJSON *object, const char *key) {
    const cJSON *item = json_item(object, key);
    return cJSON_IsNumber(item) ? item->valuedouble : NAN;
}

const char *json_text(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(json_item(object, key));
    return text ? text : "";
}

void json_copy(cJSON *to, const char *new_key, const cJSON *from, const char *key) {
    cJSON *copy = cJSON_Duplicate(json_item(from, key), true);
    if (copy != NULL && !cJSON_ReplaceItemInObjectCaseSensitive(to, new_key, copy) &&
        !cJSON_AddItemToObject(to, new_key, copy)) {
        cJSON_Delete(copy);
    }
}

hsp_status json_parse(const char *report, cJSON **object) {
    *object = cJSON_Parse(report);
    const hsp_status status = agree(*object ? HSP_OK : out_of_memory("a report"));
    if (status != HSP_OK) {
        cJSON_Delete(*object);
        *object = NULL;
    }
    return status;
}

hsp_status json_merge(cJSON *to, const char *report) {
    cJSON *from;
    TRY(json_parse(report, &from));
    const cJSON *member;
    cJSON_ArrayForEach(member, from) {
        json_copy(to, member->string, from, member->string);
    }
    cJSON_Delete(from);
    return HSP_OK;
}

/* cJSON passes a string's bytes on unchecked, and file names can hold any. */
static void mask_stray_bytes(char *text) {
    setlocale(LC_CTYPE, "C.UTF-8");
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t character;
        const int length = mbtowc(&character, text, end - text);
        if (length > 0 && character <= 0x10FFFF) {
            text += length;
        } else {
            *text++ = '?';
        }
    }
}

bool json_write(const cJSON *object, FILE *out) {
    char *text = cJSON_Print(object);
    if (text == NULL) {
        return false;
    }
    mask_stray_bytes(text);
    fprintf(out, "%s\n", text);
    cJSON_free(text);
    return true;
}
