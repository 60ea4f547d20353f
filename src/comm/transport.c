#include "comm/transport.h"

#include "base/arithmetic.h"
#include "device/gpu.h"

static const hsp_transport_ops *const transports[] = {&hsp_nccl_transport, &hsp_mpi_transport,
                                                      &hsp_mpi_cuda_transport, &hsp_peer_transport,
                                                      &hsp_queued_transport};

const char *hsp_transport_name(int index) {
    return index < HSP_COUNT(transports) ? transports[index]->name : NULL;
}

const hsp_transport_ops *hsp_choose_network(const hsp_transport *transport, const char **reason) {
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

static void abort_if_failed(hsp_transport *transport) {
    if (transport->device->status != HSP_OK && transport->ops->abort != NULL) {
        transport->ops->abort(transport);
    }
}

/* While the host waits for queued work, that may be waiting for a rank that is lost. */
static void watch(void *watcher, double seconds_waited) {
    hsp_transport *transport = watcher;
    if (transport->ops->poll != NULL) {
        transport->ops->poll(transport);
    }
    hsp_device_fail(transport->device, hsp_team_check(transport->team, seconds_waited));
    abort_if_failed(transport);
}

static void raise_alarm(void *watcher) {
    const hsp_transport *transport = watcher;
    hsp_team_lose(transport->team, hsp_device_status(transport->device));
}

hsp_status hsp_transport_open_as(hsp_transport *transport, const hsp_transport_ops *ops) {
    hsp_device *device = transport->device;
    transport->pool.device = device;
    transport->ops = ops;
    transport->queued = ops->queued;
    if (transport->team->size > 1) {
        device->watch = ops->abort ? watch : NULL;
        device->alarm = raise_alarm;
        device->watcher = transport;
    }
    return ops->open(transport);
}

/* Collective. The two cases in which peer has been measured, and wins. NULL for any other. */
static const char *reason_for_peer(const hsp_transport *transport) {
    const hsp_team *team = transport->team;
    const hsp_device *device = transport->device;
    int node_ranks;
    MPI_Comm_size(transport->node_comm, &node_ranks);
    if (node_ranks == 1 || node_ranks < team->size) {
        return NULL;
    }
    if (device->ops->immediate) {
        return "the ranks are on the CPUs of one node";
    }
    return hsp_team_all(team, device->under_mps) && hsp_team_same(team, (int64_t)device->identity)
               ? "the ranks share one GPU under MPS"
               : NULL;
}

hsp_status hsp_transport_open(hsp_transport *transport, int choice, const char **reason) {
    if (choice != HSP_AUTO) {
        *reason = "it was asked for";
        return hsp_transport_open_as(transport, transports[choice]);
    }
    *reason = reason_for_peer(transport);
    if (*reason == NULL) {
        return hsp_transport_open_as(transport, hsp_choose_network(transport, reason));
    }
    const hsp_status status = hsp_transport_open_as(transport, &hsp_peer_transport);
    if (status != HSP_ERROR_UNAVAILABLE) {
        return status;
    }
    hsp_transport_close(transport);
    *reason = "the ranks cannot share memory";
    return hsp_transport_open_as(transport, &hsp_mpi_transport);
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

/* One copy for each run of messages, leaving out those that travel another way. */
static void copy_messages(hsp_device *device, const hsp_peers *peers, size_t item_size, char *to,
                          const char *from) {
    int first = 0;
    for (int end = 0; end <= peers->count; end++) {
        if (end == peers->count || peers->ranks[end] == MPI_PROC_NULL) {
            const size_t offset = peers->starts[first] * item_size;
            const size_t bytes = peers->starts[end] * item_size - offset;
            if (bytes > 0) {
                device->ops->copy(device, HSP_SIDE, to + offset, from + offset, bytes);
            }
            first = end + 1;
        }
    }
}

void hsp_stage_outgoing(hsp_device *device, const hsp_exchange *exchange) {
    if (hsp_pack_target(exchange) != exchange->staged_outgoing) {
        copy_messages(device, &exchange->plan->send, exchange->item_size, exchange->staged_outgoing,
                      exchange->outgoing);
    }
}

void hsp_stage_incoming(hsp_device *device, const hsp_exchange *exchange) {
    copy_messages(device, &exchange->plan->receive, exchange->item_size, exchange->incoming,
                  exchange->staged_incoming);
}

bool hsp_transport_halted(hsp_transport *transport) {
    const hsp_team *team = transport->team;
    if (hsp_team_is_lost(team)) {
        hsp_device_fail(transport->device, hsp_team_check(team, 0));
    }
    abort_if_failed(transport);
    return transport->device->status != HSP_OK;
}

hsp_status hsp_transport_agree(hsp_transport *transport, hsp_status status) {
    const hsp_device *device = transport->device;
    return hsp_agree(transport->team, device->status ? hsp_device_status(device) : status);
}
