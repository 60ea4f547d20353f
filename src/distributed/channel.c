#include "distributed/channel.h"

#include "distributed/ranges.h"
#include "kernels/loops/arrays.h"

hsp_status hsp_channel_open(hsp_channel *channel, hsp_store *store, const hsp_team *team,
                            hsp_exchange_plan plan, const int32_t *sent, int32_t own) {
    const int64_t outgoing = hsp_peers_total(&plan.send);
    const int64_t incoming = hsp_peers_total(&plan.receive);
    const int64_t lower = hsp_items_below_rank(&plan.receive, team->rank);
    HSP_TRY(hsp_agree(team, hsp_check_share(team, HSP_MAX(own + incoming, outgoing), "entries")));
    *channel = (hsp_channel){.team = team,
                             .device = store->pool.device,
                             .plan = plan,
                             .sent = HSP_UPLOAD(&store->pool, sent, outgoing),
                             .outgoing = (int32_t)outgoing,
                             .lower = (int32_t)lower,
                             .own = own,
                             .higher = (int32_t)(incoming - lower)};
    if (team->size > 1 && team->transport->queued) {
        const hsp_connection connection = {team->transport, store, .plan = plan};
        channel->connection = hsp_arena_copy(&store->arena, &connection, sizeof connection);
    }
    return hsp_agree(team, hsp_store_status(store));
}

void hsp_pick_items(hsp_device *device, const void *from, const int32_t *places, int64_t count,
                    size_t item_size, void *to) {
    HSP_FOR(device, gather_items, count, .from = from, .places = places,
            .words = (int)(item_size / sizeof(uint32_t)), .to = to);
}

static hsp_status pass_through_host(const hsp_channel *channel, const void *from,
                                    const int32_t *places, size_t item_size, void *const to[2]) {
    const hsp_team *team = channel->team;
    hsp_device *device = channel->device;
    const size_t lower_bytes = channel->lower * item_size;
    HSP_SCRATCH_STORE(scratch, device);
    void *picked = places ? hsp_pool_take(&scratch.pool, channel->outgoing, item_size) : NULL;
    char *arriving = hsp_arena_take(&scratch.arena, hsp_channel_incoming(channel), item_size);
    hsp_status status = hsp_store_status(&scratch);
    const void *leaving = NULL;
    if (status == HSP_OK) {
        hsp_pick_items(device, from, places, places ? channel->outgoing : 0, item_size, picked);
        status = hsp_device_fetch(device, &scratch.arena, places ? picked : from, channel->outgoing,
                                  item_size, &leaving);
    }
    HSP_TRY(hsp_agree(team, status));
    HSP_TRY(hsp_deliver(team, &channel->plan, leaving, arriving, item_size));
    hsp_device_copy(device, to[0], arriving, lower_bytes);
    hsp_device_copy(device, to[1], arriving + lower_bytes, channel->higher * item_size);
    return hsp_agree(team, hsp_device_finish(device));
}

/* Sends the items at these places, or else the first ones. `gap` items lie between those that come
 * from lower ranks and those from higher ones. */
static hsp_status carry(const hsp_channel *channel, const void *from, const int32_t *places,
                        size_t item_size, char *to, int64_t gap) {
    if (channel->team->size == 1) {
        return HSP_OK;
    }
    void *const sides[2] = {to, to + (channel->lower + gap) * item_size};
    return channel->connection ? hsp_connection_carry(channel->connection, from, places, item_size,
                                                      channel->lower, sides)
                               : pass_through_host(channel, from, places, item_size, sides);
}

hsp_status hsp_channel_deliver(const hsp_channel *channel, const void *outgoing, void *incoming,
                               size_t item_size) {
    return carry(channel, outgoing, NULL, item_size, incoming, 0);
}

hsp_status hsp_channel_send(const hsp_channel *channel, const void *own, void *incoming,
                            size_t item_size) {
    return carry(channel, own, channel->sent, item_size, incoming, 0);
}

hsp_status hsp_channel_fill(const hsp_channel *channel, void *extended, size_t item_size) {
    return carry(channel, (char *)extended + channel->lower * item_size, channel->sent, item_size,
                 extended, channel->own);
}
