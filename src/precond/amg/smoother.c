/* The choice of a level's smoother, and its weights. */
#include "precond/amg/hierarchy.h"

/* The inverses of the roots of the optimised Chebyshev polynomials of the fourth kind (Lottes,
 * 2023), for eigenvalues up to 1. Those polynomials give a V-cycle its best bound. */
static const double chebyshev_weights[HSP_HIGHEST_DEGREE][HSP_HIGHEST_DEGREE] = {
    {1.5},
    {1.118034, 3.618034},
    {1.054958, 1.692021, 6.850855},
};

/* Where the eigenvalues may be complex or of either sign, a row's absolute sum still bounds them.
 */
#define WEIGHT_OVER_SUMS 1.4

/* Gershgorin's bound is sharp enough for a matrix whose diagonal dominates. */
static hsp_status find_bound(hsp_visit *visit) {
    hsp_smoother *smoother = &visit->level->smoother;
    smoother->bound = fmax(hsp_value_of(visit->survey.gershgorin), 1);
    if (!smoother->by_sums && smoother->bound > 2.001) {
        double estimate = 0;
        HSP_TRY(hsp_estimate_largest_eigenvalue(visit, &estimate));
        smoother->bound = fmin(smoother->bound, 1.1 * fmax(estimate, 1));
    }
    return HSP_OK;
}

static hsp_status set_up_polynomial(hsp_visit *visit, hsp_step_constants *weights) {
    const hsp_hierarchy *hierarchy = visit->hierarchy;
    hsp_level *level = visit->level;
    hsp_smoother *smoother = &level->smoother;
    hsp_pool *pool = &level->store.pool;
    const int32_t rows = hsp_level_local_rows(level);
    if (hierarchy->building) {
        smoother->inverses = hsp_pool_take(pool, rows, hsp_element_size(hierarchy->precision));
        HSP_TRY(hsp_visit_agree(visit));
    }
    smoother->by_sums = !hierarchy->symmetric || (visit->survey.positive && visit->survey.negative);
    HSP_FOR(pool->device, invert_rows, rows, .rows = visit->rows, .by_sums = smoother->by_sums,
            .single = hierarchy->precision == HSP_F32, .inverses = smoother->inverses);
    HSP_TRY(find_bound(visit));
    smoother->degree = hierarchy->options->amg_degree;
    for (int sweep = 0; sweep < smoother->degree; sweep++) {
        weights[sweep][HSP_WEIGHT] =
            smoother->by_sums ? WEIGHT_OVER_SUMS
                              : chebyshev_weights[smoother->degree - 1][sweep] / smoother->bound;
    }
    return HSP_OK;
}

/* One sweep, which is damped if it would overshoot. */
static hsp_status set_up_ilu(hsp_visit *visit, hsp_step_constants *weights) {
    hsp_hierarchy *hierarchy = visit->hierarchy;
    hsp_smoother *smoother = &visit->level->smoother;
    if (hierarchy->building) {
        smoother->ilu = HSP_ZEROS(&visit->level->store.arena, hsp_ilu, 1);
        HSP_TRY(hsp_visit_agree(visit));
        *smoother->ilu =
            (hsp_ilu){hierarchy->matrix, hierarchy->options, .precision = hierarchy->precision};
    }
    HSP_TRY(hsp_store_finest(hierarchy));
    HSP_TRY(hsp_ilu_update(smoother->ilu, &hierarchy->moved));
    HSP_TRY(hsp_estimate_spectral_radius(visit, &smoother->bound));
    smoother->degree = 1;
    weights[0][HSP_WEIGHT] = fmin(1, chebyshev_weights[0][0] / smoother->bound);
    return HSP_OK;
}

hsp_status hsp_set_up_smoother(hsp_visit *visit) {
    hsp_level *level = visit->level;
    hsp_pool *pool = &level->store.pool;
    if (visit->hierarchy->building) {
        level->smoother.weights = HSP_TAKE(pool, hsp_step_constants, HSP_HIGHEST_DEGREE);
        HSP_TRY(hsp_visit_agree(visit));
    }
    hsp_step_constants weights[HSP_HIGHEST_DEGREE] = {{0}};
    const bool factorises =
        level->depth == 0 && visit->hierarchy->options->amg_smoother == HSP_SMOOTHER_ILU;
    HSP_TRY(factorises ? set_up_ilu(visit, weights) : set_up_polynomial(visit, weights));
    return hsp_agree(visit->team, hsp_device_transfer(pool->device, level->smoother.weights,
                                                      weights, sizeof weights));
}
