/* Libraries are opened late, so that one binary also runs where they are missing. */
#include "kernels/cuda/runtime/state.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

hsp_status hsp_open_library(const char *file, const hsp_symbol *symbols, void *table) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (library == NULL) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "%s; add its folder to LD_LIBRARY_PATH", dlerror());
    }
    for (; symbols->name != NULL; symbols++) {
        void *function = dlsym(library, symbols->name);
        if (function == NULL) {
            dlclose(library);
            return hsp_fail(HSP_ERROR_UNAVAILABLE, "%s is too old: it lacks %s", file,
                            symbols->name);
        }
        memcpy((char *)table + symbols->offset, &function, sizeof function);
    }
    return HSP_OK;
}

void hsp_add_version(cJSON *versions, const char *name, int major, int minor, int patch) {
    char text[40];
    snprintf(text, sizeof text, "%d.%d.%d", major, minor, patch);
    cJSON_AddStringToObject(versions, name, text);
}
