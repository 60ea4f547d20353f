#include "cli/arguments/nearest.h"

#include "common/edit_distance.h"

/* Words are ranked by the distance to their closest beginning, so that an abbreviation finds its
 * word. The distance to the whole word breaks ties. */
void nearest_consider(nearest *search, const char *word) {
    const hsp_edit_distances edits = hsp_measure_edits(search->typed, word);
    const int distance = edits.to_prefix * HSP_LONGEST_TYPED + edits.to_word;
    if (search->word == NULL || distance < search->distance) {
        search->word = word;
        search->distance = distance;
    }
}
