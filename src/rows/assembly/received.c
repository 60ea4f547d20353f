#include "rows/assembly/received.h"

#include <stdlib.h>
#include <string.h>

static hsp_status keep(hsp_entries *batch, hsp_entries *pile) {
    if (pile->count == 0) {
        const hsp_entries empty = *pile;
        *pile = *batch;
        *batch = empty;
    } else if (batch->count > 0) {
        HSP_TRY(hsp_entries_reserve(pile, batch->count));
        memcpy(pile->items + pile->count, batch->items, (size_t)batch->count * sizeof(hsp_entry));
        pile->count += batch->count;
        batch->count = 0;
    }
    return HSP_OK;
}

static int compare_stretches(const void *first, const void *second) {
    const hsp_stretch *left = first;
    const hsp_stretch *right = second;
    return left->sender != right->sender
               ? left->sender - right->sender
               : (left->first > right->first) - (left->first < right->first);
}

/* Lists what the senders have added to the pile from `first` on. A lone sender has one stretch. */
static hsp_status note_senders(hsp_entries *pile, int64_t first, const hsp_peers *senders) {
    hsp_stretch *all = hsp_arena_resize(&pile->arena, pile->stretches,
                                        pile->stretch_count + senders->count, sizeof *all);
    HSP_TRY(pile->arena.status);
    int count = pile->stretch_count;
    for (int peer = 0; peer < senders->count; peer++) {
        hsp_stretch fresh = {senders->ranks[peer], first + senders->starts[peer],
                             first + senders->starts[peer + 1]};
        if (count > 0 && all[count - 1].sender == fresh.sender &&
            all[count - 1].end == fresh.first) {
            fresh.first = all[--count].first;
        }
        all[count++] = fresh;
    }
    qsort(all, count, sizeof *all, compare_stretches);
    pile->stretches = all;
    pile->stretch_count = count;
    return HSP_OK;
}

hsp_status hsp_pile_add(hsp_entries *pile, hsp_entries *batch, const hsp_peers *senders) {
    const int64_t first = pile->count;
    HSP_TRY(keep(batch, pile));
    return senders != NULL && pile->count > first ? note_senders(pile, first, senders) : HSP_OK;
}
