/* A stand-in for NCCL on the strict device. MPI carries the data, but from inside the device's
 * queues: the host never waits, iterations are recorded, and a queue stands still until the other
 * ranks come. So tests without a GPU run the same paths. */
#include "comm/transport.h"
#include "device/strict.h"

static hsp_status open_queued(hsp_transport *transport) {
    const hsp_team *team = transport->team;
    if (transport->device->ops != &hsp_strict_device) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE,
                        "transport=queued is for tests on device=strict; use transport=mpi");
    }
    HSP_TRY(hsp_mpi_transport.open(transport));
    /* Its sums and the host's collectives come in no fixed order. */
    HSP_TRY(HSP_MPI(team, MPI_Comm_dup(team->comm, &transport->sum_comm)));
    team->health->idle = hsp_strict_advance;
    team->health->idle_argument = transport->device;
    return HSP_OK;
}

static void close_queued(hsp_transport *transport) {
    if (transport->team->health->idle != NULL && !hsp_team_is_lost(transport->team)) {
        MPI_Comm_free(&transport->sum_comm);
    }
    transport->team->health->idle = NULL;
}

static bool attempt_exchange(const hsp_strict_call *call, bool first) {
    hsp_transport *transport = call->owner;
    bool done = false;
    if (first) {
        hsp_post_messages(transport->team, call->plan, call->from, call->to, call->size);
    }
    hsp_device_fail(transport->device,
                    hsp_test_messages(transport->team, call->plan, call->size, &done));
    return done;
}

static void begin_exchange(hsp_transport *transport, const hsp_exchange *exchange) {
    hsp_stage_outgoing(transport->device, exchange);
    hsp_strict_queue_call(transport->device, HSP_SIDE,
                          (hsp_strict_call){attempt_exchange, transport, exchange->plan,
                                            exchange->staged_outgoing, exchange->staged_incoming,
                                            exchange->item_size, exchange->incoming});
    hsp_stage_incoming(transport->device, exchange);
}

static bool attempt_sum(const hsp_strict_call *call, bool first) {
    hsp_transport *transport = call->owner;
    const hsp_team *team = transport->team;
    int done = 0;
    if (first) {
        HSP_MPI(team, MPI_Iallreduce(call->from, call->to, (int)call->size, MPI_DOUBLE, MPI_SUM,
                                     transport->sum_comm, &transport->sum_request));
    }
    hsp_device_fail(transport->device,
                    HSP_MPI(team, MPI_Test(&transport->sum_request, &done, MPI_STATUS_IGNORE)));
    return done;
}

static void begin_sum(hsp_transport *transport, const hsp_sum *sum) {
    hsp_device *device = transport->device;
    double *local = transport->staged_sums;
    double *total = local + HSP_MOST_SUMS;
    device->ops->copy(device, sum->queue, local, sum->local, sum->count * sizeof(double));
    hsp_strict_queue_call(device, sum->queue,
                          (hsp_strict_call){attempt_sum, transport, .from = local, .to = total,
                                            .size = sum->count, .registered = sum->total});
    device->ops->copy(device, sum->queue, sum->total, total, sum->count * sizeof(double));
}

const hsp_transport_ops hsp_queued_transport = {
    .name = "queued",
    .queued = true,
    .open = open_queued,
    .close = close_queued,
    .abort = close_queued,
    .begin_exchange = begin_exchange,
    .begin_sum = begin_sum,
};
