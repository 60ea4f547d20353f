/* Stands in for pack.c in a build without libarchive or zlib. No packer is ever open. */
#include "io/streams/pack.h"

hsp_status hsp_check_packing(const char *path, hsp_packing packing) {
    if (packing == HSP_UNPACKED) {
        return HSP_OK;
    }
    return hsp_fail(HSP_ERROR_UNAVAILABLE,
                    "%s: the name asks for a packed file, and this build has no libarchive; name "
                    "another format, or build with that and zlib",
                    path);
}

hsp_status hsp_pack_open(hsp_packer *packer, hsp_packing packing, hsp_output *output) {
    *packer = (hsp_packer){0};
    return hsp_check_packing(output->path, packing);
}

void hsp_pack_begin_member(hsp_packer *packer, const char *name, int64_t bytes) {
    (void)name;
    (void)bytes;
    packer->failed = true;
}

void hsp_pack_write(hsp_packer *packer, const void *bytes, size_t count) {
    (void)bytes;
    (void)count;
    packer->failed = true;
}

hsp_status hsp_pack_close(hsp_packer *packer, const char *path, hsp_status status) {
    (void)packer;
    (void)path;
    return status;
}
