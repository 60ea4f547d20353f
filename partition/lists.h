/* Builds distributed lists of integers, one for each index of a distributed range. Any rank may add
 * items to the list of any index. The rank that owns the index receives the list, sorted and
 * without repeats. This serves to make a graph symmetric, and to find the parts that use a
 * column. */
#ifndef HSP_PARTITION_LISTS_H
#define HSP_PARTITION_LISTS_H

#include "base/arithmetic.h"
#include "comm/exchange_plan.h"

typedef struct hsp_lists {
    int64_t count;    /* the indices that this rank owns */
    int64_t *offsets; /* count + 1 */
    int64_t *items;
} hsp_lists;

/* The additions that this rank will send, grouped by owner. Each is a pair packed into one integer:
 * the owner's local index in the high bits, and the item in the low `item_bits`. */
typedef struct hsp_list_buffer {
    const int64_t *starts; /* of the ranks' indices */
    int ranks;
    int item_bits;
    int64_t *cursors; /* by rank */
    int64_t *pairs;   /* NULL while they are counted */
} hsp_list_buffer;

static inline void hsp_add_to_list(hsp_list_buffer *buffer, int64_t index, int64_t item) {
    const int owner = hsp_owner(buffer->starts, buffer->ranks, index);
    const int64_t place = buffer->cursors[owner]++;
    if (buffer->pairs != NULL) {
        buffer->pairs[place] = (index - buffer->starts[owner]) << buffer->item_bits | item;
    }
}

/* Calls hsp_add_to_list for each of this rank's additions. It runs twice, to count them and then to
 * store them, and must add the same items both times. */
typedef void hsp_list_writer(const void *subject, hsp_list_buffer *buffer);

/* Collective, and agreed. Items lie in [0, item_limit). */
hsp_status hsp_gather_lists(const hsp_team *team, const int64_t *starts, int64_t item_limit,
                            hsp_list_writer *write, const void *subject, hsp_arena *arena,
                            hsp_lists *lists);

#endif
