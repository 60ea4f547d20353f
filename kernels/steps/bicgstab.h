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
#define HSP_VECTORS_bicgstab_start(X)                                                              \
    X(READ, r)                                                                                     \
    X(WRITTEN, shadow)                                                                             \
    X(WRITTEN, p)                                                                                  \
    X(WRITTEN, v)                                                                                  \
    X(NORM_WEIGHTS, weight)
HSP_STEP(bicgstab_start, 2, none);

HSP_SCALARS(bicgstab_start) {
    s->own[BICGSTAB_RHO] = s->own[BICGSTAB_OMEGA] = 1;
    f->measure = measure_of(s);
    return true;
}

HSP_ELEMENT(bicgstab_start) {
    v->shadow = v->r;
    v->p = v->v = 0;
    sum[BICGSTAB_RHO] += v->r * v->r;
    sum[BICGSTAB_NORM] += norm_term(f->measure, v->r, v->weight);
}

/* The stop test;  p = r + beta (p - omega v)
 *
 * The method breaks down when r becomes orthogonal to the shadow. It does so in one stroke where
 * b lies only on rows that the first iteration solves, and rounding then leaves rho just off 0. */
#define HSP_VECTORS_bicgstab_direction(X)                                                          \
    X(UPDATED, p)                                                                                  \
    X(READ, r)                                                                                     \
    X(READ, v)                                                                                     \
    X(WRITTEN, ph)                                                                                 \
    X(PER_ROW, d)
HSP_STEP(bicgstab_direction, 0, diagonal, beta, omega);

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
    f->diagonal = s->diagonal;
    f->beta = sums[BICGSTAB_RHO] / s->own[BICGSTAB_RHO] * (s->own[BICGSTAB_ALPHA] / omega);
    f->omega = omega;
    s->own[BICGSTAB_RHO] = sums[BICGSTAB_RHO];
    return true;
}

HSP_ELEMENT(bicgstab_direction) {
    v->p = v->r + f->beta * (v->p - f->omega * v->v);
    v->ph = f->diagonal * v->d * v->p;
}

/* s = r - alpha v */
#define HSP_VECTORS_bicgstab_half(X)                                                               \
    X(UPDATED, r)                                                                                  \
    X(READ, v)                                                                                     \
    X(WRITTEN, sh)                                                                                 \
    X(PER_ROW, d)
HSP_STEP(bicgstab_half, 0, diagonal, alpha);

HSP_SCALARS(bicgstab_half) {
    if (!can_divide(s, sums[BICGSTAB_SHADOW_V], HSP_BREAKDOWN)) {
        return false;
    }
    f->diagonal = s->diagonal;
    f->alpha = s->own[BICGSTAB_ALPHA] = s->own[BICGSTAB_RHO] / sums[BICGSTAB_SHADOW_V];
    return true;
}

HSP_ELEMENT(bicgstab_half) {
    v->r -= f->alpha * v->v;
    v->sh = f->diagonal * v->d * v->r;
}

/* x += alpha ph + omega sh;  r = s - omega t. If t is 0, then so is s or else omega breaks down. */
#define HSP_VECTORS_bicgstab_update(X)                                                             \
    X(UPDATED, x)                                                                                  \
    X(UPDATED, r)                                                                                  \
    X(READ, ph)                                                                                    \
    X(READ, sh)                                                                                    \
    X(READ, t)                                                                                     \
    X(READ, shadow)                                                                                \
    X(NORM_WEIGHTS, weight)
HSP_STEP(bicgstab_update, 2, alpha, omega);

HSP_SCALARS(bicgstab_update) {
    const double omega = sums[BICGSTAB_TT] != 0 ? sums[BICGSTAB_TS] / sums[BICGSTAB_TT] : 0;
    if (!isfinite(omega)) {
        s->reason = HSP_NOT_FINITE;
        return false;
    }
    s->iteration++;
    f->alpha = s->own[BICGSTAB_ALPHA];
    f->omega = s->own[BICGSTAB_OMEGA] = omega;
    f->measure = measure_of(s);
    return true;
}

HSP_ELEMENT(bicgstab_update) {
    v->x += f->alpha * v->ph + f->omega * v->sh;
    v->r -= f->omega * v->t;
    sum[BICGSTAB_RHO] += v->shadow * v->r;
    sum[BICGSTAB_NORM] += norm_term(f->measure, v->r, v->weight);
}

#endif
