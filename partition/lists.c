#include "partition/lists.h"

#include "base/sort.h"

#include <string.h>

static hsp_status check_bits(const hsp_team *team, const hsp_list_buffer *buffer) {
    const int64_t owned = buffer->starts[team->rank + 1] - buffer->starts[team->rank];
    if (owned >> (63 - buffer->item_bits) != 0) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a rank's share is too large to partition; use more ranks");
    }
    return HSP_OK;
}

static hsp_status exchange(const hsp_team *team, hsp_list_buffer *buffer, hsp_list_writer *write,
                           const void *subject, hsp_arena *arena, int64_t **pairs, int64_t *count) {
    int64_t *counts = HSP_ZEROS(arena, int64_t, team->size + 1);
    HSP_TRY(hsp_agree(team, counts ? check_bits(team, buffer) : HSP_ERROR_MEMORY));
    buffer->cursors = counts + 1;
    write(subject, buffer);
    hsp_exchange_plan plan;
    HSP_TRY(hsp_plan_exchange(team, counts + 1, arena, &plan));

    *count = hsp_peers_total(&plan.receive);
    *pairs = HSP_ARRAY(arena, int64_t, *count);
    buffer->pairs = HSP_ARRAY(arena, int64_t, hsp_lengths_to_offsets(counts, team->size));
    buffer->cursors = counts;
    HSP_TRY(hsp_agree(team, arena->status));
    if (plan.send.count > 0) {
        write(subject, buffer);
    }
    HSP_TRY(hsp_deliver(team, &plan, buffer->pairs, *pairs, sizeof **pairs));
    hsp_arena_drop(arena, buffer->pairs);
    return HSP_OK;
}

/* Sorts the received pairs into their lists, and removes repeats. `ends` must hold lists->count + 1
 * zeros. The pairs are overwritten, since they serve as scratch space for sorting each list. */
static void fill_lists(int64_t *pairs, int64_t count, int item_bits, int64_t *ends,
                       hsp_lists *lists) {
    for (int64_t i = 0; i < count; i++) {
        ends[(pairs[i] >> item_bits) + 1]++;
    }
    hsp_lengths_to_offsets(ends, lists->count);
    for (int64_t i = 0; i < count; i++) {
        lists->items[ends[pairs[i] >> item_bits]++] = pairs[i] & ((INT64_C(1) << item_bits) - 1);
    }
#pragma omp parallel for schedule(dynamic, 1024)
    for (int64_t list = 0; list < lists->count; list++) {
        const int64_t start = list > 0 ? ends[list - 1] : 0;
        lists->offsets[list + 1] =
            hsp_sort_distinct(lists->items + start, pairs + start, ends[list] - start);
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
    hsp_list_buffer buffer = {.starts = starts, .ranks = team->size};
    while (item_limit >> buffer.item_bits != 0) {
        buffer.item_bits++;
    }
    int64_t *pairs;
    int64_t count;
    HSP_TRY(exchange(team, &buffer, write, subject, arena, &pairs, &count));

    lists->count = starts[team->rank + 1] - starts[team->rank];
    lists->offsets = HSP_ARRAY(arena, int64_t, lists->count + 1);
    lists->items = HSP_ARRAY(arena, int64_t, count);
    int64_t *ends = HSP_ZEROS(arena, int64_t, lists->count + 1);
    HSP_TRY(hsp_agree(team, arena->status));
    fill_lists(pairs, count, buffer.item_bits, ends, lists);
    hsp_arena_drop(arena, pairs);
    hsp_arena_drop(arena, ends);
    return HSP_OK;
}
