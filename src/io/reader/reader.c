#include "io/reader/file_format.h"

#include "base/arithmetic.h"
#include "io/streams/unpack.h"
#include "io/streams/zip_checksum.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum {
    HEAD_BYTES = 1 << 14,
    HEAD_LINES = 3,
    LONGEST_HEAD = 1 << 28,
    BYTES_PER_THREAD = 1 << 20 /* so that text is still in the cache when it is parsed */
};

/* The first to recognise a file reads it. The binary ones come first, and the last two take any
 * text between them. */
static const hsp_file_format *const formats[] = {
    &hsp_petsc_binary,  &hsp_numpy,          &hsp_matlab,       &hsp_matlab_4,
    &hsp_matrix_market, &hsp_harwell_boeing, &hsp_metis_graph,  &hsp_octave_text,
    &hsp_hypre,         &hsp_plain_matrix,   &hsp_plain_vectors};

/* Lengthens the head of a text until it has some whole lines beyond its comments. */
static hsp_status lengthen_head(hsp_cursor *cursor, hsp_span *head) {
    for (int64_t bytes = HEAD_BYTES; bytes <= LONGEST_HEAD; bytes *= 4) {
        HSP_TRY(hsp_cursor_peek(cursor, bytes, head));
        hsp_span rest = *head;
        for (int line = 0; line < HEAD_LINES; line++) {
            hsp_take_content_line(&rest);
        }
        if (rest.first < rest.last || hsp_span_length(*head) < bytes) {
            break;
        }
    }
    return HSP_OK;
}

static hsp_status recognise(hsp_reader *reader) {
    hsp_cursor *cursor = &reader->cursors[0];
    hsp_span head;
    HSP_TRY(hsp_cursor_peek(cursor, HEAD_BYTES, &head));
    if (hsp_begins_with(head, HSP_BYTE_ORDER_MARK)) {
        head.first += strlen(HSP_BYTE_ORDER_MARK);
        cursor->next += strlen(HSP_BYTE_ORDER_MARK);
    }
    for (int i = 0; reader->format == NULL; i++) {
        if (!formats[i]->binary && reader->line == 0) {
            reader->line = 1;
            HSP_TRY(hsp_check_text(reader, head));
            HSP_TRY(lengthen_head(cursor, &head));
        }
        reader->format = formats[i]->recognises(reader, head) ? formats[i] : NULL;
    }
    return HSP_OK;
}

static void close_format(hsp_reader *reader) {
    if (reader->format != NULL && reader->format->close != NULL && reader->state != NULL) {
        reader->format->close(reader);
    }
    reader->format = NULL;
    reader->state = NULL;
}

static hsp_status read_header(hsp_reader *reader) {
    const hsp_stream *stream = &reader->cursors[0].stream;
    hsp_shape *shape = &reader->shape;
    memcpy(reader->member, stream->member, sizeof reader->member);
    close_format(reader);
    HSP_TRY(recognise(reader));
    if (reader->name.choice[0] != '\0' && !reader->format->has_choices) {
        reader->line = 0;
        return hsp_fail(HSP_ERROR_INPUT, "this file offers nothing to choose; leave out :%s",
                        reader->name.choice);
    }
    HSP_TRY(reader->format->open(reader));
    shape->splittable &= stream->plain && reader->copy == NULL;
    shape->file_bytes = stream->plain && !shape->counted ? stream->size : 0;
    return hsp_check_shape(shape, reader->length);
}

hsp_status hsp_reader_open_member(hsp_reader *reader, const char *path, const char *member,
                                  int64_t length) {
    const int64_t step = (int64_t)BYTES_PER_THREAD * omp_get_max_threads();
    *reader = (hsp_reader){.path = path, .length = length, .step = step};
    hsp_resolve_name(path, &reader->name);
    HSP_TRY(hsp_cursor_open(&reader->cursors[0], reader->name.file, member));
    reader->regular = reader->cursors[0].stream.regular;
    return read_header(reader);
}

hsp_status hsp_reader_open(hsp_reader *reader, const char *path, int64_t length) {
    return hsp_reader_open_member(reader, path, "", length);
}

void hsp_reader_close(hsp_reader *reader) {
    close_format(reader);
    if (reader->copy != NULL) {
        fclose(reader->copy);
        reader->copy = NULL;
    }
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
    if (cursor->stream.member[0] == '\0' || reader->member[0] == '\0') {
        return HSP_OK;
    }
    HSP_TRY(hsp_stream_find_rhs(&cursor->stream, reader->name.file, found));
    reader->name.choice = "";
    cursor->separator = 0;
    cursor->next = cursor->filled;
    cursor->line = 0;
    cursor->unterminated = false;
    hsp_cursor_close(&reader->cursors[1]);
    hsp_cursor_close(&reader->cursors[2]);
    return *found ? read_header(reader) : HSP_OK;
}

hsp_status hsp_reader_find_guess(hsp_reader *reader, bool *found) {
    reader->shape = (hsp_shape){0};
    reader->done = false;
    *found = false;
    if (reader->format->find_guess != NULL) {
        HSP_TRY(reader->format->find_guess(reader, found));
    }
    return *found ? hsp_check_shape(&reader->shape, reader->length) : HSP_OK;
}

/* The checksum is at the end of a packed file or member, so some cursor must read on to there. Each
 * unpacks it for itself, and the one that is furthest has the least left to do. */
hsp_status hsp_reader_verify_streams(hsp_reader *reader) {
    for (int i = 0; i < HSP_COUNT(reader->cursors); i++) {
        hsp_stream *stream = &reader->cursors[i].stream;
        bool furthest = true;
        for (int j = 0; j < HSP_COUNT(reader->cursors); j++) {
            const hsp_stream *other = &reader->cursors[j].stream;
            furthest &=
                strcmp(other->member, stream->member) != 0 || other->position <= stream->position;
        }
        HSP_TRY(furthest ? hsp_unpack_verify(stream) : HSP_OK);
    }
    return HSP_OK;
}

hsp_status hsp_reader_verify(hsp_reader *reader) {
    return hsp_reader_blame(reader, 0, hsp_reader_verify_streams(reader));
}

hsp_status hsp_reader_residues(hsp_reader *reader, int part, int parts, uint32_t residues[3]) {
    for (int i = 0; i < HSP_COUNT(reader->cursors); i++) {
        HSP_TRY(hsp_zip_residue(&reader->cursors[i].stream, part, parts, &residues[i]));
    }
    return HSP_OK;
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
