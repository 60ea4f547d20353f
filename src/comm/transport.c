#include "comm/transport.h"

#include "base/arithmetic.h"
#include "device/gpu.h"

static const hsp_transport_ops *const transports[] = {
    &hsp_nccl_transport, &hsp_mpi_transport, &hsp_mpi_cuda_transport, &hsp_queued_transport};

const char *hsp_transport_name(int index) {
    return index < HSP_COUNT(transports) ? transports[index]->name : NULL;
}

static const hsp_transport_ops *choose(const hsp_transport *transport, const char **reason) {
    hsp_device *device = transport->device;
    if (transport->team->size == 1) {
        *reason = "one rank exchanges nothing";
    } else if (device->ops->gpu == NULL) {
        *reason = "the device is not a GPU";
    } else if (transport->shared_gpu) {
        *reason = "ranks share a GPU, which NCCL refuses";
    } else if (!hsp_team_all(transport->team, device->ops->gpu->nccl->load(device) == HSP_OK)) {
        const bool aware = hsp_mpi_is_cuda_aware(transport);
        *reason = aware ? "NCCL is missing, and MPI is CUDA-aware" : "NCCL is missing";
        return aware ? &hsp_mpi_cuda_transport : &hsp_mpi_transport;
    } else {
        *reason = "every rank has a GPU of its own";
        return &hsp_nccl_transport;
    }
    return &hsp_mpi_transport;
}

static void close_if_failed(hsp_transport *transport) {
    if (transport->device->status != HSP_OK && transport->ops->queued) {
        transport->ops->close(transport);
    }
}

/* While the host waits for queued work, that may be waiting for a rank that is lost. */
static void watch(void *watcher, double seconds_waited) {
    hsp_transport *transport = watcher;
    if (transport->ops->poll != NULL) {
        transport->ops->poll(transport);
    }
    hsp_device_fail(transport->device, hsp_team_check(transport->team, seconds_waited));
    close_if_failed(transport);
}

static void raise_alarm(void *watcher) {
    const hsp_transport *transport = watcher;
    hsp_team_lose(transport->team, hsp_device_status(transport->device));
}

hsp_status hsp_transport_open(hsp_transport *transport, int choice, const char **reason) {
    hsp_device *device = transport->device;
    *reason = "it was asked for";
    transport->pool.device = device;
    transport->ops = choice == HSP_AUTO ? choose(transport, reason) : transports[choice];
    if (transport->team->size > 1) {
        device->watch = transport->ops->queued ? watch : NULL;
        device->alarm = raise_alarm;
        device->watcher = transport;
    }
    return transport->ops->open(transport);
}

void hsp_transport_close(hsp_transport *transport) {
    if (transport->ops != NULL) {
        if (transport->ops->close != NULL) {
            transport->ops->close(transport);
        }
        hsp_transport_release(transport, &transport->pool);
        transport->device->watch = NULL;
        transport->device->alarm = NULL;
    }
}

void hsp_transport_release(const hsp_transport *transport, hsp_pool *pool) {
    if (hsp_team_is_lost(transport->team)) {
        hsp_arena_copy(&transport->team->health->arena, pool, sizeof *pool);
        *pool = (hsp_pool){.device = pool->device};
    }
    hsp_pool_release(pool);
}

void hsp_stage_outgoing(hsp_device *device, const hsp_exchange *exchange) {
    if (hsp_pack_target(exchange) != exchange->staged_outgoing) {
        device->ops->copy(device, HSP_SIDE, exchange->staged_outgoing, exchange->outgoing,
                          hsp_outgoing_bytes(exchange));
    }
}

void hsp_stage_incoming(hsp_device *device, const hsp_exchange *exchange) {
    device->ops->copy(device, HSP_SIDE, exchange->incoming, exchange->staged_incoming,
                      hsp_peers_total(&exchange->plan->receive) * exchange->item_size);
}

bool hsp_transport_halted(hsp_transport *transport) {
    const hsp_team *team = transport->team;
    if (hsp_team_is_lost(team)) {
        hsp_device_fail(transport->device, hsp_team_check(team, 0));
    }
    close_if_failed(transport);
    return transport->device->status != HSP_OK;
}

hsp_status hsp_transport_agree(hsp_transport *transport, hsp_status status) {
    const hsp_device *device = transport->device;
    return hsp_agree(transport->team, device->status ? hsp_device_status(device) : status);
}
