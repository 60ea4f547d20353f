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
    return hsp_agree(team, store->pool.status);
}

void hsp_pick_items(hsp_device *device, const void *from, const int32_t *places, int64_t count,
                    size_t item_size, void *to) {
    HSP_FOR(device, gather_items, count, .from = from, .places = places,
            .words = (int)(item_size / sizeof(uint32_t)), .to = to);
}

hsp_status hsp_channel_deliver(const hsp_channel *channel, const void *outgoing, void *incoming,
                               size_t item_size) {
    const hsp_team *team = channel->team;
    hsp_device *device = channel->device;
    if (team->size == 1) {
        return HSP_OK;
    }
    HSP_SCRATCH_STORE(scratch, device);
    void *leaving = hsp_arena_take(&scratch.arena, channel->outgoing, item_size);
    void *arriving = hsp_arena_take(&scratch.arena, hsp_channel_incoming(channel), item_size);
    const hsp_status status =
        scratch.arena.status
            ? scratch.arena.status
            : hsp_device_transfer(device, leaving, outgoing, channel->outgoing * item_size);
    HSP_TRY(hsp_agree(team, status));
    HSP_TRY(hsp_deliver(team, &channel->plan, leaving, arriving, item_size));
    return hsp_agree(team, hsp_device_transfer(device, incoming, arriving,
                                               hsp_channel_incoming(channel) * item_size));
}

hsp_status hsp_channel_send(const hsp_channel *channel, const void *own, void *incoming,
                            size_t item_size) {
    HSP_SCRATCH_POOL(scratch, channel->device);
    void *outgoing = hsp_pool_take(&scratch, channel->outgoing, item_size);
    HSP_TRY(hsp_agree(channel->team, scratch.status));
    hsp_pick_items(channel->device, own, channel->sent, channel->outgoing, item_size, outgoing);
    return hsp_channel_deliver(channel, outgoing, incoming, item_size);
}

hsp_status hsp_channel_fill(const hsp_channel *channel, void *extended, size_t item_size) {
    hsp_device *device = channel->device;
    if (channel->team->size == 1) {
        return HSP_OK;
    }
    HSP_SCRATCH_POOL(scratch, device);
    char *incoming = hsp_pool_take(&scratch, hsp_channel_incoming(channel), item_size);
    HSP_TRY(hsp_agree(channel->team, scratch.status));
    const size_t lower_bytes = channel->lower * item_size;
    char *own = (char *)extended + lower_bytes;
    HSP_TRY(hsp_channel_send(channel, own, incoming, item_size));
    hsp_device_copy(device, extended, incoming, lower_bytes);
    hsp_device_copy(device, own + channel->own * item_size, incoming + lower_bytes,
                    channel->higher * item_size);
    return HSP_OK;
}
