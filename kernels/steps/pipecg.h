/* Pipelined CG (Ghysels and Vanroose, 2014). With u = M^-1 r, w = A u, m = M^-1 w and n = A m, and
 * their directions p, s = A p, q = M^-1 s and z = A q, one sum serves the whole iteration. */
#ifndef HSP_STEPS_PIPECG_H
#define HSP_STEPS_PIPECG_H

#include "kernels/steps/common.h"

enum {
    PIPECG_RU,
    PIPECG_WU,
    PIPECG_NORM,      /* squared */
    PIPECG_CURVATURE, /* p . A p, which is no sum but follows from them */
    PIPECG_INDEFINITE,
    PIPECG_PMP, /* p . M p */
    PIPECG_LARGEST
};

enum {
    PIPECG_EARLY = 4
};

HSP_STEP_FUNCTION void pipecg_add_sums(const double *factor, double r, double u, double w,
                                       double weight, double *sum) {
    sum[PIPECG_RU] += r * u;
    sum[PIPECG_WU] += w * u;
    sum[PIPECG_NORM] += norm_term(factor, measured(factor, r, u), weight);
}

HSP_SCALARS(pipecg_sums) {
    share_factors(s, factor);
    return true;
}

HSP_ELEMENT(pipecg_sums) {
    enum {
        R,
        U,
        W,
        WEIGHT
    };
    pipecg_add_sums(factor, v[R], v[U], v[W], v[WEIGHT], sum);
}

HSP_SCALARS(pipecg_judge) {
    judge(s, sqrt(fabs(sums[s->norm_kind == HSP_NORM_NATURAL ? PIPECG_RU : PIPECG_NORM])));
    return false;
}

HSP_ELEMENT(pipecg_judge) {
}

HSP_SCALARS(pipecg_update) {
    const double ru = sums[PIPECG_RU];
    if (!is_definite(s, ru, s->own[PIPECG_RU])) {
        return false;
    }
    const double beta = s->own[PIPECG_RU] != 0 ? ru / s->own[PIPECG_RU] : 0;
    /* One iteration has removed nearly all of r . u, as it does for penalty rows. What is left is
     * smaller than the rounding errors in the recurrences, so they must start afresh. */
    if (beta != 0 && beta < s->epsilon) {
        s->reason = HSP_BREAKDOWN;
        return false;
    }
    s->own[PIPECG_PMP] = ru + beta * beta * s->own[PIPECG_PMP];
    const double curvature =
        resolved_curvature(s, sums[PIPECG_WU] - beta * beta * s->own[PIPECG_CURVATURE],
                           s->own[PIPECG_CURVATURE], s->own[PIPECG_PMP], &s->own[PIPECG_LARGEST]);
    /* A change of sign in the first iterations is the matrix's own, and the method may well get
     * through. Later it comes from the drift of the recurrences, which only a restart mends. */
    if (s->iteration < PIPECG_EARLY && curvature * s->own[PIPECG_CURVATURE] < 0) {
        s->own[PIPECG_INDEFINITE] = 1;
    }
    if (!is_definite(s, curvature, s->own[PIPECG_INDEFINITE] != 0 ? 0 : s->own[PIPECG_CURVATURE])) {
        s->reason = s->reason == HSP_INDEFINITE && beta != 0 ? HSP_BREAKDOWN : s->reason;
        return false;
    }
    s->iteration++;
    s->own[PIPECG_RU] = ru;
    s->own[PIPECG_CURVATURE] = curvature;
    share_factors(s, factor);
    factor[2] = ru / curvature;
    factor[3] = beta;
    return true;
}

HSP_ELEMENT(pipecg_update) {
    enum {
        X,
        R,
        W,
        P,
        S,
        Z,
        N,
        M,
        U,
        Q,
        WEIGHT
    };
    const double alpha = factor[2];
    const double beta = factor[3];
    v[P] = v[U] + beta * v[P];
    v[S] = v[W] + beta * v[S];
    v[Q] = v[M] + beta * v[Q];
    v[Z] = v[N] + beta * v[Z];
    v[X] += alpha * v[P];
    v[R] -= alpha * v[S];
    v[U] -= alpha * v[Q];
    v[W] -= alpha * v[Z];
    pipecg_add_sums(factor, v[R], v[U], v[W], v[WEIGHT], sum);
}

/* A diagonal preconditioner needs neither u nor q, and yields the next m on the way. */
HSP_SCALARS(pipecg_fused) {
    return pipecg_update_scalars(s, sums, factor);
}

HSP_ELEMENT(pipecg_fused) {
    enum {
        X,
        R,
        W,
        P,
        S,
        Z,
        N,
        M,
        D,
        WEIGHT
    };
    const double inverse = factor[0] * v[D];
    const double alpha = factor[2];
    const double beta = factor[3];
    v[P] = inverse * v[R] + beta * v[P];
    v[S] = v[W] + beta * v[S];
    v[Z] = v[N] + beta * v[Z];
    v[X] += alpha * v[P];
    v[R] -= alpha * v[S];
    v[W] -= alpha * v[Z];
    v[M] = inverse * v[W];
    pipecg_add_sums(factor, v[R], inverse * v[R], v[W], v[WEIGHT], sum);
}

#endif
