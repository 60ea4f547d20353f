/* The halo: which of this rank's elements of x its neighbours need, and where theirs land. */
#ifndef HSP_COMM_HALO_H
#define HSP_COMM_HALO_H

#include "comm/phases.h"
#include "comm/transport.h"

typedef struct hsp_halo {
    hsp_transport *transport;
    hsp_phases *phases; /* the owner's, set before the first exchange */
    hsp_precision precision;
    hsp_arena arena;
    hsp_pool pool;
    hsp_exchange_plan plan;
    const int32_t *wanted;    /* on the device: the local index of each outgoing element */
    const void *not_a_number; /* there too: bits that are NaN in every precision */

    hsp_pool buffers;
    int capacity; /* the columns that they have room for */
    hsp_exchange exchange;
} hsp_halo;

/* Collective, and agreed. Each rank tells the owners of its ghosts, which ascend, that it wants
 * them. Makes the plan of the replies in `arena`, and lists in `scratch` the local index of each.
 */
hsp_status hsp_request_ghosts(const hsp_team *team, const int64_t *starts, const int64_t *ghosts,
                              int32_t ghost_count, hsp_arena *arena, hsp_exchange_plan *replies,
                              hsp_arena *scratch, int32_t **wanted);

/* Collective, and agreed. `ghosts` ascend, so each message lands where the kernel reads it.
 * `starts` is the distribution of x. Release the halo after a failure too. */
hsp_status hsp_halo_plan(hsp_halo *halo, hsp_transport *transport, hsp_precision precision,
                         const int64_t *starts, const int64_t *ghosts, int32_t ghost_count);
void hsp_halo_release(hsp_halo *halo);

/* Collective, and agreed. Makes room for k columns. The buffers move if they grow. */
hsp_status hsp_halo_reserve(hsp_halo *halo, int k);

/* Collective, in place of a product's exchange or before the buffers grow for it. A neighbour that
 * gave another k waits for a halo, and would never come to an agreement. This sends it an empty
 * one, from which both learn that they are out of step. A queued transport lets it come. */
hsp_status hsp_halo_check_step(hsp_halo *halo);

/* Collective. Between the two calls the caller queues its local work. After the second, work on
 * the main queue finds the ghosts, row-major, at the returned address, until the next exchange of
 * any halo begins. A rank with no usable x passes NULL, and sends NaN. */
void hsp_halo_begin(hsp_halo *halo, int k, const void *x, hsp_strides strides);
const void *hsp_halo_end(hsp_halo *halo);

/* For any exchange, a halo's or not. The first takes the buffers that the transport does not bring
 * itself. The pack needs only its source and k. */
void hsp_take_exchange_buffers(const hsp_transport *transport, hsp_pool *pool,
                               hsp_exchange *exchange);
void hsp_exchange_begin(hsp_transport *transport, hsp_exchange *exchange, hsp_gather pack,
                        hsp_phases *phases);
void hsp_exchange_end(hsp_transport *transport, hsp_exchange *exchange, hsp_phases *phases);

#endif
