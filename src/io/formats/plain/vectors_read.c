/* Vectors as plain text: a row a line and a vector a column, or one vector on one line. A line with
 * the length may come first, and after it one vector may have any number of values on a line. */
#include "io/formats/plain/survey.h"

#include "base/arithmetic.h"

#include <inttypes.h>

static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)head;
    return reader->length != HSP_ANY_MATRIX;
}

static bool may_begin_with_length(const hsp_reader *reader, const hsp_survey *survey) {
    return survey->first.width == 1 && survey->first.numbers[0] == (double)reader->length;
}

static bool may_be_indexed(const hsp_survey *survey) {
    return survey->first.width > 1 && survey->counts;
}

/* As MATLAB's find gives them for a column: each has column 1, and the rows ascend. */
static bool may_be_triplets(const hsp_survey *survey) {
    return survey->first.width == 3 && survey->has_indices && survey->largest[1] == 1 &&
           !survey->has_zero[0] && !survey->has_zero[1] && survey->largest[0] >= survey->rows;
}

/* Most files are plainly columns after two rows. Their length is then taken on trust, and counted
 * as they are read. */
static bool is_in_doubt(const hsp_reader *reader, const hsp_survey *survey) {
    return may_begin_with_length(reader, survey) || may_be_indexed(survey) ||
           may_be_triplets(survey) || reader->name.choice[0] != '\0';
}

static bool always(const hsp_reader *reader, const hsp_survey *survey) {
    (void)reader;
    (void)survey;
    return true;
}

static hsp_status begin_columns(hsp_reader *reader, const hsp_survey *survey) {
    hsp_set_dense_shape(&reader->shape, reader->length, survey->first.width, HSP_BY_ROWS);
    reader->shape.splittable = !survey->complete; /* or every rank would survey it all again */
    const hsp_table table = {.values = survey->first.width,
                             .remedy = "give every row as many as the first or, if this is Matrix "
                                       "Market, add the missing banner"};
    return hsp_begin_plain_table(reader, &survey->first, table);
}

static hsp_status begin_sequence(hsp_reader *reader, const hsp_survey *survey) {
    hsp_set_dense_shape(&reader->shape, survey->numbers, 1, HSP_BY_COLUMNS);
    HSP_TRY(hsp_check_shape(&reader->shape, reader->length));
    return hsp_begin_plain_table(reader, &survey->first, (hsp_table){.values = HSP_ANY_COUNT});
}

static hsp_status begin_indexed(hsp_reader *reader, const hsp_survey *survey) {
    const int64_t vectors = HSP_MAX(survey->first.width - 1, 1);
    hsp_set_dense_shape(&reader->shape, survey->rows, vectors, HSP_INDEXED);
    reader->shape.distinct = true;
    const hsp_table table = {.indices = 1,
                             .values = vectors,
                             .remedy = "give every row an index, and as many values as the first",
                             .shifts = {survey->has_zero[0]},
                             .range_remedy = "correct it"};
    return hsp_begin_plain_table(reader, &survey->first, table);
}

static hsp_status begin_chosen(hsp_reader *reader, const hsp_survey *survey) {
    if (hsp_is_chosen(reader, "columns")) {
        return begin_columns(reader, survey);
    }
    if (hsp_is_chosen(reader, "indexed")) {
        return begin_indexed(reader, survey);
    }
    if (hsp_is_chosen(reader, "triplets")) {
        return hsp_begin_triplets(reader, survey, false);
    }
    return hsp_fail(HSP_ERROR_INPUT, "vectors in plain text have no such choice; choose columns, "
                                     "indexed or triplets");
}

static hsp_status refuse_ambiguous(const hsp_reader *reader, const hsp_survey *survey) {
    if (may_be_triplets(survey)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the file could be three vectors, or one with a row and a column before "
                        "each value; name it %s:columns or %s:triplets",
                        reader->path, reader->path);
    }
    return hsp_fail(HSP_ERROR_INPUT,
                    "the first column counts %.0f to %.0f, so it could be the rows' indices or a "
                    "vector of its own; name the file %s:indexed for indices, or %s:columns",
                    survey->first.numbers[0], survey->last.numbers[0], reader->path, reader->path);
}

static hsp_status open_plain(hsp_reader *reader) {
    hsp_survey survey;
    HSP_TRY(hsp_prepare_plain_text(reader));
    HSP_TRY(hsp_survey_rows(reader, is_in_doubt, &survey));
    if (survey.rows == 0) {
        return hsp_fail(HSP_ERROR_INPUT, "the file holds no numbers; write one row a line");
    }
    const bool after_length =
        may_begin_with_length(reader, &survey) && survey.numbers > reader->length;
    if (after_length) {
        HSP_TRY(hsp_reader_go_to(reader, survey.second.start));
        HSP_TRY(hsp_survey_rows(reader, always, &survey));
    }
    reader->line = survey.first.line;
    if (reader->name.choice[0] != '\0') {
        return begin_chosen(reader, &survey);
    }
    if ((after_length && survey.numbers == reader->length) ||
        (survey.rows == 1 && reader->length != 1)) {
        return begin_sequence(reader, &survey);
    }
    const bool fits = survey.complete && survey.rows == reader->length;
    if (fits && (may_be_indexed(&survey) || may_be_triplets(&survey))) {
        return refuse_ambiguous(reader, &survey);
    }
    if (may_be_triplets(&survey) && survey.largest[0] == reader->length) {
        return hsp_begin_triplets(reader, &survey, false);
    }
    return begin_columns(reader, &survey);
}

const hsp_file_format hsp_plain_vectors = {
    .has_choices = true,
    .recognises = recognises,
    .open = open_plain,
    .next = hsp_table_next,
    .split = hsp_table_split,
};
