#include "comm/health.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* A wait that is shorter than this only spins. */
#define PROMPT_SECONDS 1e-3

/* Lost teams stay in reach, so that leak checkers know their memory to be kept on purpose. */
static _Atomic(hsp_health *) last_lost;

static hsp_status blame_mpi(int code) {
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return hsp_fail(HSP_ERROR_SYSTEM, "MPI failed: %s", text);
}

static void listen_for_notice(const hsp_team *team) {
    hsp_health *health = team->health;
    HSP_MPI(team, MPI_Irecv(&health->heard, sizeof health->heard, MPI_BYTE, MPI_ANY_SOURCE,
                            HSP_TAG_NOTICE, team->comm, &health->listening));
}

/* A rank that has no memory for its health cannot wait in the usual way, so this call blocks. */
static hsp_status agree_on_memory(const hsp_team *team, bool enough) {
    int first = enough ? team->size : team->rank;
    const int code = MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, team->comm);
    if (code != MPI_SUCCESS) {
        return blame_mpi(code);
    }
    return first < team->size || !enough
               ? hsp_fail(HSP_ERROR_MEMORY, "rank %d: out of host memory", first)
               : HSP_OK;
}

hsp_status hsp_team_open(hsp_team *team, MPI_Comm comm) {
    const int code = MPI_Comm_dup(comm, &team->comm);
    if (code != MPI_SUCCESS) {
        return blame_mpi(code);
    }
    MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(team->comm, &team->rank);
    MPI_Comm_size(team->comm, &team->size);
    hsp_arena arena = {0};
    team->health = HSP_ARRAY(&arena, hsp_health, 1);
    char *staging = HSP_ARRAY(&arena, char, team->size > 1 ? 2 * HSP_STAGING_BYTES : 0);
    const hsp_status status = agree_on_memory(team, team->health != NULL && staging != NULL);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        MPI_Comm_free(&team->comm);
        return status;
    }
    *team->health = (hsp_health){.arena = arena, .listening = MPI_REQUEST_NULL, .staging = staging};
    if (team->size > 1) {
        listen_for_notice(team);
    }
    return HSP_OK;
}

