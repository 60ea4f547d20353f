/* A transport carries halos and sums between the ranks' devices. Each operation has a beginning
 * and an end, between which the caller queues the work that hides it. Failures stick to the
 * device. A rank whose device has failed loses the team, since it can no longer tell which
 * operations the others will make. */
#ifndef HSP_COMM_TRANSPORT_H
#define HSP_COMM_TRANSPORT_H

#include "comm/exchange_plan.h"
#include "comm/node.h"
#include "device/pool.h"

/* One halo exchange, on the side queue. */
typedef struct hsp_exchange {
    const hsp_exchange_plan *plan;
    hsp_precision precision;
    size_t item_size;
    hsp_gather pack; /* takes the outgoing items from x */
    void *outgoing;  /* on the device */
    void *incoming;
    void *staged_outgoing; /* pinned, if the transport stages */
    void *staged_incoming;
    bool made_before;     /* with these buffers, so NCCL has connected the ranks */
    hsp_peer_halo direct; /* the messages that the transport packs itself, into others' memory */
} hsp_exchange;

static inline size_t hsp_outgoing_bytes(const hsp_exchange *exchange) {
    return hsp_peers_total(&exchange->plan->send) * exchange->item_size;
}

/* A small halo that is staged is packed straight into host memory, which saves a copy's latency.
 * A large one would keep the local kernel off the multiprocessors while it crossed the bus. */
static inline void *hsp_pack_target(const hsp_exchange *exchange) {
    const bool direct = exchange->staged_outgoing && hsp_outgoing_bytes(exchange) <= 1 << 20;
    return direct ? exchange->staged_outgoing : exchange->outgoing;
}

/* Queue the copies to and from the pinned buffers. */
void hsp_stage_outgoing(hsp_device *device, const hsp_exchange *exchange);
void hsp_stage_incoming(hsp_device *device, const hsp_exchange *exchange);

/* One sum over the ranks, out of place. */
typedef struct hsp_sum {
    hsp_queue queue;
    int count; /* below HSP_MOST_SUMS */
    const double *local;
    double *total;
} hsp_sum;

enum {
    HSP_MOST_SUMS = 4096
};

typedef struct hsp_transport hsp_transport;

/* Only open and the two beginnings are required. */
typedef struct hsp_transport_ops {
    const char *name;
    bool queued; /* never makes the host wait, so it can be recorded */
    hsp_status (*open)(hsp_transport *transport); /* collective, and agreed */
    void (*close)(hsp_transport *transport);      /* must also follow a failed open */
    /* Releases the device's work that waits for other ranks, once the device has failed. */
    void (*abort)(hsp_transport *transport);
    void (*poll)(hsp_transport *transport); /* fails the device if a link has broken */
    /* Collective, and agreed. Gives an exchange its incoming buffer, for items up to its size. */
    hsp_status (*connect)(hsp_transport *transport, hsp_exchange *exchange, hsp_arena *arena,
                          hsp_pool *pool);
    void (*begin_exchange)(hsp_transport *transport, const hsp_exchange *exchange);
    void (*end_exchange)(hsp_transport *transport, const hsp_exchange *exchange);
    void (*begin_sum)(hsp_transport *transport, const hsp_sum *sum);
    void (*end_sum)(hsp_transport *transport, const hsp_sum *sum);
} hsp_transport_ops;

struct hsp_transport {
    const hsp_transport_ops *ops;
    const hsp_team *team;
    hsp_device *device;
    MPI_Comm node_comm; /* the team's ranks on this node; valid only while it opens */
    bool shared_gpu;    /* some ranks have the same one */
    int cuda_aware;     /* the option that overrides what MPI says of itself */
    bool stages;        /* exchanges need their pinned buffers */
    bool queued;        /* as its ops say, unless open finds otherwise */
    hsp_pool pool;
    double *staged_sums;
    MPI_Request sum_request;
    MPI_Comm sum_comm;                 /* the queued transport's */
    bool summed_before[HSP_MOST_SUMS]; /* by count, on which NCCL's connections depend */

    /* The peer transport's. */
    hsp_node node;
    hsp_peer_node peers;
    const hsp_transport_ops *network; /* NULL on one node */
};

extern const hsp_transport_ops hsp_mpi_transport;
extern const hsp_transport_ops hsp_mpi_cuda_transport;
extern const hsp_transport_ops hsp_nccl_transport;
extern const hsp_transport_ops hsp_peer_transport;
extern const hsp_transport_ops hsp_queued_transport;

/* Collective. Whether MPI takes GPU memory on every rank. */
bool hsp_mpi_is_cuda_aware(const hsp_transport *transport);

/* Collective. The best transport that can cross nodes. */
const hsp_transport_ops *hsp_choose_network(const hsp_transport *transport, const char **reason);

/* Collective, and agreed. Opens the transport of that index, the best one for HSP_AUTO, or the one
 * given. */
hsp_status hsp_transport_open(hsp_transport *transport, int choice, const char **reason);
hsp_status hsp_transport_open_as(hsp_transport *transport, const hsp_transport_ops *ops);
void hsp_transport_close(hsp_transport *transport);

/* Frees a pool whose memory MPI was given, or abandons it if the team is lost. */
void hsp_transport_release(const hsp_transport *transport, hsp_pool *pool);

/* Whether the device has failed or the team is lost, so that queuing more is useless. */
bool hsp_transport_halted(hsp_transport *transport);

/* hsp_agree on the device's failure, or else on status. */
hsp_status hsp_transport_agree(hsp_transport *transport, hsp_status status);

#endif
