#include "io/formats/hypre_header.h"

#include <string.h>

enum {
    MOST_DIGITS = 15
};

/* hypre prints integers as such, and values always with a point. */
static bool is_integer(hsp_span word) {
    word.first += hsp_begins_with(word, "-");
    const int64_t digits = hsp_span_length(word);
    while (word.first < word.last && hsp_is_digit(*word.first)) {
        word.first++;
    }
    return digits > 0 && digits <= MOST_DIGITS && word.first == word.last;
}

/* How many words a line has, or 0 unless all are integers. */
static int64_t count_integers(hsp_span line) {
    int64_t count = 0;
    for (hsp_span word; hsp_span_length(word = hsp_take_word(&line)) > 0; count++) {
        if (!is_integer(word)) {
            return 0;
        }
    }
    return count;
}

static int64_t integer_at(hsp_span line, int64_t place) {
    hsp_span word = hsp_take_word(&line);
    for (; place > 0; place--) {
        word = hsp_take_word(&line);
    }
    int64_t number = 0;
    return hsp_word_to_integer(word, &number) == HSP_OK ? number : 0;
}

bool hsp_read_hypre_header(hsp_span text, int part, hsp_hypre_header *header) {
    hsp_span lines[3];
    for (int i = 0; i < 3; i++) {
        lines[i] = hsp_take_content_line(&text);
    }
    const int64_t counts[2] = {count_integers(lines[0]), count_integers(lines[1])};
    *header = (hsp_hypre_header){.lines = 1, .indices = counts[0] == 4 ? 2 : 1, .values = 1};
    if (counts[0] == 4 || counts[0] == 2) {
        for (int64_t axis = 0; axis < header->indices; axis++) {
            header->first[axis] = integer_at(lines[0], 2 * axis);
            header->last[axis] = integer_at(lines[0], 2 * axis + 1);
        }
        if (counts[0] == 2 && counts[1] == 4 && integer_at(lines[1], 0) > 1) {
            header->lines = 2;
            header->values = integer_at(lines[1], 0);
        }
    } else if (counts[0] == 1 && counts[1] == 1) {
        header->lines = 2;
        header->first[0] = integer_at(lines[0], 0);
        header->last[0] = integer_at(lines[1], 0);
    } else if (counts[0] == 1 && (counts[1] == 2 || counts[1] > part + 1)) {
        const int place = counts[1] == 2 ? 0 : part;
        header->lines = 2;
        header->first[0] = integer_at(lines[1], place);
        header->last[0] = integer_at(lines[1], place + 1) - 1;
    } else {
        return false;
    }
    hsp_span next = lines[header->lines];
    const int64_t words = hsp_count_words(next);
    header->complex_values = words == header->indices + 3 &&
                             memchr(next.first, ',', (size_t)hsp_span_length(next)) != NULL;
    header->followed = (words == header->indices + header->values || header->complex_values) &&
                       is_integer(hsp_take_word(&next));
    return header->last[0] >= header->first[0] - 1 && header->last[1] >= header->first[1] - 1 &&
           (header->followed || words == 0);
}
