#include "comm/connection.h"

#include "comm/halo.h"

static hsp_status widen(hsp_connection *connection, size_t item_size) {
    hsp_transport *transport = connection->transport;
    hsp_exchange exchange = {&connection->plan, .item_size = item_size,
                             .made_before = connection->exchange.made_before};
    if (transport->ops->connect != NULL) {
        HSP_TRY(transport->ops->connect(transport, &exchange, &connection->store->arena,
                                        &connection->store->pool));
    }
    connection->exchange = exchange;
    connection->largest_item = item_size;
    return HSP_OK;
}

/* Items travel as the bits of reals. */
static hsp_status carry(hsp_connection *connection, hsp_gather pack, size_t item_size,
                        int64_t lower, void *const to[2], hsp_pool *buffers) {
    hsp_transport *transport = connection->transport;
    hsp_device *device = transport->device;
    hsp_exchange exchange = connection->exchange;
    exchange.precision = item_size % sizeof(double) == 0 ? HSP_F64 : HSP_F32;
    exchange.item_size = item_size;
    hsp_take_exchange_buffers(transport, buffers, &exchange);
    const bool has_buffers = transport->ops->connect == NULL || transport->network != NULL;
    HSP_TRY(has_buffers ? hsp_transport_agree(transport, buffers->status) : HSP_OK);
    if (connection->plan.send.count + connection->plan.receive.count > 0) {
        pack.k = (int)(item_size / hsp_element_size(exchange.precision));
        pack.from_strides = (hsp_strides){pack.k, 1};
        hsp_exchange_begin(transport, &exchange, pack, &(hsp_phases){0});
        hsp_exchange_end(transport, &exchange, &(hsp_phases){0});
        connection->exchange.made_before = true;
        const size_t bytes = hsp_peers_total(&connection->plan.receive) * item_size;
        hsp_device_copy(device, to[0], exchange.incoming, lower * item_size);
        hsp_device_copy(device, to[1], (char *)exchange.incoming + lower * item_size,
                        bytes - lower * item_size);
    }
    /* Pinned buffers are not freed in the order of the queue. */
    return transport->stages ? hsp_transport_agree(transport, hsp_device_finish(device)) : HSP_OK;
}

hsp_status hsp_connection_carry(hsp_connection *connection, const void *from, const int32_t *places,
                                size_t item_size, int64_t lower, void *const to[2]) {
    HSP_TRY(item_size > connection->largest_item ? widen(connection, item_size) : HSP_OK);
    hsp_pool buffers = {connection->transport->device, .kind = HSP_SCRATCH};
    const hsp_status status = carry(connection, (hsp_gather){.rows = places, .from = from},
                                    item_size, lower, to, &buffers);
    hsp_transport_release(connection->transport, &buffers);
    return status;
}
