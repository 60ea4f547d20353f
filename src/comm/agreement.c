/* How the ranks come to one status. */
#include "base/arithmetic.h"
#include "comm/team.h"

#include <stdio.h>

void hsp_team_note_product(const hsp_team *team, int k) {
    team->health->history = hsp_mix(team->health->history + 1 + (uint32_t)k);
}

/* Collective. The lowest rank that failed, or the team's size. */
static hsp_status find_first_failure(const hsp_team *team, hsp_status status, int *first) {
    hsp_health *health = team->health;
    const int64_t history = (int64_t)health->history;
    int64_t least[] = {status == HSP_OK ? team->size : team->rank, history, ~history};
    if (status != HSP_OK) {
        snprintf(health->unshared, sizeof health->unshared, "%s", hsp_last_error());
    }
    HSP_TRY(hsp_team_reduce(team, least, HSP_COUNT(least), MPI_INT64_T, MPI_MIN));
    *health->unshared = '\0';
    *first = (int)least[0];
    health->agreed_history = health->history;
    return least[1] == ~least[2] ? HSP_OK : hsp_team_lose_step(team);
}

hsp_status hsp_first_failure(const hsp_team *team, hsp_status status) {
    int first = 0;
    HSP_TRY(hsp_team_check(team, 0));
    HSP_TRY(find_first_failure(team, status, &first));
    if (first == team->size) {
        return HSP_OK;
    }
    hsp_notice failure = {.status = status};
    if (team->rank == first) {
        hsp_team_place_failure(team, &failure);
    }
    HSP_TRY(hsp_team_broadcast(team, &failure, sizeof failure, first));
    return hsp_fail(failure.status, "%s", failure.message);
}

hsp_status hsp_agree_options(const hsp_team *team, hsp_options *options, hsp_scope scope,
                             const char *text) {
    HSP_TRY(hsp_agree(team, hsp_options_parse(options, scope, text)));
    if (!hsp_team_same(team, (int64_t)hsp_options_digest(options))) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks have different options; check that the call "
                                         "and HSP_OPTIONS are the same on all of them");
    }
    return hsp_team_check(team, 0);
}
