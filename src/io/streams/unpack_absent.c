/* Stands in for unpack.c and zip_checksum.c in a build without libarchive or zlib. */
#include "io/streams/unpack.h"

#include "base/arithmetic.h"
#include "io/streams/zip_checksum.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

hsp_status hsp_unpack_open(hsp_stream *stream) {
    static const struct {
        int offset;
        const char *bytes;
    } signatures[] = {{0, "\x1f\x8b"},         {0, "BZh"},        {0, "\xfd\x37zXZ"},
                      {0, "\x28\xb5\x2f\xfd"}, {0, "PK\x03\x04"}, {257, "ustar"}};
    char head[512] = "";
    stream->plain = stream->regular;
    stream->size = stream->plain ? stream->size : -1;
    if (!stream->plain || pread(stream->descriptor, head, sizeof head, 0) <= 0) {
        return HSP_OK;
    }
    for (int i = 0; i < HSP_COUNT(signatures); i++) {
        const char *bytes = signatures[i].bytes;
        if (memcmp(head + signatures[i].offset, bytes, strlen(bytes)) == 0) {
            return hsp_fail(HSP_ERROR_UNAVAILABLE, "the file is packed, and this build has no "
                                                   "libarchive; unpack it, or build with that "
                                                   "and zlib");
        }
    }
    return HSP_OK;
}

void hsp_unpack_close(hsp_stream *stream) {
    (void)stream;
}

hsp_status hsp_unpack_next_member(hsp_stream *stream) {
    stream->member[0] = '\0';
    return HSP_OK;
}

void hsp_unpack_expose(hsp_stream *stream) {
    (void)stream;
}

hsp_status hsp_unpack_read(hsp_stream *stream, char *buffer, int64_t bytes, int64_t *count) {
    *count = TEMP_FAILURE_RETRY(read(stream->descriptor, buffer, (size_t)bytes));
    return *count < 0 ? hsp_fail(HSP_ERROR_SYSTEM, "cannot read: %s", strerror(errno)) : HSP_OK;
}

hsp_status hsp_zip_residue(hsp_stream *stream, int part, int parts, uint32_t *residue) {
    (void)stream;
    (void)part;
    (void)parts;
    *residue = 0;
    return HSP_OK;
}

hsp_status hsp_unpack_verify(hsp_stream *stream) {
    (void)stream;
    return HSP_OK;
}
