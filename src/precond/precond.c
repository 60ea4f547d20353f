#include "precond/precond.h"

#include "base/arithmetic.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const hsp_precond_ops *const preconds[] = {
    &hsp_jacobi_precond, &hsp_no_precond, &hsp_point_block_jacobi_precond, &hsp_chebyshev_precond};

const char *hsp_precond_name(int index) {
    return index < HSP_COUNT(preconds) ? preconds[index]->name : NULL;
}

/* Collective. The middle of the diagonal's range of exponents, unless that is harmless. */
static int extreme_exponent(const hsp_matrix *matrix, const double *diagonal) {
    double largest = 0;
    double smallest = INFINITY;
#pragma omp parallel for reduction(max : largest) reduction(min : smallest)
    for (int32_t row = 0; row < matrix->split.local.rows; row++) {
        const double size = fabs(diagonal[row]);
        if (size > 0 && size < INFINITY) {
            largest = HSP_MAX(largest, size);
            smallest = HSP_MIN(smallest, size);
        }
    }
    largest = hsp_team_max_real(&matrix->context->team, largest);
    smallest = -hsp_team_max_real(&matrix->context->team, -smallest);
    const int exponent = largest > 0 ? (ilogb(largest) + ilogb(smallest)) / 2 : 0;
    return abs(exponent) > 16 ? HSP_MAX(exponent, -1000) : 0;
}

static hsp_status set_up(hsp_precond *precond, hsp_arena *scratch) {
    const hsp_matrix *matrix = precond->matrix;
    double *diagonal = HSP_ARRAY(scratch, double, matrix->split.local.rows);
    HSP_TRY(hsp_agree(&matrix->context->team,
                      diagonal ? hsp_matrix_sample(matrix, NULL, diagonal) : HSP_ERROR_MEMORY));
    precond->exponent = extreme_exponent(matrix, diagonal);
    return precond->ops->set_up(precond, diagonal);
}

hsp_status hsp_precond_set_up(hsp_precond *precond, hsp_matrix *matrix, const hsp_options *options,
                              hsp_callback callback, int k) {
    hsp_precond_release(precond);
    *precond = (hsp_precond){
        .ops = callback.apply ? &hsp_callback_precond : preconds[options->precond],
        .callback = callback,
        .matrix = matrix,
        .options = options,
        .k = k,
        .pool = {.device = matrix->context->device},
        .factor = 1,
    };
    hsp_arena scratch = {0};
    const hsp_status status = set_up(precond, &scratch);
    hsp_arena_release(&scratch);
    return status;
}

void hsp_precond_release(hsp_precond *precond) {
    hsp_block_destroy(precond->block);
    precond->block = NULL;
    hsp_pool_release(&precond->pool);
    hsp_arena_release(&precond->arena);
}

void hsp_precond_apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    if (precond->ops->apply != NULL) {
        precond->ops->apply(precond, r, z, stop);
    } else {
        hsp_precond_scale(precond, r, z, stop);
    }
}

void hsp_precond_scale(const hsp_precond *precond, const void *r, void *z, const int *stop) {
    const hsp_task task = {HSP_KERNEL_step, precond->matrix->precision,
                           .step = {.step = HSP_STEP_scale,
                                    .k = precond->k,
                                    .rows = precond->matrix->split.local.rows,
                                    .vectors = {z, (void *)r, precond->diagonal},
                                    .constants = {precond->factor},
                                    .stop = (int *)stop}};
    hsp_launch(precond->pool.device, &task);
}

hsp_status hsp_precond_refuse_row(const hsp_precond *precond, int64_t original_row,
                                  const char *fault) {
    const int64_t lowest = -hsp_team_max(&precond->matrix->context->team, -original_row);
    if (lowest == INT64_MAX) {
        return HSP_OK;
    }
    return hsp_fail(HSP_ERROR_INPUT,
                    "precond=%s cannot be used: row %" PRId64
                    " (counting from 1) %s; try precond=none",
                    precond->ops->name, lowest + 1, fault);
}
