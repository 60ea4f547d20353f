#include "base/sort.h"
#include "rows/renumber/renumber.h"

#include <inttypes.h>

hsp_status hsp_check_part(const hsp_team *team, int64_t count, const char *things) {
    if (count > HSP_LOCAL_LIMIT) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "part %d has %" PRId64 " %s, and a rank holds up to %" PRId64
                        "; use more ranks",
                        team->rank, count, things, HSP_LOCAL_LIMIT);
    }
    return HSP_OK;
}

hsp_status hsp_renumber_axis(const hsp_team *team, const int64_t *starts, int64_t *parts,
                             const int32_t *places, hsp_arena *arena, hsp_renumbering *axis) {
    const int64_t count = starts[team->rank + 1] - starts[team->rank];
    int64_t *cursors = HSP_ZEROS(arena, int64_t, team->size + 1);
    HSP_TRY(hsp_agree(team, arena->status));
    for (int64_t i = 0; i < count; i++) {
        cursors[parts[i] + 1]++;
    }
    HSP_TRY(hsp_plan_exchange(team, cursors + 1, arena, &axis->plan));
    const int64_t received = hsp_peers_total(&axis->plan.receive);
    HSP_TRY(hsp_agree(team, hsp_check_part(team, received, "rows or columns")));
    axis->order = HSP_ARRAY(arena, int32_t, count);
    axis->starts = HSP_ARRAY(arena, int64_t, team->size + 1);
    axis->original = HSP_ARRAY(arena, int64_t, received);
    int64_t *outgoing = HSP_ARRAY(arena, int64_t, count);
    HSP_TRY(hsp_agree(team, arena->status));

    HSP_TRY(hsp_team_gather(team, &received, sizeof received, axis->starts + 1));
    hsp_lengths_to_offsets(axis->starts, team->size);
    hsp_lengths_to_offsets(cursors, team->size);
    for (int64_t i = 0; i < count; i++) {
        axis->order[places ? places[i] : cursors[parts[i]]++] = (int32_t)i;
    }

    /* The new owners hand out the numbers, and then learn whom they gave them to. */
    for (int64_t i = 0; i < received; i++) {
        axis->original[i] = axis->starts[team->rank] + i;
    }
    const hsp_exchange_plan replies = hsp_plan_of_replies(&axis->plan);
    HSP_TRY(hsp_deliver(team, &replies, axis->original, outgoing, sizeof *outgoing));
    axis->numbers = parts;
    for (int64_t i = 0; i < count; i++) {
        axis->numbers[axis->order[i]] = outgoing[i];
        outgoing[i] = starts[team->rank] + axis->order[i];
    }
    HSP_TRY(hsp_deliver(team, &axis->plan, outgoing, axis->original, sizeof *outgoing));
    hsp_arena_drop(arena, outgoing);
    return HSP_OK;
}
