#include "io/streams/target.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_LINKS = 40 /* as in Linux */
};

/* Rewrites the target's path with its real folder, and leaves the last name as it is. */
static int resolve_folder(hsp_target *target) {
    char *slash = strrchr(target->path, '/');
    const char *last = slash ? slash + 1 : target->path;
    char name[NAME_MAX + 1];
    if (*last == '\0' || snprintf(name, sizeof name, "%s", last) > NAME_MAX) {
        return *last == '\0' ? ENOENT : ENAMETOOLONG;
    }
    if (realpath(dirname(target->path), target->folder) == NULL) {
        return errno;
    }
    snprintf(target->path, sizeof target->path, "%s/%s", target->folder, name);
    return 0;
}

int hsp_find_target(const char *path, hsp_target *target) {
    char descriptors[PATH_MAX];
    if (realpath("/proc/self/fd", descriptors) == NULL) {
        descriptors[0] = '\0';
    }
    target->descriptor = -1;
    snprintf(target->path, sizeof target->path, "%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        const int error = resolve_folder(target);
        char next[PATH_MAX];
        const ssize_t length = error == 0 ? readlink(target->path, next, sizeof next - 1) : -1;
        if (length < 0) {
            return error;
        }
        if (strcmp(target->folder, descriptors) == 0) {
            target->descriptor = (int)strtol(strrchr(target->path, '/') + 1, NULL, 10);
            return 0;
        }
        next[length] = '\0';
        snprintf(target->path, sizeof target->path, "%s/%s", next[0] == '/' ? "" : target->folder,
                 next);
    }
    return ELOOP;
}
