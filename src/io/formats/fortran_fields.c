#include "io/formats/fortran.h"

#include "base/arithmetic.h"

static hsp_status refuse_short(const char *what) {
    return hsp_fail(HSP_ERROR_INPUT,
                    "too few entries: the %s ends before the numbers that the header promises; "
                    "correct the header or, if the file is truncated, copy it again",
                    what);
}

static hsp_span trim(hsp_span text) {
    while (text.first < text.last && hsp_is_blank(*text.first)) {
        text.first++;
    }
    while (text.first < text.last && hsp_is_blank(text.last[-1])) {
        text.last--;
    }
    return text;
}

static hsp_status next_filled_line(hsp_reader *reader, hsp_cursor *cursor, hsp_span *line) {
    do {
        HSP_TRY(hsp_reader_line(reader, cursor, line));
        if (line->first == NULL) {
            return refuse_short("file");
        }
    } while (hsp_span_length(trim(*line)) == 0);
    return HSP_OK;
}

/* Fortran's fields need no blanks between them, so in general a line is cut at the declared width.
 * But SciPy and others write narrower fields than they declare. So a line that has exactly the
 * expected number of words is cut at its blanks instead. */
static hsp_status begin_line(hsp_reader *reader, hsp_fields *fields) {
    HSP_TRY(next_filled_line(reader, fields->cursor, &fields->rest));
    fields->on_line = HSP_MIN(fields->left, fields->format.per_line);
    fields->by_words = hsp_count_words(fields->rest) == fields->on_line;
    const int64_t width = hsp_span_length(fields->rest) / fields->on_line;
    if (fields->cursor->unterminated && width < fields->format.width - fields->narrowing) {
        return refuse_short("file"); /* inside its last number */
    }
    fields->narrowing = HSP_MAX(fields->format.width - width, 0);
    return HSP_OK;
}

hsp_status hsp_next_field(hsp_reader *reader, hsp_fields *fields, hsp_span *field) {
    if (fields->on_line == 0) {
        HSP_TRY(begin_line(reader, fields));
    }
    reader->line = fields->cursor->line;
    fields->on_line--;
    fields->left--;
    if (fields->by_words) {
        *field = hsp_take_word(&fields->rest);
        return HSP_OK;
    }
    const char *first = fields->rest.first;
    if (hsp_span_length(fields->rest) < fields->format.width) {
        return refuse_short("line");
    }
    fields->rest.first += fields->format.width;
    *field = trim((hsp_span){first, fields->rest.first});
    return hsp_span_length(*field) > 0 ? HSP_OK : refuse_short("line");
}

hsp_status hsp_place_after_fields(hsp_reader *reader, const hsp_fields *fields,
                                  hsp_cursor *cursor) {
    HSP_TRY(hsp_reader_place(reader, cursor, hsp_cursor_position(fields->cursor)));
    cursor->line = fields->cursor->line;
    cursor->unterminated = false;
    for (int64_t left = fields->left; left > 0; left -= fields->format.per_line) {
        hsp_span line;
        HSP_TRY(next_filled_line(reader, cursor, &line));
    }
    return HSP_OK;
}
