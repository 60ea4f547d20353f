/* Bytes pass through three stages, each of which hands on unchanged what is not its business:
 *   gzip          zlib, because libarchive does not verify gzip's checksum
 *   compression   libarchive, for bzip2, xz and zstd
 *   archive       libarchive, for tar and zip
 * The last two are kept apart because a tar reader stops at its end mark, before the checksum of
 * the compression around it. */
#include "io/streams/unpack.h"

#include "io/streams/zip_checksum.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BLOCK_BYTES = 1 << 16
};

struct hsp_unpacker {
    gzFile gzip;
    struct archive *compression; /* NULL if the archive reads the file itself */
    struct archive *archive;
    char block[BLOCK_BYTES]; /* what zlib has inflated */
};

static hsp_status refuse_for_memory(void) {
    return hsp_fail(HSP_ERROR_MEMORY, "out of host memory while unpacking");
}

/* The earliest stage that failed knows the cause. */
static hsp_status refuse(const hsp_stream *stream) {
    const struct hsp_unpacker *unpacker = stream->unpacker;
    const bool early = unpacker->compression && archive_error_string(unpacker->compression);
    struct archive *stage = early ? unpacker->compression : unpacker->archive;
    int code;
    const char *cause = gzerror(unpacker->gzip, &code);
    if (code == Z_MEM_ERROR || archive_errno(stage) == ENOMEM) {
        return refuse_for_memory();
    }
    if (code == Z_OK) {
        cause = archive_error_string(stage);
    } else if (strchr(cause, ' ') != NULL) {
        cause = strchr(cause, ' ') + 1; /* past zlib's name for the descriptor */
    }
    return hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_PACKING, cause ? cause : "no detail");
}

/* These two feed the next stage. Each returns a number of bytes, 0 at the end, or -1. */
static la_ssize_t inflate_block(struct archive *archive, void *data, const void **block) {
    (void)archive;
    struct hsp_unpacker *unpacker = data;
    *block = unpacker->block;
    const int count = gzread(unpacker->gzip, unpacker->block, BLOCK_BYTES);
    int code;
    gzerror(unpacker->gzip, &code);
    return code == Z_OK ? count : -1;
}

static la_ssize_t decompress_block(struct archive *archive, void *data, const void **block) {
    (void)archive;
    const struct hsp_unpacker *unpacker = data;
    size_t count = 0;
    la_int64_t offset;
    const int result = archive_read_data_block(unpacker->compression, block, &count, &offset);
    return result == ARCHIVE_OK ? (la_ssize_t)count : result == ARCHIVE_EOF ? 0 : -1;
}

/* Passes over folders, links and the hidden companions that macOS packs. */
static bool take_member(hsp_stream *stream, struct archive_entry *entry) {
    const bool alone = archive_format(stream->unpacker->archive) == ARCHIVE_FORMAT_RAW;
    const char *name = alone ? "data" : archive_entry_pathname(entry);
    if (name == NULL || archive_entry_filetype(entry) != AE_IFREG) {
        return false;
    }
    const char *slash = strrchr(name, '/');
    snprintf(stream->member, sizeof stream->member, "%s", name);
    stream->position = 0;
    if (!alone || stream->unpacker->compression != NULL) {
        stream->size = archive_entry_size_is_set(entry) ? archive_entry_size(entry) : -1;
    }
    return name[0] != '\0' && (slash ? slash[1] : name[0]) != '.';
}

/* Reads to the end of the present file, where its checksum is compared. */
static hsp_status read_rest(hsp_stream *stream) {
    char rest[BLOCK_BYTES / 4];
    for (int64_t count = 1; count > 0;) {
        HSP_TRY(hsp_unpack_read(stream, rest, sizeof rest, &count));
    }
    return HSP_OK;
}

hsp_status hsp_unpack_next_member(hsp_stream *stream) {
    HSP_TRY(stream->position > 0 ? read_rest(stream) : HSP_OK);
    stream->position = 0;
    struct archive_entry *entry = NULL;
    int result;
    do {
        stream->member[0] = '\0';
        result = archive_read_next_header(stream->unpacker->archive, &entry);
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN) {
            return result == ARCHIVE_EOF ? HSP_OK : refuse(stream);
        }
    } while (!take_member(stream, entry));
    return HSP_OK;
}

static hsp_status create_unpacker(hsp_stream *stream) {
    struct hsp_unpacker *unpacker = calloc(1, sizeof *unpacker);
    stream->unpacker = unpacker;
    if (unpacker == NULL) {
        return refuse_for_memory();
    }
    const int copy = fcntl(stream->descriptor, F_DUPFD_CLOEXEC, 0); /* for zlib to close */
    if (copy < 0) {
        return hsp_fail(HSP_ERROR_SYSTEM, "cannot open: %s", strerror(errno));
    }
    unpacker->gzip = gzdopen(copy, "rb");
    if (unpacker->gzip == NULL) {
        close(copy);
        return refuse_for_memory();
    }
    gzbuffer(unpacker->gzip, BLOCK_BYTES / 2);
    unpacker->compression = archive_read_new();
    unpacker->archive = archive_read_new();
    return unpacker->compression && unpacker->archive ? HSP_OK : refuse_for_memory();
}

