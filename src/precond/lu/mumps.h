/* A sparse LU factorisation by MUMPS (Amestoy, Duff, L'Excellent and Koster, 2001), on this rank
 * alone. So its bits repeat, and it makes no MPI call that could wait for a lost rank. */
#ifndef HSP_PRECOND_LU_MUMPS_H
#define HSP_PRECOND_LU_MUMPS_H

#include "base/arena.h"

#include <stdbool.h>

/* On the host, with indices from 1. */
typedef struct hsp_triplets {
    int32_t size;
    int64_t count;
    bool symmetric; /* only the lower triangle is given */
    int32_t *rows;
    int32_t *columns;
    double *values;
} hsp_triplets;

typedef struct hsp_factors {
    void *instance; /* NULL until the matrix is analysed */
    /* As the analysis estimates them. */
    double operations;
    int64_t bytes;
    /* Of the last factorisation. */
    int64_t entries;
    int64_t replaced_pivots;
} hsp_factors;

/* What becomes of a pivot that is too small. */
typedef enum hsp_pivoting {
    HSP_RAISE_PIVOTS, /* so the factors are a little off, and cost what the analysis foresaw */
    HSP_DELAY_PIVOTS  /* at a cost in fill. Only those that show A to be singular are replaced. */
} hsp_pivoting;

/* Fails with HSP_ERROR_UNAVAILABLE if MUMPS cannot be used, and says why. */
hsp_status hsp_mumps_load(void);

/* Orders the matrix, whose arrays must outlast the factors. The arena holds the instance. */
hsp_status hsp_mumps_analyse(hsp_factors *factors, hsp_arena *arena, const hsp_triplets *matrix);

/* Factorises the values that the matrix has now. */
hsp_status hsp_mumps_factorise(hsp_factors *factors, hsp_pivoting pivoting);

/* In place, for k column-major vectors. */
hsp_status hsp_mumps_solve(const hsp_factors *factors, int k, double *vectors);

void hsp_mumps_release(hsp_factors *factors);

#endif
