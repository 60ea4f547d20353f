/* Restarted GMRES (Saad and Schultz, 1986) for one column. It uses classical Gram-Schmidt, and
 * repeats that where once has not made the new vector orthogonal. A pass
 * over the basis takes GMRES_GROUP vectors at a time. The small dense problem lies in s->memory,
 * and only steps without vectors change it, because only their scalars run just once. */
#ifndef HSP_STEPS_GMRES_H
#define HSP_STEPS_GMRES_H

#include "kernels/steps/common.h"

enum {
    GMRES_GROUP = 8
};

enum {
    GMRES_LENGTH,  /* the columns of the triangle so far */
    GMRES_SCALE,   /* that normalises the newest vector */
    GMRES_SQUARE,  /* its squared length after the first pass */
    GMRES_TWICE,   /* whether it gets a second */
    GMRES_FRAYED,  /* whether the basis has begun to lose its orthogonality */
    GMRES_LARGEST, /* column of H: an estimate of the operator's norm */
    GMRES_OPENING, /* the residual's norm at the last restart */
    GMRES_FLAT     /* restarts in a row that gained next to nothing */
};

/* For a restart length of m. */
typedef struct gmres_problem {
    double *weights; /* of the basis vectors, to subtract: a column of H, or minus the solution */
    double *first_weights; /* those of the first pass, during the second */
    double *cosines;
    double *sines;
    double *rhs;
    double *triangle; /* packed by columns */
} gmres_problem;

HSP_STEP_FUNCTION gmres_problem gmres_open(double *memory, int m) {
    const ptrdiff_t size = m + GMRES_GROUP;
    const gmres_problem problem = {
        memory,           memory + size, memory + 2 * size, memory + 3 * size, memory + 4 * size,
        memory + 5 * size};
    return problem;
}

#define GMRES_MEMORY(m) (5 * ((m) + GMRES_GROUP) + (m) * ((m) + 1) / 2)

/* Starts from a residual whose r . r is the sum. A restart was flat if at its rate a long solve
 * would not even halve the residual. The next one starts from nearly the same vector and does no
 * better, so two of them end the run. */
#define HSP_VECTORS_gmres_begin(X)
HSP_SCALAR_STEP(gmres_begin, restart);

HSP_SCALARS(gmres_begin) {
    judge(s, sqrt(sums[0]));
    const double restarts = fmax((double)s->limit, 50000.0) / f->restart;
    const bool flat =
        s->own[GMRES_OPENING] > 0 && log2(s->own[GMRES_OPENING] / s->norm) * restarts < 1;
    s->own[GMRES_FLAT] = flat ? s->own[GMRES_FLAT] + 1 : 0;
    if (s->reason == HSP_RUNNING && s->own[GMRES_FLAT] >= 2) {
        s->reason = HSP_STALLED;
    }
    gmres_open(s->memory, (int)f->restart).rhs[0] = s->norm;
    s->own[GMRES_OPENING] = s->norm;
    s->own[GMRES_LENGTH] = 0;
    s->own[GMRES_FRAYED] = 0;
    s->own[GMRES_SCALE] = 1 / s->norm;
    return false;
}

/* Decides on a second pass. The first has turned w into w' = w - V h, and the sum is |w'|^2. The
 * weights are h and then |w|^2. While the basis V is orthogonal, |w|^2 = |h|^2 + |w'|^2. Once that
 * fails by more than rounding, all further vectors need the second pass. So does a single one
 * that the first has nearly cancelled. */
#define HSP_VECTORS_gmres_assess(X)
HSP_SCALAR_STEP(gmres_assess, restart);

HSP_SCALARS(gmres_assess) {
    const gmres_problem p = gmres_open(s->memory, (int)f->restart);
    const int count = (int)s->own[GMRES_LENGTH] + 1;
    const double before = p.weights[count];
    double removed = 0;
    for (int i = 0; i < count; i++) {
        p.first_weights[i] = p.weights[i];
        removed += p.weights[i] * p.weights[i];
    }
    if (fabs(before - removed - sums[0]) > 64 * s->epsilon * before) {
        s->own[GMRES_FRAYED] = 1;
    }
    s->own[GMRES_TWICE] = s->own[GMRES_FRAYED] != 0 || sums[0] < 1e-4 * before;
    s->own[GMRES_SQUARE] = sums[0];
    s->own[GMRES_LARGEST] = fmax(s->own[GMRES_LARGEST], sqrt(before));
    return false;
}

#define HSP_VECTORS_gmres_resume(X)
HSP_SCALAR_STEP(gmres_resume, none);

HSP_SCALARS(gmres_resume) {
    s->reason = HSP_RUNNING;
    return false;
}

