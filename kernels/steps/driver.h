/* Steps that belong to no method: plain vector operations, and the scaling of each cycle. */
#ifndef HSP_STEPS_DRIVER_H
#define HSP_STEPS_DRIVER_H

#include "kernels/steps/common.h"

/* Only carries the scalars from one copy to the other. */
#define HSP_VECTORS_idle(X)
HSP_SCALAR_STEP(idle, none);

HSP_SCALARS(idle) {
    return false;
}

#define HSP_VECTORS_dot(X)                                                                         \
    X(READ, x)                                                                                     \
    X(READ, y)
HSP_VECTOR_STEP(dot, 1, none);

HSP_ELEMENT(dot) {
    sum[0] += v->x * v->y;
}

#define HSP_VECTORS_square(X) X(READ, x)
HSP_VECTOR_STEP(square, 1, none);

HSP_ELEMENT(square) {
    sum[0] += v->x * v->x;
}

#define HSP_VECTORS_clear(X) X(WRITTEN, x)
HSP_VECTOR_STEP(clear, 0, none);

HSP_ELEMENT(clear) {
    v->x = 0;
}

#define HSP_VECTORS_copy(X)                                                                        \
    X(WRITTEN, to)                                                                                 \
    X(READ, from)
HSP_VECTOR_STEP(copy, 0, none);

HSP_ELEMENT(copy) {
    v->to = v->from;
}

#define HSP_VECTORS_add(X)                                                                         \
    X(UPDATED, y)                                                                                  \
    X(READ, x)
HSP_VECTOR_STEP(add, 0, none);

HSP_ELEMENT(add) {
    v->y += v->x;
}

#define HSP_VECTORS_scale(X)                                                                       \
    X(WRITTEN, z)                                                                                  \
    X(READ, r)                                                                                     \
    X(PER_ROW, d)
HSP_VECTOR_STEP(scale, 0, factor);

HSP_ELEMENT(scale) {
    v->z = f->factor * v->d * v->r;
}

/* A dot product for a norm is kept in three sums by size, so that it neither overflows nor
 * underflows (after Blue, 1978). */
#define HSP_NORM_SHIFT 0x1p600

HSP_STEP_FUNCTION void add_by_size(double x, double y, double *sum) {
    const double size = fabs(x * y);
    if (size < 0x1p-900) {
        sum[0] += (x * HSP_NORM_SHIFT) * (y * HSP_NORM_SHIFT);
    } else if (size > 0x1p900) {
        sum[2] += (x / HSP_NORM_SHIFT) * (y / HSP_NORM_SHIFT);
    } else {
        sum[1] += x * y;
    }
}

HSP_STEP_FUNCTION double hsp_norm_from_sums(const double *sum) {
    if (sum[2] != 0) {
        return sqrt(fabs(sum[2] + sum[1] / HSP_NORM_SHIFT / HSP_NORM_SHIFT)) * HSP_NORM_SHIFT;
    }
    return hypot(sqrt(fabs(sum[1])), sqrt(fabs(sum[0])) / HSP_NORM_SHIFT);
}

#define HSP_VECTORS_norm(X)                                                                        \
    X(READ, x)                                                                                     \
    X(READ, y)
HSP_VECTOR_STEP(norm, 3, none);

HSP_ELEMENT(norm) {
    add_by_size(v->x, v->y, sum);
}

#define HSP_VECTORS_weighted_norm(X)                                                               \
    X(READ, x)                                                                                     \
    X(PER_ROW, weight)
HSP_VECTOR_STEP(weighted_norm, 3, none);

HSP_ELEMENT(weighted_norm) {
    add_by_size(v->x * v->weight, v->x * v->weight, sum);
}

/* The eighth root of this sum bounds the largest element, which no sum gives directly. */
#define HSP_VECTORS_eighth_powers(X) X(READ, x)
HSP_VECTOR_STEP(eighth_powers, 1, none);

HSP_ELEMENT(eighth_powers) {
    const double fourth = (v->x * v->x) * (v->x * v->x);
    sum[0] += fourth * fourth;
}

#define HSP_VECTORS_weigh(X)                                                                       \
    X(UPDATED, y)                                                                                  \
    X(READ, w)                                                                                     \
    X(PER_ROW, weight)
HSP_VECTOR_STEP(weigh, 1, none);

HSP_ELEMENT(weigh) {
    v->y *= v->weight;
    sum[0] += v->w * v->y;
}

#define HSP_VECTORS_subtract_weighted(X)                                                           \
    X(UPDATED, y)                                                                                  \
    X(READ, b)                                                                                     \
    X(PER_ROW, weight)
HSP_VECTOR_STEP(subtract_weighted, 0, none);

HSP_ELEMENT(subtract_weighted) {
    v->y = v->b - v->weight * v->y;
}

/* Every column becomes a multiple of one vector. */
#define HSP_VECTORS_spread(X)                                                                      \
    X(WRITTEN, x)                                                                                  \
    X(PER_ROW, vector)
HSP_VECTOR_STEP(spread, 0, factor);

HSP_ELEMENT(spread) {
    v->x = f->factor * v->vector;
}

/* x . n, for the unit vector n = factor direction */
#define HSP_VECTORS_component(X)                                                                   \
    X(READ, x)                                                                                     \
    X(PER_ROW, direction)
HSP_VECTOR_STEP(component, 1, factor);

HSP_ELEMENT(component) {
    sum[0] += v->x * (f->factor * v->direction);
}

/* x -= (x . n) n, given that sum */
#define HSP_VECTORS_remove_component(X)                                                            \
    X(UPDATED, x)                                                                                  \
    X(PER_ROW, direction)
HSP_STEP(remove_component, 0, factor);

HSP_SCALARS(remove_component) {
    f->factor *= sums[0];
    return true;
}

HSP_ELEMENT(remove_component) {
    v->x -= f->factor * v->direction;
}

/* A cycle solves for a correction e, from a residual r that is scaled to a safe size. */
#define HSP_VECTORS_open_cycle(X)                                                                  \
    X(UPDATED, r)                                                                                  \
    X(WRITTEN, e)                                                                                  \
    X(PER_ROW, weight)
HSP_STEP(open_cycle, 0, scale);

HSP_SCALARS(open_cycle) {
    f->scale = s->scale;
    return true;
}

HSP_ELEMENT(open_cycle) {
    v->r = f->scale * (v->weight * v->r);
    v->e = 0;
}

enum {
    CLOSE_SAVES_X /* in s->own: whether x is the best so far */
};

#define HSP_VECTORS_close_cycle(X)                                                                 \
    X(UPDATED, x)                                                                                  \
    X(READ, e)                                                                                     \
    X(UPDATED, best)
HSP_STEP(close_cycle, 0, inverse_scale, saves_x);

HSP_SCALARS(close_cycle) {
    f->saves_x = s->own[CLOSE_SAVES_X];
    f->inverse_scale = 1 / s->scale;
    return true;
}

HSP_ELEMENT(close_cycle) {
    v->best = f->saves_x != 0 ? v->x : v->best;
    v->x += f->inverse_scale * v->e;
}

#endif
