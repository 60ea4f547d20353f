/* Reads of a distributed array at any indices. Rank r owns [starts[r], starts[r + 1]). */
#ifndef HSP_PARTITION_LOOKUP_H
#define HSP_PARTITION_LOOKUP_H

#include "comm/exchange_plan.h"

/* Collective, and agreed. Tells their owners which ascending indices this rank wants. `answers` is
 * then the plan from the owners, and asked[i] the owner's local index for its outgoing item i. */
hsp_status hsp_ask_owners(const hsp_team *team, const int64_t *starts, const int64_t *indices,
                          int64_t count, hsp_arena *arena, hsp_exchange_plan *answers,
                          int64_t **asked);

/* This rank's share of an array, and copies of the other elements that it needs. */
typedef struct hsp_lookup {
    int64_t first;
    int64_t owned;
    const int64_t *owned_values;
    int64_t ghosts;
    int64_t *ghost_indices; /* ascending */
    int64_t *ghost_values;
} hsp_lookup;

/* Collective, and agreed. The indices may repeat and come in any order. */
hsp_status hsp_lookup_create(const hsp_team *team, const int64_t *starts,
                             const int64_t *owned_values, const int64_t *indices, int64_t count,
                             hsp_arena *arena, hsp_lookup *lookup);

/* Collective, and agreed. Replaces each index with the element there. */
hsp_status hsp_look_up_all(const hsp_team *team, const int64_t *starts, const int64_t *owned_values,
                           int64_t *indices, int64_t count);

static inline bool hsp_lookup_owns(const hsp_lookup *lookup, int64_t index) {
    return (uint64_t)(index - lookup->first) < (uint64_t)lookup->owned;
}

/* The index must be among those that the lookup was made for. */
static inline int64_t hsp_look_up(const hsp_lookup *lookup, int64_t index) {
    if (hsp_lookup_owns(lookup, index)) {
        return lookup->owned_values[index - lookup->first];
    }
    int64_t low = 0;
    for (int64_t count = lookup->ghosts; count > 1; count -= count / 2) {
        low += lookup->ghost_indices[low + count / 2] <= index ? count / 2 : 0;
    }
    return lookup->ghost_values[low];
}

#endif
