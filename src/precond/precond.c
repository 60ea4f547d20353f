#include "precond/precond.h"

#include "base/arithmetic.h"

#include <inttypes.h>
#include <stdlib.h>

static const hsp_precond_ops *const preconds[] = {
    &hsp_jacobi_precond,    &hsp_no_precond,  &hsp_point_block_jacobi_precond,
    &hsp_chebyshev_precond, &hsp_amg_precond, &hsp_ilu_precond,
    &hsp_lu_precond};

const hsp_precond_ops *hsp_precond_at(int index) {
    return preconds[index];
}

const char *hsp_precond_name(int index) {
    return index < HSP_COUNT(preconds) ? preconds[index]->name : NULL;
}

bool hsp_precond_options_match(const hsp_options *a, const hsp_options *b) {
    return a->precond == b->precond && a->block_size == b->block_size &&
           a->chebyshev_degree == b->chebyshev_degree && a->chebyshev_lower == b->chebyshev_lower &&
           a->chebyshev_upper == b->chebyshev_upper && a->amg_strength == b->amg_strength &&
           a->amg_degree == b->amg_degree && a->amg_precision == b->amg_precision &&
           a->amg_smoother == b->amg_smoother && a->ilu_order == b->ilu_order &&
           a->ilu_overlap == b->ilu_overlap;
}

static hsp_status find_diagonal(hsp_precond *precond) {
    precond->state = hsp_arena_take_zeros(&precond->arena, 1, precond->ops->state_size);
    HSP_TRY(precond->arena.status);
    precond->survey = hsp_pool_take(&precond->pool, 1, sizeof *precond->survey);
    return hsp_operator_find_blocks(precond->matrix, 1, &precond->pool, &precond->matrix_diagonal);
}

static hsp_status analyse(hsp_precond *precond, const hsp_precond_ops *kind, hsp_operator *matrix,
                          const hsp_options *options, hsp_callback callback) {
    hsp_precond_release(precond);
    *precond = (hsp_precond){
        .ops = kind,
        .matrix = matrix,
        .options = options,
        .callback = callback,
        .pool = {matrix->context->device, .kind = HSP_CACHED},
        .vectors = {matrix->context->device, .kind = HSP_CACHED},
        .rebuilds = matrix->rebuilds,
        .version = -1,
        .factor = 1,
    };
    HSP_TRY(hsp_agree(&matrix->context->team, find_diagonal(precond)));
    return precond->ops->analyse ? precond->ops->analyse(precond) : HSP_OK;
}

static hsp_status reserve(hsp_precond *precond, int k) {
    precond->k = k;
    if (precond->ops->reserve == NULL) {
        return HSP_OK;
    }
    hsp_pool_release(&precond->vectors);
    return precond->ops->reserve(precond);
}

/* Collective. The middle of the diagonal's range of exponents, unless that is harmless. */
static int extreme_exponent(const hsp_operator *matrix, hsp_range sizes) {
    hsp_team_max_unsigned(&matrix->context->team, &sizes, sizeof sizes / sizeof(uint64_t));
    if (hsp_range_is_empty(sizes)) {
        return 0;
    }
    const int exponent =
        (ilogb(hsp_value_of(sizes.greatest)) + ilogb(hsp_value_of(hsp_range_least(sizes)))) / 2;
    return abs(exponent) > 16 ? HSP_MAX(exponent, -1000) : 0;
}

static hsp_status update(hsp_precond *precond) {
    const hsp_operator *matrix = precond->matrix;
    hsp_device *device = precond->pool.device;
    hsp_diagonal_survey survey = {0};
    device->ops->clear(device, precond->survey, sizeof survey);
    HSP_FOR(device, survey_diagonal, matrix->split.local.rows, .single = hsp_is_single(matrix),
            .diagonal = precond->matrix_diagonal, .survey = precond->survey);
    HSP_TRY(hsp_agree(&matrix->context->team,
                      hsp_device_read(device, &survey, precond->survey, sizeof survey)));
    precond->exponent = extreme_exponent(matrix, survey.sizes);
    HSP_TRY(precond->ops->update ? precond->ops->update(precond, &survey) : HSP_OK);
    precond->version = matrix->version;
    return HSP_OK;
}

bool hsp_precond_is_analysed(const hsp_precond *precond, const hsp_operator *matrix) {
    return precond->ops != NULL && precond->rebuilds == matrix->rebuilds;
}

hsp_status hsp_precond_prepare(hsp_precond *precond, const hsp_precond_ops *kind,
                               hsp_operator *matrix, const hsp_options *options,
                               hsp_callback callback, int k) {
    hsp_status status = hsp_precond_is_analysed(precond, matrix)
                            ? HSP_OK
                            : analyse(precond, kind, matrix, options, callback);
    if (status == HSP_OK && precond->k != k) {
        status = reserve(precond, k);
    }
    if (status == HSP_OK && precond->version != matrix->version) {
        status = update(precond);
    }
    if (status != HSP_OK) {
        hsp_precond_release(precond);
    }
    return status;
}

void hsp_precond_release(hsp_precond *precond) {
    if (precond->state != NULL && precond->ops->release != NULL) {
        precond->ops->release(precond);
    }
    hsp_pool_release(&precond->vectors);
    hsp_pool_release(&precond->pool);
    hsp_arena_release(&precond->arena);
    *precond = (hsp_precond){0};
}

void hsp_precond_apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    if (precond->ops->apply != NULL) {
        precond->ops->apply(precond, r, z, stop);
    } else {
        hsp_precond_scale(precond, r, z, stop);
    }
}

bool hsp_precond_await_stop(const hsp_precond *precond, const int *stop) {
    int stopped = 0;
    if (stop != NULL) {
        hsp_device_transfer(precond->pool.device, &stopped, stop, sizeof stopped);
    }
    return stopped != 0;
}

void hsp_precond_scale(const hsp_precond *precond, const void *r, void *z, const int *stop) {
    hsp_operator_queue_step(
        precond->matrix,
        (hsp_step_call){.bound = HSP_STEP_ON(scale, .z = z, .r = r, .d = precond->diagonal,
                                             .factor = precond->factor),
                        .k = precond->k,
                        .stop = (int *)stop});
}

/* A rank's rows are in the order of the caller's numbers. */
hsp_status hsp_precond_refuse_rows(const hsp_precond *precond, hsp_range rows, const char *fault) {
    const hsp_operator *matrix = precond->matrix;
    const int64_t own = hsp_range_is_empty(rows)
                            ? INT64_MAX
                            : hsp_operator_original_row(matrix, (int32_t)hsp_range_least(rows));
    const int64_t lowest = -hsp_team_max(&matrix->context->team, -own);
    if (lowest == INT64_MAX) {
        return HSP_OK;
    }
    return hsp_fail(HSP_ERROR_INPUT,
                    "precond=%s cannot be used: row %" PRId64
                    " (counting from 1) %s; try precond=auto",
                    precond->ops->name, lowest + 1, fault);
}
