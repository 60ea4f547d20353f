#include "distributed/ranges.h"

#include "base/arithmetic.h"
#include "base/csr.h"

#include <inttypes.h>

hsp_status hsp_check_capacity(int64_t count, int ranks, const char *things) {
    const int64_t needed = (count - 1) / HSP_LOCAL_LIMIT + 1;
    if (needed > ranks) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "%" PRId64 " %s need at least %" PRId64 " ranks: one holds up to %" PRId64,
                        count, things, needed, HSP_LOCAL_LIMIT);
    }
    return HSP_OK;
}

hsp_status hsp_check_share(const hsp_team *team, int64_t count, const char *things) {
    const int64_t summable = count < 0 ? 0 : HSP_MIN(count, INT64_MAX / team->size);
    HSP_TRY(hsp_check_capacity(hsp_team_sum(team, summable), team->size, things));
    if (count < 0 || count > HSP_LOCAL_LIMIT) {
        return hsp_fail(
            HSP_ERROR_INPUT, "rank %d has %" PRId64 " %s, and a rank holds from 0 to %" PRId64 "%s",
            team->rank, count, things, HSP_LOCAL_LIMIT, count < 0 ? "" : "; deal them more evenly");
    }
    return HSP_OK;
}

hsp_status hsp_gather_starts(const hsp_team *team, int64_t count, int64_t *starts) {
    starts[0] = 0;
    HSP_TRY(hsp_team_gather(team, &count, sizeof count, starts + 1));
    for (int rank = 0; rank < team->size; rank++) {
        starts[rank + 1] += starts[rank];
    }
    return HSP_OK;
}

hsp_status hsp_check_given(const hsp_team *team, int64_t count, bool has_arrays) {
    if (count < 0) {
        return hsp_fail(HSP_ERROR_INPUT, "rank %d gives %" PRId64 " entries", team->rank, count);
    }
    if (count > HSP_LOCAL_LIMIT) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "the %" PRId64 " entries that rank %d gives need at least %" PRId64
                        " ranks: one takes up to %" PRId64,
                        count, team->rank, (count - 1) / HSP_LOCAL_LIMIT + 1, HSP_LOCAL_LIMIT);
    }
    if (count > 0 && !has_arrays) {
        return hsp_fail(HSP_ERROR_INPUT, "rank %d gives %" PRId64 " entries and a NULL array",
                        team->rank, count);
    }
    return HSP_OK;
}
