#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define QUOTE(token) #token
#define TEXT(macro) QUOTE(macro)

/* The library's only state outside a handle: a failed create has no handle to hold it. */
static _Thread_local char message[HSP_MESSAGE_SIZE];

void hsp_set_message(const char *format, ...) {
    char text[HSP_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

const char *hsp_last_error(void) {
    return message;
}

const char *hsp_version(void) {
    return TEXT(HSP_VERSION_MAJOR) "." TEXT(HSP_VERSION_MINOR) "." TEXT(HSP_VERSION_PATCH);
}
