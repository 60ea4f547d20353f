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

/* The rotations start as the identity. */
HSP_SCALARS(minres_start) {
    if (can_divide(s, sums[MINRES_VZ], HSP_INDEFINITE)) {
        s->own[MINRES_SIGN] = copysign(1.0, sums[MINRES_VZ]);
        s->own[MINRES_GAMMA] = s->own[MINRES_OLD_GAMMA] = s->own[MINRES_ETA] =
            sqrt(fabs(sums[MINRES_VZ]));
        s->own[MINRES_COSINE] = s->own[MINRES_OLD_COSINE] = 1;
    }
    share_factors(s, factor);
    return true;
}

/* The vector r follows the residual, or M^-1 times it, only to be measured. */
HSP_ELEMENT(minres_start) {
    enum {
        R,
        Z,
        V,
        OLD_V,
        W,
        OLD_W
    };
    v[V] = v[R];
    v[R] = measured(factor, v[R], v[Z]);
    v[OLD_V] = v[W] = v[OLD_W] = 0;
}

/* The next v, in place of the one before the last. */
HSP_SCALARS(minres_lanczos) {
    const double gamma = s->own[MINRES_GAMMA];
    if (!can_divide(s, gamma, HSP_BREAKDOWN)) {
        return false;
    }
    s->own[MINRES_DELTA] = sums[MINRES_ZQ] / gamma / gamma;
    factor[0] = s->diagonal;
    factor[1] = s->own[MINRES_SIGN] / gamma;
    factor[2] = s->own[MINRES_DELTA] / gamma;
    factor[3] = gamma / s->own[MINRES_OLD_GAMMA];
    return true;
}

HSP_ELEMENT(minres_lanczos) {
    enum {
        NEXT_V,
        V,
        Q,
        NEXT_Z,
        D
    };
    v[NEXT_V] = factor[1] * v[Q] - factor[2] * v[V] - factor[3] * v[NEXT_V];
    v[NEXT_Z] = factor[0] * v[D] * v[NEXT_V];
    sum[MINRES_VZ] += v[NEXT_V] * v[NEXT_Z];
}

/* One more rotation;  the next w;  x += c eta w;  r = s^2 r - (c eta / rho) v */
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
     * a least-squares solution, and further iterations would only let it grow along the null space.
     */
    const double image = fmin(hypot(diagonal, own[MINRES_COSINE] * next_gamma),
                              1 / minres_direction_length(own, a, b, rho));
    own[MINRES_LARGEST] = fmax(own[MINRES_LARGEST], hypot(own[MINRES_DELTA], next_gamma));
    if (!can_divide(s, image <= s->nullity * own[MINRES_LARGEST] ? 0 : rho, HSP_SINGULAR)) {
        return false;
    }
    factor[FACTOR_BALANCE] = s->balance;
    factor[0] = own[MINRES_SIGN] / (gamma * rho);
    factor[1] = a / rho;
    factor[2] = b / rho;
    own[MINRES_OLD_COSINE] = own[MINRES_COSINE];
    own[MINRES_OLD_SINE] = own[MINRES_SINE];
    own[MINRES_COSINE] = diagonal / rho;
    own[MINRES_SINE] = next_gamma / rho;
    factor[3] = own[MINRES_COSINE] * own[MINRES_ETA];
    factor[4] = own[MINRES_SINE] * own[MINRES_SINE];
    factor[5] = factor[3] / rho;
    own[MINRES_ETA] *= -own[MINRES_SINE];
    own[MINRES_OLD_GAMMA] = gamma;
    own[MINRES_GAMMA] = next_gamma;
    s->iteration++;
    return true;
}

HSP_ELEMENT(minres_update) {
    enum {
        X,
        NEXT_W,
        W,
        Z,
        R,
        NEXT,
        WEIGHT
    };
    v[NEXT_W] = factor[0] * v[Z] - factor[1] * v[W] - factor[2] * v[NEXT_W];
    v[X] += factor[3] * v[NEXT_W];
    v[R] = factor[4] * v[R] - factor[5] * v[NEXT];
    sum[0] += norm_term(factor, v[R], v[WEIGHT]);
}

HSP_SCALARS(minres_judge) {
    judge(s, s->norm_kind == HSP_NORM_NATURAL ? fabs(s->own[MINRES_ETA]) : sqrt(sums[MINRES_NORM]));
    return false;
}

HSP_ELEMENT(minres_judge) {
}

#endif
