/* What the steps of all methods share. */
#ifndef HSP_STEPS_COMMON_H
#define HSP_STEPS_COMMON_H

#include "kernels/steps/step.h"

#include <math.h>
#include <stddef.h>

#ifndef HSP_STEP_FUNCTION
#define HSP_STEP_FUNCTION static inline
#endif

/* The two signatures, so that a step need not mention the parameters that it has no use for. */
#define HSP_UNUSED __attribute__((unused))
#define HSP_SCALARS(name)                                                                          \
    HSP_STEP_FUNCTION bool name##_scalars(                                                         \
        hsp_scalars *s HSP_UNUSED, const double *sums HSP_UNUSED, double *factor HSP_UNUSED)
#define HSP_ELEMENT(name)                                                                          \
    HSP_STEP_FUNCTION void name##_element(const double *factor HSP_UNUSED, double *v HSP_UNUSED,   \
                                          double *sum HSP_UNUSED)

/* The factors of a step that applies the fused preconditioner and measures a residual r. */
HSP_STEP_FUNCTION void share_factors(const hsp_scalars *s, double *factor) {
    factor[0] = s->diagonal;
    factor[1] = s->norm_kind == HSP_NORM_PRECONDITIONED;
}

HSP_STEP_FUNCTION double measured(const double *factor, double r, double preconditioned) {
    return factor[1] != 0 ? preconditioned : r;
}

/* The stop test. */
HSP_STEP_FUNCTION void judge(hsp_scalars *s, double norm) {
    s->norm = norm;
    if (!isfinite(norm)) {
        s->reason = HSP_NOT_FINITE;
    } else if (norm <= s->target) {
        s->reason = HSP_CONVERGED;
    } else if (norm > s->ceiling) {
        s->reason = HSP_DIVERGED;
    } else if (s->iteration >= s->limit) {
        s->reason = HSP_ITERATION_LIMIT;
    }
}

/* Whether a column may go on to divide by value. If not, it stops, for that reason if value is 0.
 */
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

#endif
