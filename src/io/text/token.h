/* Words and numbers in a line of text. */
#ifndef HSP_IO_TEXT_TOKEN_H
#define HSP_IO_TEXT_TOKEN_H

#include "base/status.h"

#include <stdbool.h>

#define HSP_BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct hsp_span {
    const char *first;
    const char *last; /* one past the end */
} hsp_span;

static inline int64_t hsp_span_length(hsp_span span) {
    return span.last - span.first;
}

static inline bool hsp_is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r';
}

static inline bool hsp_is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* For ASCII alone, whatever the locale. */
static inline char hsp_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* Takes the next word off the front of text. Past the last, the word is empty. */
hsp_span hsp_take_word(hsp_span *text);
int64_t hsp_count_words(hsp_span text);

/* The line up to its first word that begins with % or #. Neither begins a comment inside a word. */
hsp_span hsp_strip_comment(hsp_span line);

/* Takes the next line off the front of text, without its newline. Past the last, line.first is
 * NULL. The second passes over blank lines and comments, and strips any comment from the line. */
hsp_span hsp_take_line(hsp_span *text);
hsp_span hsp_take_content_line(hsp_span *text);

bool hsp_begins_with(hsp_span text, const char *start);

/* Compares with lower-case text, in any letter case. */
bool hsp_word_is(hsp_span word, const char *lower_case);

/* The start of a word, with each byte that is not printable ASCII as \xNN. */
typedef struct hsp_excerpt {
    char text[48];
} hsp_excerpt;

hsp_excerpt hsp_excerpt_of(hsp_span word);

/* These take a leading +, a D for the exponent's E, and no letter before a signed exponent of three
 * digits, as Fortran prints it. An integer may be written as a real. */
hsp_status hsp_word_to_real(hsp_span word, double *value);
hsp_status hsp_word_to_integer(hsp_span word, int64_t *value);

/* Turns a file's index, from 1 to size, into one from 0. The noun is like "row". */
hsp_status hsp_word_to_index(hsp_span word, int64_t size, const char *noun, int64_t *index);

/* Reads a line of between `least` and `most` sizes, none negative. `form` says what it should
 * be. Those that the line leaves out keep their values. */
hsp_status hsp_read_sizes(hsp_span line, int least, int most, const char *form, int64_t *sizes);

#endif
