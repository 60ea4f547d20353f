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

/* The same three sums for |W v|. */
HSP_SCALARS(weighted_norm) {
    return true;
}

HSP_ELEMENT(weighted_norm) {
    double twice[2] = {v[0] * v[1], v[0] * v[1]};
    norm_element(factor, twice, sum);
}

/* The eighth root of this sum bounds the largest element, which no sum gives directly. */
HSP_SCALARS(eighth_powers) {
    return true;
}

HSP_ELEMENT(eighth_powers) {
    const double fourth = (v[0] * v[0]) * (v[0] * v[0]);
    sum[0] += fourth * fourth;
}

/* y = W y;  u . y */
HSP_SCALARS(weigh) {
    return true;
}

HSP_ELEMENT(weigh) {
    enum {
        Y,
        U,
        WEIGHT
    };
    v[Y] *= v[WEIGHT];
    sum[0] += v[U] * v[Y];
}

/* y = b - W y */
HSP_SCALARS(subtract_weighted) {
    return true;
}

HSP_ELEMENT(subtract_weighted) {
    enum {
        Y,
        B,
        WEIGHT
    };
    v[Y] = v[B] - v[WEIGHT] * v[Y];
}

/* Every column becomes factor[0] times one vector. */
HSP_SCALARS(spread) {
    return true;
}

HSP_ELEMENT(spread) {
    v[0] = factor[0] * v[1];
}

/* v . n for a unit vector n, which is factor[0] times the second operand. */
HSP_SCALARS(component) {
    return true;
}

HSP_ELEMENT(component) {
    sum[0] += v[0] * (factor[0] * v[1]);
}

/* v -= (v . n) n, given that sum */
HSP_SCALARS(remove_component) {
    factor[0] *= sums[0];
    return true;
}

HSP_ELEMENT(remove_component) {
    v[0] -= factor[0] * v[1];
}

/* r = scale W r;  e = 0 */
HSP_SCALARS(open_cycle) {
    factor[0] = s->scale;
    return true;
}

HSP_ELEMENT(open_cycle) {
    enum {
        R,
        E,
        WEIGHT
    };
    v[R] = factor[0] * (v[WEIGHT] * v[R]);
    v[E] = 0;
}

enum {
    CLOSE_SAVES_X /* in s->own: whether x is the best so far */
};

/* best = x, if it is;  x += e / scale */
HSP_SCALARS(close_cycle) {
    factor[1] = s->own[CLOSE_SAVES_X];
    factor[0] = 1 / s->scale;
    return true;
}

HSP_ELEMENT(close_cycle) {
    enum {
        X,
        E,
        BEST
    };
    v[BEST] = factor[1] != 0 ? v[X] : v[BEST];
    v[X] += factor[0] * v[E];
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
