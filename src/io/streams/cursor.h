/* A cursor is a buffered position in a stream. It hands out bytes or whole lines, which point into
 * its buffer and stay valid until its next call. A zeroed cursor is closed. */
#ifndef HSP_IO_STREAMS_CURSOR_H
#define HSP_IO_STREAMS_CURSOR_H

#include "base/arena.h"
#include "io/streams/stream.h"
#include "io/text/token.h"

typedef struct hsp_cursor {
    hsp_stream stream;
    hsp_arena arena;
    char *buffer;
    int64_t capacity;
    int64_t next; /* the buffer's unread bytes are [next, filled) */
    int64_t filled;
    int64_t limit;     /* the position at which the stream counts as ended */
    int64_t line;      /* how many lines hsp_cursor_line has given */
    bool unterminated; /* the last of them had no newline */
    char separator;    /* unless 0, lines are given with blanks for this and for quotation marks */
} hsp_cursor;

hsp_status hsp_cursor_open(hsp_cursor *cursor, const char *path, const char *member);
void hsp_cursor_close(hsp_cursor *cursor);

static inline int64_t hsp_cursor_position(const hsp_cursor *cursor) {
    return cursor->stream.position - (cursor->filled - cursor->next);
}

/* Stops at the end of the stream. Only a plain one can go back. */
hsp_status hsp_cursor_seek(hsp_cursor *cursor, int64_t position);

/* Both give the next `bytes` bytes, or fewer at the end of the stream. Peeking leaves the cursor
 * where it is, and taking moves it past them. */
hsp_status hsp_cursor_peek(hsp_cursor *cursor, int64_t bytes, hsp_span *span);
hsp_status hsp_cursor_take(hsp_cursor *cursor, int64_t bytes, hsp_span *span);

/* Takes exactly `bytes` bytes, or refuses the file as truncated. */
hsp_status hsp_cursor_require(hsp_cursor *cursor, int64_t bytes, const char **first);

/* Whole lines of about `bytes` in all and at least one, each with a newline; none at the end. */
hsp_status hsp_cursor_lines(hsp_cursor *cursor, int64_t bytes, hsp_span *lines);

/* One line, without its newline. At the end, line->first is NULL. */
hsp_status hsp_cursor_line(hsp_cursor *cursor, hsp_span *line);

/* Divides the rest of a plain stream into `parts` ranges of whole lines, with about equal bytes,
 * and confines the cursor to range number `part`. */
hsp_status hsp_cursor_split(hsp_cursor *cursor, int part, int parts);

#endif
