/* A transport carries halos and sums between the ranks' devices. Each operation has a beginning
 * and an end, between which the caller queues the work that hides it. Failures stick to the
 * device. A rank whose device has failed goes on exchanging, so that it strands no neighbour. */
#ifndef HSP_COMM_TRANSPORT_H
#define HSP_COMM_TRANSPORT_H

#include "comm/mail.h"
#include "device/pool.h"

/* One halo exchange, on the side queue. */
typedef struct hsp_exchange {
    const hsp_mail *mail;
    size_t item_size;
    void *outgoing; /* on the device */
    void *incoming;
    void *staged_outgoing; /* pinned, if the transport stages */
    void *staged_incoming;
} hsp_exchange;

static inline size_t hsp_outgoing_bytes(const hsp_exchange *exchange) {
    return hsp_peers_total(&exchange->mail->send) * exchange->item_size;
}

/* A small halo that is staged is packed straight into host memory, which saves a copy's latency.
 * A large one would keep the local kernel off the multiprocessors while it crossed the bus. */
static inline void *hsp_pack_target(const hsp_exchange *exchange) {
    const bool direct = exchange->staged_outgoing && hsp_outgoing_bytes(exchange) <= 1 << 20;
    return direct ? exchange->staged_outgoing : exchange->outgoing;
}

/* One sum over the ranks, out of place. */
typedef struct hsp_sum {
    hsp_queue queue;
    int count; /* less than HSP_MOST_SUMS */
    const double *local;
    double *total;
} hsp_sum;

enum {
    HSP_MOST_SUMS = 4096
};

typedef struct hsp_transport hsp_transport;

typedef struct hsp_transport_ops {
    const char *name;
    bool queued; /* never makes the host wait, so it can be recorded */
    /* Collective, and agreed. close may be NULL. */
    hsp_status (*open)(hsp_transport *transport);
    void (*close)(hsp_transport *transport);
    void (*begin_exchange)(hsp_transport *transport, const hsp_exchange *exchange);
    void (*end_exchange)(hsp_transport *transport, const hsp_exchange *exchange);
    void (*begin_sum)(hsp_transport *transport, const hsp_sum *sum);
    void (*end_sum)(hsp_transport *transport, const hsp_sum *sum);
} hsp_transport_ops;

struct hsp_transport {
    const hsp_transport_ops *ops;
    const hsp_team *team;
    hsp_device *device;
    bool shared_gpu;    /* some ranks have the same one */
    int cuda_aware;     /* the option that overrides what MPI says of itself */
    bool stages;        /* exchanges need their pinned buffers */
    bool failure_known; /* a sum has told every rank that a device failed */
    hsp_pool pool;
    double *staged_sums;
    MPI_Request sum_request;
};

extern const hsp_transport_ops hsp_mpi_transport;
extern const hsp_transport_ops hsp_mpi_cuda_transport;
extern const hsp_transport_ops hsp_nccl_transport;

/* Collective. Whether MPI takes GPU memory on every rank. */
bool hsp_mpi_is_cuda_aware(const hsp_transport *transport);

/* Collective, and agreed. Opens the transport of that index, or the best one for HSP_AUTO. */
hsp_status hsp_transport_open(hsp_transport *transport, int choice, const char **reason);
void hsp_transport_close(hsp_transport *transport);

/* Completes MPI requests, or fails the device after the time limit. */
void hsp_transport_complete(hsp_transport *transport, int count, MPI_Request *requests);

/* Whether this rank has failed and may stop exchanging, because the others will learn of it. */
bool hsp_transport_halted(hsp_transport *transport);

/* hsp_agree on the device's failure, or else on status. */
hsp_status hsp_transport_agree(hsp_transport *transport, hsp_status status);

#endif
