/* What a few products with noise tell of a square operator. All functions are collective, and all
 * arrays are on the device. */
#ifndef HSP_OPERATOR_PROBES_H
#define HSP_OPERATOR_PROBES_H

#include "operator/operator.h"

typedef struct hsp_probe {
    hsp_operator *matrix;
    void *product; /* a vector */
    double *sums;  /* as many as are used */
} hsp_probe;

/* Agreed, also on what the pool was asked for before. */
hsp_status hsp_probe_open(hsp_probe *probe, hsp_operator *matrix, hsp_pool *pool);

/* Queues A x, and this rank's share of w . A x, as the sum of that number. */
void hsp_probe_multiply(const hsp_probe *probe, const void *w, const void *x, int sum);

/* The first sums, over all ranks. */
void hsp_probe_read(const hsp_probe *probe, int count, double *sums);

/* x . x */
double hsp_probe_square(const hsp_probe *probe, const void *x);

/* For noise u and v of variance 1 in the inner product of the rows' sizes, about the size of A's
 * skew part over that of A. */
double hsp_probe_skew(const hsp_probe *probe, const void *u, const void *v);

/* Queues z = M^-1 r. */
typedef void hsp_probed_inverse(const void *self, const void *r, void *z);

/* Roughly the spectral radius of M^-1 A, by the power method. `iterate` may be the noise. */
double hsp_probe_radius(const hsp_probe *probe, hsp_probed_inverse *invert, const void *self,
                        const void *noise, void *iterate, int steps);

#endif
