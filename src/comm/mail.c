#include "comm/mail.h"

#include <inttypes.h>

typedef struct notice {
    int64_t sender;
    int64_t count;
} notice;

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
hsp_status hsp_mail_plan(const hsp_team *team, const int64_t *counts, hsp_arena *arena,
                         hsp_mail *mail) {
    int64_t *by_rank = HSP_ARRAY(arena, int64_t, team->size);
    HSP_TRY(hsp_agree(team, by_rank ? check_counts(team, counts) : HSP_ERROR_MEMORY));
    int receivers = 0;
    for (int rank = 0; rank < team->size; rank++) {
        by_rank[rank] = counts[rank] > 0;
        receivers += counts[rank] > 0;
    }
    int64_t senders = 0;
    HSP_TRY(HSP_AWAIT(team, MPI_Ireduce_scatter_block, by_rank, &senders, 1, MPI_INT64_T, MPI_SUM));

    take_peers(arena, receivers, &mail->send);
    take_peers(arena, (int)senders, &mail->receive);
    mail->requests = HSP_ARRAY(arena, MPI_Request, receivers + senders);
    notice *notices = HSP_ARRAY(arena, notice, senders + receivers);
    HSP_TRY(hsp_agree(team, arena->status));

    list_peers(counts, &mail->send);
    for (int peer = 0; peer < receivers; peer++) {
        const int rank = mail->send.ranks[peer];
        notice *mine = &notices[senders + peer];
        *mine = (notice){team->rank, counts[rank]};
        MPI_Isend(mine, 2, MPI_INT64_T, rank, HSP_TAG_PLAN, team->comm, &mail->requests[peer]);
        by_rank[rank] = 0;
    }
    for (int peer = 0; peer < senders; peer++) {
        MPI_Irecv(&notices[peer], 2, MPI_INT64_T, MPI_ANY_SOURCE, HSP_TAG_PLAN, team->comm,
                  &mail->requests[receivers + peer]);
    }
    HSP_TRY(hsp_team_wait(team, receivers + (int)senders, mail->requests));
    for (int peer = 0; peer < senders; peer++) {
        by_rank[notices[peer].sender] = notices[peer].count;
    }
    list_peers(by_rank, &mail->receive);
    hsp_arena_drop(arena, by_rank);
    hsp_arena_drop(arena, notices);
    return HSP_OK;
}

void hsp_mail_post(const hsp_team *team, const hsp_mail *mail, int tag, const void *outgoing,
                   void *incoming, size_t item_size) {
    if (team->patience->lost) {
        return;
    }
    MPI_Datatype item;
    MPI_Type_contiguous((int)item_size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Request *request = mail->requests;
    const hsp_peers *from = &mail->receive;
    for (int peer = 0; peer < from->count; peer++) {
        MPI_Irecv((char *)incoming + from->starts[peer] * item_size, hsp_peers_items(from, peer),
                  item, from->ranks[peer], tag, team->comm, request++);
    }
    const hsp_peers *to = &mail->send;
    for (int peer = 0; peer < to->count; peer++) {
        MPI_Isend((const char *)outgoing + to->starts[peer] * item_size, hsp_peers_items(to, peer),
                  item, to->ranks[peer], tag, team->comm, request++);
    }
    MPI_Type_free(&item);
}

hsp_status hsp_mail_deliver(const hsp_team *team, const hsp_mail *mail, const void *outgoing,
                            void *incoming, size_t item_size) {
    hsp_mail_post(team, mail, HSP_TAG_MAIL, outgoing, incoming, item_size);
    return hsp_team_wait(team, mail->send.count + mail->receive.count, mail->requests);
}
