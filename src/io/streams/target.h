/* Where a path leads that is about to be written. The file need not exist yet. */
#ifndef HSP_IO_STREAMS_TARGET_H
#define HSP_IO_STREAMS_TARGET_H

#include <limits.h>

typedef struct hsp_target {
    char folder[PATH_MAX];   /* absolute, and with no link in it */
    char path[2 * PATH_MAX]; /* in that folder; a link only if it stands for a descriptor */
    int descriptor; /* the one that the path names, as /dev/stdout and /dev/fd/3 do; or -1 */
} hsp_target;

/* Follows links, also one that points at nothing. Returns 0 or an error number. */
int hsp_find_target(const char *path, hsp_target *target);

#endif
