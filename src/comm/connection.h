/* A connection takes items of any size from one rank's device straight to another's, through a
 * queued transport. Unlike a halo it holds no buffers, since set-up has many and uses each seldom.
 */
#ifndef HSP_COMM_CONNECTION_H
#define HSP_COMM_CONNECTION_H

#include "comm/transport.h"
#include "device/store.h"

typedef struct hsp_connection {
    hsp_transport *transport;
    hsp_store *store; /* for what the transport keeps of it */
    hsp_exchange_plan plan;
    /* These start as zeros. */
    size_t largest_item;
    hsp_exchange exchange;
} hsp_connection;

/* Collective, and agreed. Queues the sending of the items at these places of an array, or its first
 * ones if `places` is NULL. The first `lower` that arrive go to to[0], and the rest to to[1]. */
hsp_status hsp_connection_carry(hsp_connection *connection, const void *from, const int32_t *places,
                                size_t item_size, int64_t lower, void *const to[2]);

#endif
