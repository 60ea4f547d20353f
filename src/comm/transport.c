#include "comm/transport.h"

#include "base/arithmetic.h"
#include "device/gpu.h"

static const hsp_transport_ops *const transports[] = {&hsp_nccl_transport, &hsp_mpi_transport,
                                                      &hsp_mpi_cuda_transport};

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

hsp_status hsp_transport_open(hsp_transport *transport, int choice, const char **reason) {
    *reason = "it was asked for";
    transport->pool.device = transport->device;
    transport->ops = choice == HSP_AUTO ? choose(transport, reason) : transports[choice];
    return transport->ops->open(transport);
}

void hsp_transport_close(hsp_transport *transport) {
    if (transport->ops != NULL && transport->ops->close != NULL) {
        transport->ops->close(transport);
    }
    hsp_pool_release(&transport->pool);
}

void hsp_transport_complete(hsp_transport *transport, int count, MPI_Request *requests) {
    hsp_device_fail(transport->device, hsp_team_wait(transport->team, count, requests));
}

bool hsp_transport_halted(hsp_transport *transport) {
    if (transport->device->status == HSP_OK) {
        return false;
    }
    if (transport->ops->queued) {
        transport->ops->close(transport); /* the others' next poll fails */
    }
    return transport->ops->queued || transport->team->patience->lost || transport->failure_known ||
           transport->team->size == 1;
}

hsp_status hsp_transport_agree(hsp_transport *transport, hsp_status status) {
    const hsp_device *device = transport->device;
    return hsp_agree(transport->team, device->status ? hsp_device_status(device) : status);
}
