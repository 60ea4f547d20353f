/* How the ranks of a node exchange halos and sums through each other's memory, for every device.
 *
 * A flag is a count that one rank raises and one other reads. Raising it releases all that the
 * first has done, and reading it acquires that, in the scope of the whole system. All other memory
 * is read and written plainly. Flags never fall, so none is reset, and a late look is only a delay.
 *
 * An exchange, on each rank:
 *   1. Offer each sender its place in the ghost buffer. All readers of the last ghosts have ended,
 *      so nothing is overwritten before it is read, and all halos can share the buffer.
 *   2. Wait for each receiver's offer, and store its part of the halo there.
 *   3. Deliver: raise the flag that says so. Only then can the receiver make its next offer.
 *   4. Wait for each sender's delivery.
 *
 * A sum:
 *   1. Store this rank's terms in every rank's mailbox, and post them.
 *   2. Wait for every rank's terms, and add them in the order of the ranks: all get the same bits.
 * Sums take turns in two slots. A rank posts sum n + 2 only after all have posted n + 1, and they
 * did that after reading n.
 *
 * Step 1 of either waits for nothing. So an operation ends once the ranks in it have come to it.
 * tests/cluster/test_protocol.c runs these functions in every order. */
#ifndef HSP_PEER_PROTOCOL_H
#define HSP_PEER_PROTOCOL_H

#include "kernels/layout/task.h"

/* The CUDA kernels define these for themselves. */
#ifndef HSP_PEER_FUNCTION
#define HSP_PEER_FUNCTION static inline

static inline void release_flag(uint64_t *flag, uint64_t count) {
    __atomic_store_n(flag, count, __ATOMIC_RELEASE);
}

static inline uint64_t acquire_flag(uint64_t *flag) {
    return __atomic_load_n(flag, __ATOMIC_ACQUIRE);
}
#endif

HSP_PEER_FUNCTION void hsp_make_offer(const hsp_peer_exchange *exchange,
                                      const hsp_peer_message *receive) {
    hsp_link *link = &exchange->node.links[receive->link];
    const hsp_offer offer = {exchange->halo.buffer_bytes, receive->first * exchange->item_size,
                             receive->count * exchange->item_size};
    link->outbox->offer = offer;
    release_flag(&link->outbox->offers, ++link->offers);
}

/* Where to store a message, or NULL until its offer has come. One that does not fit is never
 * taken: the host hears of it, and aborts. */
HSP_PEER_FUNCTION char *hsp_take_offer(const hsp_peer_exchange *exchange,
                                       const hsp_peer_message *send) {
    const hsp_link *link = &exchange->node.links[send->link];
    if (acquire_flag(&link->inbox->offers) <= link->deliveries) {
        return NULL;
    }
    const hsp_offer offer = link->inbox->offer;
    if (offer.buffer_bytes != exchange->halo.buffer_bytes ||
        offer.bytes != send->count * exchange->item_size) {
        release_flag(&exchange->node.signals->out_of_step, 1);
        return NULL;
    }
    return send->ghost_buffer + offer.offset;
}

/* The part of the pack that stores one message. */
HSP_PEER_FUNCTION hsp_gather hsp_pack_of(const hsp_peer_exchange *exchange,
                                         const hsp_peer_message *send, char *place) {
    hsp_gather pack = exchange->pack;
    pack.count = send->count;
    if (pack.rows != NULL) {
        pack.rows += send->first;
    } else if (pack.from_strides.by_row != 0) { /* the items are packed already */
        pack.from = (const char *)pack.from + send->first * exchange->item_size;
    }
    pack.to = place;
    return pack;
}

HSP_PEER_FUNCTION void hsp_deliver_ghosts(hsp_link *link) {
    release_flag(&link->outbox->deliveries, ++link->deliveries);
}

HSP_PEER_FUNCTION bool hsp_ghosts_have_come(const hsp_link *link) {
    return acquire_flag(&link->inbox->deliveries) >= link->offers;
}

/* Term i of sum n, counting from 0. The two slots are interleaved. */
HSP_PEER_FUNCTION double *hsp_term(hsp_mailbox *mailbox, uint64_t n, int64_t i) {
    return (double *)(mailbox + 1) + 2 * i + n % 2;
}

HSP_PEER_FUNCTION void hsp_store_term(const hsp_link *link, int i, double value) {
    *hsp_term(link->outbox, link->sums, i) = value;
}

HSP_PEER_FUNCTION void hsp_post_terms(hsp_link *link) {
    release_flag(&link->outbox->sums, ++link->sums);
}

HSP_PEER_FUNCTION bool hsp_terms_have_come(const hsp_link *link) {
    return acquire_flag(&link->inbox->sums) >= link->sums;
}

HSP_PEER_FUNCTION double hsp_add_terms(const hsp_peer_node *node, int i) {
    double total = 0;
    for (int rank = 0; rank < node->ranks; rank++) {
        const hsp_link *link = &node->links[rank];
        total += *hsp_term(link->inbox, link->sums - 1, i);
    }
    return total;
}

#endif
