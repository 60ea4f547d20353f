/* NCCL. Everything is queued, so the host never waits and an iteration can be recorded. */
#include "comm/transport.h"
#include "device/gpu.h"

static const hsp_nccl_ops *nccl_of(const hsp_transport *transport) {
    return transport->device->ops->gpu->nccl;
}

/* NCCL has no time limit of its own, and reports a broken link only when asked. */
static void watch(void *watcher, double seconds_waited) {
    hsp_transport *transport = watcher;
    nccl_of(transport)->poll(transport->device);
    hsp_device_fail(transport->device, hsp_team_check(transport->team, seconds_waited));
    if (transport->device->status != HSP_OK) {
        nccl_of(transport)->disconnect(transport->device);
    }
}

static hsp_status open_nccl(hsp_transport *transport) {
    const hsp_team *team = transport->team;
    hsp_device *device = transport->device;
    if (device->ops->gpu == NULL) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "transport=nccl needs a GPU, and the device is %s; use transport=mpi",
                        device->ops->name);
    }
    const hsp_nccl_ops *nccl = nccl_of(transport);
    HSP_TRY(hsp_agree(team, nccl->load(device)));
    hsp_nccl_id id = {{0}};
    HSP_TRY(hsp_agree(team, team->rank == 0 ? nccl->make_id(device, &id) : HSP_OK));
    HSP_TRY(HSP_AWAIT(team, MPI_Ibcast, &id, sizeof id, MPI_BYTE, 0));

    const hsp_status status = hsp_agree(team, nccl->connect(device, &id, team->rank, team->size));
    if (status != HSP_OK && transport->shared_gpu) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "NCCL refuses ranks that share a GPU; start one rank per GPU, or use "
                        "transport=mpi (%s)",
                        hsp_last_error());
    }
    if (status == HSP_OK && team->size > 1) {
        device->watch = watch;
        device->watcher = transport;
    }
    return status;
}

static void close_nccl(hsp_transport *transport) {
    transport->device->watch = NULL;
    if (transport->device->ops->gpu != NULL) {
        nccl_of(transport)->disconnect(transport->device);
    }
}

static void begin_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    const hsp_nccl_ops *nccl = nccl_of(transport);
    const hsp_peers *from = &exchange->mail->receive;
    const hsp_peers *to = &exchange->mail->send;
    const size_t size = exchange->item_size;
    nccl->begin_group(transport->device);
    for (int peer = 0; peer < from->count; peer++) {
        nccl->receive(transport->device, (char *)exchange->incoming + from->starts[peer] * size,
                      hsp_peers_items(from, peer) * size, from->ranks[peer]);
    }
    for (int peer = 0; peer < to->count; peer++) {
        nccl->send(transport->device, (char *)exchange->outgoing + to->starts[peer] * size,
                   hsp_peers_items(to, peer) * size, to->ranks[peer]);
    }
    nccl->end_group(transport->device);
}

static void end_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    (void)transport;
    (void)exchange;
}

static void begin_sum(hsp_transport *transport, const hsp_sum *sum) {
    nccl_of(transport)->sum(transport->device, sum->queue, sum->local, sum->total, sum->count);
}

static void end_sum(hsp_transport *transport, const hsp_sum *sum) {
    (void)transport;
    (void)sum;
}

const hsp_transport_ops hsp_nccl_transport = {
    .name = "nccl",
    .queued = true,
    .open = open_nccl,
    .close = close_nccl,
    .begin_exchange = begin_exchange,
    .end_exchange = end_exchange,
    .begin_sum = begin_sum,
    .end_sum = end_sum,
};
