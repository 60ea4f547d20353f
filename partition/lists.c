#include "partition/lists.h"

#include "base/sort.h"

#include <string.h>

static hsp_status check_bits(const hsp_team *team, const hsp_outbox *outbox) {
    const int64_t owned = outbox->starts[team->rank + 1] - outbox->starts[team->rank];
    if (owned >> (63 - outbox->item_bits) != 0) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a rank's share is too large to partition; use more ranks");
    }
    return HSP_OK;
}

static hsp_status exchange(const hsp_team *team, hsp_outbox *outbox, hsp_list_writer *write,
                           const void *subject, hsp_arena *arena, int64_t **letters,
                           int64_t *count) {
    int64_t *counts = HSP_ZEROS(arena, int64_t, team->size + 1);
    HSP_TRY(hsp_agree(team, counts ? check_bits(team, outbox) : HSP_ERROR_MEMORY));
    outbox->cursors = counts + 1;
    write(subject, outbox);
    hsp_exchange_plan plan;
    HSP_TRY(hsp_plan_exchange(team, counts + 1, arena, &plan));

    *count = hsp_peers_total(&plan.receive);
    *letters = HSP_ARRAY(arena, int64_t, *count);
    outbox->letters = HSP_ARRAY(arena, int64_t, hsp_lengths_to_offsets(counts, team->size));
    outbox->cursors = counts;
    HSP_TRY(hsp_agree(team, arena->status));
    if (plan.send.count > 0) {
        write(subject, outbox);
    }
    HSP_TRY(hsp_deliver(team, &plan, outbox->letters, *letters, sizeof **letters));
    hsp_arena_drop(arena, outbox->letters);
    return HSP_OK;
}

/* `ends` has one zero per list and one more. The letters become the spare room of the sort. */
static void file_letters(int64_t *letters, int64_t count, int item_bits, int64_t *ends,
                         hsp_lists *lists) {
    for (int64_t i = 0; i < count; i++) {
        ends[(letters[i] >> item_bits) + 1]++;
    }
    hsp_lengths_to_offsets(ends, lists->count);
    for (int64_t i = 0; i < count; i++) {
        lists->items[ends[letters[i] >> item_bits]++] =
            letters[i] & ((INT64_C(1) << item_bits) - 1);
    }
#pragma omp parallel for schedule(dynamic, 1024)
    for (int64_t list = 0; list < lists->count; list++) {
        const int64_t start = list > 0 ? ends[list - 1] : 0;
        lists->offsets[list + 1] =
            hsp_sort_distinct(lists->items + start, letters + start, ends[list] - start);
    }
    hsp_lengths_to_offsets(lists->offsets, lists->count);
    for (int64_t list = 1; list < lists->count; list++) {
        memmove(lists->items + lists->offsets[list], lists->items + ends[list - 1],
                (lists->offsets[list + 1] - lists->offsets[list]) * sizeof *lists->items);
    }
}

hsp_status hsp_gather_lists(const hsp_team *team, const int64_t *starts, int64_t item_limit,
                            hsp_list_writer *write, const void *subject, hsp_arena *arena,
                            hsp_lists *lists) {
    hsp_outbox outbox = {.starts = starts, .ranks = team->size};
    while (item_limit >> outbox.item_bits != 0) {
        outbox.item_bits++;
    }
    int64_t *letters;
    int64_t count;
    HSP_TRY(exchange(team, &outbox, write, subject, arena, &letters, &count));

    lists->count = starts[team->rank + 1] - starts[team->rank];
    lists->offsets = HSP_ARRAY(arena, int64_t, lists->count + 1);
    lists->items = HSP_ARRAY(arena, int64_t, count);
    int64_t *ends = HSP_ZEROS(arena, int64_t, lists->count + 1);
    HSP_TRY(hsp_agree(team, arena->status));
    file_letters(letters, count, outbox.item_bits, ends, lists);
    hsp_arena_drop(arena, letters);
    hsp_arena_drop(arena, ends);
    return HSP_OK;
}
