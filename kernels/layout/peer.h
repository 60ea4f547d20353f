/* What the ranks of a node share, and the arguments of the two kernels that use it.
 * kernels/peer/protocol.h has the rules. */
#ifndef HSP_LAYOUT_PEER_H
#define HSP_LAYOUT_PEER_H

#include <stdint.h>

/* The place in its ghost buffer where a rank wants a neighbour's part of the halo. */
typedef struct hsp_offer {
    int64_t buffer_bytes; /* names the buffer: no two of a rank have the same size */
    int64_t offset;
    int64_t bytes;
} hsp_offer;

/* All else that one rank writes to another. It lies in the reader's memory, so that a wait never
 * crosses a bus. The terms of two sums follow it. */
typedef struct hsp_mailbox {
    hsp_offer offer;
    uint64_t offers; /* the three flags */
    uint64_t deliveries;
    uint64_t sums;
} hsp_mailbox;

/* A rank's end of its link with a rank of the node, which may be itself. The counts are those of
 * its own writes. They lie on the device, so that a replayed graph goes on counting. */
typedef struct hsp_link {
    hsp_mailbox *inbox;
    hsp_mailbox *outbox;
    uint64_t offers;
    uint64_t deliveries;
    uint64_t sums;
} hsp_link;

/* In pinned memory, which the host can reach while a kernel runs. */
typedef struct hsp_peer_signals {
    uint64_t abort;       /* from the host: give up every wait */
    uint64_t out_of_step; /* to the host: an offer did not fit the message */
} hsp_peer_signals;

/* On the device. */
typedef struct hsp_peer_progress {
    unsigned finished; /* of the running exchange: blocks on a GPU, and messages on the CPU */
    int aborted;       /* a wait was given up, so nothing more may be sent */
} hsp_peer_progress;

typedef struct hsp_peer_node {
    int ranks;
    hsp_link *links;
    hsp_peer_progress *progress;
    hsp_peer_signals *signals;
} hsp_peer_node;

/* Items [first, first + count) of the outgoing or the incoming halo. */
typedef struct hsp_peer_message {
    int link;
    int64_t first;
    int64_t count;
    char *ghost_buffer; /* of the rank at the link's other end */
} hsp_peer_message;

typedef struct hsp_peer_messages {
    int count;
    int64_t longest;
    const hsp_peer_message *list;
} hsp_peer_messages;

typedef struct hsp_peer_halo {
    int64_t buffer_bytes;
    hsp_peer_messages sends;
    hsp_peer_messages receives;
} hsp_peer_halo;

/* total = the sum of `local` over the node's ranks. */
typedef struct hsp_peer_sum {
    hsp_peer_node node;
    int count;
    const double *local;
    double *total;
} hsp_peer_sum;

#endif
