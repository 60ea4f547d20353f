/* A channel carries items of any size between the ranks' devices during set-up: straight, where
 * the transport is queued, and else through the host.
 *
 * Each rank sends some of its own items, and puts those that it receives on either side of them:
 *
 *     from lower ranks | its own | from higher ranks
 *
 * All functions are collective, and agreed. Items are multiples of 4 bytes. */
#ifndef HSP_DISTRIBUTED_CHANNEL_H
#define HSP_DISTRIBUTED_CHANNEL_H

#include "comm/connection.h"

typedef struct hsp_channel {
    const hsp_team *team;
    hsp_device *device;
    hsp_exchange_plan plan;
    hsp_connection *connection; /* NULL for the way through the host */
    const int32_t *sent;        /* on the device: the own item that each outgoing one is */
    int32_t outgoing;
    int32_t lower;
    int32_t own;
    int32_t higher;
} hsp_channel;

/* `sent` may be on the host or the device. The store must not move. */
hsp_status hsp_channel_open(hsp_channel *channel, hsp_store *store, const hsp_team *team,
                            hsp_exchange_plan plan, const int32_t *sent, int32_t own);

static inline int32_t hsp_channel_incoming(const hsp_channel *channel) {
    return channel->lower + channel->higher;
}

/* Sends outgoing items that are already packed on the device, and packs the incoming ones there. */
hsp_status hsp_channel_deliver(const hsp_channel *channel, const void *outgoing, void *incoming,
                               size_t item_size);

/* The same for items that are yet to be picked from the rank's own, on the device. */
hsp_status hsp_channel_send(const hsp_channel *channel, const void *own, void *incoming,
                            size_t item_size);

/* Fills both sides of an extended array. */
hsp_status hsp_channel_fill(const hsp_channel *channel, void *extended, size_t item_size);

/* Not collective. Queues the copy of `count` items from these places of an array. */
void hsp_pick_items(hsp_device *device, const void *from, const int32_t *places, int64_t count,
                    size_t item_size, void *to);

#endif
