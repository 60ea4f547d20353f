/* Shared by the calls that take the caller's arrays. */
#ifndef HSP_ROWS_INPUT_ARRAYS_H
#define HSP_ROWS_INPUT_ARRAYS_H

#include "rows/common.h"

hsp_status hsp_refuse_entry(const hsp_slab *slab, int64_t row, int64_t column);

/* Collective, and agreed. Completes rows that are made from the caller's arrays. On entry, the
 * route has its exchange plan, and each value in the slab is a placeholder: the position of its
 * entry among those that the plan delivers. Sorting and merging the rows then shows where each
 * entry ends up, which completes the route. The real values are sent along it, as later ones will
 * be, so both are summed in the same order and give the same bits. */
hsp_status hsp_finish_route(hsp_rows *rows, int64_t inputs, const double *values);

#endif
