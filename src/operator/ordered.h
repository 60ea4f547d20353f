/* A square operator's ordered copy: the same matrix, with each rank's rows in the order for
 * locality. Solvers share it, and it follows the values and the hints that its owner is given.
 *
 * An owner that nothing else has used gives up its blocks to save their memory. It then *rests*:
 * only the copy has the values, until the owner is woken. */
#ifndef HSP_OPERATOR_ORDERED_H
#define HSP_OPERATOR_ORDERED_H

#include "distributed/permutation.h"
#include "operator/operator.h"

typedef struct hsp_ordered {
    hsp_operator op;
    hsp_permutation permutation;
    int node_size; /* whose rows have stayed together */
} hsp_ordered;

/* Collective. Whether solves would be so much faster with a copy that the first repays it. */
bool hsp_ordering_pays(const hsp_operator *matrix);

/* Collective, and agreed. Gives the matrix its copy. The ranks must hold whole nodes. */
hsp_status hsp_operator_order(hsp_operator *matrix, int node_size);
void hsp_ordered_release(hsp_operator *matrix);

/* Precedes each use of a matrix's own blocks. */
hsp_status hsp_operator_wake(hsp_operator *matrix);

/* Collective, and agreed. These do nothing for a matrix that has no copy. */
hsp_status hsp_ordered_follow_values(hsp_operator *matrix, hsp_split_values values);
hsp_status hsp_ordered_follow_modes(hsp_operator *matrix);
hsp_status hsp_ordered_follow_null_space(hsp_operator *matrix);

/* The values of a resting matrix, in its own order and in `scratch`. */
hsp_status hsp_ordered_recall(const hsp_operator *matrix, hsp_pool *scratch,
                              hsp_split_values *values);

#endif
