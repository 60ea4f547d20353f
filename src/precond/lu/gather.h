/* Bringing a whole matrix onto the host of rank 0. */
#ifndef HSP_PRECOND_LU_GATHER_H
#define HSP_PRECOND_LU_GATHER_H

#include "comm/exchange_plan.h"
#include "operator/operator.h"
#include "precond/lu/mumps.h"

/* Collective, and agreed. The plan by which each rank sends `count` items to rank 0. */
hsp_status hsp_plan_gather(const hsp_team *team, int64_t count, hsp_arena *arena,
                           hsp_exchange_plan *plan);

/* Collective, and agreed. Fills triplets that have their `symmetric` set. The first call takes
 * their arrays from the arena, and later ones write over those. Other ranks get no entries. */
hsp_status hsp_gather_triplets(const hsp_operator *matrix, hsp_arena *arena, hsp_triplets *whole);

#endif
