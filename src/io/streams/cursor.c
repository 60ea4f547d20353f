#include "io/streams/cursor.h"

#include "base/arithmetic.h"
#include "io/text/separator.h"

#include <string.h>

enum {
    LEAST_READ = 1 << 14,
    LONGEST_LINE = 1 << 28
};

hsp_status hsp_cursor_open(hsp_cursor *cursor, const char *path, const char *member) {
    *cursor = (hsp_cursor){.limit = INT64_MAX};
    return hsp_stream_open(&cursor->stream, path, member);
}

void hsp_cursor_close(hsp_cursor *cursor) {
    hsp_stream_close(&cursor->stream);
    hsp_arena_release(&cursor->arena);
    *cursor = (hsp_cursor){0};
}

static hsp_status refill(hsp_cursor *cursor, int64_t bytes) {
    const int64_t unread = cursor->filled - cursor->next;
    const int64_t wanted = HSP_MAX(bytes - unread, LEAST_READ);
    const int64_t capacity = unread + wanted + 1; /* with room for a missing last newline */
    if (cursor->buffer == NULL || capacity > cursor->capacity) {
        char *buffer = hsp_arena_resize(&cursor->arena, cursor->buffer, capacity, 1);
        if (buffer == NULL) {
            return HSP_ERROR_MEMORY;
        }
        cursor->buffer = buffer;
        cursor->capacity = capacity;
    }
    memmove(cursor->buffer, cursor->buffer + cursor->next, (size_t)unread);
    cursor->next = 0;
    cursor->filled = unread;
    const int64_t allowed = HSP_MIN(wanted, cursor->limit - cursor->stream.position);
    int64_t count;
    HSP_TRY(hsp_stream_read(&cursor->stream, cursor->buffer + unread, allowed, &count));
    cursor->filled += count;
    return HSP_OK;
}

hsp_status hsp_cursor_peek(hsp_cursor *cursor, int64_t bytes, hsp_span *span) {
    if (cursor->buffer == NULL || cursor->filled - cursor->next < bytes) {
        HSP_TRY(refill(cursor, bytes));
    }
    span->first = cursor->buffer + cursor->next;
    span->last = span->first + HSP_MIN(bytes, cursor->filled - cursor->next);
    return HSP_OK;
}

hsp_status hsp_cursor_take(hsp_cursor *cursor, int64_t bytes, hsp_span *span) {
    HSP_TRY(hsp_cursor_peek(cursor, bytes, span));
    cursor->next += hsp_span_length(*span);
    return HSP_OK;
}

hsp_status hsp_cursor_require(hsp_cursor *cursor, int64_t bytes, const char **first) {
    hsp_span span;
    HSP_TRY(hsp_cursor_take(cursor, bytes, &span));
    *first = span.first;
    if (hsp_span_length(span) < bytes) {
        return hsp_fail(HSP_ERROR_INPUT, "the file is truncated; copy it again");
    }
    return HSP_OK;
}

hsp_status hsp_cursor_seek(hsp_cursor *cursor, int64_t position) {
    if (cursor->stream.plain) {
        cursor->stream.position = HSP_MIN(position, cursor->stream.size);
        cursor->next = cursor->filled;
        return HSP_OK;
    }
    for (int64_t left = position - hsp_cursor_position(cursor); left > 0;) {
        hsp_span passed;
        HSP_TRY(hsp_cursor_take(cursor, HSP_MIN(left, LEAST_READ), &passed));
        left = hsp_span_length(passed) > 0 ? left - hsp_span_length(passed) : 0;
    }
    return HSP_OK;
}

/* Takes text up to the first newline that lies at least `bytes` bytes in, or to the end. */
hsp_status hsp_cursor_lines(hsp_cursor *cursor, int64_t bytes, hsp_span *lines) {
    for (int64_t beyond = 256; beyond <= LONGEST_LINE; beyond *= 2) {
        HSP_TRY(hsp_cursor_peek(cursor, bytes + beyond, lines));
        const int64_t length = hsp_span_length(*lines);
        const int64_t passed = HSP_MIN(bytes - 1, length);
        const char *newline = memchr(lines->first + passed, '\n', (size_t)(length - passed));
        if (newline != NULL || length < bytes + beyond) {
            lines->last = newline ? newline + 1 : lines->last;
            if (cursor->separator != 0) {
                hsp_blank_separators(cursor->buffer + cursor->next, lines->last, cursor->separator);
            }
            cursor->next += hsp_span_length(*lines);
            if (length > 0 && lines->last[-1] != '\n') {
                cursor->buffer[cursor->next] = '\n';
                cursor->unterminated = true;
                lines->last++;
            }
            return HSP_OK;
        }
    }
    return hsp_fail(HSP_ERROR_INPUT, "a line is longer than %d MiB; check that the file is text",
                    LONGEST_LINE >> 20);
}

hsp_status hsp_cursor_line(hsp_cursor *cursor, hsp_span *line) {
    HSP_TRY(hsp_cursor_lines(cursor, 1, line));
    if (hsp_span_length(*line) == 0) {
        *line = (hsp_span){NULL, NULL};
        return HSP_OK;
    }
    cursor->line++;
    line->last--;
    while (line->last > line->first && line->last[-1] == '\r') {
        line->last--;
    }
    return HSP_OK;
}

/* A line belongs to the range in which it begins. */
static hsp_status seek_range(hsp_cursor *cursor, int64_t start, int part, int parts) {
    const int64_t offset = hsp_even_start(cursor->stream.size - start, parts, part);
    HSP_TRY(hsp_cursor_seek(cursor, offset > 0 ? start + offset - 1 : start));
    hsp_span rest_of_line;
    return offset > 0 ? hsp_cursor_lines(cursor, 1, &rest_of_line) : HSP_OK;
}

hsp_status hsp_cursor_split(hsp_cursor *cursor, int part, int parts) {
    const int64_t start = hsp_cursor_position(cursor);
    HSP_TRY(seek_range(cursor, start, part + 1, parts));
    const int64_t limit = hsp_cursor_position(cursor);
    HSP_TRY(seek_range(cursor, start, part, parts));
    cursor->limit = limit;
    return hsp_cursor_seek(cursor, hsp_cursor_position(cursor));
}
