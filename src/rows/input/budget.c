#include "rows/input/budget.h"

#include "base/arena.h"
#include "base/memory.h"
#include "base/memory_limits.h"
#include "io/identity.h"

#include <stdio.h>

/* What one rank is about to take, and from where. */
typedef struct demand {
    double bytes;
    int64_t node;
    int64_t groups[HSP_LIMITS];
} demand;

static hsp_status check_limit(const hsp_team *team, const demand *demands, int kind,
                              const hsp_memory_limit *limit, const char *name) {
    const demand *own = &demands[team->rank];
    double bytes = 0;
    int sharers = 0;
    for (int rank = 0; rank < team->size; rank++) {
        if (demands[rank].node == own->node && demands[rank].groups[kind] == own->groups[kind]) {
            bytes += demands[rank].bytes;
            sharers++;
        }
    }
    if (limit->bytes == INT64_MAX || bytes <= (double)limit->bytes) {
        return HSP_OK;
    }
    char who[48] = "this rank needs";
    if (sharers > 1) {
        snprintf(who, sizeof who, "%d ranks together need", sharers);
    }
    return hsp_fail(HSP_ERROR_MEMORY,
                    "%s: out of host memory: %s at least %.0f bytes (%.3g GB), and %s leaves "
                    "%.3g GB; use more memory or more nodes, or a smaller problem",
                    name, team->size > 1 ? who : "the work needs", bytes, bytes / 1e9, limit->name,
                    (double)limit->bytes / 1e9);
}

static hsp_status compare(const hsp_team *team, const char *name, double bytes, demand *demands) {
    hsp_memory_limit limits[HSP_LIMITS];
    hsp_read_memory_limits("", limits);
    char host[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(host, &length);
    demand own = {.bytes = bytes, .node = hsp_text_digest(host)};
    for (int kind = 0; kind < HSP_LIMITS; kind++) {
        own.groups[kind] = limits[kind].group;
    }
    own.groups[HSP_LIMIT_PROCESS] = team->rank;
    HSP_TRY(hsp_team_gather(team, &own, sizeof own, demands));
    for (int kind = HSP_LIMITS - 1; kind >= 0; kind--) { /* the limit that a user can raise first */
        HSP_TRY(check_limit(team, demands, kind, &limits[kind], name));
    }
    return HSP_OK;
}

hsp_status hsp_check_budget(const hsp_team *team, const char *name, double bytes) {
    if (hsp_team_max_real(team, bytes) * team->size < HSP_LARGE_REQUEST) {
        return hsp_team_check(team, 0);
    }
    hsp_arena arena = {0};
    demand *demands = HSP_ARRAY(&arena, demand, team->size);
    hsp_status status = hsp_agree(team, arena.status);
    if (status == HSP_OK) {
        status = hsp_agree(team, compare(team, name, bytes, demands));
    }
    hsp_arena_release(&arena);
    return status;
}
