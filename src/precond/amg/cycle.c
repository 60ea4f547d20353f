/* The V-cycle. It smooths alike before and after the coarse correction, so it is symmetric where
 * the matrix is. */
#include "kernels/loops/amg/coarsest.h"
#include "kernels/loops/vectors.h"
#include "kernels/steps/sweep.h"
#include "precond/amg/hierarchy.h"

/* A cycle underestimates the smooth part of an error, so its correction is stretched. Any positive
 * factor keeps the whole definite. This one took the fewest iterations on the solve suite. */
#define OVER_CORRECTION 1.15

static bool narrows(const hsp_hierarchy *hierarchy) {
    return hierarchy->precision != hierarchy->matrix->precision;
}

static hsp_product product_of(int k, const void *x, void *y, const int *stop) {
    return (hsp_product){
        .alpha = 1, .x = x, .y = y, .stop = stop, .k = k, .x_stride = k, .y_stride = k};
}

hsp_status hsp_cycle_reserve_operators(hsp_hierarchy *hierarchy, int k) {
    const hsp_team *team = &hierarchy->matrix->context->team;
    const hsp_product shape = product_of(k, NULL, NULL, NULL);
    for (hsp_level *level = hierarchy->finest; level && level->matrix; level = level->coarser) {
        hsp_operator *const operators[] = {level->matrix, &level->prolongator, &level->restrictor};
        for (int i = 0; i < (level->coarser ? HSP_COUNT(operators) : 1); i++) {
            HSP_TRY(hsp_agree(team, hsp_operator_reserve(operators[i], &shape)));
        }
        HSP_TRY(level->smoother.ilu ? hsp_ilu_reserve(level->smoother.ilu, k) : HSP_OK);
    }
    return HSP_OK;
}

hsp_status hsp_cycle_reserve(hsp_hierarchy *hierarchy, int k, hsp_pool *pool) {
    const size_t row_bytes = k * hsp_element_size(hierarchy->precision);
    for (hsp_level *level = hierarchy->finest; level != NULL; level = level->coarser) {
        const int32_t rows = hsp_level_local_rows(level);
        const int32_t own_rows = level->depth > 0 || narrows(hierarchy) ? rows : 0;
        level->vectors = (hsp_level_vectors){.b = hsp_pool_take(pool, own_rows, row_bytes),
                                             .x = hsp_pool_take(pool, own_rows, row_bytes),
                                             .iterate = hsp_pool_take(pool, rows, row_bytes),
                                             .residual = hsp_pool_take(pool, rows, row_bytes)};
    }
    HSP_TRY(hsp_agree(&hierarchy->matrix->context->team, pool->status));
    return hsp_cycle_reserve_operators(hierarchy, k);
}

typedef struct cycle {
    hsp_hierarchy *hierarchy;
    hsp_device *device;
    int k;
    const int *stop;
    bool timed;
    double clock;
} cycle;

/* Adds the time since the last call to a level. */
static void charge(cycle *c, hsp_level *level) {
    if (c->timed) {
        hsp_device_finish(c->device);
        const double now = hsp_clock();
        level->cycle_seconds += now - c->clock;
        c->clock = now;
    }
}

/* Sweeps from number `first` on. Each writes to the other iterate, and then exchanges the two. */
static void smooth(const cycle *c, const hsp_level *level, int first, const void *b,
                   void *iterates[2]) {
    for (int sweep = first; sweep < level->smoother.degree; sweep++) {
        void *written = iterates[1];
        hsp_operator_sweep(level->matrix, (hsp_sweep){.k = c->k,
                                                      .factors = level->smoother.weights[sweep],
                                                      .diagonal = level->smoother.inverses,
                                                      .b = b,
                                                      .x = iterates[0],
                                                      .y = written,
                                                      .scratch = level->vectors.residual,
                                                      .stop = c->stop});
        iterates[1] = iterates[0];
        iterates[0] = written;
    }
}

static const void *find_residual(const cycle *c, const hsp_level *level, const void *b,
                                 const void *x) {
    hsp_product residual = product_of(c->k, x, level->vectors.residual, c->stop);
    residual.alpha = -1;
    residual.beta = 1;
    residual.z = b;
    hsp_operator_apply(level->matrix, residual);
    return residual.y;
}

