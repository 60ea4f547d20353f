/* Sparse all-to-all on the host: plan once who sends how much to whom, then deliver any arrays
 * of that shape, in either direction. */
#ifndef HSP_COMM_EXCHANGE_PLAN_H
#define HSP_COMM_EXCHANGE_PLAN_H

#include "base/arena.h"
#include "comm/team.h"

/* Items [starts[i], starts[i + 1]) of an array belong to ranks[i]. Ranks ascend, may include
 * this one, and have at least one item each. In a halo's plan, MPI_PROC_NULL may stand for a rank
 * whose items travel another way. */
typedef struct hsp_peers {
    int count;
    int *ranks;
    int64_t *starts;
} hsp_peers;

typedef struct hsp_exchange_plan {
    hsp_peers send;
    hsp_peers receive;
    MPI_Request *requests; /* one per peer of either side */
} hsp_exchange_plan;

static inline int64_t hsp_peers_total(const hsp_peers *peers) {
    return peers->starts[peers->count];
}

static inline int hsp_peers_items(const hsp_peers *peers, int peer) {
    return (int)(peers->starts[peer + 1] - peers->starts[peer]);
}

static inline int64_t hsp_items_below_rank(const hsp_peers *peers, int rank) {
    int peer = 0;
    while (peer < peers->count && peers->ranks[peer] < rank) {
        peer++;
    }
    return peers->starts[peer];
}

/* The plan for the replies. */
static inline hsp_exchange_plan hsp_plan_of_replies(const hsp_exchange_plan *plan) {
    return (hsp_exchange_plan){plan->receive, plan->send, plan->requests};
}

/* Collective, and agreed. This rank will send counts[r] items to each rank r. */
hsp_status hsp_plan_exchange(const hsp_team *team, const int64_t *counts, hsp_arena *arena,
                             hsp_exchange_plan *plan);

/* Collective. Copies through buffers of its own, so the arrays may be anyone's. */
hsp_status hsp_deliver(const hsp_team *team, const hsp_exchange_plan *plan, const void *outgoing,
                       void *incoming, size_t item_size);

/* The same in two steps, for callers that must not run out of memory half way: those buffers are
 * reserved, locally, for any number of deliveries. Give the arena to hsp_team_release. */
typedef struct hsp_staging {
    hsp_arena arena;
    const hsp_exchange_plan *plan;
    size_t item_size;
    struct hsp_parcel *parcels;
    char *buffer;
} hsp_staging;

hsp_status hsp_staging_reserve(const hsp_team *team, const hsp_exchange_plan *plan,
                               size_t item_size, hsp_staging *staging);
hsp_status hsp_staging_deliver(const hsp_team *team, const hsp_staging *staging,
                               const void *outgoing, void *incoming);

/* For halos, with no copies: the buffers must be abandoned if the team is lost. Posts the receives
 * and sends, and then waits for them or only asks. A message of another length loses the team. */
void hsp_post_messages(const hsp_team *team, const hsp_exchange_plan *plan, const void *outgoing,
                       void *incoming, size_t item_size);
hsp_status hsp_wait_for_messages(const hsp_team *team, const hsp_exchange_plan *plan,
                                 size_t item_size);
hsp_status hsp_test_messages(const hsp_team *team, const hsp_exchange_plan *plan, size_t item_size,
                             bool *done);

#endif
