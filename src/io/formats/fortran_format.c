#include "io/formats/fortran.h"

#include "base/arithmetic.h"

#include <stdio.h>
#include <string.h>

enum {
    WIDEST_FIELD = 200
};

static bool take_letter(const char **text, const char *letters) {
    const bool found = **text != '\0' && strchr(letters, **text) != NULL;
    *text += found;
    return found;
}

/* Up to six digits, or the fallback if there is none. */
static int take_number(const char **text, int fallback) {
    int number = hsp_is_digit(**text) ? 0 : fallback;
    for (int digits = 0; digits < 6 && hsp_is_digit(**text); digits++) {
        number = 10 * number + *(*text)++ - '0';
    }
    return number;
}

/* Takes a count and its letter, such as "1p," or "2x,", if the text begins so. */
static int take_prefix(const char **text, const char *letter) {
    const char *next = *text;
    const int sign = take_letter(&next, "-") ? -1 : 1;
    const int number = take_number(&next, 1);
    if (!take_letter(&next, letter)) {
        return 0;
    }
    take_letter(&next, ",");
    *text = next;
    return sign * number;
}

/* ([kP] [n] [( [kP] [nX]] {I|E|ES|EN|D|F|G} w [.d [Ee]] [)] ), in lower case without blanks. */
static bool parse_format(const char *text, hsp_fortran_format *format) {
    if (!take_letter(&text, "(")) {
        return false;
    }
    *format = (hsp_fortran_format){.scale = take_prefix(&text, "p")};
    format->per_line = take_number(&text, 1);
    int gap = 0;
    if (take_letter(&text, "(")) {
        format->scale += take_prefix(&text, "p");
        gap = take_prefix(&text, "x");
    }
    const bool integer = take_letter(&text, "i");
    if (!integer && !take_letter(&text, "edfg")) {
        return false;
    }
    take_letter(&text, "sn");
    const int width = take_number(&text, 0);
    const int decimals = take_letter(&text, ".") ? take_number(&text, 0) : 0;
    if (take_letter(&text, "e")) {
        take_number(&text, 0);
    }
    format->width = gap + width;
    format->decimals = integer ? 0 : decimals;
    format->scale = integer ? 0 : format->scale;
    return format->per_line > 0 && gap >= 0 && width > 0 && format->width <= WIDEST_FIELD &&
           text[0] == ')' && text[strspn(text, ")")] == '\0';
}

hsp_status hsp_take_fortran_format(hsp_span *line, hsp_fortran_format *format) {
    char text[40] = "";
    int length = 0;
    int depth = 0;
    while (line->first < line->last && length < HSP_COUNT(text) - 1 && (length == 0 || depth > 0)) {
        const char letter = hsp_lower(*line->first++);
        depth += (letter == '(') - (letter == ')');
        text[length] = letter;
        length += !hsp_is_blank(letter);
    }
    text[length] = '\0';
    if (!parse_format(text, format)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "\"%s\" is not a Fortran format for one kind of field; write it like "
                        "(16I5) or (1P3D24.15)",
                        hsp_excerpt_of((hsp_span){text, text + length}).text);
    }
    return HSP_OK;
}

/* Where the exponent begins: at its letter or, as Fortran prints 1.0-100, at its sign. */
static const char *find_exponent(hsp_span field) {
    const char *letter = field.first + 1;
    while (letter < field.last && (hsp_is_digit(*letter) || *letter == '.')) {
        letter++;
    }
    return letter;
}

/* Rewrites the field with the exponent that it stands for, so that it is rounded only once. */
hsp_status hsp_fortran_real(const hsp_fortran_format *format, hsp_span field, double *value) {
    const char *exponent = find_exponent(field);
    const int digits = (int)HSP_MIN(exponent - field.first, WIDEST_FIELD);
    char power[WIDEST_FIELD] = "";
    int length = 0;
    for (const char *letter = exponent; letter < field.last && length < WIDEST_FIELD - 1;
         letter++) {
        power[length] = hsp_lower(*letter);
        length += !hsp_is_blank(*letter);
    }
    const char *next = power;
    const bool lettered = take_letter(&next, "edq");
    const int sign = *next == '-' ? -1 : 1;
    const bool has_exponent = take_letter(&next, "+-") || lettered;
    int shift = has_exponent ? take_number(&next, -1) : 0;
    const bool numeric = hsp_is_digit(exponent[-1]) || exponent[-1] == '.';
    if (!numeric || shift < 0 || next != power + length || digits < exponent - field.first) {
        return hsp_word_to_real(field, value); /* NaN, Infinity, or a refusal */
    }
    shift = has_exponent ? sign * shift : -format->scale;
    shift -= memchr(field.first, '.', (size_t)digits) ? 0 : format->decimals;
    char text[WIDEST_FIELD + 16];
    const int size = snprintf(text, sizeof text, "%.*se%d", digits, field.first, shift);
    return hsp_word_to_real((hsp_span){text, text + size}, value);
}
