/* Plain text has no header to say what its numbers are, so it is surveyed before it is read. A
 * "row" is a line with numbers, and its "width" is how many it has. */
#ifndef HSP_IO_FORMATS_PLAIN_SURVEY_H
#define HSP_IO_FORMATS_PLAIN_SURVEY_H

#include "io/formats/table.h"

typedef struct hsp_surveyed_row {
    hsp_mark start;
    int64_t line;
    int64_t width;
    double numbers[3]; /* its first ones */
} hsp_surveyed_row;

typedef struct hsp_survey {
    bool complete; /* it went on to the end of the file */
    int64_t rows;
    int64_t numbers;
    hsp_surveyed_row first;
    hsp_surveyed_row second;
    hsp_surveyed_row last;
    bool counts;        /* the first column counts the rows, from 0 or from 1 */
    bool has_indices;   /* the first two columns hold only whole numbers from 0 */
    bool has_zero[2];   /* for each of those columns: 0 is among them */
    int64_t largest[2]; /* and the largest of them */
} hsp_survey;

/* Passes over lines of titles, and sets the first cursor's separator. */
hsp_status hsp_prepare_plain_text(hsp_reader *reader);

/* Surveys from the first cursor on. After the second row, it stops as soon as `goes_on` says so. */
hsp_status hsp_survey_rows(hsp_reader *reader,
                           bool (*goes_on)(const hsp_reader *reader, const hsp_survey *survey),
                           hsp_survey *survey);

/* Makes the reader's state a table that starts at a row. */
hsp_status hsp_begin_plain_table(hsp_reader *reader, const hsp_surveyed_row *row, hsp_table table);

/* Sets out to read rows of "row column value". They count from 1, unless an index is 0. */
hsp_status hsp_begin_triplets(hsp_reader *reader, const hsp_survey *survey, bool after_sizes);

bool hsp_is_chosen(const hsp_reader *reader, const char *choice);

#endif
