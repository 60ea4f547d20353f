/* MINRES (Paige and Saunders, 1975) with a definite preconditioner. The Lanczos vectors v
 * and z = M^-1 v are kept at their natural length gamma, which the factors divide out. If M is
 * negative definite, the factors also turn the sign of z, so that the method works with -M. */
#ifndef HSP_STEPS_MINRES_H
#define HSP_STEPS_MINRES_H

#include "kernels/steps/common.h"

enum {
    MINRES_VZ, /* gamma squared */
    MINRES_NORM,
    MINRES_ZQ,
    MINRES_GAMMA,
    MINRES_OLD_GAMMA,
    MINRES_DELTA,
    MINRES_ETA, /* the residual in the natural norm, with a sign */
    MINRES_COSINE,
    MINRES_SINE,
    MINRES_OLD_COSINE,
    MINRES_OLD_SINE,
    MINRES_WW, /* w . M w, and the same with the w before it */
    MINRES_W_OLD_W,
    MINRES_OLD_WW,
    MINRES_SIGN,   /* of M */
    MINRES_LARGEST /* column of the tridiagonal matrix: an estimate of |M^-1 A| */
};

/* The next direction w is (z - a w' - b w'') / rho, from the last two and a z that is orthogonal
 * to them and of length 1, in the inner product of M. So its length follows from theirs. Returns
 * it: it is at most 1 over the least singular value of M^-1 A. */
HSP_STEP_FUNCTION double minres_direction_length(double *own, double a, double b, double rho) {
    const double square = (1 + a * a * own[MINRES_WW] + b * b * own[MINRES_OLD_WW] +
                           2 * a * b * own[MINRES_W_OLD_W]) /
                          (rho * rho);
    own[MINRES_W_OLD_W] = -(a * own[MINRES_WW] + b * own[MINRES_W_OLD_W]) / rho;
    own[MINRES_OLD_WW] = own[MINRES_WW];
    own[MINRES_WW] = square;
    return sqrt(fabs(square));
}

/* The rotations start as the identity. r follows the residual, or M^-1 r, only to be measured. */
#define HSP_VECTORS_minres_start(X)                                                                \
    X(UPDATED, r)                                                                                  \
    X(READ, z)                                                                                     \
    X(WRITTEN, v)                                                                                  \
    X(WRITTEN, old_v)                                                                              \
    X(WRITTEN, w)                                                                                  \
    X(WRITTEN, old_w)
HSP_STEP(minres_start, 0, none);

HSP_SCALARS(minres_start) {
    if (can_divide(s, sums[MINRES_VZ], HSP_INDEFINITE)) {
        s->own[MINRES_SIGN] = copysign(1.0, sums[MINRES_VZ]);
        s->own[MINRES_GAMMA] = s->own[MINRES_OLD_GAMMA] = s->own[MINRES_ETA] =
            sqrt(fabs(sums[MINRES_VZ]));
        s->own[MINRES_COSINE] = s->own[MINRES_OLD_COSINE] = 1;
    }
    f->measure = measure_of(s);
    return true;
}

HSP_ELEMENT(minres_start) {
    v->v = v->r;
    v->r = measured(f->measure, v->r, v->z);
    v->old_v = v->w = v->old_w = 0;
}

/* The next v, in place of the one before the last. */
#define HSP_VECTORS_minres_lanczos(X)                                                              \
    X(UPDATED, next_v)                                                                             \
    X(READ, v)                                                                                     \
    X(READ, q)                                                                                     \
    X(WRITTEN, next_z)                                                                             \
    X(PER_ROW, d)
HSP_STEP(minres_lanczos, 1, diagonal, of_q, of_v, of_old_v);

HSP_SCALARS(minres_lanczos) {
    const double gamma = s->own[MINRES_GAMMA];
    if (!can_divide(s, gamma, HSP_BREAKDOWN)) {
        return false;
    }
    s->own[MINRES_DELTA] = sums[MINRES_ZQ] / gamma / gamma;
    f->diagonal = s->diagonal;
    f->of_q = s->own[MINRES_SIGN] / gamma;
    f->of_v = s->own[MINRES_DELTA] / gamma;
    f->of_old_v = gamma / s->own[MINRES_OLD_GAMMA];
    return true;
}

