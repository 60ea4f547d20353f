/* What the steps of all methods share. */
#ifndef HSP_STEPS_COMMON_H
#define HSP_STEPS_COMMON_H

#include "kernels/steps/declare.h"

#include <math.h>

HSP_STEP_FUNCTION hsp_measure measure_of(const hsp_scalars *s) {
    const hsp_measure measure = {(double)(s->norm_kind == HSP_NORM_PRECONDITIONED), s->balance};
    return measure;
}

HSP_STEP_FUNCTION double measured(hsp_measure measure, double r, double preconditioned) {
    return measure.preconditioned != 0 ? preconditioned : r;
}

/* An element's share of |r|^2 + |balance W r|^2, for a diagonal W of weights. That one sum is
 * small only if the residual is small both as it is and with its rows weighted. */
HSP_STEP_FUNCTION double norm_term(hsp_measure measure, double r, double weight) {
    const double weighted = measure.balance * weight * r;
    return r * r + weighted * weighted;
}

/* The stop test. A fall of the norm by 1% counts as progress. A method that has come a long way
 * has shown its pace, and gets no more time than a few times that to come further. */
HSP_STEP_FUNCTION void judge(hsp_scalars *s, double norm) {
    s->norm = norm;
    if (norm < 0.99 * s->record) {
        s->record = norm;
        s->record_iteration = s->iteration;
    }
    if (s->patience > 0 && norm <= s->milestone) {
        s->milestone /= 10;
        s->deadline += s->patience;
    }
    const int32_t idle = s->iteration - s->record_iteration;
    /* With no branch among these, a GPU loads all that they need at once. */
    const bool long_idle = (s->record < s->deep) & (idle > 1000 + 4.0 * s->record_iteration);
    const bool stalled = (idle > s->stall_limit) | long_idle;
    const bool late = (s->patience > 0) & (s->iteration > s->deadline);
    int32_t reason = late ? HSP_TOO_SLOW : s->reason;
    reason = stalled ? (s->stall_limit < 0 ? HSP_SINGULAR : HSP_STALLED) : reason;
    reason = s->iteration >= s->limit ? HSP_ITERATION_LIMIT : reason;
    reason = norm > s->ceiling ? HSP_DIVERGED : reason;
    reason = norm <= s->target ? HSP_CONVERGED : reason;
    s->reason = isfinite(norm) ? reason : HSP_NOT_FINITE;
}

/* Lets the present iteration run to its end, and be the last. */
HSP_STEP_FUNCTION void suspect_singularity(hsp_scalars *s) {
    s->stall_limit = -1;
}

/* Whether a column may go on to divide by value. If not, it stops, for `reason` if it is 0. */
HSP_STEP_FUNCTION bool can_divide(hsp_scalars *s, double value, hsp_reason reason) {
    if (s->reason == HSP_RUNNING && (value == 0 || !isfinite(value))) {
        s->reason = value == 0 ? reason : HSP_NOT_FINITE;
    }
    return s->reason == HSP_RUNNING;
}

/* A quadratic form of a definite matrix keeps its sign. The first one has no `earlier`: pass 0. */
HSP_STEP_FUNCTION bool is_definite(hsp_scalars *s, double form, double earlier) {
    const bool flipped = earlier != 0 && (form < 0) != (earlier < 0) && isfinite(form);
    return can_divide(s, flipped ? 0 : form, HSP_INDEFINITE);
}

/* For the CG methods. The quotient p . A p / p . M p of a direction p lies between the extreme
 * eigenvalues of M^-1 A. One that is lost in the rounding of the largest so far marks p as a null
 * vector. Returns the curvature p . A p, or for such a p the least that can be told from zero,
 * with the sign of the earlier one. */
HSP_STEP_FUNCTION double resolved_curvature(hsp_scalars *s, double curvature, double earlier,
                                            double p_m_p, double *largest_quotient) {
    const double least = 16 * s->epsilon * *largest_quotient * fabs(p_m_p);
    *largest_quotient = fmax(*largest_quotient, fabs(curvature / p_m_p));
    if (fabs(curvature) < least) {
        suspect_singularity(s);
        return copysign(least, earlier);
    }
    return curvature;
}

#endif
