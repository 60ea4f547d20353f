/* The Chebyshev iteration for A z = r from z = 0, scaled by a diagonal D. */
#ifndef HSP_STEPS_CHEBYSHEV_H
#define HSP_STEPS_CHEBYSHEV_H

#include "kernels/steps/common.h"

/* z = d = factor D r */
HSP_SCALARS(chebyshev_first) {
    return true;
}

HSP_ELEMENT(chebyshev_first) {
    enum {
        Z,
        DIRECTION,
        R,
        D
    };
    v[Z] = v[DIRECTION] = factor[0] * v[D] * v[R];
}

/* d = factor[1] d + factor[0] D (r - A z);  z += d */
HSP_SCALARS(chebyshev_next) {
    return true;
}

HSP_ELEMENT(chebyshev_next) {
    enum {
        Z,
        DIRECTION,
        R,
        AZ,
        D
    };
    v[DIRECTION] = factor[1] * v[DIRECTION] + factor[0] * v[D] * (v[R] - v[AZ]);
    v[Z] += v[DIRECTION];
}

#endif
