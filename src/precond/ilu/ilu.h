/* Incomplete LU factorisation with no fill, ILU(0), as a preconditioner or a smoother.
 *
 * Each rank factorises the matrix of its subdomain: its own nodes, and with an overlap their ghosts
 * too. It solves on the subdomain and keeps its own rows of the result, which is restricted
 * additive Schwarz (Cai and Sarkis, 1999). kernels/loops/ilu/ defines the order and the factors.
 *
 * Unless they say otherwise, functions are collective, and agreed. */
#ifndef HSP_PRECOND_ILU_ILU_H
#define HSP_PRECOND_ILU_ILU_H

#include "distributed/shard.h"
#include "kernels/loops/ilu/eliminate.h"
#include "operator/traits.h"

/* Starts as zeros, but for the first three members. */
typedef struct hsp_ilu {
    hsp_operator *matrix;
    const hsp_options *options;
    hsp_precision precision; /* of the triangles and the vectors */

    hsp_store store;
    bool overlaps;
    hsp_shard shard;
    hsp_extension subdomain; /* its rows, whose values last only for a factorisation */
    hsp_numbering nodes;     /* of the subdomain */
    hsp_halo halo;           /* brings r in the overlap */

    bool by_colours;
    int64_t fronts; /* the most on any rank */
    int32_t *origins;
    int32_t *diagonals;
    hsp_ilu_factors factors;
    double shift;            /* the largest on any rank */
    int64_t replaced_pivots; /* on all of them */

    hsp_pool vectors;
    int capacity; /* their columns */
    uint64_t *w;
    uint64_t *x;
} hsp_ilu;

/* ---- ilu.c ---- */

/* Not collective. Whether M will be symmetric and definite for a matrix of these traits. */
bool hsp_ilu_is_definite(const hsp_options *options, hsp_traits traits);

/* Factorises the matrix's present values. The pattern is analysed the first time, and again if the
 * values call for another overlap. Only then do arrays move, and `moved` is set. */
hsp_status hsp_ilu_update(hsp_ilu *ilu, bool *moved);

/* Makes room for k columns. It must follow an update that has moved arrays. */
hsp_status hsp_ilu_reserve(hsp_ilu *ilu, int k);

/* z = weight M^-1 r, which is added to z if `adds`. Otherwise z may be r. */
typedef struct hsp_ilu_call {
    int k;
    const void *r;
    void *z;
    const double *weight; /* on the device; NULL for 1 */
    bool adds;
    const int *stop;
} hsp_ilu_call;

/* Not agreed. */
void hsp_ilu_queue(hsp_ilu *ilu, hsp_ilu_call call);

/* Not collective. */
void hsp_ilu_report(const hsp_ilu *ilu, cJSON *report);
void hsp_ilu_release(hsp_ilu *ilu);

/* ---- subdomain.c ---- */

hsp_status hsp_ilu_find_subdomain(hsp_ilu *ilu);
/* Gives the subdomain's rows the matrix's values, in the pool. */
hsp_status hsp_ilu_fill_subdomain(hsp_ilu *ilu, hsp_pool *pool);

/* ---- order.c ---- */

/* Orders the subdomain's nodes, and makes the pattern of the factors. */
hsp_status hsp_ilu_order(hsp_ilu *ilu);

/* ---- factorise.c ---- */

hsp_status hsp_ilu_factorise(hsp_ilu *ilu, bool definite);

#endif
