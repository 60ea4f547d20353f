/* What kind of matrix a square operator is, as far as one pass and a few products can tell. Lone
 * and hollow rows are defined in kernels/loops/traits.h. */
#ifndef HSP_OPERATOR_TRAITS_H
#define HSP_OPERATOR_TRAITS_H

#include "operator/operator.h"

/* Equal on all ranks. */
typedef struct hsp_traits {
    bool finite;
    bool hollow;   /* some row is */
    bool elliptic; /* the entries of most rows cancel, as those of a differential operator do */

    /* These two hold apart from the lone rows. */
    bool symmetric;
    bool one_sign; /* on the diagonal, as in a definite matrix */
    /* The lone rows break either. A method that needs both must start with those rows solved. */
    bool lone_rows_differ;
} hsp_traits;

/* Collective, and agreed. */
hsp_status hsp_measure_traits(hsp_operator *matrix, hsp_traits *traits);

/* Queues the loop solve_lone_rows. */
void hsp_queue_lone_rows(const hsp_operator *matrix, int k, const void *r, void *e);

/* Collective, and agreed. The inverse of a positive diagonal that has the scale of the matrix,
 * whatever signs and zeros its own has. */
hsp_status hsp_invert_positive_diagonal(hsp_operator *matrix, void *inverses);

#endif
