/* Assembly and partitioning move the caller's values to other ranks and other places, and sum
 * duplicates. A route records those moves. When the caller later gives new values in the same order
 * as the first, they follow the route into the matrix, with no need to sort or partition again. */
#ifndef HSP_ROWS_ROUTE_H
#define HSP_ROWS_ROUTE_H

#include "comm/exchange_plan.h"

/* One move of the values: an assembly or a partitioning. A NULL route leaves them as they are. */
typedef struct hsp_route {
    hsp_arena arena;           /* holds the route and its arrays */
    int references;            /* rows, matrices and later routes share it */
    struct hsp_route *earlier; /* the move before this one */
    int64_t inputs;            /* values on this rank before the move */
    int64_t outputs;           /* and after it */
    hsp_exchange_plan plan;
    int32_t *sources; /* the input that each outgoing item carries; NULL if in order */
    int32_t *targets; /* the output that each incoming item is added to; NULL if in order */
} hsp_route;

/* An empty move after `earlier`, of which it takes a reference. */
hsp_status hsp_route_create(hsp_route *earlier, hsp_route **route);
hsp_route *hsp_route_retain(hsp_route *route);
void hsp_route_release(hsp_route *route);

/* Merges the last step of an assembly with the first step of the partitioning that follows it.
 * `route` is the partitioning. The assembly's targets are changed to put values straight into the
 * order in which the partitioning sends them, which saves its `sources` and a pass. Does nothing if
 * there is no assembly, or if a matrix also uses it. `spare` has room for route->inputs items. */
void hsp_route_fold(hsp_route *route, int32_t *spare);

/* How many values this rank supplies at the start of the route. */
int64_t hsp_route_inputs(const hsp_route *route);

/* Collective, and agreed. Sends host values down the whole route; the result lies in arena. */
hsp_status hsp_route_follow(const hsp_team *team, const hsp_route *route, const double *values,
                            hsp_arena *arena, const double **result);

#endif
