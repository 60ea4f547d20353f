/* Waiting for other ranks, and giving up on them.
 *
 * A team is lost when a wait passes the time limit, an MPI call fails, or a rank can no longer take
 * part. The rank that finds out raises an alarm, which every other hears in its next wait. From
 * then on each collective ends at once with the same failure, so a rank may return from anywhere.
 *
 * MPI cannot cancel the transfers that were under way. So the library gives it only buffers of its
 * own, and abandons those of a lost team: they stay allocated for good. */
#ifndef HSP_COMM_HEALTH_H
#define HSP_COMM_HEALTH_H

#include "base/arena.h"

#include <stdbool.h>

/* What a rank tells all others without their asking. */
typedef struct hsp_notice {
    int busy; /* 1 as it begins long work of its own, -1 as it ends that, and 0 for an alarm */
    hsp_status status;
    bool timed_out;
    char message[HSP_MESSAGE_SIZE];
} hsp_notice;

typedef struct hsp_health {
    hsp_arena arena; /* holds the health itself, and all that is abandoned */
    double timeout;  /* 0 has no limit */
    hsp_notice loss; /* its status is HSP_OK until the team is lost */
    int busy_ranks;
    double last_busy;                    /* when one was last known to be */
    char unshared[HSP_MESSAGE_SIZE / 2]; /* a failure that the others have yet to hear of */

    /* A digest of the k of every product so far, which is equal on all ranks of a correct
     * program, and its value at the last agreement. */
    uint64_t history;
    uint64_t agreed_history;

    /* Unless NULL, called again and again during a wait. */
    void (*idle)(void *argument);
    void *idle_argument;

    MPI_Request listening;
    hsp_notice heard;
    int told;
    char *staging; /* twice HSP_STAGING_BYTES, through which collectives pass */
    struct hsp_health *lost_before;
} hsp_health;

typedef struct hsp_team {
    MPI_Comm comm;
    int rank;
    int size;
    hsp_health *health;
    struct hsp_transport *transport; /* between the ranks' devices; NULL outside a context */
} hsp_team;

enum {
    HSP_STAGING_BYTES = 1 << 15
};

/* Tags on the team's communicator. */
enum {
    HSP_TAG_PLAN = 1,
    HSP_TAG_DELIVERY,
    HSP_TAG_HALO,
    HSP_TAG_FILE,
    HSP_TAG_NOTICE
};

/* Collective over comm, which is duplicated, and agreed. On failure there is nothing to close. */
hsp_status hsp_team_open(hsp_team *team, MPI_Comm comm);
void hsp_team_close(hsp_team *team);

static inline bool hsp_team_is_lost(const hsp_team *team) {
    return team->health->loss.status != HSP_OK;
}

/* Fails if the team is lost. During a wait, that may be by a new alarm or by the time limit. */
hsp_status hsp_team_check(const hsp_team *team, double seconds_waited);

/* Gives a failure this thread's message. Bad input reads the same on any number of ranks, but a bad
 * machine has to be found, so that message names this rank. */
void hsp_team_place_failure(const hsp_team *team, hsp_notice *failure);

/* Loses the team for this thread's failure, unless it is lost already, and returns the loss. */
hsp_status hsp_team_lose(const hsp_team *team, hsp_status status);

/* The same for a message or an agreement that shows the ranks to have made different calls. */
hsp_status hsp_team_lose_step(const hsp_team *team);

/* Loses the team unless an MPI call returned success. */
hsp_status hsp_team_check_call(const hsp_team *team, int code);

/* Makes an MPI call, unless the team is lost. */
#define HSP_MPI(team, call)                                                                        \
    (hsp_team_is_lost(team) ? hsp_team_check(team, 0) : hsp_team_check_call(team, call))

/* Completes a request, within the time limit. `status` may be MPI_STATUS_IGNORE. */
hsp_status hsp_team_wait(const hsp_team *team, MPI_Request *request, MPI_Status *status);
hsp_status hsp_team_wait_all(const hsp_team *team, int count, MPI_Request *requests);

/* Around work that this rank is known to do alone while the others wait inside the same collective
 * call. Their time limit does not run in between. */
void hsp_team_begin_long_work(const hsp_team *team);
hsp_status hsp_team_end_long_work(const hsp_team *team, hsp_status outcome); /* returns that */

#define HSP_LONG_WORK(team, call)                                                                  \
    (hsp_team_begin_long_work(team), hsp_team_end_long_work(team, call))

/* Frees an arena whose arrays MPI was given, or abandons it if the team is lost. */
void hsp_team_release(const hsp_team *team, hsp_arena *arena);

#endif
