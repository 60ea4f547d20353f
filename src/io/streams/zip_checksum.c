#include "io/streams/zip_checksum.h"

#include "base/arithmetic.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* The header before a member's data, as PKWARE's specification of zip lays it out. The member's
 * name and an extra field follow its fixed part. */
enum {
    FLAGS_AT = 6,
    CHECKSUM_AT = 14,
    NAME_LENGTH_AT = 26,
    EXTRA_LENGTH_AT = 28,
    FIXED_BYTES = 30,
    SEARCHED_BYTES = 2048,
    CHECKSUM_FOLLOWS_DATA = 8 /* a flag */
};

enum {
    CHUNK_BYTES = 1 << 16,
    PIECE_BYTES = 1 << 23
};

static uint32_t little_endian(const unsigned char *bytes, int count) {
    uint32_t number = 0;
    for (int i = count - 1; i >= 0; i--) {
        number = number << 8 | bytes[i];
    }
    return number;
}

bool hsp_find_zip_checksum(int descriptor, int64_t start, int64_t size, uint32_t *checksum) {
    unsigned char bytes[SEARCHED_BYTES];
    const int64_t count = HSP_MIN(start, SEARCHED_BYTES);
    if (pread(descriptor, bytes, (size_t)count, start - count) != count) {
        return false;
    }
    for (int64_t length = FIXED_BYTES; length <= count; length++) {
        const unsigned char *header = bytes + count - length;
        const int64_t declared = (int64_t)FIXED_BYTES + little_endian(header + NAME_LENGTH_AT, 2) +
                                 little_endian(header + EXTRA_LENGTH_AT, 2);
        if (memcmp(header, "PK\3\4", 4) != 0 || declared != length) {
            continue;
        }
        if ((header[FLAGS_AT] & CHECKSUM_FOLLOWS_DATA) == 0) {
            *checksum = little_endian(header + CHECKSUM_AT, 4);
            return true;
        }
        const bool found =
            pread(descriptor, bytes, 8, start + size) == 8 && memcmp(bytes, "PK\7\10", 4) == 0;
        *checksum = little_endian(bytes + 4, 4);
        return found;
    }
    return false;
}

/* What the bytes [first, end) add to the checksum, which is linear: their own, moved past the bytes
 * after them. Returns 0 or an error number. */
static int sum_piece(const hsp_stream *stream, int64_t first, int64_t end, uint32_t *term) {
    char chunk[CHUNK_BYTES];
    uLong sum = 0;
    for (; first < end; first += CHUNK_BYTES) {
        const int64_t count = HSP_MIN(CHUNK_BYTES, end - first);
        const int error = hsp_read_range(stream->descriptor, chunk, count, stream->start + first);
        if (error != 0) {
            return error;
        }
        sum = crc32(sum, (const Bytef *)chunk, (uInt)count);
    }
    *term = (uint32_t)crc32_combine(sum, 0, stream->size - end);
    return 0;
}

hsp_status hsp_zip_residue(hsp_stream *stream, int part, int parts, uint32_t *residue) {
    *residue = 0;
    if (!stream->unverified) {
        return HSP_OK;
    }
    stream->unverified = false;
    const int64_t first = hsp_even_start(stream->size, parts, part);
    const int64_t end = hsp_even_start(stream->size, parts, part + 1);
    uint32_t sum = part == 0 ? stream->checksum : 0;
    int error = 0;
#pragma omp parallel for if (end - first > PIECE_BYTES) reduction(^ : sum) reduction(max : error)
    for (int64_t piece = first; piece < end; piece += PIECE_BYTES) {
        uint32_t term = 0;
        const int failure = sum_piece(stream, piece, HSP_MIN(piece + PIECE_BYTES, end), &term);
        error = HSP_MAX(error, failure);
        sum ^= term;
    }
    *residue = sum;
    return error ? hsp_fail(HSP_ERROR_SYSTEM, "cannot read: %s", strerror(error)) : HSP_OK;
}
