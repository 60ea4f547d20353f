/* Any rank adds items to the list of any index. The index's owner gets the list, sorted and
 * without repeats. That makes a graph symmetric, or tells a column which parts use it. */
#ifndef HSP_PARTITION_LISTS_H
#define HSP_PARTITION_LISTS_H

#include "base/arithmetic.h"
#include "comm/exchange_plan.h"

typedef struct hsp_lists {
    int64_t count;    /* the indices that this rank owns */
    int64_t *offsets; /* count + 1 */
    int64_t *items;
} hsp_lists;

typedef struct hsp_list_buffer {
    const int64_t *starts; /* of the ranks' indices */
    int ranks;
    int item_bits;
    int64_t *cursors; /* by rank */
    int64_t *pairs;   /* the owner's local index above the item; NULL while they are counted */
} hsp_list_buffer;

static inline void hsp_add_to_list(hsp_list_buffer *buffer, int64_t index, int64_t item) {
    const int owner = hsp_owner(buffer->starts, buffer->ranks, index);
    const int64_t place = buffer->cursors[owner]++;
    if (buffer->pairs != NULL) {
        buffer->pairs[place] = (index - buffer->starts[owner]) << buffer->item_bits | item;
    }
}

/* Runs twice, and must add the same items both times. */
typedef void hsp_list_writer(const void *subject, hsp_list_buffer *buffer);

/* Collective, and agreed. Items lie in [0, item_limit). */
hsp_status hsp_gather_lists(const hsp_team *team, const int64_t *starts, int64_t item_limit,
                            hsp_list_writer *write, const void *subject, hsp_arena *arena,
                            hsp_lists *lists);

#endif
