/* Conjugate gradients with z = D r, for a diagonal D. x moves one step late, in the pass that
 * reads p anyway: with the product, an iteration then makes 10 passes over memory, or 12 with D. */
#ifndef HSP_STEPS_CG_H
#define HSP_STEPS_CG_H

#include "kernels/steps/common.h"

/* The sums, which the scalars also keep from the iteration before. */
enum {
    CG_RZ,
    CG_NORM, /* squared */
    CG_PQ,
    CG_ALPHA,
    CG_PMP, /* p . M p, by a recurrence */
    CG_LARGEST
};

HSP_STEP_FUNCTION void cg_add_sums(const double *factor, double r, double z, double weight,
                                   double *sum) {
    sum[CG_RZ] += r * z;
    sum[CG_NORM] += norm_term(factor, measured(factor, r, z), weight);
}

/* p = 0, with r . z and the norm */
HSP_SCALARS(cg_start) {
    share_factors(s, factor);
    return true;
}

HSP_ELEMENT(cg_start) {
    enum {
        P,
        R,
        D,
        WEIGHT
    };
    v[P] = 0;
    cg_add_sums(factor, v[R], factor[0] * v[D] * v[R], v[WEIGHT], sum);
}

/* The sums alone, for a z that another preconditioner made. */
HSP_SCALARS(cg_sums) {
    return cg_start_scalars(s, sums, factor);
}

HSP_ELEMENT(cg_sums) {
    enum {
        R,
        Z,
        WEIGHT
    };
    cg_add_sums(factor, v[R], v[Z], v[WEIGHT], sum);
}

/* The stop test;  x += alpha p;  p = z + beta p */
HSP_SCALARS(cg_direction) {
    judge(s, sqrt(fabs(sums[s->norm_kind == HSP_NORM_NATURAL ? CG_RZ : CG_NORM])));
    const bool turning = is_definite(s, sums[CG_RZ], s->own[CG_RZ]) && s->own[CG_RZ] != 0;
    factor[0] = s->diagonal;
    factor[1] = s->own[CG_ALPHA];
    factor[2] = turning ? sums[CG_RZ] / s->own[CG_RZ] : 0;
    s->own[CG_RZ] = sums[CG_RZ];
    s->own[CG_PMP] = sums[CG_RZ] + factor[2] * factor[2] * s->own[CG_PMP];
    return true;
}

HSP_ELEMENT(cg_direction) {
    enum {
        X,
        P,
        R,
        D
    };
    v[X] += factor[1] * v[P];
    v[P] = factor[0] * v[D] * v[R] + factor[2] * v[P];
}

/* r -= alpha q, with r . z and the norm */
HSP_SCALARS(cg_residual) {
    const double curvature =
        resolved_curvature(s, sums[CG_PQ], s->own[CG_PQ], s->own[CG_PMP], &s->own[CG_LARGEST]);
    if (!is_definite(s, curvature, s->own[CG_PQ])) {
        return false;
    }
    s->iteration++;
    s->own[CG_PQ] = curvature;
    s->own[CG_ALPHA] = s->own[CG_RZ] / curvature;
    share_factors(s, factor);
    factor[2] = s->own[CG_ALPHA];
    return true;
}

HSP_ELEMENT(cg_residual) {
    enum {
        R,
        Q,
        D,
        WEIGHT
    };
    v[R] -= factor[2] * v[Q];
    cg_add_sums(factor, v[R], factor[0] * v[D] * v[R], v[WEIGHT], sum);
}

#endif
