/* MPI on host memory. A GPU's data is staged through pinned buffers.
 *
 * MPI knows nothing of queues, so the host has to wait for the data that it sends. It does so at
 * the end of an operation, when the work that hides it has been queued. */
#include "comm/transport.h"

static hsp_status open_mpi(hsp_transport *transport) {
    transport->stages = !transport->device->ops->immediate;
    transport->staged_sums =
        hsp_pool_take_pinned(&transport->pool, (int64_t)2 * HSP_MOST_SUMS, sizeof(double));
    return hsp_agree(transport->team, transport->pool.status);
}

static void begin_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    hsp_device *device = transport->device;
    if (transport->stages) {
        device->ops->copy(device, HSP_SIDE, exchange->staged_outgoing, exchange->outgoing,
                          hsp_peers_total(&exchange->mail->send) * exchange->item_size);
        device->ops->mark(device, HSP_SIDE, HSP_EVENT_HALO);
    } else if (!transport->lost) {
        hsp_mail_post(transport->team, exchange->mail, HSP_TAG_HALO, exchange->outgoing,
                      exchange->incoming, exchange->item_size);
    }
}

static void end_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    hsp_device *device = transport->device;
    const hsp_mail *mail = exchange->mail;
    if (transport->stages && !transport->lost) {
        /* This also ends the last exchange's copy out of the buffer that MPI now fills. */
        hsp_device_await(device, HSP_EVENT_HALO);
        hsp_mail_post(transport->team, mail, HSP_TAG_HALO, exchange->staged_outgoing,
                      exchange->staged_incoming, exchange->item_size);
    }
    hsp_transport_complete(transport, mail->send.count + mail->receive.count, mail->requests);
    if (transport->stages) {
        device->ops->copy(device, HSP_SIDE, exchange->incoming, exchange->staged_incoming,
                          hsp_peers_total(&mail->receive) * exchange->item_size);
    }
}

/* One more number counts the ranks whose device has failed. */
static void post_sum(hsp_transport *transport, const hsp_sum *sum) {
    transport->staged_sums[sum->count] = transport->device->status != HSP_OK;
    if (!transport->lost) {
        MPI_Iallreduce(transport->staged_sums, transport->staged_sums + HSP_MOST_SUMS,
                       sum->count + 1, MPI_DOUBLE, MPI_SUM, transport->team->comm,
                       &transport->sum_request);
    }
}

static void begin_sum(hsp_transport *transport, const hsp_sum *sum) {
    hsp_device *device = transport->device;
    device->ops->copy(device, sum->queue, transport->staged_sums, sum->local,
                      sum->count * sizeof(double));
    if (device->ops->immediate) {
        post_sum(transport, sum);
    } else {
        device->ops->mark(device, sum->queue, HSP_EVENT_SUM);
    }
}

static void end_sum(hsp_transport *transport, const hsp_sum *sum) {
    hsp_device *device = transport->device;
    if (!device->ops->immediate) {
        hsp_device_await(device, HSP_EVENT_SUM);
        post_sum(transport, sum);
    }
    hsp_transport_complete(transport, 1, &transport->sum_request);
    if (!transport->lost && transport->staged_sums[HSP_MOST_SUMS + sum->count] > 0) {
        transport->failure_known = true;
        hsp_device_fail(device, hsp_fail(HSP_ERROR_SYSTEM, "another rank's device has failed"));
    }
    device->ops->copy(device, sum->queue, sum->total, transport->staged_sums + HSP_MOST_SUMS,
                      sum->count * sizeof(double));
}

const hsp_transport_ops hsp_mpi_transport = {
    .name = "mpi",
    .open = open_mpi,
    .begin_exchange = begin_exchange,
    .end_exchange = end_exchange,
    .begin_sum = begin_sum,
    .end_sum = end_sum,
};
