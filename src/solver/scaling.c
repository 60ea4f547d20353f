/* The scaling of rows. With W the diagonal that brings each row of A to one size, norm=auto wants
 * both |r| and |W r| small, relative to the same norms of b. */
#include "solver/method.h"

/* The spread is the largest size of a row over the smallest, and bounds how far the two relative
 * norms can differ. Within the first limit, the scaled norm is not measured at all. Within the
 * second, it is measured only in checks and may exceed the tolerance a little, so that it costs no
 * iteration. */
#define HARMLESS_SPREAD 2.0
#define MODEST_SPREAD 32.0
#define MODEST_ALLOWANCE 1.5

/* Collective. */
static void summarize_rows(const hsp_operator *matrix, hsp_scaling *scaling) {
    struct {
        hsp_row_survey survey;
        uint64_t rounded;
    } all = {matrix->row_sizes.survey, hsp_operator_is_rounded(matrix)};
    hsp_team_max_unsigned(&matrix->context->team, &all, sizeof all / sizeof(uint64_t));
    const hsp_range sizes = all.survey.sizes;
    scaling->largest = hsp_range_is_empty(sizes) ? 1 : hsp_value_of(sizes.greatest);
    scaling->smallest = hsp_range_is_empty(sizes) ? 1 : hsp_value_of(hsp_range_least(sizes));
    scaling->middle = ldexp(1, (ilogb(scaling->largest) + ilogb(scaling->smallest)) / 2);
    scaling->longest_row = (double)all.survey.longest;
    scaling->rounded = all.rounded;
    scaling->balanced = !all.survey.unbalanced;
}

/* Arrays stay once they are made, so that new values mostly leave a graph valid. */
static void *array(hsp_solver *solver, void **kept) {
    if (*kept == NULL) {
        *kept = hsp_pool_take(&solver->scaling.pool, solver->matrix->split.local.rows,
                              hsp_operator_element_size(solver->matrix));
    }
    return *kept;
}

/* W A is preconditioned by M^-1 W^-1, or, where M is the identity, by nothing. A symmetric method
 * cannot take W A. As its preconditioner, W scales both rows and columns by its root. */
static void adapt_preconditioner(hsp_solver *solver) {
    const hsp_precond *precond = &solver->precond;
    hsp_scaling *scaling = &solver->scaling;
    if (precond->ops->identity) {
        scaling->factor = 1 / scaling->middle;
        scaling->diagonal = solver->method->symmetric ? scaling->weights : NULL;
    } else if (hsp_scales_rows(solver) && precond->ops->apply == NULL) {
        scaling->factor = 1;
        scaling->diagonal = array(solver, &scaling->kept.diagonal);
        if (scaling->diagonal != NULL) {
            hsp_operator_queue_step(
                solver->matrix, (hsp_step_call){.bound = HSP_STEP_ON(scale, .z = scaling->diagonal,
                                                                     .r = scaling->inverse_weights,
                                                                     .d = precond->diagonal,
                                                                     .factor = precond->factor),
                                                .k = 1});
        }
    }
}

static hsp_status make_weights(hsp_solver *solver, double spread) {
    hsp_operator *matrix = solver->matrix;
    hsp_scaling *scaling = &solver->scaling;
    scaling->steers = spread > MODEST_SPREAD;
    scaling->allowance = scaling->steers ? 1 : MODEST_ALLOWANCE;
    scaling->weights = array(solver, &scaling->kept.weights);
    scaling->inverse_weights =
        hsp_scales_rows(solver) ? array(solver, &scaling->kept.inverse_weights) : NULL;
    HSP_TRY(scaling->pool.status);
    HSP_FOR(solver->device, row_weights, matrix->split.local.rows, .single = hsp_is_single(matrix),
            .sizes = matrix->row_sizes.on_device, .common = scaling->middle,
            .fallback = scaling->largest, .weights = scaling->weights,
            .inverse_weights = scaling->inverse_weights);
    if (scaling->steers) {
        adapt_preconditioner(solver);
    }
    return scaling->pool.status;
}

static hsp_status scale(hsp_solver *solver) {
    hsp_scaling *scaling = &solver->scaling;
    const double spread = scaling->largest / scaling->smallest;
    if (solver->options.norm == HSP_AUTO && spread > HARMLESS_SPREAD) {
        HSP_TRY(make_weights(solver, spread));
    }
    if (scaling->kept.factor == NULL) {
        scaling->kept.factor = hsp_pool_take(&scaling->pool, 1, sizeof(hsp_step_constants));
        HSP_TRY(scaling->pool.status);
    }
    return hsp_device_transfer(solver->device, scaling->kept.factor,
                               (hsp_step_constants){scaling->factor}, sizeof(hsp_step_constants));
}

hsp_status hsp_scaling_update(hsp_solver *solver) {
    const hsp_team *team = &solver->matrix->context->team;
    hsp_scaling *scaling = &solver->scaling;
    *scaling = (hsp_scaling){.pool = scaling->pool,
                             .kept = scaling->kept,
                             .factor = solver->precond.factor,
                             .diagonal = solver->precond.diagonal,
                             .allowance = 1};
    scaling->pool.device = solver->device;
    scaling->pool.status = HSP_OK; /* an earlier try may have run out of memory */
    HSP_TRY(hsp_agree(team, hsp_operator_survey_rows(solver->matrix)));
    summarize_rows(solver->matrix, scaling);
    return hsp_agree(team, scale(solver));
}
