/* The ranks of a context, and how they come to one verdict.
 *
 * A set-up call does local work, agrees, and only then communicates. After HSP_TRY(hsp_agree(...))
 * either every rank has returned or none has, so none waits for one that left. */
#ifndef HSP_COMM_TEAM_H
#define HSP_COMM_TEAM_H

#include "base/options.h"

typedef struct hsp_team {
    MPI_Comm comm;
    int rank;
    int size;
} hsp_team;

/* Tags on the team's communicator. */
enum {
    HSP_TAG_PLAN = 1,
    HSP_TAG_MAIL,
    HSP_TAG_HALO,
    HSP_TAG_FILE
};

hsp_status hsp_first_failure(const hsp_team *team, hsp_status status);

/* Collective. Gives every rank the status and message of the lowest rank that failed. */
static inline hsp_status hsp_agree(const hsp_team *team, hsp_status status) {
    const hsp_status first = hsp_first_failure(team, status);
    return first != HSP_OK ? first : status; /* shows analysers that a failure stays one */
}

/* Collective. Parses text on top of options, and fails if the ranks' results differ. */
hsp_status hsp_agree_options(const hsp_team *team, hsp_options *options, hsp_scope scope,
                             const char *text);

/* Collective reductions of one number. */
bool hsp_team_all(const hsp_team *team, bool condition);
int64_t hsp_team_sum(const hsp_team *team, int64_t value);
int64_t hsp_team_max(const hsp_team *team, int64_t value);
double hsp_team_sum_real(const hsp_team *team, double value);
double hsp_team_max_real(const hsp_team *team, double value);

#endif
