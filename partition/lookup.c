#include "partition/lookup.h"

#include "base/sort.h"

hsp_status hsp_ask_owners(const hsp_team *team, const int64_t *starts, const int64_t *indices,
                          int64_t count, hsp_arena *arena, hsp_exchange_plan *answers,
                          int64_t **asked) {
    int64_t *counts = HSP_ZEROS(arena, int64_t, team->size);
    HSP_TRY(hsp_agree(team, arena->status));
    for (int64_t i = 0, owner = 0; i < count; i++) {
        while (indices[i] >= starts[owner + 1]) {
            owner++;
        }
        counts[owner]++;
    }
    hsp_exchange_plan questions;
    HSP_TRY(hsp_plan_exchange(team, counts, arena, &questions));
    const int64_t received = hsp_peers_total(&questions.receive);
    *asked = HSP_ARRAY(arena, int64_t, received);
    HSP_TRY(hsp_agree(team, arena->status));
    HSP_TRY(hsp_deliver(team, &questions, indices, *asked, sizeof *indices));
    for (int64_t i = 0; i < received; i++) {
        (*asked)[i] -= starts[team->rank];
    }
    *answers = hsp_plan_of_replies(&questions);
    return HSP_OK;
}

static hsp_status list_ghosts(const int64_t *indices, int64_t count, hsp_arena *arena,
                              hsp_lookup *lookup) {
    int64_t uses = 0;
    for (int64_t i = 0; i < count; i++) {
        uses += !hsp_lookup_owns(lookup, indices[i]);
    }
    int64_t *ghosts = HSP_ARRAY(arena, int64_t, uses);
    int64_t *spare = HSP_ARRAY(arena, int64_t, uses);
    HSP_TRY(arena->status);
    for (int64_t i = 0, use = 0; use < uses; i++) {
        ghosts[use] = indices[i];
        use += !hsp_lookup_owns(lookup, indices[i]);
    }
    lookup->ghosts = hsp_sort_distinct(ghosts, spare, uses);
    hsp_arena_drop(arena, spare);
    lookup->ghost_indices = hsp_arena_resize(arena, ghosts, lookup->ghosts, sizeof *ghosts);
    lookup->ghost_values = HSP_ARRAY(arena, int64_t, lookup->ghosts);
    return arena->status;
}

hsp_status hsp_lookup_create(const hsp_team *team, const int64_t *starts,
                             const int64_t *owned_values, const int64_t *indices, int64_t count,
                             hsp_arena *arena, hsp_lookup *lookup) {
    *lookup = (hsp_lookup){.first = starts[team->rank],
                           .owned = starts[team->rank + 1] - starts[team->rank],
                           .owned_values = owned_values};
    HSP_TRY(hsp_agree(team, list_ghosts(indices, count, arena, lookup)));
    hsp_exchange_plan answers;
    int64_t *asked;
    HSP_TRY(hsp_ask_owners(team, starts, lookup->ghost_indices, lookup->ghosts, arena, &answers,
                           &asked));
    for (int64_t i = 0; i < hsp_peers_total(&answers.send); i++) {
        asked[i] = owned_values[asked[i]];
    }
    HSP_TRY(hsp_deliver(team, &answers, asked, lookup->ghost_values, sizeof *asked));
    hsp_arena_drop(arena, asked);
    return HSP_OK;
}

hsp_status hsp_look_up_all(const hsp_team *team, const int64_t *starts, const int64_t *owned_values,
                           int64_t *indices, int64_t count) {
    hsp_arena arena = {0};
    hsp_lookup lookup;
    const hsp_status status =
        hsp_lookup_create(team, starts, owned_values, indices, count, &arena, &lookup);
    for (int64_t i = 0; status == HSP_OK && i < count; i++) {
        indices[i] = hsp_look_up(&lookup, indices[i]);
    }
    hsp_arena_release(&arena);
    return status;
}
