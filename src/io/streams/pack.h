/* Compresses an output, or makes a zip archive of it. A build without libarchive has pack_absent.c.
 */
#ifndef HSP_IO_STREAMS_PACK_H
#define HSP_IO_STREAMS_PACK_H

#include "io/streams/output.h"

typedef enum hsp_packing {
    HSP_UNPACKED,
    HSP_GZIP,
    HSP_BZIP2,
    HSP_XZ,
    HSP_ZSTD,
    HSP_ZIP /* whose members are not compressed, so that ranks can share their reading */
} hsp_packing;

/* A zeroed packer is closed. After a failure, calls do nothing, and closing reports it. */
typedef struct hsp_packer {
    struct archive *archive;
    bool failed;
} hsp_packer;

/* Refuses a packing that this build cannot make. */
hsp_status hsp_check_packing(const char *path, hsp_packing packing);

/* The packer needs closing even after a failure. */
hsp_status hsp_pack_open(hsp_packer *packer, hsp_packing packing, hsp_output *output);

/* In a zip archive, the next `bytes` bytes written are a member of this name. */
void hsp_pack_begin_member(hsp_packer *packer, const char *name, int64_t bytes);
void hsp_pack_write(hsp_packer *packer, const void *bytes, size_t count);

/* Returns the first failure, of `status` and its own. */
hsp_status hsp_pack_close(hsp_packer *packer, const char *path, hsp_status status);

#endif
