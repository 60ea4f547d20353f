/* Refuses work that cannot fit in host memory, before any of it is done. The figures are the least
 * that the work can take, so that nothing is refused which would have fitted. */
#ifndef HSP_ROWS_INPUT_BUDGET_H
#define HSP_ROWS_INPUT_BUDGET_H

#include "comm/team.h"

/* The bytes of a slab, and of the room that the caller wants beside it. */
static inline double hsp_slab_bytes(double rows, double columns, double entries, hsp_room room) {
    return rows * (sizeof(int64_t) + room.per_row) + columns * room.per_column +
           entries * (sizeof(int64_t) + sizeof(double) + room.per_entry);
}

/* Collective, and agreed. This rank is about to take `bytes` more, for the source or file named.
 * Ranks that draw on one node or one cgroup are counted together. */
hsp_status hsp_check_budget(const hsp_team *team, const char *name, double bytes);

#endif
