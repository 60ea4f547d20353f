/* The scaling of rows. With W the diagonal that brings each row of A to one size, norm=auto wants
 * both |r| and |W r| small, relative to the same norms of b. */
#include "base/arithmetic.h"
#include "solver/method.h"

#include <math.h>

/* The spread is the largest size of a row over the smallest, and bounds how far the two relative
 * norms can differ. Within the first limit, the scaled norm is not measured at all. Within the
 * second, it is measured only in checks and may exceed the tolerance a little, so that it
 * costs no iteration. */
#define HARMLESS_SPREAD 2.0
#define MODEST_SPREAD 32.0
#define MODEST_ALLOWANCE 1.5

static bool is_usable(double size) {
    return size > 0 && size < INFINITY;
}

/* Collective. */
static void summarize_rows(const hsp_matrix *matrix, hsp_scaling *scaling) {
    const hsp_team *team = &matrix->context->team;
    const hsp_split *split = &matrix->split;
    double smallest = INFINITY;
    double largest = 0;
    int32_t longest = 0;
    int32_t longest_remote = 0;
#pragma omp parallel for reduction(min : smallest) reduction(max : largest, longest, longest_remote)
    for (int32_t row = 0; row < split->local.rows; row++) {
        if (is_usable(matrix->row_sizes[row])) {
            smallest = HSP_MIN(smallest, matrix->row_sizes[row]);
            largest = HSP_MAX(largest, matrix->row_sizes[row]);
        }
        longest = HSP_MAX(longest, hsp_csr_length(&split->local, row));
        if (row < split->remote.rows) {
            longest_remote = HSP_MAX(longest_remote, hsp_csr_length(&split->remote, row));
        }
    }
    largest = hsp_team_max_real(team, largest);
    smallest = -hsp_team_max_real(team, -smallest);
    scaling->largest = largest > 0 ? largest : 1;
    scaling->smallest = largest > 0 ? smallest : 1;
    scaling->middle = ldexp(1, (ilogb(scaling->largest) + ilogb(scaling->smallest)) / 2);
    scaling->longest_row = (double)hsp_team_max(team, (int64_t)longest + longest_remote);
    const hsp_block *remote = matrix->remote.block;
    scaling->rounded =
        !hsp_team_all(team, !matrix->local.block->rounded && !(remote && remote->rounded));
}

/* W, or its inverse. Rows get the middle size and not 1, so that both fit the precision. */
static void *upload_weights(hsp_solver *solver, bool inverse, double *staged) {
    const hsp_matrix *matrix = solver->matrix;
    hsp_scaling *scaling = &solver->scaling;
#pragma omp parallel for
    for (int32_t row = 0; row < matrix->split.local.rows; row++) {
        const double size =
            is_usable(matrix->row_sizes[row]) ? matrix->row_sizes[row] : scaling->largest;
        staged[row] = inverse ? size / scaling->middle : scaling->middle / size;
    }
    return hsp_matrix_upload(matrix, &scaling->pool, staged, matrix->split.local.rows);
}

/* W A is preconditioned by M^-1 W^-1, or, where M is the identity, by nothing. */
static void adapt_preconditioner(hsp_solver *solver) {
    const hsp_precond *precond = &solver->precond;
    hsp_scaling *scaling = &solver->scaling;
    const int32_t rows = solver->matrix->split.local.rows;
    const size_t size = hsp_matrix_element_size(solver->matrix);
    if (precond->ops == &hsp_no_precond) {
        scaling->factor = 1 / scaling->middle;
    } else if (precond->ops->apply != NULL) {
        scaling->unscaled = hsp_pool_take(&scaling->pool, rows, precond->k * size);
    } else {
        scaling->factor = 1;
        scaling->diagonal = hsp_pool_take(&scaling->pool, rows, size);
        const hsp_step_call product = {
            HSP_STEP_scale, 1, rows,
            .vectors = {scaling->diagonal, scaling->inverse_weights, precond->diagonal},
            .constants = {precond->factor}};
        if (scaling->pool.status == HSP_OK) {
            hsp_launch(solver->device,
                       &(hsp_task){HSP_KERNEL_step, solver->matrix->precision, .step = product});
        }
    }
}

static hsp_status make_weights(hsp_solver *solver, hsp_arena *scratch) {
    hsp_scaling *scaling = &solver->scaling;
    double *staged = HSP_ARRAY(scratch, double, solver->matrix->split.local.rows);
    HSP_TRY(scratch->status);
    scaling->weights = upload_weights(solver, false, staged);
    if (hsp_scales_rows(solver)) {
        scaling->inverse_weights = upload_weights(solver, true, staged);
        adapt_preconditioner(solver);
    } else if (scaling->steers && solver->precond.ops == &hsp_no_precond) {
        /* As a preconditioner, W scales rows and columns by its root, which keeps the symmetry. */
        scaling->factor = 1 / scaling->middle;
        scaling->diagonal = scaling->weights;
    }
    return scaling->pool.status;
}

hsp_status hsp_scaling_set_up(hsp_solver *solver) {
    const hsp_team *team = &solver->matrix->context->team;
    hsp_scaling *scaling = &solver->scaling;
    hsp_pool_release(&scaling->pool);
    *scaling = (hsp_scaling){.pool = {.device = solver->device},
                             .factor = solver->precond.factor,
                             .diagonal = solver->precond.diagonal,
                             .allowance = 1};
    HSP_TRY(hsp_agree(team, hsp_matrix_refresh_row_sizes(solver->matrix)));
    summarize_rows(solver->matrix, scaling);
    const double spread = scaling->largest / scaling->smallest;
    if (solver->options.norm != HSP_AUTO || spread <= HARMLESS_SPREAD) {
        return hsp_team_check(team, 0);
    }
    scaling->steers = spread > MODEST_SPREAD;
    scaling->allowance = scaling->steers ? 1 : MODEST_ALLOWANCE;
    hsp_arena scratch = {0};
    const hsp_status status = make_weights(solver, &scratch);
    hsp_arena_release(&scratch);
    return hsp_agree(team, status);
}
