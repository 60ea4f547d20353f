/* Shared by the calls that make, read and write rows. */
#ifndef HSP_ROWS_COMMON_H
#define HSP_ROWS_COMMON_H

#include "rows/rows.h"

/* Passes an agreed status on. Unless it is HSP_OK, the rows are destroyed and *rows is NULL. */
static inline hsp_status hsp_keep_rows(hsp_status status, hsp_rows **rows) {
    if (status != HSP_OK) {
        hsp_rows_destroy(*rows);
        *rows = NULL;
    }
    return status;
}

/* Collective. Whether this rank's number is the one that rank 0 has. */
static inline bool hsp_same_as_first(const hsp_team *team, int64_t number) {
    return hsp_team_sum(team, team->rank == 0 ? number : 0) == number;
}

/* The ranks' ranges in the caller's numbering, which files use. */
static inline const int64_t *hsp_original_starts(const hsp_rows *rows, hsp_axis axis) {
    const hsp_distribution *distribution = &rows->axes[axis];
    return distribution->original_starts ? distribution->original_starts : distribution->starts;
}

#endif
