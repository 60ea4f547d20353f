/* Restarted GMRES (Saad and Schultz, 1986) with classical Gram-Schmidt, for one column. A pass
 * over the basis takes GMRES_GROUP vectors at a time. The small dense problem lies in s->memory,
 * and only steps without vectors change it, because only their scalars run just once. */
#ifndef HSP_STEPS_GMRES_H
#define HSP_STEPS_GMRES_H

#include "kernels/steps/common.h"

enum {
    GMRES_GROUP = 8
};

enum {
    GMRES_LENGTH, /* the columns of the triangle so far */
    GMRES_SCALE   /* that normalises the newest vector */
};

/* For a restart length of m. */
typedef struct gmres_problem {
    double *weights; /* of the basis vectors, to subtract: a column of H, or minus the solution */
    double *cosines;
    double *sines;
    double *rhs;
    double *triangle; /* packed by columns */
} gmres_problem;

HSP_STEP_FUNCTION gmres_problem gmres_open(double *memory, int m) {
    const ptrdiff_t size = m + GMRES_GROUP;
    const gmres_problem problem = {memory, memory + size, memory + 2 * size, memory + 3 * size,
                                   memory + 4 * size};
    return problem;
}

#define GMRES_MEMORY(m) (4 * ((m) + GMRES_GROUP) + (m) * ((m) + 1) / 2)

/* The steps below are given m as factor[0]. This one starts from a residual whose r . r is the sum.
 */
HSP_SCALARS(gmres_begin) {
    judge(s, sqrt(sums[0]));
    gmres_open(s->memory, (int)factor[0]).rhs[0] = s->norm;
    s->own[GMRES_LENGTH] = 0;
    s->own[GMRES_SCALE] = 1 / s->norm;
    return false;
}

HSP_ELEMENT(gmres_begin) {
}

/* Rotates a new column of H, whose last entry is the root of the sum, into the triangle. */
HSP_SCALARS(gmres_rotate) {
    const gmres_problem p = gmres_open(s->memory, (int)factor[0]);
    const int j = (int)s->own[GMRES_LENGTH];
    double *column = p.triangle + j * (j + 1) / 2;
    double lower = p.weights[0];
    for (int i = 0; i < j; i++) {
        const double next = p.weights[i + 1];
        column[i] = p.cosines[i] * lower + p.sines[i] * next;
        lower = p.cosines[i] * next - p.sines[i] * lower;
    }
    const double length = sqrt(sums[0]);
    column[j] = hypot(lower, length);
    if (can_divide(s, column[j], HSP_BREAKDOWN)) {
        p.cosines[j] = lower / column[j];
        p.sines[j] = length / column[j];
        p.rhs[j + 1] = -p.sines[j] * p.rhs[j];
        p.rhs[j] *= p.cosines[j];
        s->own[GMRES_LENGTH] = j + 1;
        s->own[GMRES_SCALE] = 1 / length;
        s->iteration++;
        judge(s, fabs(p.rhs[j + 1]));
    }
    return false;
}

HSP_ELEMENT(gmres_rotate) {
}

HSP_SCALARS(gmres_solve) {
    const gmres_problem p = gmres_open(s->memory, (int)factor[0]);
    const int length = (int)s->own[GMRES_LENGTH];
    for (int i = length - 1; i >= 0; i--) {
        double rest = p.rhs[i];
        for (int j = i + 1; j < length; j++) {
            rest += p.triangle[j * (j + 1) / 2 + i] * p.weights[j];
        }
        p.weights[i] = -rest / p.triangle[i * (i + 1) / 2 + i];
    }
    return false;
}

HSP_ELEMENT(gmres_solve) {
}

/* v = w at length 1;  z = D v */
HSP_SCALARS(gmres_normalize) {
    factor[0] = s->diagonal;
    factor[1] = s->own[GMRES_SCALE];
    return true;
}

HSP_ELEMENT(gmres_normalize) {
    enum {
        V,
        W,
        Z,
        D
    };
    v[V] = factor[1] * v[W];
    v[Z] = factor[0] * v[D] * v[V];
}

/* w . v for a group of the basis */
HSP_SCALARS(gmres_project) {
    return true;
}

HSP_ELEMENT(gmres_project) {
    for (int i = 0; i < GMRES_GROUP; i++) {
        sum[i] += v[0] * v[1 + i];
    }
}

/* w -= the factor[1] basis vectors from number factor[0] on, times their weights;  w . w */
HSP_SCALARS(gmres_subtract) {
    const double *weights = s->memory + (int)factor[0];
    const int count = (int)factor[1];
    for (int i = 0; i < GMRES_GROUP; i++) {
        factor[i] = i < count ? weights[i] : 0;
    }
    return true;
}

HSP_ELEMENT(gmres_subtract) {
    for (int i = 0; i < GMRES_GROUP; i++) {
        v[0] -= factor[i] * v[1 + i];
    }
    sum[0] += v[0] * v[0];
}

#endif
