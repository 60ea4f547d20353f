/* A matrix as plain text. It is either "triplets", a row, a column and a value on each line, or
 * "dense", a row of the matrix on each line. */
#include "io/formats/plain/survey.h"

#include <math.h>

static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)head;
    return reader->length == HSP_ANY_MATRIX;
}

static bool goes_on(const hsp_reader *reader, const hsp_survey *survey) {
    return reader->name.choice[0] != '\0' ||
           (survey->first.width > 1 && survey->first.width == survey->second.width);
}

static bool is_index(double number) {
    return number >= 0 && number == floor(number);
}

/* Whether the first row could be the size line of Matrix Market. It may promise too many entries,
 * as that of a truncated file does. */
static bool begins_with_sizes(const hsp_survey *survey) {
    const double *numbers = survey->first.numbers;
    return survey->rows > 1 && numbers[0] == (double)survey->largest[0] &&
           numbers[1] == (double)survey->largest[1] && is_index(numbers[2]) &&
           numbers[2] >= (double)(survey->rows - 1);
}

static hsp_status begin_dense(hsp_reader *reader, const hsp_survey *survey) {
    hsp_set_dense_shape(&reader->shape, survey->rows, survey->first.width, HSP_BY_ROWS);
    reader->shape.counted = survey->numbers == reader->shape.entries;
    const hsp_table table = {.values = survey->first.width,
                             .remedy = "give every row as many as the first"};
    return hsp_begin_plain_table(reader, &survey->first, table);
}

static hsp_status begin_chosen(hsp_reader *reader, const hsp_survey *survey) {
    if (hsp_is_chosen(reader, "dense")) {
        return begin_dense(reader, survey);
    }
    if (hsp_is_chosen(reader, "triplets")) {
        return hsp_begin_triplets(reader, survey, false);
    }
    if (!hsp_is_chosen(reader, "sized")) {
        return hsp_fail(HSP_ERROR_INPUT, "a matrix in plain text has no such choice; choose "
                                         "triplets, sized or dense");
    }
    if (!begins_with_sizes(survey) || survey->first.numbers[2] != (double)(survey->rows - 1)) {
        return hsp_fail(HSP_ERROR_INPUT, "this line does not give the rows, columns and entries of "
                                         "what follows; correct it or, if the file is truncated, "
                                         "copy it again");
    }
    return hsp_begin_triplets(reader, survey, true);
}

static hsp_status begin_three_columns(hsp_reader *reader, const hsp_survey *survey) {
    if (begins_with_sizes(survey)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the banner is missing, so this line could be the sizes or an entry; add "
                        "Matrix Market's banner, or name the file %s:sized for the sizes and "
                        "%s:triplets for an entry",
                        reader->path, reader->path);
    }
    if (survey->rows == 3 && survey->has_indices) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the file could be three entries, each with its row and column, or a dense "
                        "3 x 3 matrix; name it %s:triplets or %s:dense",
                        reader->path, reader->path);
    }
    return survey->rows == 3 ? begin_dense(reader, survey)
                             : hsp_begin_triplets(reader, survey, false);
}

static hsp_status refuse_unknown(const hsp_reader *reader) {
    return hsp_fail(HSP_ERROR_INPUT,
                    "the banner is missing, and the text is neither triplets nor a square table of "
                    "numbers; begin it with a line like \"%%%%MatrixMarket matrix coordinate real "
                    "general\", name a METIS graph NAME.graph, or name a table %s:dense",
                    reader->path);
}

static hsp_status open_plain(hsp_reader *reader) {
    hsp_survey survey;
    HSP_TRY(hsp_prepare_plain_text(reader));
    HSP_TRY(hsp_survey_rows(reader, goes_on, &survey));
    const hsp_surveyed_row *first = &survey.first;
    reader->line = first->line;
    if (!survey.complete && reader->cursors[0].separator != 0 &&
        first->width != survey.second.width) {
        return hsp_fail(
            HSP_ERROR_INPUT,
            "this row and the next differ in their count of numbers; fill in the empty fields");
    }
    if (survey.rows == 0 || !survey.complete) {
        return refuse_unknown(reader);
    }
    if (reader->name.choice[0] != '\0') {
        return begin_chosen(reader, &survey);
    }
    if (first->width == 3 && is_index(first->numbers[0]) && is_index(first->numbers[1])) {
        return begin_three_columns(reader, &survey);
    }
    if (first->width == survey.rows) {
        return begin_dense(reader, &survey);
    }
    if (first->width == 4 && survey.has_indices) {
        return hsp_fail(
            HSP_ERROR_INPUT,
            "if these are triplets with an imaginary part, %s, or name a table %s:dense",
            HSP_COMPLEX_REFUSAL, reader->path);
    }
    return refuse_unknown(reader);
}

const hsp_file_format hsp_plain_matrix = {
    .has_choices = true,
    .recognises = recognises,
    .open = open_plain,
    .next = hsp_table_next,
};