HSP_ELEMENT(minres_lanczos) {
    v->next_v = f->of_q * v->q - f->of_v * v->v - f->of_old_v * v->next_v;
    v->next_z = f->diagonal * v->d * v->next_v;
    sum[MINRES_VZ] += v->next_v * v->next_z;
}

/* One more rotation;  the next w;  x += c eta w;  r = s^2 r - (c eta / rho) v */
#define HSP_VECTORS_minres_update(X)                                                               \
    X(UPDATED, x)                                                                                  \
    X(UPDATED, next_w)                                                                             \
    X(READ, w)                                                                                     \
    X(READ, z)                                                                                     \
    X(UPDATED, r)                                                                                  \
    X(READ, next)                                                                                  \
    X(NORM_WEIGHTS, weight)
HSP_STEP(minres_update, 1, of_z, of_w, of_old_w, step, of_r, of_next);

HSP_SCALARS(minres_update) {
    double *own = s->own;
    const double next_square = own[MINRES_SIGN] * sums[MINRES_VZ];
    if (next_square < 0) {
        s->reason = HSP_INDEFINITE;
    }
    const double gamma = own[MINRES_GAMMA];
    const double next_gamma = sqrt(next_square);
    const double turned = own[MINRES_OLD_COSINE] * gamma;
    const double diagonal = own[MINRES_COSINE] * own[MINRES_DELTA] - own[MINRES_SINE] * turned;
    const double rho = hypot(diagonal, next_gamma);
    const double a = own[MINRES_SINE] * own[MINRES_DELTA] + own[MINRES_COSINE] * turned;
    const double b = own[MINRES_OLD_SINE] * gamma;
    /* |A v| / |v|, for the residual so far and for the next direction. Where either vanishes, x is
     * a least-squares solution, and more iterations would only let it grow along the null space. */
    const double image = fmin(hypot(diagonal, own[MINRES_COSINE] * next_gamma),
                              1 / minres_direction_length(own, a, b, rho));
    own[MINRES_LARGEST] = fmax(own[MINRES_LARGEST], hypot(own[MINRES_DELTA], next_gamma));
    if (!can_divide(s, image <= s->nullity * own[MINRES_LARGEST] ? 0 : rho, HSP_SINGULAR)) {
        return false;
    }
    f->measure = measure_of(s);
    f->of_z = own[MINRES_SIGN] / (gamma * rho);
    f->of_w = a / rho;
    f->of_old_w = b / rho;
    own[MINRES_OLD_COSINE] = own[MINRES_COSINE];
    own[MINRES_OLD_SINE] = own[MINRES_SINE];
    own[MINRES_COSINE] = diagonal / rho;
    own[MINRES_SINE] = next_gamma / rho;
    f->step = own[MINRES_COSINE] * own[MINRES_ETA];
    f->of_r = own[MINRES_SINE] * own[MINRES_SINE];
    f->of_next = f->step / rho;
    own[MINRES_ETA] *= -own[MINRES_SINE];
    own[MINRES_OLD_GAMMA] = gamma;
    own[MINRES_GAMMA] = next_gamma;
    s->iteration++;
    return true;
}

HSP_ELEMENT(minres_update) {
    v->next_w = f->of_z * v->z - f->of_w * v->w - f->of_old_w * v->next_w;
    v->x += f->step * v->next_w;
    v->r = f->of_r * v->r - f->of_next * v->next;
    sum[0] += norm_term(f->measure, v->r, v->weight);
}

#define HSP_VECTORS_minres_judge(X)
HSP_SCALAR_STEP(minres_judge, none);

HSP_SCALARS(minres_judge) {
    judge(s, s->norm_kind == HSP_NORM_NATURAL ? fabs(s->own[MINRES_ETA]) : sqrt(sums[MINRES_NORM]));
    return false;
}

#endif
