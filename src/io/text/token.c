#include "io/text/token.h"

#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    LONGEST_NUMBER = 1100 /* every digit of the smallest double */
};

hsp_span hsp_take_word(hsp_span *text) {
    while (text->first < text->last && hsp_is_blank(*text->first)) {
        text->first++;
    }
    const char *first = text->first;
    while (text->first < text->last && !hsp_is_blank(*text->first)) {
        text->first++;
    }
    return (hsp_span){first, text->first};
}

int64_t hsp_count_words(hsp_span text) {
    int64_t count = 0;
    while (hsp_span_length(hsp_take_word(&text)) > 0) {
        count++;
    }
    return count;
}

hsp_span hsp_strip_comment(hsp_span line) {
    hsp_span rest = line;
    for (bool first = true; rest.first < rest.last; first = false) {
        const hsp_span word = hsp_take_word(&rest);
        const bool marked = hsp_span_length(word) > 0 && (*word.first == '%' || *word.first == '#');
        /* "150 %" is how many locales write a percentage, so that sign stays, to be refused. */
        if (marked && (first || !hsp_word_is(word, "%") || hsp_count_words(rest) > 0)) {
            return (hsp_span){line.first, word.first};
        }
    }
    return line;
}

hsp_span hsp_take_line(hsp_span *text) {
    if (text->first == text->last) {
        return (hsp_span){NULL, NULL};
    }
    const char *newline = memchr(text->first, '\n', (size_t)hsp_span_length(*text));
    const hsp_span line = {text->first, newline ? newline : text->last};
    text->first = newline ? newline + 1 : text->last;
    return line;
}

hsp_span hsp_take_content_line(hsp_span *text) {
    hsp_span line;
    do {
        line = hsp_strip_comment(hsp_take_line(text));
    } while (line.first != NULL && hsp_count_words(line) == 0);
    return line;
}

bool hsp_begins_with(hsp_span text, const char *start) {
    const size_t length = strlen(start);
    return hsp_span_length(text) >= (int64_t)length && memcmp(text.first, start, length) == 0;
}

bool hsp_word_is(hsp_span word, const char *lower_case) {
    while (word.first < word.last && *lower_case != '\0' && hsp_lower(*word.first) == *lower_case) {
        word.first++;
        lower_case++;
    }
    return word.first == word.last && *lower_case == '\0';
}

hsp_excerpt hsp_excerpt_of(hsp_span word) {
    hsp_excerpt excerpt = {""};
    size_t length = 0;
    for (; word.first < word.last && length + sizeof "\\x00..." <= sizeof excerpt.text;
         word.first++) {
        const unsigned char letter = (unsigned char)*word.first;
        const bool printable = letter >= ' ' && letter <= '~';
        length += (size_t)snprintf(excerpt.text + length, 5, printable ? "%c" : "\\x%02X", letter);
    }
    if (word.first < word.last) {
        memcpy(excerpt.text + length, "...", 4);
    }
    return excerpt;
}

static hsp_status refuse_number(hsp_span word) {
    const char *remedy = "write it like -1.5 or 2e-3";
    for (const char *letter = word.first; letter < word.last; letter++) {
        const bool in_number =
            letter > word.first && (hsp_is_digit(letter[-1]) || letter[-1] == '.');
        if (*word.first == ',' || *word.first == ';') {
            remedy = "the field before it is empty, so fill that in";
        } else if (*letter == ',' || *letter == ';') {
            remedy = "write a decimal point, not a decimal comma, and put only spaces between "
                     "numbers";
        } else if (*letter == '%' && (in_number || letter == word.first)) {
            remedy = "write a percentage as a plain number, and a comment as a blank, then % and "
                     "its text";
        } else if (*letter == '#' && in_number) {
            remedy = "Microsoft C prints NaN and Inf like this, so check what wrote it; a comment "
                     "needs a blank before its #";
        } else if ((*letter == 'i' || *letter == 'j') && in_number) {
            remedy = "if it is complex, save the real part";
        } else if ((unsigned char)*letter > '~') {
            remedy = "it holds a character beyond ASCII, such as a typographic minus or a "
                     "no-break space; replace that";
        }
    }
    return hsp_fail(HSP_ERROR_INPUT, "\"%s\" is not a number; %s", hsp_excerpt_of(word).text,
                    remedy);
}

/* Whether a word ends like 1.5-120. */
static bool has_bare_exponent(const char *text, int64_t length) {
    if (length < 6) {
        return false;
    }
    const char *sign = text + length - 4;
    return (*sign == '+' || *sign == '-') && hsp_is_digit(sign[-1]) &&
           memchr(text, '.', (size_t)(sign - text)) != NULL;
}

hsp_status hsp_word_to_real(hsp_span word, double *value) {
    const bool plus = hsp_span_length(word) > 1 && word.first[0] == '+' && word.first[1] != '-';
    int64_t length = hsp_span_length(word) - plus;
    if (length == 0 || length > LONGEST_NUMBER) {
        return refuse_number(word);
    }
    char text[LONGEST_NUMBER + 1];
    for (int64_t i = 0; i < length; i++) {
        const char letter = word.first[plus + i];
        text[i] = (char)(hsp_lower(letter) == 'd' ? 'e' : letter);
    }
    if (has_bare_exponent(text, length)) {
        memmove(text + length - 3, text + length - 4, 4);
        text[length - 4] = 'e';
        length++;
    }
    if (hsp_parse_real(text, text + length, value) != text + length) {
        return refuse_number(word);
    }
    if (isinf(*value) && (hsp_is_digit(word.last[-1]) || word.last[-1] == '.')) {
        return hsp_fail(HSP_ERROR_INPUT, "%s is beyond double precision; scale the values down",
                        hsp_excerpt_of(word).text);
    }
    return HSP_OK;
}

hsp_status hsp_word_to_integer(hsp_span word, int64_t *value) {
    double real;
    HSP_TRY(hsp_word_to_real(word, &real));
    if (real != floor(real)) {
        return hsp_fail(HSP_ERROR_INPUT, "%s stands where a whole number belongs; correct it",
                        hsp_excerpt_of(word).text);
    }
    if (fabs(real) >= 0x1p53) {
        return hsp_fail(HSP_ERROR_INPUT, "%s is too large for a size or an index; correct it",
                        hsp_excerpt_of(word).text);
    }
    *value = (int64_t)real;
    return HSP_OK;
}

hsp_status hsp_word_to_index(hsp_span word, int64_t size, const char *noun, int64_t *index) {
    HSP_TRY(hsp_word_to_integer(word, index));
    if (*index == 0) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s index 0: the file looks 0-based, and this format counts from 1; add 1 "
                        "to every index",
                        noun);
    }
    if (*index < 0 || *index > size) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%s index %" PRId64 " is out of the range 1 to %" PRId64
                        "; correct it or the size in the header",
                        noun, *index, size);
    }
    --*index;
    return HSP_OK;
}

hsp_status hsp_read_sizes(hsp_span line, int least, int most, const char *form, int64_t *sizes) {
    const int64_t count = hsp_count_words(line);
    bool valid = count >= least && count <= most;
    hsp_span rest = line;
    for (int i = 0; valid && i < count; i++) {
        HSP_TRY(hsp_word_to_integer(hsp_take_word(&rest), &sizes[i]));
        valid = sizes[i] >= 0;
    }
    if (!valid) {
        return hsp_fail(HSP_ERROR_INPUT, "\"%s\" is not a size line; write \"%s\"",
                        hsp_excerpt_of(line).text, form);
    }
    return HSP_OK;
}
