/* A file that is written beside its path and takes its place only when it is complete, so that a
 * failed write leaves an earlier file whole. A device or a pipe is written directly. */
#ifndef HSP_IO_OUTPUT_H
#define HSP_IO_OUTPUT_H

#include "base/status.h"

#include <limits.h>
#include <stdio.h>

typedef struct hsp_output {
    const char *path;
    FILE *file;
    int error;                     /* of the first write that failed */
    char target[PATH_MAX];         /* the path, with links followed */
    char temporary[PATH_MAX + 64]; /* "" where the target is written directly */
} hsp_output;

/* After a success, the output needs closing. */
hsp_status hsp_output_open(hsp_output *output, const char *path);

/* A failure sticks, and closing reports it. */
void hsp_output_write(hsp_output *output, const void *bytes, size_t count);

/* Puts the file in place if status is HSP_OK and all writes were. Returns the first failure. */
hsp_status hsp_output_close(hsp_output *output, hsp_status status);

/* Fails as opening would, and changes nothing. */
hsp_status hsp_output_check(const char *path);

#endif
