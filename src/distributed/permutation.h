/* A new order of each rank's rows within that rank, and with them of the columns. */
#ifndef HSP_DISTRIBUTED_PERMUTATION_H
#define HSP_DISTRIBUTED_PERMUTATION_H

#include "distributed/split.h"

/* The arrays are on the device, in the pool of the permuted split. */
typedef struct hsp_permutation {
    const int32_t *places;       /* the new number of each row */
    const int32_t *order;        /* the given number of each new row */
    const int32_t *ghost_places; /* the new number of each ghost, among the ghosts */
} hsp_permutation;

/* Collective, and agreed. Makes the split that has `given` in the order for locality. Release it
 * after a failure too. */
hsp_status hsp_order_split(const hsp_split *given, int node_size, hsp_split *ordered,
                           hsp_permutation *permutation);

/* Moves values from the given split's order to the other's, or back. The result is in `scratch`. */
hsp_status hsp_permute_values(const hsp_split *given, const hsp_split *ordered,
                              const hsp_permutation *permutation, bool back, hsp_pool *scratch,
                              hsp_split_values *values);

#endif
