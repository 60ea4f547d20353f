/* Matrix Market: a banner, comments, a size line, and one entry a line. */
#include "io/formats/market_system.h"

#include "base/arithmetic.h"

#include <string.h>

/* Takes "%%MatrixMarket" off the front of a line, with any number of % and spaces before it. */
static bool take_signature(hsp_span *line) {
    while (line->first < line->last && (hsp_is_blank(*line->first) || *line->first == '%')) {
        line->first++;
    }
    const char *first = line->first;
    line->first += HSP_MIN(hsp_span_length(*line), (int64_t)strlen("matrixmarket"));
    return hsp_word_is((hsp_span){first, line->first}, "matrixmarket");
}

/* Blank lines and comments may come before the banner. */
static bool recognises(const hsp_reader *reader, hsp_span head) {
    (void)reader;
    for (hsp_span line; (line = hsp_take_line(&head)).first != NULL;) {
        const bool has_content = hsp_count_words(hsp_strip_comment(line)) > 0;
        if (take_signature(&line)) {
            return true;
        }
        if (has_content) {
            break;
        }
    }
    return false;
}

typedef struct keyword {
    const char *word; /* NULL after the last */
    int meaning;
} keyword;

enum {
    COMPLEX = 2
};

static const keyword objects[] = {{"matrix", 2}, {"vector", 1}, {NULL, 0}}; /* indices */
static const keyword layouts[] = {{"coordinate", true}, {"array", false}, {NULL, 0}};
static const keyword fields[] = {{"real", 1},    {"double", 1},  {"unsigned-integer", 1},
                                 {"integer", 1}, {"pattern", 0}, {"complex", COMPLEX},
                                 {NULL, 0}}; /* numbers in a value */
static const keyword symmetries[] = {{"general", HSP_GENERAL},
                                     {"symmetric", HSP_SYMMETRIC},
                                     {"hermitian", HSP_SYMMETRIC},
                                     {"skew-symmetric", HSP_SKEW},
                                     {NULL, 0}};

static hsp_status take_keyword(hsp_span *line, const keyword *keywords, const char *expected,
                               int *meaning) {
    const hsp_span word = hsp_take_word(line);
    for (; keywords->word != NULL; keywords++) {
        if (hsp_word_is(word, keywords->word)) {
            *meaning = keywords->meaning;
            return HSP_OK;
        }
    }
    return hsp_fail(HSP_ERROR_INPUT, "the banner has \"%s\" where %s belongs; write one of those",
                    hsp_excerpt_of(word).text, expected);
}

typedef struct banner {
    int dimensions;
    int coordinate;
    int values;
    int symmetry;
    bool contradicts; /* "general symmetric", which AmgX takes as symmetric */
} banner;

static hsp_status read_banner(hsp_reader *reader, banner *says) {
    hsp_span line;
    do {
        HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
    } while (line.first != NULL && !take_signature(&line));
    HSP_TRY(take_keyword(&line, objects, "matrix or vector", &says->dimensions));
    HSP_TRY(take_keyword(&line, layouts, "coordinate or array", &says->coordinate));
    HSP_TRY(take_keyword(&line, fields, "real, integer or pattern", &says->values));
    HSP_TRY(
        take_keyword(&line, symmetries, "general, symmetric or skew-symmetric", &says->symmetry));
    says->contradicts =
        says->symmetry == HSP_GENERAL && hsp_word_is(hsp_take_word(&line), "symmetric");
    if (says->values == COMPLEX) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_COMPLEX_REFUSAL);
    }
    if (says->values == 0 && (!says->coordinate || says->symmetry == HSP_SKEW)) {
        return hsp_fail(HSP_ERROR_INPUT, "an array or a skew-symmetric matrix needs values, so it "
                                         "cannot be a pattern; correct the banner");
    }
    if (says->dimensions == 1 && reader->length == HSP_ANY_MATRIX) {
        return hsp_fail(HSP_ERROR_INPUT, HSP_VECTOR_REFUSAL);
    }
    return HSP_OK;
}

static hsp_status read_size_line(hsp_reader *reader, const banner *says) {
    static const char *const forms[2][2] = {{"ROWS", "ROWS ENTRIES"},
                                            {"ROWS COLUMNS", "ROWS COLUMNS ENTRIES"}};
    hsp_span line;
    hsp_market_system *system = reader->state;
    do {
        HSP_TRY(hsp_reader_line(reader, &reader->cursors[0], &line));
        HSP_TRY(hsp_read_amgx_comment(line, system));
        line = hsp_strip_comment(line);
    } while (line.first != NULL && hsp_count_words(line) == 0);
    if (line.first == NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "the file ends before its size line; if it is truncated, "
                                         "copy it again");
    }
    reader->size_line = reader->line;
    int count = says->dimensions + says->coordinate;
    const int64_t words = hsp_count_words(line);
    int64_t sizes[6] = {0};
    const char *form = forms[says->dimensions == 2][says->coordinate != 0];
    /* Lis adds flags to a matrix's sizes, and gives only the length of a vector. */
    const bool flagged = count == 3 && (words == 5 || words == 6);
    const bool length_alone = says->dimensions == 1 && words == 1;
    count = flagged || length_alone ? (int)words : count;
    HSP_TRY(hsp_read_sizes(line, count, count, form, sizes));
    HSP_TRY(flagged ? hsp_read_lis_flags(sizes + 3, system) : HSP_OK);
    sizes[1] = length_alone ? sizes[0] : sizes[1];
    const int64_t columns = says->dimensions == 2 ? sizes[1] : 1;
    reader->shape = (hsp_shape){.rows = sizes[0],
                                .columns = columns,
                                .entries = sizes[says->dimensions],
                                .symmetry = (hsp_symmetry)says->symmetry,
                                .splittable = true};
    if (!says->coordinate) {
        hsp_set_dense_shape(&reader->shape, sizes[0], columns, HSP_BY_COLUMNS);
    }
    return HSP_OK;
}

static hsp_status open_market(hsp_reader *reader) {
    banner says;
    HSP_TRY(hsp_reader_make_state(reader, sizeof(hsp_market_system)));
    hsp_market_system *system = reader->state;
    HSP_TRY(read_banner(reader, &says));
    HSP_TRY(read_size_line(reader, &says));
    if (says.contradicts && system->from_amgx) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the banner says both general and symmetric; keep general if all entries "
                        "are listed, and symmetric if one triangle is");
    }
    system->table.indices = says.coordinate ? says.dimensions : 0;
    system->table.values = says.values;
    system->table.remedy = "write one entry a line, as the banner describes it or, if the file is "
                           "truncated, copy it again";
    return hsp_open_market_system(reader);
}

const hsp_file_format hsp_matrix_market = {
    .has_choices = true,
    .recognises = recognises,
    .open = open_market,
    .next = hsp_market_system_next,
    .split = hsp_table_split,
    .find_rhs = hsp_market_system_rhs,
    .find_guess = hsp_market_system_guess,
};
