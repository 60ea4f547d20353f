#include "rows/assembly/received.h"

#include <stdlib.h>
#include <string.h>

static hsp_status keep(hsp_entries *batch, hsp_entries *received) {
    if (received->count == 0) {
        const hsp_entries empty = *received;
        *received = *batch;
        *batch = empty;
    } else if (batch->count > 0) {
        HSP_TRY(hsp_entries_reserve(received, batch->count));
        memcpy(received->items + received->count, batch->items,
               (size_t)batch->count * sizeof(hsp_entry));
        received->count += batch->count;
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

/* Lists what the senders have added to the list from `first` on. A lone sender has one stretch. */
static hsp_status note_senders(hsp_entries *received, int64_t first, const hsp_peers *senders) {
    hsp_stretch *all = hsp_arena_resize(&received->arena, received->stretches,
                                        received->stretch_count + senders->count, sizeof *all);
    HSP_TRY(received->arena.status);
    int count = received->stretch_count;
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
    received->stretches = all;
    received->stretch_count = count;
    return HSP_OK;
}

hsp_status hsp_append_received(hsp_entries *received, hsp_entries *batch,
                               const hsp_peers *senders) {
    const int64_t first = received->count;
    HSP_TRY(keep(batch, received));
    return senders != NULL && received->count > first ? note_senders(received, first, senders)
                                                      : HSP_OK;
}
