#include "comm/team.h"

#include <stdio.h>
#include <string.h>

hsp_status hsp_team_check(const hsp_team *team, double seconds_waited) {
    hsp_patience *patience = team->patience;
    patience->lost |= patience->seconds > 0 && seconds_waited > patience->seconds;
    if (patience->lost) {
        return hsp_fail(HSP_ERROR_SYSTEM,
                        "rank %d waited %g s for another rank, which has stalled or died; if it is "
                        "only slow, raise the timeout option%s%s",
                        team->rank, patience->seconds,
                        *patience->unshared ? ". This rank had already failed: " : "",
                        patience->unshared);
    }
    return HSP_OK;
}

hsp_status hsp_team_wait(const hsp_team *team, int count, MPI_Request *requests) {
    const double start = MPI_Wtime();
    double waited = 0;
    for (int done = 0; !done;) {
        HSP_TRY(hsp_team_check(team, waited));
        waited = MPI_Wtime() - start;
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
    }
    return HSP_OK;
}

hsp_status hsp_first_failure(const hsp_team *team, hsp_status status) {
    HSP_TRY(hsp_team_check(team, 0));
    char *unshared = team->patience->unshared;
    if (status != HSP_OK) {
        snprintf(unshared, sizeof team->patience->unshared, "%s", hsp_last_error());
    }
    const int first = (int)-hsp_team_max(team, status == HSP_OK ? -team->size : -team->rank);
    HSP_TRY(hsp_team_check(team, 0));
    *unshared = '\0';
    if (first == team->size) {
        return HSP_OK;
    }
    struct {
        hsp_status status;
        char message[HSP_MESSAGE_SIZE];
    } failure = {status, ""};
    if (team->rank == first) {
        /* Bad input reads the same on any number of ranks; a bad machine has to be found. */
        const bool placed = strncmp(hsp_last_error(), "rank ", 5) == 0;
        char place[32] = "";
        if (status >= HSP_ERROR_MEMORY && team->size > 1 && !placed) {
            snprintf(place, sizeof place, "rank %d: ", first);
        }
        snprintf(failure.message, sizeof failure.message, "%s%s", place, hsp_last_error());
    }
    HSP_TRY(HSP_AWAIT(team, MPI_Ibcast, &failure, sizeof failure, MPI_BYTE, first));
    return hsp_fail(failure.status, "%s", failure.message);
}

hsp_status hsp_agree_options(const hsp_team *team, hsp_options *options, hsp_scope scope,
                             const char *text) {
    HSP_TRY(hsp_agree(team, hsp_options_parse(options, scope, text)));
    const int64_t digest = (int64_t)(hsp_options_digest(options) >> 1);
    if (!hsp_team_same(team, digest)) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks have different options; check that the call "
                                         "and HSP_OPTIONS are the same on all of them");
    }
    return hsp_team_check(team, 0);
}

/* Of a number of 8 bytes. */
static void reduce(const hsp_team *team, void *value, MPI_Datatype type, MPI_Op op) {
    int64_t result;
    if (team->size > 1 && HSP_AWAIT(team, MPI_Iallreduce, value, &result, 1, type, op) == HSP_OK) {
        memcpy(value, &result, sizeof result);
    }
}

bool hsp_team_all(const hsp_team *team, bool condition) {
    return hsp_team_max(team, !condition) == 0;
}

bool hsp_team_same(const hsp_team *team, int64_t value) {
    return hsp_team_all(team, hsp_team_max(team, value) == value);
}

int64_t hsp_team_sum(const hsp_team *team, int64_t value) {
    reduce(team, &value, MPI_INT64_T, MPI_SUM);
    return value;
}

int64_t hsp_team_sum_before(const hsp_team *team, int64_t value) {
    int64_t sum = 0;
    return HSP_AWAIT(team, MPI_Iscan, &value, &sum, 1, MPI_INT64_T, MPI_SUM) == HSP_OK ? sum - value
                                                                                       : 0;
}

int64_t hsp_team_max(const hsp_team *team, int64_t value) {
    reduce(team, &value, MPI_INT64_T, MPI_MAX);
    return value;
}

double hsp_team_sum_real(const hsp_team *team, double value) {
    reduce(team, &value, MPI_DOUBLE, MPI_SUM);
    return value;
}

double hsp_team_max_real(const hsp_team *team, double value) {
    reduce(team, &value, MPI_DOUBLE, MPI_MAX);
    return value;
}
