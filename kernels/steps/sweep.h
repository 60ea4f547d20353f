/* Sweeps of a polynomial iteration for A x = b, as hsp_epilogue defines them. */
#ifndef HSP_STEPS_SWEEP_H
#define HSP_STEPS_SWEEP_H

#include "kernels/steps/common.h"

/* From x = 0 it needs no product:  y = weight D b;  x = 0 */
#define HSP_VECTORS_first_sweep(X)                                                                 \
    X(WRITTEN, y)                                                                                  \
    X(WRITTEN, x)                                                                                  \
    X(READ, b)                                                                                     \
    X(PER_ROW, d)
HSP_VECTOR_STEP(first_sweep, 0, weight);

HSP_ELEMENT(first_sweep) {
    v->y = f->weight * v->d * v->b;
    v->x = 0;
}

/* For products that take no epilogue. y enters as the iterate before x, and r is b - A x. */
#define HSP_VECTORS_sweep(X)                                                                       \
    X(UPDATED, y)                                                                                  \
    X(READ, x)                                                                                     \
    X(READ, r)                                                                                     \
    X(PER_ROW, d)
HSP_VECTOR_STEP(sweep, 0, weight, momentum);

HSP_ELEMENT(sweep) {
    v->y = v->x + (f->momentum != 0 ? f->momentum * (v->x - v->y) : 0) + f->weight * v->d * v->r;
}

/* Lanczos's recurrence for D A, in the inner product of D^-1. `next` enters as the vector before q,
 * and its square norm is summed. */
#define HSP_VECTORS_lanczos(X)                                                                     \
    X(UPDATED, next)                                                                               \
    X(READ, q)                                                                                     \
    X(READ, a_q)                                                                                   \
    X(PER_ROW, d)
HSP_VECTOR_STEP(lanczos, 1, of_product, of_q, of_earlier);

HSP_ELEMENT(lanczos) {
    v->next = f->of_product * v->d * v->a_q + f->of_q * v->q + f->of_earlier * v->next;
    sum[0] += v->d != 0 ? v->next * v->next / fabs(v->d) : 0;
}

#endif
