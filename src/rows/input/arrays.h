/* Shared by the calls that take the caller's arrays. */
#ifndef HSP_ROWS_INPUT_ARRAYS_H
#define HSP_ROWS_INPUT_ARRAYS_H

#include "rows/common.h"

hsp_status hsp_check_given(const hsp_team *team, int64_t count, bool has_arrays);
hsp_status hsp_refuse_entry(const hsp_slab *slab, int64_t row, int64_t column);

/* Collective, and agreed. Takes rows whose route has its exchange plan, and whose slab holds as
 * values the numbers of the items that the plan delivers. Sorts, merges and seals them. The real
 * values then take the route, as later ones will, so that both give the same bits. */
hsp_status hsp_finish_route(hsp_rows *rows, int64_t inputs, const double *values);

#endif
