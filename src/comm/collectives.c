/* Collectives on host arrays. They pass through the team's staging buffer, a piece at a time, so
 * that MPI never holds the address of a caller's array. */
#include "base/arithmetic.h"
#include "comm/team.h"

#include <string.h>

typedef struct operation {
    enum {
        REDUCE,
        SCAN,
        BROADCAST,
        SEND,
        RECEIVE
    } kind;
    MPI_Datatype type;
    MPI_Op op;
    int peer; /* the root, or the other rank */
} operation;

static int post(const hsp_team *team, operation what, const char *in, char *out, int count,
                MPI_Request *request) {
    switch (what.kind) {
    case REDUCE:
        return MPI_Iallreduce(in, out, count, what.type, what.op, team->comm, request);
    case SCAN:
        return MPI_Iscan(in, out, count, what.type, what.op, team->comm, request);
    case BROADCAST:
        return MPI_Ibcast(out, count, what.type, what.peer, team->comm, request);
    case SEND: /* synchronous, so that pieces wait with the sender and not in the other's memory */
        return MPI_Issend(out, count, what.type, what.peer, HSP_TAG_FILE, team->comm, request);
    default:
        return MPI_Irecv(out, count, what.type, what.peer, HSP_TAG_FILE, team->comm, request);
    }
}

static hsp_status run(const hsp_team *team, operation what, char *values, int64_t count) {
    HSP_TRY(hsp_team_check(team, 0));
    if (team->size == 1) {
        return HSP_OK;
    }
    MPI_Aint lowest;
    MPI_Aint size;
    MPI_Type_get_extent(what.type, &lowest, &size);
    char *in = team->health->staging;
    char *out = in + HSP_STAGING_BYTES;
    const int64_t most = HSP_STAGING_BYTES / size;
    for (int64_t first = 0; first < count; first += most) {
        const int piece = (int)HSP_MIN(most, count - first);
        MPI_Request request;
        memcpy(what.kind == REDUCE || what.kind == SCAN ? in : out, values + first * size,
               piece * size);
        HSP_TRY(HSP_MPI(team, post(team, what, in, out, piece, &request)));
        HSP_TRY(hsp_team_wait(team, &request, MPI_STATUS_IGNORE));
        memcpy(values + first * size, out, piece * size);
    }
    return HSP_OK;
}

hsp_status hsp_team_reduce(const hsp_team *team, void *values, int64_t count, MPI_Datatype type,
                           MPI_Op op) {
    return run(team, (operation){REDUCE, type, op, 0}, values, count);
}

hsp_status hsp_team_scan(const hsp_team *team, int64_t *values, int64_t count) {
    return run(team, (operation){SCAN, MPI_INT64_T, MPI_SUM, 0}, (char *)values, count);
}

hsp_status hsp_team_broadcast(const hsp_team *team, void *data, size_t bytes, int root) {
    return run(team, (operation){BROADCAST, MPI_BYTE, MPI_OP_NULL, root}, data, (int64_t)bytes);
}

hsp_status hsp_team_gather(const hsp_team *team, const void *mine, size_t bytes, void *all) {
    memset(all, 0, bytes * team->size);
    memcpy((char *)all + bytes * team->rank, mine, bytes);
    return hsp_team_reduce(team, all, (int64_t)bytes * team->size, MPI_BYTE, MPI_BOR);
}

hsp_status hsp_team_pass(const hsp_team *team, void *data, size_t bytes, int sender, int receiver) {
    const bool sends = team->rank == sender;
    const operation what = {sends ? SEND : RECEIVE, MPI_BYTE, MPI_OP_NULL,
                            sends ? receiver : sender};
    return run(team, what, data, (int64_t)bytes);
}

bool hsp_team_all(const hsp_team *team, bool condition) {
    return hsp_team_max(team, !condition) == 0;
}

bool hsp_team_same(const hsp_team *team, int64_t value) {
    int64_t both[] = {value, ~value};
    hsp_team_reduce(team, both, 2, MPI_INT64_T, MPI_MAX);
    return both[0] == ~both[1];
}

int64_t hsp_team_sum(const hsp_team *team, int64_t value) {
    hsp_team_reduce(team, &value, 1, MPI_INT64_T, MPI_SUM);
    return value;
}

int64_t hsp_team_sum_before(const hsp_team *team, int64_t value) {
    int64_t sum = value;
    hsp_team_scan(team, &sum, 1);
    return sum - value;
}

int64_t hsp_team_max(const hsp_team *team, int64_t value) {
    hsp_team_reduce(team, &value, 1, MPI_INT64_T, MPI_MAX);
    return value;
}

static void flip_top_bits(uint64_t *items, int count) {
    for (int i = 0; i < count; i++) {
        items[i] ^= UINT64_C(1) << 63;
    }
}

/* MPICH 4.0 compares unsigned integers as signed. With the top bit flipped, that is their order. */
void hsp_team_max_unsigned(const hsp_team *team, void *items, int count) {
    flip_top_bits(items, count);
    hsp_team_reduce(team, items, count, MPI_INT64_T, MPI_MAX);
    flip_top_bits(items, count);
}

double hsp_team_sum_real(const hsp_team *team, double value) {
    hsp_team_reduce(team, &value, 1, MPI_DOUBLE, MPI_SUM);
    return value;
}

double hsp_team_max_real(const hsp_team *team, double value) {
    hsp_team_reduce(team, &value, 1, MPI_DOUBLE, MPI_MAX);
    return value;
}
