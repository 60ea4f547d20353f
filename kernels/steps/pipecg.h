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

HSP_STEP_FUNCTION void pipecg_add_sums(hsp_measure measure, double r, double u, double w,
                                       double weight, double *sum) {
    sum[PIPECG_RU] += r * u;
    sum[PIPECG_WU] += w * u;
    sum[PIPECG_NORM] += norm_term(measure, measured(measure, r, u), weight);
}

#define HSP_VECTORS_pipecg_sums(X)                                                                 \
    X(READ, r)                                                                                     \
    X(READ, u)                                                                                     \
    X(READ, w)                                                                                     \
    X(NORM_WEIGHTS, weight)
HSP_STEP(pipecg_sums, 3, none);

HSP_SCALARS(pipecg_sums) {
    f->measure = measure_of(s);
    return true;
}

HSP_ELEMENT(pipecg_sums) {
    pipecg_add_sums(f->measure, v->r, v->u, v->w, v->weight, sum);
}

#define HSP_VECTORS_pipecg_judge(X)
HSP_SCALAR_STEP(pipecg_judge, none);

HSP_SCALARS(pipecg_judge) {
    judge(s, sqrt(fabs(sums[s->norm_kind == HSP_NORM_NATURAL ? PIPECG_RU : PIPECG_NORM])));
    return false;
}

#define HSP_VECTORS_pipecg_update(X)                                                               \
    X(UPDATED, x)                                                                                  \
    X(UPDATED, r)                                                                                  \
    X(UPDATED, w)                                                                                  \
    X(UPDATED, p)                                                                                  \
    X(UPDATED, s)                                                                                  \
    X(UPDATED, z)                                                                                  \
    X(READ, n)                                                                                     \
    X(READ, m)                                                                                     \
    X(UPDATED, u)                                                                                  \
    X(UPDATED, q)                                                                                  \
    X(NORM_WEIGHTS, weight)
HSP_STEP(pipecg_update, 3, alpha, beta);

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
    f->measure = measure_of(s);
    f->alpha = ru / curvature;
    f->beta = beta;
    return true;
}

HSP_ELEMENT(pipecg_update) {
    v->p = v->u + f->beta * v->p;
    v->s = v->w + f->beta * v->s;
    v->q = v->m + f->beta * v->q;
    v->z = v->n + f->beta * v->z;
    v->x += f->alpha * v->p;
    v->r -= f->alpha * v->s;
    v->u -= f->alpha * v->q;
    v->w -= f->alpha * v->z;
    pipecg_add_sums(f->measure, v->r, v->u, v->w, v->weight, sum);
}

/* A diagonal preconditioner needs neither u nor q, and yields the next m on the way. */
#define HSP_VECTORS_pipecg_fused(X)                                                                \
    X(UPDATED, x)                                                                                  \
    X(UPDATED, r)                                                                                  \
    X(UPDATED, w)                                                                                  \
    X(UPDATED, p)                                                                                  \
    X(UPDATED, s)                                                                                  \
    X(UPDATED, z)                                                                                  \
    X(READ, n)                                                                                     \
    X(WRITTEN, m)                                                                                  \
    X(PER_ROW, d)                                                                                  \
    X(NORM_WEIGHTS, weight)
HSP_STEP(pipecg_fused, 3, diagonal, alpha, beta);

HSP_SCALARS(pipecg_fused) {
    pipecg_update_factors update = {0, 0, {0, 0}};
    const bool runs = pipecg_update_scalars(s, sums, &update);
    f->diagonal = s->diagonal;
    f->alpha = update.alpha;
    f->beta = update.beta;
    f->measure = update.measure;
    return runs;
}

HSP_ELEMENT(pipecg_fused) {
    const double inverse = f->diagonal * v->d;
    v->p = inverse * v->r + f->beta * v->p;
    v->s = v->w + f->beta * v->s;
    v->z = v->n + f->beta * v->z;
    v->x += f->alpha * v->p;
    v->r -= f->alpha * v->s;
    v->w -= f->alpha * v->z;
    v->m = inverse * v->w;
    pipecg_add_sums(f->measure, v->r, inverse * v->r, v->w, v->weight, sum);
}

#endif
