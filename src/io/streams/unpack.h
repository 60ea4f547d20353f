/* What a stream asks of libarchive and zlib. A build without them has unpack_absent.c. */
#ifndef HSP_IO_STREAMS_UNPACK_H
#define HSP_IO_STREAMS_UNPACK_H

#include "io/streams/stream.h"

/* Marks the stream as plain, or prepares to unpack it, in an archive from its first file. */
hsp_status hsp_unpack_open(hsp_stream *stream);
void hsp_unpack_close(hsp_stream *stream);

/* Moves to an archive's next file. After the last, the member is "". A member of which
 * some was read has its checksum verified. */
hsp_status hsp_unpack_next_member(hsp_stream *stream);

/* The same, but without that check. */
static inline hsp_status hsp_unpack_skip_member(hsp_stream *stream) {
    stream->position = 0;
    return hsp_unpack_next_member(stream);
}

/* Makes an unread member plain, if a zip archive stores it without compression. Its checksum is
 * still left to hsp_unpack_verify. */
void hsp_unpack_expose(hsp_stream *stream);

/* Reads some bytes of a stream that is not plain; 0 at its end. */
hsp_status hsp_unpack_read(hsp_stream *stream, char *buffer, int64_t bytes, int64_t *count);

/* Reads on to the end of a packed file, since that is where its checksums are. Only closing may
 * follow. */
hsp_status hsp_unpack_verify(hsp_stream *stream);

#endif