/* Completes the first weights to a column of H, and returns its last entry, the length of the new
 * vector. If the second pass too has cancelled most of it, it lay in the basis, and that is 0. */
HSP_STEP_FUNCTION double gmres_add_second_pass(const hsp_scalars *s, gmres_problem p, int count) {
    double square = s->own[GMRES_SQUARE];
    for (int i = 0; s->own[GMRES_TWICE] != 0 && i < count; i++) {
        p.first_weights[i] += p.weights[i];
        square -= p.weights[i] * p.weights[i];
    }
    return square < 0.25 * s->own[GMRES_SQUARE] ? 0 : sqrt(square);
}

/* Rotates the new column of H into the triangle. A diagonal entry that is lost in rounding shows
 * that the operator is singular on the basis. That column is left out, or x would have no bound.
 * Unless second passes are queued, this does the assessment too, and pauses if
 * one is needed. */
#define HSP_VECTORS_gmres_rotate(X)
HSP_SCALAR_STEP(gmres_rotate, restart, second_passes);

HSP_SCALARS(gmres_rotate) {
    if (f->second_passes == 0) {
        gmres_assess_factors assess = {f->restart, {0, 0}};
        gmres_assess_scalars(s, sums, &assess);
        if (s->own[GMRES_TWICE] != 0) {
            s->reason = HSP_PAUSED;
            return false;
        }
    }
    const gmres_problem p = gmres_open(s->memory, (int)f->restart);
    const int j = (int)s->own[GMRES_LENGTH];
    const double length = gmres_add_second_pass(s, p, j + 1);
    double *column = p.triangle + j * (j + 1) / 2;
    double lower = p.first_weights[0];
    for (int i = 0; i < j; i++) {
        const double next = p.first_weights[i + 1];
        column[i] = p.cosines[i] * lower + p.sines[i] * next;
        lower = p.cosines[i] * next - p.sines[i] * lower;
    }
    column[j] = hypot(lower, length);
    if (can_divide(s, column[j] < 16 * s->epsilon * s->own[GMRES_LARGEST] ? 0 : column[j],
                   HSP_SINGULAR)) {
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

#define HSP_VECTORS_gmres_solve(X)
HSP_SCALAR_STEP(gmres_solve, restart);

HSP_SCALARS(gmres_solve) {
    const gmres_problem p = gmres_open(s->memory, (int)f->restart);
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

/* v = w at length 1;  z = D v */
#define HSP_VECTORS_gmres_normalize(X)                                                             \
    X(WRITTEN, v)                                                                                  \
    X(READ, w)                                                                                     \
    X(WRITTEN, z)                                                                                  \
    X(PER_ROW, d)
HSP_STEP(gmres_normalize, 0, diagonal, scale);

HSP_SCALARS(gmres_normalize) {
    f->diagonal = s->diagonal;
    f->scale = s->own[GMRES_SCALE];
    return true;
}

HSP_ELEMENT(gmres_normalize) {
    v->v = f->scale * v->w;
    v->z = f->diagonal * v->d * v->v;
}

HSP_STEP_FUNCTION bool gmres_pass_runs(const hsp_scalars *s, double second_pass) {
    return second_pass == 0 || s->own[GMRES_TWICE] != 0;
}

/* w . v for a group of the basis */
#define HSP_VECTORS_gmres_project(X)                                                               \
    X(READ, w)                                                                                     \
    X(GROUP, basis[GMRES_GROUP])
HSP_STEP(gmres_project, GMRES_GROUP, second_pass);

HSP_SCALARS(gmres_project) {
    return gmres_pass_runs(s, f->second_pass);
}

HSP_ELEMENT(gmres_project) {
    for (int i = 0; i < GMRES_GROUP; i++) {
        sum[i] += v->w * v->basis[i];
    }
}

/* w -= `count` vectors of the basis from number `first` on, times their weights;  w . w */
#define HSP_VECTORS_gmres_subtract(X)                                                              \
    X(UPDATED, w)                                                                                  \
    X(GROUP, basis[GMRES_GROUP])
HSP_STEP(gmres_subtract, 1, second_pass, first, count, weights[GMRES_GROUP]);

HSP_SCALARS(gmres_subtract) {
    if (!gmres_pass_runs(s, f->second_pass)) {
        return false;
    }
    const double *weights = s->memory + (int)f->first;
    for (int i = 0; i < GMRES_GROUP; i++) {
        f->weights[i] = i < (int)f->count ? weights[i] : 0;
    }
    return true;
}

HSP_ELEMENT(gmres_subtract) {
    for (int i = 0; i < GMRES_GROUP; i++) {
        v->w -= f->weights[i] * v->basis[i];
    }
    sum[0] += v->w * v->w;
}

#endif
