#include "io/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    BLOCK_BYTES = 1 << 16
};

static hsp_status refuse(const hsp_stream *stream) {
    if (archive_errno(stream->archive) == ENOMEM) {
        return hsp_fail(HSP_ERROR_MEMORY, "out of host memory while unpacking");
    }
    const char *cause = archive_error_string(stream->archive);
    return hsp_fail(HSP_ERROR_INPUT,
                    "the packed data is damaged or cut short (%s); download or copy it again",
                    cause ? cause : "no detail");
}

/* Passes over folders, links and the hidden companions that macOS packs. */
static bool take_member(hsp_stream *stream, struct archive_entry *entry) {
    const bool alone = archive_format(stream->archive) == ARCHIVE_FORMAT_RAW;
    const char *name = alone ? "data" : archive_entry_pathname(entry);
    if (name == NULL || archive_entry_filetype(entry) != AE_IFREG) {
        return false;
    }
    const char *slash = strrchr(name, '/');
    snprintf(stream->member, sizeof stream->member, "%s", name);
    stream->position = 0;
    return name[0] != '\0' && (slash ? slash[1] : name[0]) != '.';
}

hsp_status hsp_unpack_next_member(hsp_stream *stream) {
    struct archive_entry *entry = NULL;
    int result;
    do {
        stream->member[0] = '\0';
        result = archive_read_next_header(stream->archive, &entry);
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN) {
            return result == ARCHIVE_EOF ? HSP_OK : refuse(stream);
        }
    } while (!take_member(stream, entry));
    return HSP_OK;
}

hsp_status hsp_unpack_open(hsp_stream *stream) {
    struct archive *archive = archive_read_new();
    stream->archive = archive;
    if (archive == NULL) {
        return hsp_fail(HSP_ERROR_MEMORY, "out of host memory while unpacking");
    }
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    if (archive_read_open_fd(archive, stream->descriptor, BLOCK_BYTES) != ARCHIVE_OK) {
        return refuse(stream);
    }
    HSP_TRY(hsp_unpack_next_member(stream));
    if (stream->member[0] == '\0') {
        return hsp_fail(HSP_ERROR_INPUT, "the file is empty; check what wrote it");
    }
    if (archive_format(archive) == ARCHIVE_FORMAT_RAW) {
        stream->member[0] = '\0';
        stream->plain = stream->regular && archive_filter_code(archive, 0) == ARCHIVE_FILTER_NONE;
    }
    if (stream->plain) {
        hsp_unpack_close(stream);
    }
    return HSP_OK;
}

void hsp_unpack_close(hsp_stream *stream) {
    archive_read_free(stream->archive);
    stream->archive = NULL;
}

hsp_status hsp_unpack_read(hsp_stream *stream, char *buffer, int64_t bytes, int64_t *count) {
    *count = archive_read_data(stream->archive, buffer, (size_t)bytes);
    return *count < 0 ? refuse(stream) : HSP_OK;
}
