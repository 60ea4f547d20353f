/* Each library sets up, solves from x = 0 once or twice, leaves its x in the system, and frees what
 * it set up. hypre's method is CG, or BiCGStab if the matrix is not symmetric. All calls but the
 * last two are collective. */
#ifndef HSP_BENCH_SOLVE_CONTESTANTS_H
#define HSP_BENCH_SOLVE_CONTESTANTS_H

#include "system.h"

/* Starts from the CSR arrays. Returns false, with hsp_last_error() set, if the format or the solver
 * does not suit the matrix. Unless `result` is NULL, adds to it what was chosen. */
bool run_ours(const linear_system *system, const char *format, bool twice, attempt *made,
              cJSON *result);

/* The system in hypre's own form, which is made once and is not timed. */
typedef struct rival rival;

rival *rival_create(const linear_system *system);
void rival_destroy(rival *self);
attempt run_rival(rival *self, int configuration, bool twice);

/* Walks hypre's configurations from 0. NULL past the end. */
const char *rival_configuration(int configuration);
bool rival_suits(const rival *self, int configuration);

#endif
