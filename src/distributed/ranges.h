/* Each rank owns a contiguous range of the rows, and one of the columns. */
#ifndef HSP_DISTRIBUTED_RANGES_H
#define HSP_DISTRIBUTED_RANGES_H

#include "comm/team.h"

/* Refuses `count` things in all where `ranks` ranks cannot index them, and says how many can. */
hsp_status hsp_check_capacity(int64_t count, int ranks, const char *things);

/* Collective. Refuses this rank's `count` things if it, or all together, cannot index them. */
hsp_status hsp_check_share(const hsp_team *team, int64_t count, const char *things);

/* Refuses a caller's `count` entries if they are too many for a rank, or have no arrays. */
hsp_status hsp_check_given(const hsp_team *team, int64_t count, bool has_arrays);

/* Collective. Where each rank's range starts, and then where the last one ends. */
hsp_status hsp_gather_starts(const hsp_team *team, int64_t count, int64_t *starts);

#endif
