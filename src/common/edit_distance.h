/* The edit distance (Levenshtein's) between two words: the fewest insertions, deletions and
 * replacements of one letter that turn one into the other. It finds what a typing error meant. */
#ifndef HSP_COMMON_EDIT_DISTANCE_H
#define HSP_COMMON_EDIT_DISTANCE_H

#include <string.h>

enum {
    HSP_LONGEST_TYPED = 64 /* further letters of a typed word are ignored */
};

typedef struct hsp_edit_distances {
    int to_word;   /* to the whole of the known word */
    int to_prefix; /* to its closest beginning, which is 0 for an abbreviation */
} hsp_edit_distances;

static inline hsp_edit_distances hsp_measure_edits(const char *typed, const char *known) {
    const int length = (int)strnlen(typed, HSP_LONGEST_TYPED);
    /* costs[i] is the distance from the first i typed letters to the known ones read so far. */
    int costs[HSP_LONGEST_TYPED + 1] = {0};
    for (int i = 1; i <= length; i++) {
        costs[i] = i;
    }
    int to_prefix = length;
    for (; *known != '\0'; known++) {
        int diagonal = costs[0]++; /* costs[i - 1], as it was before this known letter */
        for (int i = 1; i <= length; i++) {
            const int replacing = diagonal + (typed[i - 1] != *known);
            const int skipping = (costs[i] < costs[i - 1] ? costs[i] : costs[i - 1]) + 1;
            diagonal = costs[i];
            costs[i] = replacing < skipping ? replacing : skipping;
        }
        to_prefix = costs[length] < to_prefix ? costs[length] : to_prefix;
    }
    return (hsp_edit_distances){.to_word = costs[length], .to_prefix = to_prefix};
}

#endif
