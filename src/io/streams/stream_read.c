#include "io/streams/stream.h"

#include "base/arithmetic.h"
#include "io/streams/unpack.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    BYTES_PER_THREAD = 1 << 19
};

int hsp_read_range(int descriptor, char *buffer, int64_t bytes, int64_t position) {
    for (int64_t done = 0; done < bytes;) {
        const ssize_t count =
            pread(descriptor, buffer + done, (size_t)(bytes - done), position + done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return count == 0 ? ENODATA : errno;
        }
        done += HSP_MAX(count, 0);
    }
    return 0;
}

static hsp_status read_plain(const hsp_stream *stream, char *buffer, int64_t bytes) {
    const int64_t pieces = hsp_divide_up(bytes, BYTES_PER_THREAD);
    int error = 0;
#pragma omp parallel for if (pieces > 1) reduction(max : error)
    for (int64_t piece = 0; piece < pieces; piece++) {
        const int64_t first = piece * BYTES_PER_THREAD;
        const int failure = hsp_read_range(stream->descriptor, buffer + first,
                                           HSP_MIN(BYTES_PER_THREAD, bytes - first),
                                           stream->start + stream->position + first);
        error = HSP_MAX(error, failure);
    }
    return error ? hsp_fail(HSP_ERROR_SYSTEM, "cannot read: %s", strerror(error)) : HSP_OK;
}

hsp_status hsp_stream_read(hsp_stream *stream, char *buffer, int64_t bytes, int64_t *count) {
    if (stream->plain) {
        *count = HSP_MIN(bytes, stream->size - stream->position);
        HSP_TRY(read_plain(stream, buffer, *count));
    } else {
        int64_t more = 1;
        for (*count = 0; *count < bytes && more > 0; *count += more) {
            HSP_TRY(hsp_unpack_read(stream, buffer + *count, bytes - *count, &more));
        }
    }
    stream->position += *count;
    return HSP_OK;
}
