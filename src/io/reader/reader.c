#include "io/reader/file_format.h"

#include "base/arithmetic.h"
#include "io/streams/unpack.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum {
    HEAD_BYTES = 1024,
    BYTES_PER_THREAD = 1 << 20 /* so that text is still in the cache when it is parsed */
};

/* The first to recognise a file reads it. */
static const hsp_file_format *const formats[] = {&hsp_petsc_binary,   &hsp_matrix_market,
                                                 &hsp_harwell_boeing, &hsp_metis_graph,
                                                 &hsp_plain_vectors,  NULL};

static bool begins_with(hsp_span head, const char *bytes) {
    const size_t length = strlen(bytes);
    return hsp_span_length(head) >= (int64_t)length && memcmp(head.first, bytes, length) == 0;
}

/* Names the kinds of text that no format can read. */
static hsp_status check_text(hsp_span head) {
    const size_t length = (size_t)hsp_span_length(head);
    if (length == 0) {
        return hsp_fail(HSP_ERROR_INPUT, "the file is empty; check what wrote it");
    }
    if (begins_with(head, "\xff\xfe") || begins_with(head, "\xfe\xff")) {
        return hsp_fail(HSP_ERROR_INPUT, "the text is UTF-16 or UTF-32; save it as UTF-8");
    }
    if (begins_with(head, "\x1f\x8b")) {
        return hsp_fail(HSP_ERROR_INPUT, "the file is packed twice; unpack it once");
    }
    if (memchr(head.first, '\0', length) != NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "the file is neither UTF-8 text nor PETSc binary; save "
                                         "it as Matrix Market, in UTF-8");
    }
    const char *carriage_return = memchr(head.first, '\r', length - 1);
    if (carriage_return != NULL && carriage_return[1] != '\n' && carriage_return[1] != '\r') {
        return hsp_fail(HSP_ERROR_INPUT, "lines end in a bare CR; save them with LF or CRLF");
    }
    return HSP_OK;
}

static hsp_status read_header(hsp_reader *reader) {
    hsp_cursor *cursor = &reader->cursors[0];
    memcpy(reader->member, cursor->stream.member, sizeof reader->member);
    hsp_span head;
    HSP_TRY(hsp_cursor_peek(cursor, HEAD_BYTES, &head));
    if (begins_with(head, "\xef\xbb\xbf")) {
        head.first += 3;
        cursor->next += 3;
    }
    if (!hsp_petsc_binary.recognises(reader, head)) {
        reader->line = 1;
        HSP_TRY(check_text(head));
    }
    for (int i = 0; formats[i] != NULL; i++) {
        if (formats[i]->recognises(reader, head)) {
            reader->format = formats[i];
            HSP_TRY(reader->format->open(reader));
            reader->shape.splittable &= cursor->stream.plain;
            reader->shape.file_bytes = cursor->stream.plain ? cursor->stream.size : 0;
            return hsp_check_shape(&reader->shape, reader->length);
        }
    }
    return hsp_fail(HSP_ERROR_INPUT,
                    "the banner is missing, and the file is not Harwell-Boeing or PETSc binary "
                    "either; begin it with a line like \"%%%%MatrixMarket matrix coordinate real "
                    "general\", or name a METIS graph NAME.graph");
}

hsp_status hsp_reader_open_member(hsp_reader *reader, const char *path, const char *member,
                                  int64_t length) {
    const int64_t step = (int64_t)BYTES_PER_THREAD * omp_get_max_threads();
    *reader = (hsp_reader){.path = path, .length = length, .step = step};
    HSP_TRY(hsp_cursor_open(&reader->cursors[0], path, member));
    return read_header(reader);
}

hsp_status hsp_reader_open(hsp_reader *reader, const char *path, int64_t length) {
    return hsp_reader_open_member(reader, path, "", length);
}

void hsp_reader_close(hsp_reader *reader) {
    for (int i = 0; i < HSP_COUNT(reader->cursors); i++) {
        hsp_cursor_close(&reader->cursors[i]);
    }
    hsp_arena_release(&reader->arena);
}

hsp_status hsp_reader_split(hsp_reader *reader, int part, int parts) {
    reader->line = part == 0 ? reader->line : 0;
    return reader->format->split(reader, part, parts);
}

hsp_status hsp_reader_next(hsp_reader *reader, hsp_entries *batch) {
    return reader->format->next(reader, batch);
}

hsp_status hsp_reader_find_rhs(hsp_reader *reader, bool *found) {
    reader->length = reader->shape.rows;
    reader->shape = (hsp_shape){0};
    reader->done = false;
    *found = false;
    if (reader->format->find_rhs != NULL) {
        HSP_TRY(reader->format->find_rhs(reader, found));
    }
    if (*found) {
        return hsp_check_shape(&reader->shape, reader->length);
    }
    hsp_cursor *cursor = &reader->cursors[0];
    reader->line = 0;
    if (cursor->stream.member[0] == '\0') {
        return HSP_OK;
    }
    HSP_TRY(hsp_stream_find_rhs(&cursor->stream, reader->path, found));
    cursor->next = cursor->filled;
    cursor->line = 0;
    cursor->unterminated = false;
    hsp_cursor_close(&reader->cursors[1]);
    hsp_cursor_close(&reader->cursors[2]);
    return *found ? read_header(reader) : HSP_OK;
}

/* The checksum is at the end of a packed file, so some cursor must read on to there. Each unpacks
 * the file for itself, and the one that is furthest has the least left to do. */
hsp_status hsp_reader_verify(hsp_reader *reader) {
    hsp_stream *furthest = &reader->cursors[0].stream;
    for (int i = 1; i < HSP_COUNT(reader->cursors); i++) {
        hsp_stream *stream = &reader->cursors[i].stream;
        furthest = stream->position > furthest->position ? stream : furthest;
    }
    return hsp_reader_blame(reader, 0, hsp_unpack_verify(furthest));
}

hsp_status hsp_reader_blame(const hsp_reader *reader, int64_t line, hsp_status status) {
    if (status == HSP_OK) {
        return HSP_OK;
    }
    char place[32] = "";
    if (line > 0 && status == HSP_ERROR_INPUT) {
        snprintf(place, sizeof place, ":%" PRId64, line);
    }
    if (reader->member[0] != '\0') {
        return hsp_fail(status, "%s(%s)%s: %s", reader->path, reader->member, place,
                        hsp_last_error());
    }
    return hsp_fail(status, "%s%s: %s", reader->path, place, hsp_last_error());
}

hsp_status hsp_reader_make_state(hsp_reader *reader, size_t bytes) {
    reader->state = hsp_arena_take_zeros(&reader->arena, 1, bytes);
    return reader->state ? HSP_OK : HSP_ERROR_MEMORY;
}

hsp_status hsp_reader_place(hsp_reader *reader, hsp_cursor *cursor, int64_t position) {
    if (!reader->cursors[0].stream.regular) {
        return hsp_fail(HSP_ERROR_INPUT, "this format is read at several places at once, and a "
                                         "pipe cannot be; save it to a file");
    }
    if (!cursor->stream.open || (!cursor->stream.plain && hsp_cursor_position(cursor) > position)) {
        hsp_cursor_close(cursor);
        HSP_TRY(hsp_cursor_open(cursor, reader->path, reader->member));
    }
    return hsp_cursor_seek(cursor, position);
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
