/* The ranks of a context, and how they come to one verdict.
 *
 * A set-up call does local work, agrees, and only then communicates. After HSP_TRY(hsp_agree(...))
 * either every rank has returned or none has, so none waits for one that left. Every function here
 * fails only if the team is lost (health.h), unless it says more. */
#ifndef HSP_COMM_TEAM_H
#define HSP_COMM_TEAM_H

#include "base/options.h"
#include "comm/health.h"

hsp_status hsp_first_failure(const hsp_team *team, hsp_status status);

/* Collective. Gives every rank the status and message of the lowest rank that failed. */
static inline hsp_status hsp_agree(const hsp_team *team, hsp_status status) {
    const hsp_status first = hsp_first_failure(team, status);
    return first != HSP_OK ? first : status; /* shows analysers that a failure stays one */
}

/* Collective. Parses text on top of options, and fails if the ranks' results differ. */
hsp_status hsp_agree_options(const hsp_team *team, hsp_options *options, hsp_scope scope,
                             const char *text);

/* Notes a product's k, which the next agreement compares among the ranks. */
void hsp_team_note_product(const hsp_team *team, int k);

/* Collective, and in place: MPI's all-reduce, its inclusive scan by sums, and its broadcast. */
hsp_status hsp_team_reduce(const hsp_team *team, void *values, int64_t count, MPI_Datatype type,
                           MPI_Op op);
hsp_status hsp_team_scan(const hsp_team *team, int64_t *values, int64_t count);
hsp_status hsp_team_broadcast(const hsp_team *team, void *data, size_t bytes, int root);

/* Collective. Gives every rank the bytes of each, in their order. */
hsp_status hsp_team_gather(const hsp_team *team, const void *mine, size_t bytes, void *all);

/* Made by the two ranks only. Moves bytes from the sender's array to the receiver's. */
hsp_status hsp_team_pass(const hsp_team *team, void *data, size_t bytes, int sender, int receiver);

/* Collective reductions of one number. In a lost team a rank gets its own back, so a call that
 * ends with one, or acts on one without agreeing, needs hsp_team_check. */
bool hsp_team_all(const hsp_team *team, bool condition);
bool hsp_team_same(const hsp_team *team, int64_t value);
int64_t hsp_team_sum(const hsp_team *team, int64_t value);
int64_t hsp_team_sum_before(const hsp_team *team, int64_t value); /* over the lower ranks */
int64_t hsp_team_max(const hsp_team *team, int64_t value);
/* In place, for each of `count` items of uint64_t. */
void hsp_team_max_unsigned(const hsp_team *team, void *items, int count);
double hsp_team_sum_real(const hsp_team *team, double value);
double hsp_team_max_real(const hsp_team *team, double value);

#endif
