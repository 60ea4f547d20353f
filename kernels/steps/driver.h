/* Steps that belong to no method: plain vector operations, and the scaling of each cycle. */
#ifndef HSP_STEPS_DRIVER_H
#define HSP_STEPS_DRIVER_H

#include "kernels/steps/common.h"

/* Only carries the scalars from one copy to the other. */
HSP_SCALARS(idle) {
    return false;
}

HSP_ELEMENT(idle) {
}

HSP_SCALARS(dot) {
    return true;
}

HSP_ELEMENT(dot) {
    sum[0] += v[0] * v[1];
}

HSP_SCALARS(square) {
    return true;
}

HSP_ELEMENT(square) {
    sum[0] += v[0] * v[0];
}

HSP_SCALARS(copy) {
    return true;
}

HSP_ELEMENT(copy) {
    v[0] = v[1];
}

HSP_SCALARS(add) {
    return true;
}

HSP_ELEMENT(add) {
    v[0] += v[1];
}

/* u . v for a norm, in three sums by size so that it neither overflows nor underflows (after
 * Blue, 1978). hsp_norm_from_sums puts them together. */
#define HSP_NORM_SHIFT 0x1p600

HSP_SCALARS(norm) {
    return true;
}

HSP_ELEMENT(norm) {
    const double size = fabs(v[0] * v[1]);
    if (size < 0x1p-900) {
        sum[0] += (v[0] * HSP_NORM_SHIFT) * (v[1] * HSP_NORM_SHIFT);
    } else if (size > 0x1p900) {
        sum[2] += (v[0] / HSP_NORM_SHIFT) * (v[1] / HSP_NORM_SHIFT);
    } else {
        sum[1] += v[0] * v[1];
    }
}

HSP_STEP_FUNCTION double hsp_norm_from_sums(const double *sum) {
    if (sum[2] != 0) {
        return sqrt(fabs(sum[2] + sum[1] / HSP_NORM_SHIFT / HSP_NORM_SHIFT)) * HSP_NORM_SHIFT;
    }
    return hypot(sqrt(fabs(sum[1])), sqrt(fabs(sum[0])) / HSP_NORM_SHIFT);
}

/* r *= unit;  e = 0 */
HSP_SCALARS(open_cycle) {
    factor[0] = s->unit;
    return true;
}

HSP_ELEMENT(open_cycle) {
    v[0] *= factor[0];
    v[1] = 0;
}

/* x += e / unit */
HSP_SCALARS(close_cycle) {
    factor[0] = 1 / s->unit;
    return true;
}

HSP_ELEMENT(close_cycle) {
    v[0] += factor[0] * v[1];
}

/* z = factor D r */
HSP_SCALARS(scale) {
    return true;
}

HSP_ELEMENT(scale) {
    v[0] = factor[0] * v[2] * v[1];
}

HSP_SCALARS(clear) {
    return true;
}

HSP_ELEMENT(clear) {
    v[0] = 0;
}

#endif
