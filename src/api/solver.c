/* Making and configuring a solver. */
#include "api/matrix.h"
#include "comm/entry.h"
#include "solver/method.h"

#include <inttypes.h>

static hsp_status check_matrix(const hsp_operator *matrix) {
    if (matrix->precision == HSP_F16) {
        return hsp_fail(HSP_ERROR_INPUT, "a solve needs precision f64 or f32; f16 is for products");
    }
    if (matrix->split.global_rows != matrix->split.global_columns) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a solve needs a square matrix, and this one is %" PRId64 " x %" PRId64,
                        matrix->split.global_rows, matrix->split.global_columns);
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
    fresh.keep = old->keep;
    return hsp_options_digest(old) == hsp_options_digest(&fresh);
}

static hsp_status check_norm(const hsp_options *options) {
    if (options->method == HSP_AUTO || options->norm == HSP_AUTO ||
        options->norm == HSP_NORM_TRUE) {
        return HSP_OK;
    }
    const hsp_method *method = hsp_method_at(options->method);
    const bool natural = options->norm == HSP_NORM_NATURAL;
    if (method->flexible || (natural && !method->symmetric)) {
        return hsp_fail(HSP_ERROR_INPUT, "method=%s cannot measure the %s norm; use norm=auto",
                        method->name, natural ? "natural" : "preconditioned");
    }
    return HSP_OK;
}

hsp_status hsp_solver_set_options(hsp_solver *solver, const char *options) {
    HSP_ENTER(solver);
    hsp_options fresh = solver->options;
    HSP_TRY(hsp_agree_options(&solver->matrix->context->team, &fresh, HSP_SCOPE_SOLVER, options));
    HSP_TRY(check_norm(&fresh));
    if (!same_machinery(&solver->options, fresh)) {
        hsp_solver_release_workspace(solver);
    }
    if (!hsp_precond_options_match(&solver->options, &fresh)) {
        hsp_precond_release(&solver->precond);
    } else if (fresh.amg_reuse != solver->options.amg_reuse) {
        solver->precond.version = -1;
    }
    if (fresh.method != solver->options.method || fresh.norm != solver->options.norm ||
        fresh.find_null_space != solver->options.find_null_space) {
        solver->version = -1;
    }
    if (fresh.method != solver->options.method || fresh.norm != solver->options.norm ||
        fresh.order != solver->options.order ||
        !hsp_precond_options_match(&solver->options, &fresh)) {
        solver->strategy.stale = true;
    }
    solver->options = fresh;
    return HSP_OK;
}

static hsp_status set_up(hsp_solver *solver, const char *options) {
    HSP_TRY(check_matrix(solver->matrix));
    HSP_TRY(hsp_solver_set_options(solver, options));
    return hsp_solver_prepare(solver, 1);
}

hsp_status hsp_solver_create(hsp_matrix *matrix, const char *options, hsp_solver **solver) {
    HSP_REQUIRE(solver);
    *solver = NULL;
    HSP_ENTER(matrix);
    hsp_context *context = matrix->op.context;
    hsp_arena arena = {0};
    hsp_solver *made = HSP_ARRAY(&arena, hsp_solver, 1);
    hsp_status status = hsp_agree(&context->team, arena.status);
    if (status != HSP_OK) {
        hsp_arena_release(&arena);
        return status;
    }
    matrix->references++;
    *made = (hsp_solver){
        .arena = arena,
        .handle = matrix,
        .given = &matrix->op,
        .matrix = &matrix->op,
        .device = context->device,
        .options = context->options,
        .version = -1,
        .columns = 1,
        .outcomes = &made->no_outcome,
    };
    status = set_up(made, options);
    if (status != HSP_OK) {
        hsp_solver_destroy(made);
        return status;
    }
    *solver = made;
    return HSP_OK;
}

hsp_status hsp_solver_set_up(hsp_solver *solver) {
    HSP_ENTER(solver);
    HSP_TRY(hsp_solver_prepare(solver, HSP_MAX(solver->work.k, 1)));
    return hsp_context_wait(solver->matrix->context);
}

void hsp_solver_destroy(hsp_solver *solver) {
    if (solver != NULL) {
        HSP_BORROW_THREAD();
        hsp_solver_release_workspace(solver);
        hsp_precond_release(&solver->precond);
        hsp_pool_release(&solver->scaling.pool);
        hsp_pool_release(&solver->null_space.pool);
        hsp_arena_release(&solver->results);
        hsp_report_release(&solver->report);
        hsp_matrix_destroy(solver->handle);
        hsp_arena_release(&solver->arena);
    }
}

hsp_status hsp_solver_set_preconditioner(hsp_solver *solver, hsp_preconditioner *apply, void *user,
                                         hsp_location location) {
    HSP_ENTER(solver);
    const hsp_team *team = &solver->matrix->context->team;
    const bool everywhere = hsp_team_all(team, apply != NULL);
    if (!hsp_team_all(team, everywhere || apply == NULL)) {
        return hsp_fail(HSP_ERROR_INPUT,
                        "a preconditioner's callback must be set on all ranks or on none");
    }
    solver->callback = (hsp_callback){apply, user, location};
    solver->strategy.stale = true;
    hsp_precond_release(&solver->precond);
    return hsp_team_check(team, 0);
}

hsp_status hsp_solver_set_monitor(hsp_solver *solver, hsp_monitor *monitor, void *user) {
    HSP_REQUIRE(solver);
    solver->monitor = monitor;
    solver->monitor_user = user;
    const hsp_team *team = &solver->matrix->context->team;
    solver->monitored = !hsp_team_all(team, monitor == NULL);
    return hsp_team_check(team, 0);
}
