/* The ranks of a context, and how they come to one verdict.
 *
 * A set-up call does local work, agrees, and only then communicates. After HSP_TRY(hsp_agree(...))
 * either every rank has returned or none has, so none waits for one that left.
 *
 * No wait lasts for ever. When one passes the time limit the team is lost: every collective from
 * then on ends at once, so a rank may return from anywhere. The requests that were given up still
 * point at memory that is then freed, so the program's next MPI call must be MPI_Abort. */
#ifndef HSP_COMM_TEAM_H
#define HSP_COMM_TEAM_H

#include "base/options.h"

typedef struct hsp_patience {
    double seconds; /* 0 has no limit */
    bool lost;
    MPI_Request request;
    char unshared[HSP_MESSAGE_SIZE / 2]; /* a failure that the others never came to hear of */
} hsp_patience;

typedef struct hsp_team {
    MPI_Comm comm;
    int rank;
    int size;
    hsp_patience *patience;
} hsp_team;

/* Tags on the team's communicator. */
enum {
    HSP_TAG_PLAN = 1,
    HSP_TAG_MAIL,
    HSP_TAG_HALO,
    HSP_TAG_FILE
};

/* Fails if the team is lost, which it is from now on if a wait has lasted too long. */
hsp_status hsp_team_check(const hsp_team *team, double seconds_waited);

/* Completes requests, within the time limit. */
hsp_status hsp_team_wait(const hsp_team *team, int count, MPI_Request *requests);

/* Runs a non-blocking MPI call to its end, as HSP_AWAIT(team, MPI_Ibcast, &n, 1, MPI_INT, 0). */
#define HSP_AWAIT(team, call, ...)                                                                 \
    ((team)->patience->lost ? 0 : call(__VA_ARGS__, (team)->comm, &(team)->patience->request),     \
     hsp_team_wait(team, 1, &(team)->patience->request))

hsp_status hsp_first_failure(const hsp_team *team, hsp_status status);

/* Collective. Gives every rank the status and message of the lowest rank that failed. */
static inline hsp_status hsp_agree(const hsp_team *team, hsp_status status) {
    const hsp_status first = hsp_first_failure(team, status);
    return first != HSP_OK ? first : status; /* shows analysers that a failure stays one */
}

/* Collective. Parses text on top of options, and fails if the ranks' results differ. */
hsp_status hsp_agree_options(const hsp_team *team, hsp_options *options, hsp_scope scope,
                             const char *text);

/* Collective reductions of one number. In a lost team a rank gets its own back, so a call that
 * ends with one, or acts on one without agreeing, needs hsp_team_check. */
bool hsp_team_all(const hsp_team *team, bool condition);
bool hsp_team_same(const hsp_team *team, int64_t value);
int64_t hsp_team_sum(const hsp_team *team, int64_t value);
int64_t hsp_team_sum_before(const hsp_team *team, int64_t value); /* over the lower ranks */
int64_t hsp_team_max(const hsp_team *team, int64_t value);
double hsp_team_sum_real(const hsp_team *team, double value);
double hsp_team_max_real(const hsp_team *team, double value);

#endif
