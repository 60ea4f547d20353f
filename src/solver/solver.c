/* The solver's public calls. */
#include "solver/method.h"

#include <inttypes.h>
#include <math.h>

static hsp_status check_square(const hsp_matrix *matrix) {
    if (matrix->global_rows != matrix->global_columns) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a solve needs a square matrix, and this one is %" PRId64 " x %" PRId64,
                        matrix->global_rows, matrix->global_columns);
    }
    if (!matrix->square) {
        return hsp_fail(HSP_ERROR_INPUT, "a solve needs each rank to own as many columns as rows");
    }
    return HSP_OK;
}

/* Tolerances and limits live in the scalars. All else is built into the workspace. */
static bool same_machinery(const hsp_options *old, hsp_options fresh) {
    fresh.rtol = old->rtol;
    fresh.atol = old->atol;
    fresh.dtol = old->dtol;
    fresh.max_iterations = old->max_iterations;
    fresh.guess = old->guess;
    return hsp_options_digest(old) == hsp_options_digest(&fresh);
}

hsp_status hsp_solver_set_options(hsp_solver *solver, const char *options) {
    hsp_options fresh = solver->options;
    HSP_TRY(hsp_agree_options(&solver->matrix->context->team, &fresh, HSP_SCOPE_SOLVER, options));
    if (!same_machinery(&solver->options, fresh)) {
        hsp_solver_release_workspace(solver);
        solver->version = -1;
    }
    solver->options = fresh;
    solver->method = hsp_method_at(fresh.method);
    return HSP_OK;
}

static hsp_status set_up(hsp_solver *solver, const char *options) {
    HSP_TRY(check_square(solver->matrix));
    HSP_TRY(hsp_solver_set_options(solver, options));
    return hsp_solver_prepare(solver, 1);
}

hsp_status hsp_solver_create(hsp_matrix *matrix, const char *options, hsp_solver **solver) {
    hsp_context *context = matrix->context;
    *solver = NULL;
    hsp_arena arena = {0};
    hsp_solver *made = HSP_ARRAY(&arena, hsp_solver, 1);
    hsp_outcome *outcomes = HSP_ZEROS(&arena, hsp_outcome, 1);
    hsp_status status = hsp_agree(&context->team, arena.status);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        return status;
    }
    matrix->references++;
    *made = (hsp_solver){
        .arena = arena,
        .matrix = matrix,
        .device = context->device,
        .options = context->options,
        .version = -1,
        .columns = 1,
        .outcomes = outcomes,
    };
    status = set_up(made, options);
    if (status != HSP_OK) {
        hsp_solver_destroy(made);
        return status;
    }
    *solver = made;
    return HSP_OK;
}

void hsp_solver_destroy(hsp_solver *solver) {
    if (solver != NULL) {
        hsp_solver_release_workspace(solver);
        hsp_precond_release(&solver->precond);
        hsp_report_release(&solver->report);
        hsp_matrix_destroy(solver->matrix);
        hsp_arena_release(&solver->arena);
    }
}

static hsp_status check_operands(const hsp_matrix *matrix, const void *b, const void *x) {
    const int32_t rows = matrix->split.local.rows;
    if (b == x && rows > 0) {
        return hsp_fail(HSP_ERROR_INPUT, "b and x must be two arrays");
    }
    HSP_TRY(hsp_matrix_check_vector(matrix, "b", b, rows));
    return hsp_matrix_check_vector(matrix, "x", x, rows);
}

hsp_status hsp_solve(hsp_solver *solver, const void *b, void *x) {
    hsp_matrix *matrix = solver->matrix;
    solver->outcomes[0] = (hsp_outcome){.reason = HSP_RUNNING};
    HSP_TRY(hsp_transport_agree(matrix->context->transport, check_operands(matrix, b, x)));
    HSP_TRY(hsp_solver_prepare(solver, 1));
    HSP_TRY(hsp_solver_run(solver, b, x, solver->outcomes));
    return hsp_solver_explain(solver);
}

double hsp_solver_rtol(const hsp_solver *solver) {
    const double usual = solver->matrix->precision == HSP_F64 ? 1e-8 : 1e-5;
    return solver->options.rtol == HSP_AUTO ? usual : solver->options.rtol;
}