static void solve_level(cycle *c, hsp_level *level, const void *b, void *x);

/* x += P A_coarse^-1 R (b - A x) */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the hierarchy.
static void correct(cycle *c, hsp_level *level, const void *b, void *x) {
    const hsp_level_vectors *coarse = &level->coarser->vectors;
    const void *residual = find_residual(c, level, b, x);
    hsp_operator_apply(&level->restrictor, product_of(c->k, residual, coarse->b, c->stop));
    charge(c, level);
    solve_level(c, level->coarser, coarse->b, coarse->x);
    hsp_product correction = product_of(c->k, coarse->x, x, c->stop);
    correction.alpha = level->coarser->matrix ? OVER_CORRECTION : 1;
    correction.beta = 1;
    correction.z = x;
    hsp_operator_apply(&level->prolongator, correction);
}

/* All after the first sweep, which has written to the level's iterate. An odd number of sweeps
 * follows, so the last of them writes to x. */
// NOLINTNEXTLINE(misc-no-recursion)
static void complete_level(cycle *c, hsp_level *level, const void *b, void *x) {
    void *iterates[2] = {level->vectors.iterate, x};
    smooth(c, level, 1, b, iterates);
    if (level->coarser != NULL) {
        correct(c, level, b, iterates[0]);
    }
    smooth(c, level, 0, b, iterates);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void solve_level(cycle *c, hsp_level *level, const void *b, void *x) {
    if (level->matrix == NULL) {
        const int32_t rows = hsp_level_local_rows(level);
        HSP_FOR_LANES(c->device, apply_inverse, (int64_t)rows * c->k, rows,
                      .single = c->hierarchy->precision == HSP_F32, .k = c->k, .size = rows,
                      .inverse = level->inverse, .b = b, .x = x, .stop = c->stop);
    } else if (level->smoother.ilu != NULL) {
        hsp_ilu_call sweep = {c->k, b, x, level->smoother.weights[0] + HSP_WEIGHT, .stop = c->stop};
        hsp_ilu_queue(level->smoother.ilu, sweep);
        if (level->coarser != NULL) {
            correct(c, level, b, x);
        }
        sweep.r = find_residual(c, level, b, x);
        sweep.adds = true;
        hsp_ilu_queue(level->smoother.ilu, sweep);
    } else {
        hsp_operator_queue_step(
            level->matrix,
            (hsp_step_call){HSP_STEP_ON(first_sweep, .y = level->vectors.iterate, .x = x, .b = b,
                                        .d = level->smoother.inverses),
                            c->k, .stored_constants = level->smoother.weights[0],
                            .stop = (int *)c->stop});
        complete_level(c, level, b, x);
    }
    charge(c, level);
}

/* Timing a level takes a wait, which is free only on the CPU. */
void hsp_cycle_queue(hsp_hierarchy *hierarchy, int k, const void *r, void *z, const int *stop) {
    hsp_device *device = hierarchy->matrix->context->device;
    hsp_level *finest = hierarchy->finest;
    cycle c = {hierarchy, device, k, stop,
               .timed = device->ops->immediate || hierarchy->matrix->phases.device != NULL};
    if (c.timed) {
        hsp_device_finish(device);
        c.clock = hsp_clock();
        hierarchy->timed_cycles++;
    }
    if (!narrows(hierarchy)) {
        solve_level(&c, finest, r, z);
        return;
    }
    const int64_t count = (int64_t)hsp_level_local_rows(finest) * k;
    const hsp_level_vectors *vectors = &finest->vectors;
    if (finest->smoother.ilu != NULL) {
        HSP_FOR(device, narrow_vector, count, .from = r, .to = vectors->b, .stop = stop);
        solve_level(&c, finest, vectors->b, vectors->x);
    } else {
        HSP_FOR(device, narrow_and_sweep, count, .k = k, .from = r,
                .weight = finest->smoother.weights[0] + HSP_WEIGHT,
                .diagonal = finest->smoother.inverses, .b = vectors->b, .y = vectors->iterate,
                .stop = stop);
        complete_level(&c, finest, vectors->b, vectors->x);
    }
    HSP_FOR(device, widen_vector, count, .from = vectors->x, .to = z, .stop = stop);
    charge(&c, finest);
}
