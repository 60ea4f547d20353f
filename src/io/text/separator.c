#include "io/text/separator.h"

#include <string.h>

static int64_t take_digits(hsp_span *word) {
    const char *first = word->first;
    while (word->first < word->last && hsp_is_digit(*word->first)) {
        word->first++;
    }
    return word->first - first;
}

static bool take_one_of(hsp_span *word, const char *letters) {
    const bool found = word->first < word->last && *word->first && strchr(letters, *word->first);
    word->first += found;
    return found;
}

/* Whether the word is a number in a notation with these marks between thousands, and before the
 * decimals. */
static bool is_number_with(hsp_span word, const char *thousands, const char *point) {
    take_one_of(&word, "\"");
    take_one_of(&word, "+-");
    const int64_t leading = take_digits(&word);
    bool valid = leading > 0;
    while (take_one_of(&word, thousands)) {
        valid &= take_digits(&word) == 3 && leading <= 3;
    }
    if (take_one_of(&word, point)) {
        valid &= take_digits(&word) > 0;
    }
    if (take_one_of(&word, "eE")) {
        take_one_of(&word, "+-");
        take_digits(&word);
    }
    take_one_of(&word, "\"");
    return valid && word.first == word.last;
}

static bool holds(hsp_span text, char letter) {
    return memchr(text.first, letter, (size_t)hsp_span_length(text)) != NULL;
}

char hsp_find_separator(hsp_span lines, bool *doubtful) {
    bool quotes = false;
    hsp_span rest = lines;
    *doubtful = hsp_take_content_line(&rest).first != NULL;
    for (hsp_span line; (line = hsp_take_content_line(&lines)).first != NULL;) {
        *doubtful &= holds(line, ',') && hsp_count_words(line) == 1 && !holds(line, '"');
        quotes |= holds(line, '"');
        if (holds(line, ';')) {
            return ';';
        }
        while (line.first < line.last) {
            const hsp_span word = hsp_take_word(&line);
            if (holds(word, ',') && !is_number_with(word, ".", ",") &&
                !is_number_with(word, ",", ".")) {
                return ',';
            }
        }
    }
    return quotes ? ',' : 0;
}

static bool only_empty_fields_follow(const char *next, const char *last, char separator,
                                     const char **checked) {
    while (next < last && (*next == separator || *next == '"' || hsp_is_blank(*next))) {
        next++;
    }
    *checked = next;
    return next == last || *next == '\n';
}

void hsp_blank_separators(char *first, const char *last, char separator) {
    bool quoted = false;
    bool empty = true;
    bool trailing = false;
    const char *checked = first; /* `trailing` holds for the separators before this */
    for (char *letter = first; letter < last; letter++) {
        if (*letter == '\n') {
            quoted = false;
            empty = true;
        } else if (*letter == '"') {
            quoted = !quoted;
            *letter = ' ';
        } else if (*letter == separator && !quoted) {
            if (empty && letter >= checked) {
                trailing = only_empty_fields_follow(letter, last, separator, &checked);
            }
            *letter = (char)(empty && !trailing ? separator : ' ');
            empty = true;
        } else if (!hsp_is_blank(*letter)) {
            empty = false;
        }
    }
}
