/* Work on vectors that no step can do: a step knows one precision, and sums nothing but reals. */
#ifndef HSP_LOOPS_VECTORS_H
#define HSP_LOOPS_VECTORS_H

#include "kernels/loops/common.h"
#include "kernels/steps/step.h"

typedef struct narrow_vector_arguments {
    const double *from;
    float *to;
    const int *stop;
} narrow_vector_arguments;

HSP_LOOP(narrow_vector) {
    if (!has_stopped(p->stop)) {
        p->to[item] = (float)p->from[item];
    }
}

typedef struct narrow_and_sweep_arguments {
    int k; /* packed columns */
    const double *from;
    const double *weight;
    const float *diagonal;
    float *b;
    float *y;
    const int *stop;
} narrow_and_sweep_arguments;

/* Narrows a right-hand side b, and makes the first sweep from zero: y = weight D b */
HSP_LOOP(narrow_and_sweep) {
    if (!has_stopped(p->stop)) {
        const float b = (float)p->from[item];
        const float factor = (float)*p->weight * p->diagonal[p->k == 1 ? item : item / p->k];
        p->b[item] = b;
        p->y[item] = factor * b;
    }
}

typedef struct widen_vector_arguments {
    const float *from;
    double *to;
    const int *stop;
} widen_vector_arguments;

HSP_LOOP(widen_vector) {
    if (!has_stopped(p->stop)) {
        p->to[item] = p->from[item];
    }
}

typedef struct hsp_column_exponents {
    int k;
    int16_t of[HSP_STEP_COLUMNS];
} hsp_column_exponents;

typedef struct shift_columns_arguments {
    hsp_column_exponents exponents;
    int sign;
    const double *from;
    double *to;
} shift_columns_arguments;

/* Multiplies each column by 2 to the power of its exponent times the sign. */
HSP_LOOP(shift_columns) {
    p->to[item] = ldexp(p->from[item], p->sign * p->exponents.of[item % p->exponents.k]);
}

typedef struct survey_reals_arguments {
    const double *values;
    hsp_range *not_finite; /* zeroed: their places */
    uint64_t *varies;      /* set unless all equal `common` */
    double common;
} survey_reals_arguments;

HSP_LOOP(survey_reals) {
    if (!isfinite(p->values[item])) {
        hsp_range_add(p->not_finite, item);
    }
    atomic_raise(p->varies, p->values[item] != p->common);
}

#endif