static hsp_status refuse_empty(void) {
    return hsp_fail(HSP_ERROR_INPUT, "the file is empty; check what wrote it");
}

static hsp_status open_compression(hsp_stream *stream) {
    struct archive *compression = stream->unpacker->compression;
    archive_read_support_filter_bzip2(compression);
    archive_read_support_filter_xz(compression);
    archive_read_support_filter_zstd(compression);
    archive_read_support_format_empty(compression);
    archive_read_support_format_raw(compression);
    int result = archive_read_open(compression, stream->unpacker, NULL, inflate_block, NULL);
    if (result == ARCHIVE_OK) {
        struct archive_entry *entry;
        result = archive_read_next_header(compression, &entry);
    }
    return result == ARCHIVE_OK ? HSP_OK : result == ARCHIVE_EOF ? refuse_empty() : refuse(stream);
}

/* Where nothing is compressed, the archive reads the file itself: zip's directory is at its end. */
static hsp_status open_archive(hsp_stream *stream) {
    struct hsp_unpacker *unpacker = stream->unpacker;
    struct archive *archive = unpacker->archive;
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_raw(archive);
    int result;
    if (stream->regular && gzdirect(unpacker->gzip) &&
        archive_filter_code(unpacker->compression, 0) == ARCHIVE_FILTER_NONE &&
        lseek(stream->descriptor, 0, SEEK_SET) == 0) {
        archive_read_free(unpacker->compression);
        unpacker->compression = NULL;
        result = archive_read_open_fd(archive, stream->descriptor, BLOCK_BYTES);
    } else {
        result = archive_read_open(archive, unpacker, NULL, decompress_block, NULL);
    }
    return result == ARCHIVE_OK ? hsp_unpack_next_member(stream) : refuse(stream);
}

hsp_status hsp_unpack_open(hsp_stream *stream) {
    HSP_TRY(create_unpacker(stream));
    HSP_TRY(open_compression(stream));
    HSP_TRY(open_archive(stream));
    if (stream->member[0] == '\0') {
        return refuse_empty();
    }
    if (archive_format(stream->unpacker->archive) == ARCHIVE_FORMAT_RAW) {
        stream->member[0] = '\0';
        stream->plain = stream->unpacker->compression == NULL;
    }
    if (stream->plain) {
        hsp_unpack_close(stream);
    }
    return HSP_OK;
}

void hsp_unpack_close(hsp_stream *stream) {
    if (stream->unpacker != NULL) {
        archive_read_free(stream->unpacker->archive);
        archive_read_free(stream->unpacker->compression);
        gzclose(stream->unpacker->gzip);
        free(stream->unpacker);
        stream->unpacker = NULL;
    }
}

/* Having read a member's header, libarchive stands at its data. Only the name that it gives to the
 * format tells the member's compression. */
void hsp_unpack_expose(hsp_stream *stream) {
    struct archive *archive = stream->unpacker->archive;
    const char *format = archive_format_name(archive);
    const int64_t start = archive_filter_bytes(archive, 0);
    struct stat about;
    if (stream->unpacker->compression == NULL && archive_format(archive) == ARCHIVE_FORMAT_ZIP &&
        format != NULL && strstr(format, "uncompressed") != NULL &&
        archive_read_has_encrypted_entries(archive) <= 0 && stream->size >= 0 &&
        fstat(stream->descriptor, &about) == 0 && stream->size <= about.st_size - start &&
        hsp_find_zip_checksum(stream->descriptor, start, stream->size, &stream->checksum)) {
        stream->plain = true;
        stream->start = start;
        stream->unverified = true;
        hsp_unpack_close(stream);
    }
}

hsp_status hsp_unpack_read(hsp_stream *stream, char *buffer, int64_t bytes, int64_t *count) {
    *count = archive_read_data(stream->unpacker->archive, buffer, (size_t)bytes);
    return *count < 0 ? refuse(stream) : HSP_OK;
}

hsp_status hsp_unpack_verify(hsp_stream *stream) {
    struct hsp_unpacker *unpacker = stream->unpacker;
    if (unpacker == NULL) {
        uint32_t residue;
        HSP_TRY(hsp_zip_residue(stream, 0, 1, &residue));
        return residue == 0 ? HSP_OK
                            : hsp_fail(HSP_ERROR_INPUT, HSP_DAMAGED_PACKING, "a wrong checksum");
    }
    HSP_TRY(stream->member[0] != '\0' ? read_rest(stream) : HSP_OK);
    la_ssize_t count = unpacker->compression != NULL;
    for (const void *block; count > 0;) {
        count = decompress_block(NULL, unpacker, &block);
    }
    return count < 0 ? refuse(stream) : HSP_OK;
}
