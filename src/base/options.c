#include "base/arithmetic.h"
#include "base/number.h"
#include "base/option_table.h"
#include "common/edit_distance.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"

enum {
    KEY_SIZE = 64
};

bool hsp_option_takes_auto(const hsp_option *option) {
    return strcmp(option->fallback, "auto") == 0;
}

const char *hsp_scope_name(hsp_scope scope) {
    static const char *const names[] = {"context", "partition", "matrix", "solver", "csr"};
    return names[scope];
}

static hsp_status find_option(const hsp_option_table *table, const char *key,
                              const hsp_option **option) {
    int nearest = INT32_MAX;
    *option = table->options;
    for (int i = 0; i < table->count; i++) {
        const int distance = hsp_measure_edits(key, table->options[i].name).to_word;
        if (distance < nearest) {
            nearest = distance;
            *option = &table->options[i];
        }
    }
    if (nearest > 0) {
        return hsp_fail(HSP_ERROR_INPUT, "unknown option '%s'; the nearest is '%s'", key,
                        (*option)->name);
    }
    return HSP_OK;
}

static hsp_status read_choice(const hsp_option *option, const char *value, double *number) {
    char known[HSP_MESSAGE_SIZE / 2];
    int length = snprintf(known, sizeof known, "%s", hsp_option_takes_auto(option) ? ", auto" : "");
    for (int i = 0; option->choice(i) != NULL; i++) {
        if (strcmp(value, option->choice(i)) == 0) {
            *number = i;
            return HSP_OK;
        }
        length += snprintf(known + length, sizeof known - length, ", %s", option->choice(i));
    }
    return hsp_fail(HSP_ERROR_INPUT, "%s cannot be '%s'; the choices are%s", option->name, value,
                    known + 1);
}

static double whole_text_as_number(const char *text) {
    const char *end = text + strlen(text);
    double number = NAN;
    return hsp_parse_real(text + (*text == '+'), end, &number) == end ? number : NAN;
}

static hsp_status read_number(const hsp_option *option, const char *value, double *number) {
    const bool integer = option->type == HSP_TYPE_INTEGER;
    *number = whole_text_as_number(value);
    if (*number >= whole_text_as_number(option->minimum) &&
        *number <= whole_text_as_number(option->maximum) &&
        (!integer || *number == floor(*number))) {
        return HSP_OK;
    }
    return hsp_fail(HSP_ERROR_INPUT, "%s cannot be '%s'; it takes %s from %s to %s", option->name,
                    value, integer ? "a whole number" : "a number", option->minimum,
                    option->maximum);
}

static hsp_status assign(hsp_options *options, const hsp_option *option, const char *value) {
    void *field = (char *)options + option->offset;
    if (option->type == HSP_TYPE_PATH) {
        snprintf(field, HSP_PATH_SIZE, "%s", value);
        return HSP_OK;
    }
    double number = HSP_AUTO;
    if (!hsp_option_takes_auto(option) || strcmp(value, "auto") != 0) {
        HSP_TRY(option->type == HSP_TYPE_CHOICE ? read_choice(option, value, &number)
                                                : read_number(option, value, &number));
    }
    if (option->type == HSP_TYPE_REAL) {
        *(double *)field = number;
    } else {
        *(int *)field = (int)number;
    }
    return HSP_OK;
}

/* Takes one key=value from the front of *text, or one key:=value, which pins the option. */
static hsp_status read_pair(const char **text, char *key, char *value, bool *pins) {
    const char *cursor = *text;
    const int key_length = (int)strcspn(cursor, "=" BLANKS);
    if (cursor[key_length] != '=') {
        return hsp_fail(HSP_ERROR_INPUT, "option '%.*s' has no value; write key=value", key_length,
                        cursor);
    }
    *pins = key_length > 0 && cursor[key_length - 1] == ':';
    snprintf(key, KEY_SIZE, "%.*s", key_length - *pins, cursor);
    cursor += key_length + 1;

    const bool quoted = *cursor == '"';
    int length = 0;
    for (cursor += quoted; strchr(quoted ? "\"" : BLANKS, *cursor) == NULL; cursor++) {
        if (length == HSP_PATH_SIZE - 1) {
            return hsp_fail(HSP_ERROR_INPUT, "the value of %s is over %d bytes long", key, length);
        }
        cursor += quoted && cursor[0] == '\\' && cursor[1] != '\0';
        value[length++] = *cursor;
    }
    if (quoted && *cursor != '"') {
        return hsp_fail(HSP_ERROR_INPUT, "the value of %s lacks its closing quote", key);
    }
    value[length] = '\0';
    *text = cursor + quoted;
    return HSP_OK;
}

static bool takes(hsp_scope scope, const hsp_option *option) {
    return scope == option->scope || scope == HSP_SCOPE_CONTEXT ||
           (scope == HSP_SCOPE_CSR && option->scope == HSP_SCOPE_MATRIX) ||
           (scope == HSP_SCOPE_PARTITION && option->partitions);
}

static hsp_status apply(hsp_options *options, hsp_scope scope, const char *text, bool environment) {
    while (text != NULL && *(text += strspn(text, BLANKS)) != '\0') {
        char key[KEY_SIZE];
        char value[HSP_PATH_SIZE];
        const hsp_option *option;
        bool pins = false;
        HSP_TRY(read_pair(&text, key, value, &pins));
        HSP_TRY(find_option(options->table, key, &option));
        const uint64_t bit = UINT64_C(1) << (option - options->table->options);
        if (environment && (option->pinned || (options->pinned & bit))) {
            continue;
        }
        options->pinned |= pins && !environment ? bit : 0;
        if (environment && option->shapes_vectors) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "%s would change the program's vectors, so only the program may set it",
                            key);
        }
        if (!takes(scope, option)) {
            return hsp_fail(HSP_ERROR_INPUT, "%s is a %s option, and this call does not take it",
                            key, hsp_scope_name(option->scope));
        }
        HSP_TRY(assign(options, option, value));
    }
    return HSP_OK;
}

void hsp_options_default(hsp_options *options, const hsp_option_table *table) {
    *options = (hsp_options){.table = table};
    for (int i = 0; i < table->count; i++) {
        assign(options, &table->options[i], table->options[i].fallback);
    }
}

hsp_status hsp_options_parse(hsp_options *options, hsp_scope scope, const char *text) {
    HSP_TRY(apply(options, scope, text, false));
    const hsp_status status = apply(options, HSP_SCOPE_CONTEXT, getenv("HSP_OPTIONS"), true);
    return status == HSP_OK ? HSP_OK : hsp_fail(status, "in HSP_OPTIONS: %s", hsp_last_error());
}

uint64_t hsp_options_digest(const hsp_options *options) {
    uint64_t digest = 0;
    for (int i = 0; i < options->table->count; i++) {
        const hsp_option *option = &options->table->options[i];
        const char *field = (const char *)options + option->offset;
        const size_t size = option->type == HSP_TYPE_PATH   ? strlen(field) + 1
                            : option->type == HSP_TYPE_REAL ? sizeof(double)
                                                            : sizeof(int);
        for (size_t byte = 0; byte < size && !option->by_rank; byte++) {
            digest = hsp_mix(digest + 1 + (unsigned char)field[byte]);
        }
    }
    return digest;
}
