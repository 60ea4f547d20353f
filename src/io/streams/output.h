/* An output file that replaces what is at its path only once it is complete, so that a failed write
 * leaves the earlier file whole. Until then it has no name (O_TMPFILE), and nothing is left behind
 * if the process is killed. On a file system without that feature, it has a hidden name. A device,
 * a pipe or a descriptor that is already open is written directly. */
#ifndef HSP_IO_STREAMS_OUTPUT_H
#define HSP_IO_STREAMS_OUTPUT_H

#include "base/status.h"
#include "io/streams/target.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct hsp_output {
    const char *path;
    FILE *file;
    int error; /* of the first write that failed */
    hsp_target target;
    bool replaces;                  /* the target is not written directly */
    char temporary[PATH_MAX + 128]; /* the hidden name, or "" while there is none */
} hsp_output;

/* After a success, the output needs closing. */
hsp_status hsp_output_open(hsp_output *output, const char *path);

/* After a failure, further writes do nothing, and hsp_output_close reports it. */
void hsp_output_write(hsp_output *output, const void *bytes, size_t count);

/* Puts the file in place if status is HSP_OK and all writes were. Returns the first failure. */
hsp_status hsp_output_close(hsp_output *output, hsp_status status);

/* Fails as opening would, and changes nothing. */
hsp_status hsp_output_check(const char *path);

#endif
