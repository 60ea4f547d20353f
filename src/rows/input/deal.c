#include "rows/input/deal.h"

#include "base/arithmetic.h"

#include <string.h>

/* Returns how many ranks need the entry. Neighbours in a list mostly share them, so ranks holds
 * those of the entry before. */
static inline int find_owners(const hsp_dealer *dealer, const hsp_entry *entry, int ranks[2]) {
    const int64_t indices[2] = {entry->row, entry->column};
    const int sides = dealer->symmetry == HSP_GENERAL ? 1 : 2;
    for (int side = 0; side < sides; side++) {
        const int64_t *range = dealer->starts + ranks[side];
        if (indices[side] < range[0] || indices[side] >= range[1]) {
            ranks[side] = hsp_owner(dealer->starts, dealer->team->size, indices[side]);
        }
    }
    return ranks[0] == ranks[1] ? 1 : sides;
}

/* Advances places[rank] for each entry bound for that rank, and copies it there if asked. */
static void walk(const hsp_dealer *dealer, const hsp_entries *batch, int64_t *places,
                 hsp_entry *outgoing, int32_t *sources) {
    int ranks[2] = {0, 0};
    for (int64_t i = 0; i < batch->count; i++) {
        const int owners = find_owners(dealer, &batch->items[i], ranks);
        for (int owner = 0; owner < owners; owner++) {
            const int64_t place = places[ranks[owner]]++;
            if (outgoing != NULL) {
                outgoing[place] = batch->items[i];
            }
            if (sources != NULL) {
                sources[place] = (int32_t)i;
            }
        }
    }
}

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

static hsp_status exchange(const hsp_dealer *dealer, hsp_entries *batch, hsp_entries *pile,
                           hsp_arena *scratch) {
    const hsp_team *team = dealer->team;
    hsp_route *route = dealer->route;
    int64_t *counts = HSP_ZEROS(scratch, int64_t, team->size);
    HSP_TRY(hsp_agree(team, counts ? HSP_OK : HSP_ERROR_MEMORY));
    walk(dealer, batch, counts, NULL, NULL);
    int64_t sent = 0;
    for (int rank = 0; rank < team->size; rank++) {
        sent += counts[rank];
    }
    if (route == NULL && hsp_team_all(team, sent == counts[team->rank])) {
        return hsp_agree(team, keep(batch, pile));
    }

    hsp_mail mail;
    HSP_TRY(hsp_mail_plan(team, counts, route ? &route->arena : scratch, &mail));
    hsp_entry *outgoing = HSP_ARRAY(scratch, hsp_entry, sent);
    int32_t *sources = route ? HSP_ARRAY(&route->arena, int32_t, sent) : NULL;
    HSP_TRY(hsp_agree(team, outgoing && (sources || !route) ? HSP_OK : HSP_ERROR_MEMORY));
    for (int peer = 0; peer < mail.send.count; peer++) {
        counts[mail.send.ranks[peer]] = mail.send.starts[peer];
    }
    walk(dealer, batch, counts, outgoing, sources);
    hsp_entries_release(batch);

    const int64_t received = hsp_peers_total(&mail.receive);
    HSP_TRY(hsp_agree(team, hsp_entries_reserve(pile, received)));
    HSP_TRY(hsp_mail_deliver(team, &mail, outgoing, pile->items + pile->count, sizeof(hsp_entry)));
    pile->count += received;
    if (route != NULL) {
        route->mail = mail;
        route->sources = sources;
    }
    return HSP_OK;
}

hsp_status hsp_deal(const hsp_dealer *dealer, hsp_entries *batch, hsp_entries *pile) {
    if (dealer->team->size == 1 && dealer->route == NULL) {
        return keep(batch, pile);
    }
    hsp_arena scratch = {0};
    const hsp_status status = exchange(dealer, batch, pile, &scratch);
    hsp_arena_release(&scratch);
    return status;
}