void hsp_team_close(hsp_team *team) {
    hsp_health *health = team->health;
    if (hsp_team_is_lost(team)) {
        health->lost_before = atomic_exchange(&last_lost, health);
        return;
    }
    if (health->listening != MPI_REQUEST_NULL) {
        MPI_Cancel(&health->listening);
        MPI_Wait(&health->listening, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&team->comm);
    hsp_arena_release(&health->arena);
}

static hsp_status loss_of(const hsp_health *health) {
    if (health->loss.status == HSP_OK) {
        return HSP_OK;
    }
    return hsp_fail(health->loss.status, "%s%s%s", health->loss.message,
                    *health->unshared ? ". This rank had already failed: " : "", health->unshared);
}

/* Nothing waits for an alarm to arrive: some of those that it is sent to may be gone. */
static void raise_alarm(const hsp_team *team) {
    const hsp_notice *loss = &team->health->loss;
    for (int rank = 0; rank < team->size; rank++) {
        MPI_Request request;
        if (rank != team->rank && MPI_Isend(loss, sizeof *loss, MPI_BYTE, rank, HSP_TAG_NOTICE,
                                            team->comm, &request) == MPI_SUCCESS) {
            MPI_Request_free(&request);
        }
    }
}

void hsp_team_place_failure(const hsp_team *team, hsp_notice *failure) {
    const bool placed = strncmp(hsp_last_error(), "rank ", 5) == 0;
    char place[32] = "";
    if (failure->status >= HSP_ERROR_MEMORY && team->size > 1 && !placed) {
        snprintf(place, sizeof place, "rank %d: ", team->rank);
    }
    snprintf(failure->message, sizeof failure->message, "%s%s", place, hsp_last_error());
}

hsp_status hsp_team_lose(const hsp_team *team, hsp_status status) {
    hsp_notice *loss = &team->health->loss;
    if (loss->status == HSP_OK) {
        loss->status = status;
        hsp_team_place_failure(team, loss);
        raise_alarm(team);
    }
    return loss_of(team->health);
}

hsp_status hsp_team_lose_step(const hsp_team *team) {
    return hsp_team_lose(team, hsp_fail(HSP_ERROR_INPUT,
                                        "the ranks are out of step: they gave a product different "
                                        "k, or made different calls"));
}

hsp_status hsp_team_check_call(const hsp_team *team, int code) {
    if (code == MPI_SUCCESS) {
        return HSP_OK;
    }
    int kind = MPI_ERR_UNKNOWN;
    MPI_Error_class(code, &kind);
    return kind == MPI_ERR_TRUNCATE ? hsp_team_lose_step(team)
                                    : hsp_team_lose(team, blame_mpi(code));
}

static void hear_notices(const hsp_team *team) {
    hsp_health *health = team->health;
    int arrived = health->listening != MPI_REQUEST_NULL;
    while (arrived &&
           HSP_MPI(team, MPI_Test(&health->listening, &arrived, MPI_STATUS_IGNORE)) == HSP_OK) {
        if (arrived && health->heard.busy == 0) {
            health->loss = health->heard;
        } else if (arrived) {
            health->busy_ranks += health->heard.busy;
            health->last_busy = MPI_Wtime();
            listen_for_notice(team);
        }
    }
}

hsp_status hsp_team_check(const hsp_team *team, double seconds_waited) {
    hsp_health *health = team->health;
    if (seconds_waited > PROMPT_SECONDS) {
        hear_notices(team);
    }
    if (!hsp_team_is_lost(team) && health->timeout > 0 && seconds_waited > health->timeout &&
        health->busy_ranks == 0 &&
        (health->last_busy == 0 || MPI_Wtime() - health->last_busy > health->timeout)) {
        health->loss.timed_out = true;
        hsp_team_lose(team, hsp_fail(HSP_ERROR_SYSTEM,
                                     "rank %d waited %g s for another rank, which has stalled or "
                                     "died; if it is only slow, raise the timeout option",
                                     team->rank, health->timeout));
    }
    return loss_of(health);
}

hsp_status hsp_team_wait(const hsp_team *team, MPI_Request *request, MPI_Status *status) {
    const hsp_health *health = team->health;
    const double start = MPI_Wtime();
    for (int done = 0; !done;) {
        const double waited = MPI_Wtime() - start;
        HSP_TRY(HSP_MPI(team, MPI_Test(request, &done, status)));
        if (!done && health->idle != NULL && waited > PROMPT_SECONDS) {
            health->idle(health->idle_argument);
        }
        HSP_TRY(done ? HSP_OK : hsp_team_check(team, waited));
    }
    return HSP_OK;
}

hsp_status hsp_team_wait_all(const hsp_team *team, int count, MPI_Request *requests) {
    for (int i = 0; i < count; i++) {
        HSP_TRY(hsp_team_wait(team, &requests[i], MPI_STATUS_IGNORE));
    }
    return hsp_team_check(team, 0);
}

/* Synchronous, because MPI may not move a message while its sender works. */
static void tell_all(const hsp_team *team, int busy) {
    if (!hsp_team_is_lost(team)) {
        team->health->told = busy;
    }
    for (int rank = 0; rank < team->size && !hsp_team_is_lost(team); rank++) {
        MPI_Request request;
        if (rank != team->rank &&
            HSP_MPI(team, MPI_Issend(&team->health->told, sizeof(int), MPI_BYTE, rank,
                                     HSP_TAG_NOTICE, team->comm, &request)) == HSP_OK) {
            hsp_team_wait(team, &request, MPI_STATUS_IGNORE);
        }
    }
}

void hsp_team_begin_long_work(const hsp_team *team) {
    tell_all(team, 1);
}

hsp_status hsp_team_end_long_work(const hsp_team *team, hsp_status outcome) {
    tell_all(team, -1);
    return outcome;
}

void hsp_team_release(const hsp_team *team, hsp_arena *arena) {
    if (hsp_team_is_lost(team)) {
        hsp_arena_merge(arena, &team->health->arena);
    }
    hsp_arena_release(arena);
}
