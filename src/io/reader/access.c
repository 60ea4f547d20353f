/* How a format moves about in its file. */
#include "io/reader/file_format.h"

#include "io/streams/unpack.h"

#include <errno.h>
#include <string.h>

enum {
    COPIED_BYTES = 1 << 16
};

hsp_status hsp_reader_place_in(hsp_reader *reader, hsp_cursor *cursor, const char *member,
                               int64_t position) {
    if (!reader->regular) {
        return hsp_fail(HSP_ERROR_INPUT, "this format is read at several places at once, and a "
                                         "pipe cannot be; save it to a file");
    }
    const hsp_stream *stream = &cursor->stream;
    if (!stream->open || strcmp(stream->member, member) != 0 ||
        (!stream->plain && hsp_cursor_position(cursor) > position)) {
        hsp_cursor_close(cursor);
        HSP_TRY(hsp_cursor_open(cursor, reader->name.file, member));
    }
    return hsp_cursor_position(cursor) == position ? HSP_OK : hsp_cursor_seek(cursor, position);
}

hsp_status hsp_reader_place(hsp_reader *reader, hsp_cursor *cursor, int64_t position) {
    return hsp_reader_place_in(reader, cursor, reader->member, position);
}

hsp_status hsp_reader_line(hsp_reader *reader, hsp_cursor *cursor, hsp_span *line) {
    const hsp_status status = hsp_cursor_line(cursor, line);
    reader->line = cursor->line;
    return status;
}

hsp_status hsp_reader_content_line(hsp_reader *reader, hsp_span *line) {
    do {
        HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], line));
        *line = hsp_strip_comment(*line);
    } while (line->first != NULL && hsp_count_words(*line) == 0);
    return HSP_OK;
}

hsp_mark hsp_reader_mark(const hsp_reader *reader) {
    return (hsp_mark){hsp_cursor_position(&reader->cursors[0]), reader->cursors[0].line};
}

hsp_status hsp_reader_go_to(hsp_reader *reader, hsp_mark mark) {
    hsp_cursor *cursor = &reader->cursors[0];
    const char separator = cursor->separator;
    HSP_TRY(hsp_reader_place(reader, cursor, mark.position));
    cursor->separator = separator;
    cursor->line = mark.line;
    reader->line = mark.line;
    return HSP_OK;
}

hsp_status hsp_reader_copy(hsp_reader *reader) {
    hsp_cursor *cursor = &reader->cursors[0];
    const int64_t line = cursor->line;
    reader->copy = tmpfile();
    bool written = reader->copy != NULL;
    for (size_t count = 1; written && count > 0;) {
        hsp_span bytes;
        HSP_TRY(hsp_cursor_take(cursor, COPIED_BYTES, &bytes));
        count = (size_t)hsp_span_length(bytes);
        written = fwrite(bytes.first, 1, count, reader->copy) == count;
    }
    if (!written || fflush(reader->copy) != 0) {
        return hsp_fail(HSP_ERROR_SYSTEM,
                        "cannot copy it to a temporary file: %s; save it to a file, unpacked",
                        strerror(errno));
    }
    HSP_TRY(hsp_unpack_verify(&cursor->stream));
    hsp_cursor_close(cursor);
    snprintf(reader->name.file, sizeof reader->name.file, "/proc/self/fd/%d", fileno(reader->copy));
    reader->member[0] = '\0';
    reader->regular = true;
    return hsp_reader_go_to(reader, (hsp_mark){0, line});
}
