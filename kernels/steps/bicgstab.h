/* BiCGStab (van der Vorst, 1992), preconditioned on the right: ph = D p and sh = D s. r holds s
 * during the second half of an iteration. */
#ifndef HSP_STEPS_BICGSTAB_H
#define HSP_STEPS_BICGSTAB_H

#include "kernels/steps/common.h"

enum {
    BICGSTAB_RHO,  /* shadow . r */
    BICGSTAB_NORM, /* squared */
    BICGSTAB_SHADOW_V,
    BICGSTAB_TS,
    BICGSTAB_TT,
    BICGSTAB_ALPHA,
    BICGSTAB_OMEGA,
    BICGSTAB_OVERLAP /* rho over the norm */
};

/* shadow = r;  p = v = 0 */
HSP_SCALARS(bicgstab_start) {
    s->own[BICGSTAB_RHO] = s->own[BICGSTAB_OMEGA] = 1;
    factor[FACTOR_BALANCE] = s->balance;
    return true;
}

HSP_ELEMENT(bicgstab_start) {
    enum {
        R,
        SHADOW,
        P,
        V,
        WEIGHT
    };
    v[SHADOW] = v[R];
    v[P] = v[V] = 0;
    sum[BICGSTAB_RHO] += v[R] * v[R];
    sum[BICGSTAB_NORM] += norm_term(factor, v[R], v[WEIGHT]);
}

/* The stop test;  p = r + beta (p - omega v)
 *
 * The method breaks down when r becomes orthogonal to the shadow. It does so in one stroke where
 * b lies only on rows that the first iteration solves, and rounding then leaves rho just off 0. */
HSP_SCALARS(bicgstab_direction) {
    judge(s, sqrt(sums[BICGSTAB_NORM]));
    const double omega = s->own[BICGSTAB_OMEGA];
    const double overlap = fabs(sums[BICGSTAB_RHO]) / s->norm;
    const bool collapsed = overlap < sqrt(s->epsilon) * s->own[BICGSTAB_OVERLAP];
    if (!can_divide(s, collapsed ? 0 : sums[BICGSTAB_RHO], HSP_BREAKDOWN) ||
        !can_divide(s, omega, HSP_BREAKDOWN)) {
        return false;
    }
    s->own[BICGSTAB_OVERLAP] = overlap;
    factor[0] = s->diagonal;
    factor[1] = sums[BICGSTAB_RHO] / s->own[BICGSTAB_RHO] * (s->own[BICGSTAB_ALPHA] / omega);
    factor[2] = omega;
    s->own[BICGSTAB_RHO] = sums[BICGSTAB_RHO];
    return true;
}

HSP_ELEMENT(bicgstab_direction) {
    enum {
        P,
        R,
        V,
        PH,
        D
    };
    v[P] = v[R] + factor[1] * (v[P] - factor[2] * v[V]);
    v[PH] = factor[0] * v[D] * v[P];
}

/* s = r - alpha v */
HSP_SCALARS(bicgstab_half) {
    if (!can_divide(s, sums[BICGSTAB_SHADOW_V], HSP_BREAKDOWN)) {
        return false;
    }
    factor[0] = s->diagonal;
    factor[1] = s->own[BICGSTAB_ALPHA] = s->own[BICGSTAB_RHO] / sums[BICGSTAB_SHADOW_V];
    return true;
}

HSP_ELEMENT(bicgstab_half) {
    enum {
        R,
        V,
        SH,
        D
    };
    v[R] -= factor[1] * v[V];
    v[SH] = factor[0] * v[D] * v[R];
}

/* x += alpha ph + omega sh;  r = s - omega t. If t is 0, then so is s or else omega breaks down. */
HSP_SCALARS(bicgstab_update) {
    const double omega = sums[BICGSTAB_TT] != 0 ? sums[BICGSTAB_TS] / sums[BICGSTAB_TT] : 0;
    if (!isfinite(omega)) {
        s->reason = HSP_NOT_FINITE;
        return false;
    }
    s->iteration++;
    factor[0] = s->own[BICGSTAB_ALPHA];
    factor[1] = s->own[BICGSTAB_OMEGA] = omega;
    factor[FACTOR_BALANCE] = s->balance;
    return true;
}

HSP_ELEMENT(bicgstab_update) {
    enum {
        X,
        R,
        PH,
        SH,
        T,
        SHADOW,
        WEIGHT
    };
    v[X] += factor[0] * v[PH] + factor[1] * v[SH];
    v[R] -= factor[1] * v[T];
    sum[BICGSTAB_RHO] += v[SHADOW] * v[R];
    sum[BICGSTAB_NORM] += norm_term(factor, v[R], v[WEIGHT]);
}

#endif
