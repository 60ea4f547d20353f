#include "cli/output/failure.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static char message[FAILURE_SIZE];

void failure_set(const char *format, ...) {
    char text[sizeof message] = "";
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    memcpy(message, text, sizeof message);
}

void failure_note(hsp_status status) {
    if (status != HSP_OK && message[0] == '\0') {
        failure_set("%s", hsp_last_error());
    }
}

const char *failure_message(void) {
    return message;
}

void failure_print(void) {
    static bool printed;
    if (!printed) {
        fprintf(stderr, "halosparse: %s\n", message);
    }
    printed = true;
}

void failure_clear(void) {
    message[0] = '\0';
}
