#include "io/formats/matlab/matio_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static hsp_matio functions;
static char failure[256];
static _Thread_local char error[160];
static _Thread_local bool has_error;

/* Without this, matio is silent about what it could not read. */
static void note_error(int level, char *message) {
    if ((level & (MATIO_LOG_LEVEL_ERROR | MATIO_LOG_LEVEL_CRITICAL)) != 0 && !has_error) {
        snprintf(error, sizeof error, "%.*s", (int)strcspn(message, "\n"), message);
        has_error = true;
    }
}

const char *hsp_take_matio_error(void) {
    const bool had_error = has_error;
    has_error = false;
    return had_error ? error : NULL;
}

static bool find_function(void *library, const char *name, void *pointer) {
    void *address = dlsym(library, name);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

#define FIND(name) &&find_function(library, #name, &functions.name)

/* The build names the version whose header it saw, and where that lay. */
static void load(void) {
    void *library = dlopen(HSP_MATIO_NAME, RTLD_NOW | RTLD_LOCAL);
    library =
        library ? library : dlopen(HSP_MATIO_FOLDER "/" HSP_MATIO_NAME, RTLD_NOW | RTLD_LOCAL);
    if (library != NULL HSP_MATIO_FUNCTIONS(FIND)) {
        functions.Mat_LogInitFunc("halosparse", note_error);
    } else {
        snprintf(failure, sizeof failure, "%s", dlerror());
    }
}

hsp_status hsp_open_matio(const hsp_matio **matio) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *matio = &functions;
    if (failure[0] != '\0') {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "this is a MATLAB file, and matio cannot be loaded (%s); install it, or "
                        "add its folder to LD_LIBRARY_PATH",
                        failure);
    }
    return HSP_OK;
}
