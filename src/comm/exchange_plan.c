#include "comm/exchange_plan.h"

#include <inttypes.h>
#include <string.h>

typedef struct length {
    int64_t sender;
    int64_t count;
} length;

static hsp_status check_counts(const hsp_team *team, const int64_t *counts) {
    for (int rank = 0; rank < team->size; rank++) {
        if (counts[rank] > INT32_MAX) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "%" PRId64 " items for rank %d exceed one message; use more ranks",
                            counts[rank], rank);
        }
    }
    return HSP_OK;
}

static void take_peers(hsp_arena *arena, int count, hsp_peers *peers) {
    peers->count = count;
    peers->ranks = HSP_ARRAY(arena, int, count);
    peers->starts = HSP_ZEROS(arena, int64_t, count + 1);
}

static void list_peers(const int64_t *counts, hsp_peers *peers) {
    for (int rank = 0, peer = 0; peer < peers->count; rank++) {
        if (counts[rank] > 0) {
            peers->ranks[peer] = rank;
            peers->starts[peer + 1] = peers->starts[peer] + counts[rank];
            peer++;
        }
    }
}

/* Each rank learns how many will write to it, and then hears from just those. */
static hsp_status find_peers(const hsp_team *team, const int64_t *counts, hsp_arena *arena,
                             hsp_arena *scratch, hsp_exchange_plan *plan) {
    int64_t *by_rank = HSP_ARRAY(scratch, int64_t, team->size);
    HSP_TRY(hsp_agree(team, by_rank ? check_counts(team, counts) : HSP_ERROR_MEMORY));
    int receivers = 0;
    for (int rank = 0; rank < team->size; rank++) {
        by_rank[rank] = counts[rank] > 0;
        receivers += counts[rank] > 0;
    }
    HSP_TRY(hsp_team_reduce(team, by_rank, team->size, MPI_INT64_T, MPI_SUM));
    const int senders = (int)by_rank[team->rank];

    take_peers(arena, receivers, &plan->send);
    take_peers(arena, senders, &plan->receive);
    plan->requests = HSP_ARRAY(arena, MPI_Request, receivers + senders);
    length *lengths = HSP_ARRAY(scratch, length, senders + receivers);
    HSP_TRY(hsp_agree(team, arena->status ? arena->status : scratch->status));

    list_peers(counts, &plan->send);
    for (int peer = 0; peer < receivers; peer++) {
        const int rank = plan->send.ranks[peer];
        length *mine = &lengths[senders + peer];
        *mine = (length){team->rank, counts[rank]};
        HSP_MPI(team, MPI_Isend(mine, 2, MPI_INT64_T, rank, HSP_TAG_PLAN, team->comm,
                                &plan->requests[peer]));
    }
    for (int peer = 0; peer < senders; peer++) {
        HSP_MPI(team, MPI_Irecv(&lengths[peer], 2, MPI_INT64_T, MPI_ANY_SOURCE, HSP_TAG_PLAN,
                                team->comm, &plan->requests[receivers + peer]));
    }
    HSP_TRY(hsp_team_wait_all(team, receivers + senders, plan->requests));
    memset(by_rank, 0, team->size * sizeof *by_rank);
    for (int peer = 0; peer < senders; peer++) {
        by_rank[lengths[peer].sender] = lengths[peer].count;
    }
    list_peers(by_rank, &plan->receive);
    return HSP_OK;
}

hsp_status hsp_plan_exchange(const hsp_team *team, const int64_t *counts, hsp_arena *arena,
                             hsp_exchange_plan *plan) {
    hsp_arena scratch = {0};
    const hsp_status status = find_peers(team, counts, arena, &scratch, plan);
    hsp_team_release(team, &scratch);
    return status;
}

void hsp_post_messages(const hsp_team *team, const hsp_exchange_plan *plan, const void *outgoing,
                       void *incoming, size_t item_size) {
    MPI_Datatype item;
    MPI_Type_contiguous((int)item_size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Request *request = plan->requests;
    const hsp_peers *from = &plan->receive;
    for (int peer = 0; peer < from->count; peer++) {
        HSP_MPI(team, MPI_Irecv((char *)incoming + from->starts[peer] * item_size,
                                hsp_peers_items(from, peer), item, from->ranks[peer], HSP_TAG_HALO,
                                team->comm, request++));
    }
    const hsp_peers *to = &plan->send;
    for (int peer = 0; peer < to->count; peer++) {
        HSP_MPI(team, MPI_Isend((const char *)outgoing + to->starts[peer] * item_size,
                                hsp_peers_items(to, peer), item, to->ranks[peer], HSP_TAG_HALO,
                                team->comm, request++));
    }
    MPI_Type_free(&item);
}

/* MPI reports a message that is too long, but not one that is too short. */
static hsp_status check_length(const hsp_team *team, const hsp_exchange_plan *plan, int request,
                               size_t item_size, const MPI_Status *status) {
    MPI_Count bytes = 0;
    if (request >= plan->receive.count || plan->receive.ranks[request] == MPI_PROC_NULL) {
        return HSP_OK;
    }
    MPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return (size_t)bytes == hsp_peers_items(&plan->receive, request) * item_size
               ? HSP_OK
               : hsp_team_lose_step(team);
}

hsp_status hsp_wait_for_messages(const hsp_team *team, const hsp_exchange_plan *plan,
                                 size_t item_size) {
    for (int i = 0; i < plan->receive.count + plan->send.count; i++) {
        MPI_Status status;
        HSP_TRY(hsp_team_wait(team, &plan->requests[i], &status));
        HSP_TRY(check_length(team, plan, i, item_size, &status));
    }
    return HSP_OK;
}

hsp_status hsp_test_messages(const hsp_team *team, const hsp_exchange_plan *plan, size_t item_size,
                             bool *done) {
    int complete = 1;
    for (int i = 0; complete && i < plan->receive.count + plan->send.count; i++) {
        HSP_TRY(
            HSP_MPI(team, MPI_Request_get_status(plan->requests[i], &complete, MPI_STATUS_IGNORE)));
    }
    *done = complete;
    return complete ? hsp_wait_for_messages(team, plan, item_size) : HSP_OK;
}
