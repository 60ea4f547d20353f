/* MPI. A GPU's halo is staged through pinned buffers or, with mpi-cuda, handed to MPI where it is.
 * Sums are always staged: they are a few numbers, which MPI would bring to the host anyway.
 *
 * MPI knows nothing of queues, so the host has to wait for the data that it sends. It does so at
 * the end of an operation, when the work that hides it has been queued. */
#include "comm/transport.h"

#include <dlfcn.h>
#include <string.h>

static hsp_status open_mpi(hsp_transport *transport) {
    transport->stages = !transport->device->ops->immediate;
    transport->staged_sums =
        hsp_pool_take_pinned(&transport->pool, (int64_t)2 * HSP_MOST_SUMS, sizeof(double));
    return hsp_agree(transport->team, transport->pool.status);
}

/* Open MPI and MPICH can say. Looked up by name, since the MPI at run time may be another. */
bool hsp_mpi_is_cuda_aware(const hsp_transport *transport) {
    void *symbol = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    int (*query)(void);
    memcpy(&query, &symbol, sizeof query);
    const bool says_so =
        transport->cuda_aware == HSP_AUTO ? query != NULL && query() : transport->cuda_aware;
    return hsp_team_all(transport->team, says_so);
}

static hsp_status open_mpi_cuda(hsp_transport *transport) {
    if (!hsp_mpi_is_cuda_aware(transport)) {
        return hsp_fail(
            HSP_ERROR_UNAVAILABLE,
            "transport=mpi-cuda needs a CUDA-aware MPI, and this one does not say that it is; "
            "use transport=mpi, or cuda-aware-mpi=on if you know that it is");
    }
    if (transport->device->ops->gpu == NULL) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "transport=mpi-cuda needs a GPU, and the device is %s; use transport=mpi",
                        transport->device->ops->name);
    }
    const hsp_status status = open_mpi(transport);
    transport->stages = false;
    return status;
}

static void post_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    const bool stages = transport->stages;
    hsp_post_messages(transport->team, exchange->plan,
                      stages ? exchange->staged_outgoing : exchange->outgoing,
                      stages ? exchange->staged_incoming : exchange->incoming, exchange->item_size);
}

static void begin_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    hsp_device *device = transport->device;
    if (transport->stages) {
        hsp_stage_outgoing(device, exchange);
    }
    if (device->ops->immediate) {
        post_exchange(transport, exchange);
    } else {
        device->ops->mark(device, HSP_SIDE, HSP_EVENT_HALO);
    }
}

static void end_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    hsp_device *device = transport->device;
    if (!device->ops->immediate) {
        /* This also ends the last product's use of the buffer that MPI now fills. */
        hsp_device_await(device, HSP_EVENT_HALO);
        post_exchange(transport, exchange);
    }
    hsp_device_fail(device,
                    hsp_wait_for_messages(transport->team, exchange->plan, exchange->item_size));
    if (transport->stages) {
        hsp_stage_incoming(device, exchange);
    }
}

static void post_sum(hsp_transport *transport, const hsp_sum *sum) {
    HSP_MPI(transport->team,
            MPI_Iallreduce(transport->staged_sums, transport->staged_sums + HSP_MOST_SUMS,
                           sum->count, MPI_DOUBLE, MPI_SUM, transport->team->comm,
                           &transport->sum_request));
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
    hsp_device_fail(device,
                    hsp_team_wait(transport->team, &transport->sum_request, MPI_STATUS_IGNORE));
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

const hsp_transport_ops hsp_mpi_cuda_transport = {
    .name = "mpi-cuda",
    .open = open_mpi_cuda,
    .begin_exchange = begin_exchange,
    .end_exchange = end_exchange,
    .begin_sum = begin_sum,
    .end_sum = end_sum,
};
