#include "comm/team.h"

#include <stdio.h>
#include <string.h>

hsp_status hsp_first_failure(const hsp_team *team, hsp_status status) {
    const int first = (int)-hsp_team_max(team, status == HSP_OK ? -team->size : -team->rank);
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
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, team->comm);
    return hsp_fail(failure.status, "%s", failure.message);
}

hsp_status hsp_agree_options(const hsp_team *team, hsp_options *options, hsp_scope scope,
                             const char *text) {
    HSP_TRY(hsp_agree(team, hsp_options_parse(options, scope, text)));
    const int64_t digest = (int64_t)(hsp_options_digest(options) >> 1);
    if (!hsp_team_all(team, hsp_team_max(team, digest) == digest)) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks have different options; check that the call "
                                         "and HSP_OPTIONS are the same on all of them");
    }
    return HSP_OK;
}

bool hsp_team_all(const hsp_team *team, bool condition) {
    return hsp_team_max(team, !condition) == 0;
}

int64_t hsp_team_sum(const hsp_team *team, int64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, team->comm);
    return value;
}

int64_t hsp_team_max(const hsp_team *team, int64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_MAX, team->comm);
    return value;
}

double hsp_team_sum_real(const hsp_team *team, double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, team->comm);
    return value;
}

double hsp_team_max_real(const hsp_team *team, double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, team->comm);
    return value;
}
