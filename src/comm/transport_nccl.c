/* NCCL. Everything is queued, so the host never waits and an iteration can be recorded. */
#include "comm/transport.h"
#include "device/gpu.h"

static const hsp_nccl_ops *nccl_of(const hsp_transport *transport) {
    return transport->device->ops->gpu->nccl;
}

static hsp_status connect_ranks(hsp_transport *transport, const hsp_nccl_id *id) {
    const hsp_team *team = transport->team;
    const hsp_status status = nccl_of(transport)->connect(transport->device, id, team->rank,
                                                          team->size, team->health->timeout);
    if (status != HSP_OK && transport->shared_gpu && !hsp_team_is_lost(team)) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "NCCL refuses ranks that share a GPU; start one rank per GPU, or use "
                        "transport=mpi (%s)",
                        hsp_last_error());
    }
    /* Any other failure may be this rank's alone, and leave the rest waiting inside NCCL. */
    return status != HSP_OK && team->size > 1 ? hsp_team_lose(team, status) : status;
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
    HSP_TRY(hsp_team_broadcast(team, &id, sizeof id, 0));
    return hsp_agree(team, connect_ranks(transport, &id));
}

static void close_nccl(hsp_transport *transport) {
    if (transport->device->ops->gpu != NULL) {
        nccl_of(transport)->disconnect(transport->device);
    }
}

static void poll_nccl(hsp_transport *transport) {
    nccl_of(transport)->poll(transport->device);
}

static hsp_nccl_messages messages_of(const hsp_peers *peers, void *data) {
    return (hsp_nccl_messages){peers->count, peers->ranks, peers->starts, data};
}

static void begin_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    const hsp_nccl_exchange group = {messages_of(&exchange->plan->send, exchange->outgoing),
                                     messages_of(&exchange->plan->receive, exchange->incoming),
                                     exchange->item_size, .connects = !exchange->made_before};
    nccl_of(transport)->exchange(transport->device, &group);
}

static void begin_sum(hsp_transport *transport, const hsp_sum *sum) {
    const bool connects = !transport->summed_before[sum->count];
    transport->summed_before[sum->count] = true;
    nccl_of(transport)->sum(transport->device, &(hsp_nccl_sum){sum->queue, sum->count, sum->local,
                                                               sum->total, connects});
}

const hsp_transport_ops hsp_nccl_transport = {
    .name = "nccl",
    .queued = true,
    .open = open_nccl,
    .close = close_nccl,
    .abort = close_nccl,
    .poll = poll_nccl,
    .begin_exchange = begin_exchange,
    .begin_sum = begin_sum,
};
