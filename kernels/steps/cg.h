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
    CG_LARGEST,
    CG_OWED /* the factor of a step along p that x has yet to take */
};

HSP_STEP_FUNCTION void cg_add_sums(hsp_measure measure, double r, double z, double weight,
                                   double *sum) {
    sum[CG_RZ] += r * z;
    sum[CG_NORM] += norm_term(measure, measured(measure, r, z), weight);
}

/* p = 0, with r . z and the norm */
#define HSP_VECTORS_cg_start(X)                                                                    \
    X(WRITTEN, p)                                                                                  \
    X(READ, r)                                                                                     \
    X(PER_ROW, d)                                                                                  \
    X(NORM_WEIGHTS, weight)
HSP_STEP(cg_start, 2, diagonal);

HSP_SCALARS(cg_start) {
    s->own[CG_OWED] = 0;
    f->diagonal = s->diagonal;
    f->measure = measure_of(s);
    return true;
}

HSP_ELEMENT(cg_start) {
    v->p = 0;
    cg_add_sums(f->measure, v->r, f->diagonal * v->d * v->r, v->weight, sum);
}

/* The sums alone, for a z that another preconditioner made. */
#define HSP_VECTORS_cg_sums(X)                                                                     \
    X(READ, r)                                                                                     \
    X(READ, z)                                                                                     \
    X(NORM_WEIGHTS, weight)
HSP_STEP(cg_sums, 2, none);

HSP_SCALARS(cg_sums) {
    f->measure = measure_of(s);
    return true;
}

HSP_ELEMENT(cg_sums) {
    cg_add_sums(f->measure, v->r, v->z, v->weight, sum);
}

/* The stop test;  x += alpha p;  p = z + beta p */
#define HSP_VECTORS_cg_direction(X)                                                                \
    X(UPDATED, x)                                                                                  \
    X(UPDATED, p)                                                                                  \
    X(READ, r)                                                                                     \
    X(PER_ROW, d)
HSP_STEP(cg_direction, 0, diagonal, alpha, beta);

HSP_SCALARS(cg_direction) {
    judge(s, sqrt(fabs(sums[s->norm_kind == HSP_NORM_NATURAL ? CG_RZ : CG_NORM])));
    const bool turning = is_definite(s, sums[CG_RZ], s->own[CG_RZ]) && s->own[CG_RZ] != 0;
    f->diagonal = s->diagonal;
    f->alpha = s->own[CG_ALPHA];
    f->beta = turning ? sums[CG_RZ] / s->own[CG_RZ] : 0;
    s->own[CG_RZ] = sums[CG_RZ];
    s->own[CG_PMP] = sums[CG_RZ] + f->beta * f->beta * s->own[CG_PMP];
    return true;
}

HSP_ELEMENT(cg_direction) {
    v->x += f->alpha * v->p;
    v->p = f->diagonal * v->d * v->r + f->beta * v->p;
}

/* r -= alpha q, with r . z and the norm */
#define HSP_VECTORS_cg_residual(X)                                                                 \
    X(UPDATED, r)                                                                                  \
    X(READ, q)                                                                                     \
    X(PER_ROW, d)                                                                                  \
    X(NORM_WEIGHTS, weight)
HSP_STEP(cg_residual, 2, diagonal, alpha);

HSP_SCALARS(cg_residual) {
    const double curvature =
        resolved_curvature(s, sums[CG_PQ], s->own[CG_PQ], s->own[CG_PMP], &s->own[CG_LARGEST]);
    if (!is_definite(s, curvature, s->own[CG_PQ])) {
        return false;
    }
    s->iteration++;
    s->own[CG_PQ] = curvature;
    s->own[CG_ALPHA] = s->own[CG_RZ] / curvature;
    f->diagonal = s->diagonal;
    f->measure = measure_of(s);
    f->alpha = s->own[CG_ALPHA];
    return true;
}

HSP_ELEMENT(cg_residual) {
    v->r -= f->alpha * v->q;
    cg_add_sums(f->measure, v->r, f->diagonal * v->d * v->r, v->weight, sum);
}

/* Stops a column that has converged, before its residual is preconditioned in vain. */
#define HSP_VECTORS_cg_foresee(X)
HSP_SCALAR_STEP(cg_foresee, none);

HSP_SCALARS(cg_foresee) {
    const double norm = sqrt(sums[CG_NORM]);
    if (norm <= s->target) {
        judge(s, norm);
        s->own[CG_OWED] = s->own[CG_ALPHA];
    }
    return false;
}

/* x += alpha p, for a column that was stopped so */
#define HSP_VECTORS_cg_finish(X)                                                                   \
    X(UPDATED, x)                                                                                  \
    X(READ, p)
HSP_STEP(cg_finish, 0, alpha);

HSP_SCALARS(cg_finish) {
    f->alpha = s->own[CG_OWED];
    s->own[CG_OWED] = 0;
    return f->alpha != 0;
}

HSP_ELEMENT(cg_finish) {
    v->x += f->alpha * v->p;
}

#endif
