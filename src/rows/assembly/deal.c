#include "rows/assembly/deal.h"

#include "base/arithmetic.h"
#include "rows/assembly/received.h"

#include <inttypes.h>
#include <string.h>

/* Puts the ranks that need the entry in `ranks`, and returns their number: the owner of its row
 * and, with a symmetry, the owner of its column. On entry `ranks` holds those of the previous
 * entry, which are tried first, since consecutive entries mostly have the same owners. */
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

/* Adds 1 to places[rank] for each entry that goes to that rank. A first call, with no sources, so
 * counts the entries. In a second, places[rank] is where that rank's entries start in the send
 * buffer, and `sources` receives the index in the batch for each place there. */
static void walk(const hsp_dealer *dealer, const hsp_entries *batch, int64_t *places,
                 int32_t *sources) {
    int ranks[2] = {0, 0};
    for (int64_t i = 0; i < batch->count; i++) {
        const int owners = find_owners(dealer, &batch->items[i], ranks);
        for (int owner = 0; owner < owners; owner++) {
            const int64_t place = places[ranks[owner]]++;
            if (sources != NULL) {
                sources[place] = (int32_t)i;
            }
        }
    }
}

/* Exchanges the rows, the columns and the values one after another, so that the incoming entries
 * can overwrite the batch in place. Beside the batch's 24 bytes per entry, that takes 4 for the
 * sources and 8 for each of two buffers. Sending whole entries would need buffers of 24. */
static hsp_status send_fields(const hsp_team *team, const hsp_exchange_plan *plan,
                              const int32_t *sources, hsp_entries *batch, hsp_arena *scratch) {
    const int64_t sent = hsp_peers_total(&plan->send);
    const int64_t received = hsp_peers_total(&plan->receive);
    HSP_TRY(hsp_agree(team, hsp_entries_resize(batch, HSP_MAX(batch->count, received))));
    uint64_t *outgoing = HSP_ARRAY(scratch, uint64_t, sent);
    uint64_t *incoming = HSP_ARRAY(scratch, uint64_t, received);
    HSP_TRY(hsp_agree(team, scratch->status));
    for (size_t field = 0; field < sizeof(hsp_entry); field += sizeof *outgoing) {
#pragma omp parallel for if (sent > HSP_ENTRIES_FOR_THREADS)
        for (int64_t i = 0; i < sent; i++) {
            memcpy(&outgoing[i], (char *)&batch->items[sources[i]] + field, sizeof *outgoing);
        }
        HSP_TRY(hsp_deliver(team, plan, outgoing, incoming, sizeof *outgoing));
#pragma omp parallel for if (received > HSP_ENTRIES_FOR_THREADS)
        for (int64_t i = 0; i < received; i++) {
            memcpy((char *)&batch->items[i] + field, &incoming[i], sizeof *incoming);
        }
    }
    batch->count = received;
    hsp_arena_drop(scratch, outgoing);
    hsp_arena_drop(scratch, incoming);
    return HSP_OK;
}

static hsp_status check_batch(const hsp_team *team, const hsp_entries *batch) {
    if (batch->count > INT32_MAX) {
        return hsp_fail(
            HSP_ERROR_INPUT,
            "rank %d has %" PRId64 " entries, too many to pass on; use %" PRId64 " ranks",
            team->rank, batch->count, team->size * hsp_divide_up(batch->count, INT32_MAX));
    }
    return HSP_OK;
}

/* Turns the batch into the entries that this rank needs. Sets `senders` unless all stay at home. */
static hsp_status exchange(const hsp_dealer *dealer, hsp_entries *batch, hsp_arena *scratch,
                           hsp_peers *senders) {
    const hsp_team *team = dealer->team;
    hsp_route *route = dealer->route;
    int64_t *counts = HSP_ZEROS(scratch, int64_t, team->size);
    HSP_TRY(hsp_agree(team, counts ? check_batch(team, batch) : HSP_ERROR_MEMORY));
    walk(dealer, batch, counts, NULL);
    int64_t sent = 0;
    for (int rank = 0; rank < team->size; rank++) {
        sent += counts[rank];
    }
    if (route == NULL && hsp_team_all(team, sent == counts[team->rank])) {
        return HSP_OK;
    }

    hsp_arena *arena = route ? &route->arena : scratch;
    hsp_exchange_plan plan;
    HSP_TRY(hsp_plan_exchange(team, counts, arena, &plan));
    int32_t *sources = HSP_ARRAY(arena, int32_t, sent);
    HSP_TRY(hsp_agree(team, arena->status));
    for (int peer = 0; peer < plan.send.count; peer++) {
        counts[plan.send.ranks[peer]] = plan.send.starts[peer];
    }
    walk(dealer, batch, counts, sources);
    if (route != NULL) {
        route->plan = plan;
        route->sources = sources;
    }
    *senders = plan.receive;
    return send_fields(team, &plan, sources, batch, scratch);
}

static hsp_status deal(const hsp_dealer *dealer, hsp_entries *batch, hsp_entries *received,
                       hsp_arena *scratch) {
    hsp_peers senders = {1, (int[]){dealer->team->rank}, (int64_t[]){0, batch->count}};
    HSP_TRY(exchange(dealer, batch, scratch, &senders));
    return hsp_agree(dealer->team,
                     hsp_append_received(received, batch, dealer->in_rounds ? &senders : NULL));
}

hsp_status hsp_deal(const hsp_dealer *dealer, hsp_entries *batch, hsp_entries *received) {
    if (dealer->team->size == 1 && dealer->route == NULL) {
        return hsp_append_received(received, batch, NULL);
    }
    hsp_arena scratch = {0};
    const hsp_status status = deal(dealer, batch, received, &scratch);
    hsp_arena_release(&scratch);
    return status;
}
