#include "io/formats/plain/survey.h"

#include "base/arithmetic.h"
#include "io/text/separator.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLE_BYTES = 1 << 16,
    TITLE_BYTES = 1 << 10,
    MOST_TITLES = 4
};

bool hsp_is_chosen(const hsp_reader *reader, const char *choice) {
    return strcmp(reader->name.choice, choice) == 0;
}

/* Takes a word that any separator or quotation mark may end. */
static hsp_span take_field(hsp_span *line) {
    static const char ends[] = " \t\r,;\"";
    while (line->first < line->last && strchr(ends, *line->first) != NULL) {
        line->first++;
    }
    const char *first = line->first;
    while (line->first < line->last && strchr(ends, *line->first) == NULL) {
        line->first++;
    }
    return (hsp_span){first, line->first};
}

/* A title begins with a letter and holds no number, so a row with one bad field is not passed over.
 * pandas leaves the name of its index empty, and numbers the other columns from 0. */
static bool is_title(hsp_span line) {
    const bool after_index = hsp_begins_with(line, ",");
    int column = 0;
    for (hsp_span field; hsp_span_length(field = take_field(&line)) > 0; column++) {
        const char letter = hsp_lower(*field.first);
        double number;
        if (hsp_word_to_real(field, &number) == HSP_OK
                ? !after_index || number != column
                : column == 0 && (letter < 'a' || letter > 'z')) {
            return false;
        }
    }
    return true;
}

static bool names_columns_first(hsp_span title) {
    const hsp_span field = take_field(&title);
    const hsp_span next = take_field(&title);
    return (hsp_word_is(field, "j") && hsp_word_is(next, "i")) ||
           (hsp_span_length(next) >= 3 &&
            hsp_word_is((hsp_span){next.first, next.first + 3}, "row"));
}

/* Passes over the blank lines, comments and titles before the first row. */
static hsp_status pass_titles(hsp_reader *reader) {
    hsp_cursor *cursor = &reader->cursors[0];
    for (int titles = 0;;) {
        hsp_span rest;
        HSP_TRY(hsp_cursor_peek(cursor, TITLE_BYTES, &rest));
        hsp_span line = hsp_take_line(&rest);
        const bool indented = hsp_count_words(line) == 0 && hsp_span_length(line) == TITLE_BYTES;
        line = hsp_strip_comment(line);
        if (line.first == NULL || indented ||
            (hsp_count_words(line) > 0 && (titles++ == MOST_TITLES || !is_title(line)))) {
            return HSP_OK;
        }
        const bool misordered = reader->length == HSP_ANY_MATRIX && hsp_count_words(line) > 0 &&
                                names_columns_first(line);
        HSP_TRY(hsp_reader_line(reader, cursor, &line));
        if (misordered) {
            return hsp_fail(HSP_ERROR_INPUT, "by these titles the rows come second; write the row "
                                             "first, then the column and the value");
        }
    }
}

hsp_status hsp_prepare_plain_text(hsp_reader *reader) {
    HSP_TRY(hsp_reader_allow_return(reader));
    hsp_cursor *cursor = &reader->cursors[0];
    hsp_span sample;
    hsp_span line;
    HSP_TRY(pass_titles(reader));
    HSP_TRY(hsp_cursor_peek(cursor, SAMPLE_BYTES, &sample));
    const char *newline = memrchr(sample.first, '\n', (size_t)hsp_span_length(sample));
    sample.last = newline && hsp_span_length(sample) == SAMPLE_BYTES ? newline : sample.last;
    bool doubtful;
    cursor->separator = hsp_find_separator(sample, &doubtful);
    if (cursor->separator != 0 || !doubtful) {
        return HSP_OK;
    }
    if (reader->name.choice[0] != '\0') {
        cursor->separator = ',';
        return HSP_OK;
    }
    HSP_TRY(hsp_reader_content_line(reader, &line));
    return hsp_fail(HSP_ERROR_INPUT,
                    "\"%s\" could be one number with a comma in it, or several; write decimal "
                    "points alone, or name the file %s:%s if its commas separate numbers",
                    hsp_excerpt_of(line).text, reader->path,
                    reader->length == HSP_ANY_MATRIX ? "dense" : "columns");
}

