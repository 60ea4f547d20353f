/* Delivering arrays by a plan. They pass through small buffers, so that MPI never holds the address
 * of a caller's array, and a rank needs little more memory for it. */
#include "base/arithmetic.h"
#include "comm/exchange_plan.h"

#include <string.h>

enum {
    ROUNDS = 32, /* of a message of middling length */
    LEAST_PIECE = 1 << 15,
    LARGEST_PIECE = 1 << 20
};

/* A message on its way through a staging buffer, a piece in each round. */
typedef struct hsp_parcel {
    bool incoming;
    int rank;
    char *data; /* what is left of it */
    size_t bytes;
    size_t piece;
    char *staged;
} parcel;

/* The two ends must agree on the pieces, so they depend on the length alone. */
static size_t piece_of(size_t bytes) {
    return HSP_MIN(HSP_MIN(HSP_MAX(bytes / ROUNDS + 1, LEAST_PIECE), LARGEST_PIECE), bytes);
}

static size_t staged_bytes(const hsp_team *team, const hsp_peers *peers, size_t item_size) {
    size_t bytes = 0;
    for (int peer = 0; peer < peers->count; peer++) {
        if (peers->ranks[peer] != team->rank) {
            bytes += piece_of(hsp_peers_items(peers, peer) * item_size);
        }
    }
    return bytes;
}

hsp_status hsp_staging_reserve(const hsp_team *team, const hsp_exchange_plan *plan,
                               size_t item_size, hsp_staging *staging) {
    const size_t bytes =
        staged_bytes(team, &plan->receive, item_size) + staged_bytes(team, &plan->send, item_size);
    *staging = (hsp_staging){.plan = plan, .item_size = item_size};
    staging->parcels = HSP_ARRAY(&staging->arena, parcel, plan->receive.count + plan->send.count);
    staging->buffer = hsp_arena_take(&staging->arena, 1, bytes);
    return staging->arena.status;
}

static parcel parcel_of(const hsp_peers *peers, int peer, const void *array, size_t item_size) {
    const size_t bytes = hsp_peers_items(peers, peer) * item_size;
    return (parcel){.rank = peers->ranks[peer],
                    .data = (char *)array + peers->starts[peer] * item_size,
                    .bytes = bytes,
                    .piece = piece_of(bytes)};
}

static hsp_status run_round(const hsp_team *team, parcel *parcels, int count,
                            MPI_Request *requests) {
    for (int i = 0; i < count; i++) {
        parcel *p = &parcels[i];
        p->piece = HSP_MIN(p->piece, p->bytes);
        if (p->incoming) {
            HSP_MPI(team, MPI_Irecv(p->staged, (int)p->piece, MPI_BYTE, p->rank, HSP_TAG_DELIVERY,
                                    team->comm, &requests[i]));
        } else {
            memcpy(p->staged, p->data, p->piece);
            HSP_MPI(team, MPI_Isend(p->staged, (int)p->piece, MPI_BYTE, p->rank, HSP_TAG_DELIVERY,
                                    team->comm, &requests[i]));
        }
    }
    HSP_TRY(hsp_team_wait_all(team, count, requests));
    for (parcel *p = parcels; p < parcels + count; p++) {
        if (p->incoming) {
            memcpy(p->data, p->staged, p->piece);
        }
        p->data += p->piece;
        p->bytes -= p->piece;
    }
    return HSP_OK;
}

/* Drops the parcels that are complete, and returns how many are left. */
static int keep_unfinished(parcel *parcels, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (parcels[i].bytes > 0) {
            parcels[kept++] = parcels[i];
        }
    }
    return kept;
}

hsp_status hsp_staging_deliver(const hsp_team *team, const hsp_staging *staging,
                               const void *outgoing, void *incoming) {
    const hsp_exchange_plan *plan = staging->plan;
    int count = plan->receive.count + plan->send.count;
    char *free_place = staging->buffer;
    char *own_place = NULL;
    for (int i = 0; i < count; i++) {
        parcel *p = &staging->parcels[i];
        *p = i < plan->receive.count
                 ? parcel_of(&plan->receive, i, incoming, staging->item_size)
                 : parcel_of(&plan->send, i - plan->receive.count, outgoing, staging->item_size);
        p->incoming = i < plan->receive.count;
        if (p->rank != team->rank) {
            p->staged = free_place;
            free_place += p->piece;
            continue;
        }
        if (p->incoming) {
            own_place = p->data;
        } else if (own_place != NULL) {
            memcpy(own_place, p->data, p->bytes);
        }
        p->bytes = 0;
    }
    while ((count = keep_unfinished(staging->parcels, count)) > 0) {
        HSP_TRY(run_round(team, staging->parcels, count, plan->requests));
    }
    return HSP_OK;
}

hsp_status hsp_deliver(const hsp_team *team, const hsp_exchange_plan *plan, const void *outgoing,
                       void *incoming, size_t item_size) {
    hsp_staging staging;
    hsp_status status = hsp_agree(team, hsp_staging_reserve(team, plan, item_size, &staging));
    if (status == HSP_OK) {
        status = hsp_staging_deliver(team, &staging, outgoing, incoming);
    }
    hsp_team_release(team, &staging.arena);
    return status;
}
