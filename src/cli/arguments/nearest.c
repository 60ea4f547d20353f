#include "cli/arguments/nearest.h"

#include <string.h>
#include <sys/param.h>

enum {
    LONGEST = 64
};

/* The edit distance from the typed word to the closest beginning of the known one, so that an
 * abbreviation finds its word. The distance to the whole word breaks ties. */
static int distance_between(const char *typed, const char *word) {
    const int length = (int)strnlen(typed, LONGEST);
    int costs[LONGEST + 1] = {0};
    for (int i = 1; i <= length; i++) {
        costs[i] = i;
    }
    int to_beginning = length;
    for (const char *letter = word; *letter != '\0'; letter++) {
        int replace = costs[0]++;
        for (int i = 1; i <= length; i++) {
            replace += typed[i - 1] != *letter;
            const int cheapest = MIN(replace, MIN(costs[i], costs[i - 1]) + 1);
            replace = costs[i];
            costs[i] = cheapest;
        }
        to_beginning = MIN(to_beginning, costs[length]);
    }
    return to_beginning * LONGEST + costs[length];
}

void nearest_consider(nearest *search, const char *word) {
    const int distance = distance_between(search->typed, word);
    if (search->word == NULL || distance < search->distance) {
        search->word = word;
        search->distance = distance;
    }
}