static void note_row(hsp_survey *survey, const hsp_surveyed_row *row) {
    survey->first = survey->rows == 0 ? *row : survey->first;
    survey->second = survey->rows == 1 ? *row : survey->second;
    survey->last = *row;
    const double base = survey->first.numbers[0] == 0 ? 0 : 1;
    survey->counts &= row->numbers[0] == base + (double)survey->rows;
    for (int axis = 0; axis < 2; axis++) {
        const double number = row->numbers[axis];
        if (row->width > axis && number >= 0 && number < 0x1p53 && number == floor(number)) {
            survey->has_zero[axis] |= number == 0;
            survey->largest[axis] = HSP_MAX(survey->largest[axis], (int64_t)number);
        } else {
            survey->has_indices = false;
        }
    }
    survey->rows++;
    survey->numbers += row->width;
}

hsp_status hsp_survey_rows(hsp_reader *reader,
                           bool (*goes_on)(const hsp_reader *reader, const hsp_survey *survey),
                           hsp_survey *survey) {
    *survey = (hsp_survey){.counts = true, .has_indices = true};
    while (survey->rows < 2 || goes_on(reader, survey)) {
        hsp_surveyed_row row = {.start = hsp_reader_mark(reader)};
        hsp_span line;
        HSP_TRY(hsp_reader_content_line(reader, &line));
        if (line.first == NULL) {
            survey->complete = true;
            break;
        }
        row.line = reader->line;
        for (hsp_span word; hsp_span_length(word = hsp_take_word(&line)) > 0; row.width++) {
            if (row.width < HSP_COUNT(row.numbers)) {
                HSP_TRY(hsp_word_to_real(word, &row.numbers[row.width]));
            }
        }
        note_row(survey, &row);
    }
    return HSP_OK;
}

hsp_status hsp_begin_plain_table(hsp_reader *reader, const hsp_surveyed_row *row, hsp_table table) {
    HSP_TRY(hsp_reader_make_state(reader, sizeof table));
    *(hsp_table *)reader->state = table;
    reader->size_line = row->line;
    return hsp_reader_go_to(reader, row->start);
}

/* MATLAB's spconvert takes "ROWS COLUMNS 0" for the sizes of a matrix whose corner is empty. */
static bool only_gives_sizes(const hsp_survey *survey, const hsp_surveyed_row *row) {
    return row->width == 3 && row->numbers[0] == (double)survey->largest[0] &&
           row->numbers[1] == (double)survey->largest[1] && row->numbers[2] == 0;
}

hsp_status hsp_begin_triplets(hsp_reader *reader, const hsp_survey *survey, bool after_sizes) {
    const int shift = survey->has_zero[0] || survey->has_zero[1];
    const bool skips_first =
        survey->rows > 1 && (after_sizes || only_gives_sizes(survey, &survey->first));
    const bool skips_last = !after_sizes && only_gives_sizes(survey, &survey->last);
    const int64_t beyond = after_sizes ? 0 : shift;
    reader->shape = (hsp_shape){.rows = survey->largest[0] + beyond,
                                .columns = survey->largest[1] + beyond,
                                .entries = survey->rows - skips_first - skips_last,
                                .counted = true};
    const hsp_table table = {.indices = 2,
                             .values = 1,
                             .remedy = "write a row, a column and a value on each line",
                             .shifts = {shift, shift},
                             .range_remedy = "correct it",
                             .end = skips_last ? survey->last.start.position : 0};
    HSP_TRY(hsp_begin_plain_table(reader, skips_first ? &survey->second : &survey->first, table));
    /* A table that ends where the file begins cannot say so. */
    return reader->shape.entries == 0 ? hsp_cursor_seek(&reader->cursors[0], INT64_MAX) : HSP_OK;
}
