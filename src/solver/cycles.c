/* The cycles of a solve. Each lets the method solve for a correction, and ends with a check. */
#include "base/arithmetic.h"
#include "solver/check.h"

/* By how much the method is to lower its norm. The first cycle goes as far as the precision can.
 * Later ones leave a margin, so that the next check passes, and take small strides where they only
 * mend what rounding left. */
static double cycle_reduction(const hsp_solver *solver, const hsp_column *c, double working) {
    const double deciding =
        hsp_norm_weights(solver) ? M_SQRT2 * working : hsp_deciding_norm(solver, c->now.solvable);
    /* A method that sees only the scaled norm goes further, for the sake of the other. */
    const bool sees_one_norm = hsp_scales_rows(solver) && solver->method->minimal;
    const double wanted = (sees_one_norm ? 0.5 : 1) * c->goal / deciding;
    /* Removing the stray part leaves a rounding error of it behind, which is not solvable. */
    const double least = hsp_epsilon(solver) * (1 + 16 * c->now.stray / c->now.solvable.plain);
    if (c->overshot) {
        return 1.001 * c->record / working;
    }
    if (c->opening == 0) {
        return fmin(fmax(wanted, least), wanted < 1 ? 1 : 0.5);
    }
    const bool drifted = c->failure == HSP_RUNNING && working > 2 * c->claimed;
    return fmin(fmax(0.8 * wanted, drifted ? 0.01 : least), 0.8);
}

/* The iterations that a method may go without progress. CG's residual can stay level for many times
 * the number of rows while its error falls, but only if the matrix is symmetric. GMRES judges by
 * its restarts. A preconditioner that has a stronger form is given little time, and a
 * direct one, whose iterations are dear, even less. */
static int32_t stall_limit(const hsp_solver *solver, const hsp_column *c) {
    const double rows = (double)solver->matrix->split.global_rows;
    double iterations = solver->method->minimal ? INT32_MAX : 500 + fmin(2 * rows, 10000);
    if (solver->method->symmetric) {
        const bool symmetric = solver->asymmetry <= hsp_symmetry_noise(solver);
        iterations = symmetric ? 1000 + 50 * rows : solver->asymmetry > 1e-3 ? 500 : iterations;
    }
    if (solver->precond.can_strengthen || solver->precond.ops->direct) {
        iterations = fmin(iterations, solver->precond.ops->direct ? 8 : 100);
    }
    if (c->looks_singular) {
        iterations = fmin(iterations, 2.0 * c->outcome->iterations + 10);
    }
    return (int32_t)fmin(iterations, INT32_MAX);
}

/* The power of two that brings the method's residual to about the root of |A|. Then r . M^-1 r
 * and p . A p are both near 1, and neither can overflow or underflow. */
static double safe_scale(const hsp_solver *solver, const hsp_column *c, double working) {
    const double length = hsp_scales_rows(solver)    ? working / c->balance
                          : hsp_norm_weights(solver) ? working
                                                     : c->now.solvable.plain;
    const int exponent =
        HSP_MAX(HSP_MIN(solver->precond.exponent / 2, 400), -400) - ilogb(fmax(length, 0x1p-1074));
    return ldexp(1, HSP_MAX(HSP_MIN(exponent, 1020), -1020));
}

/* The method's norm is `unit` times the working norm. One that scales rows sees W r as its
 * residual, and r as the weighted one. */
static hsp_scalars open_column(const hsp_solver *solver, hsp_column *c) {
    if (!hsp_is_running(c)) {
        return (hsp_scalars){.reason = c->outcome->reason};
    }
    const bool scaled = hsp_scales_rows(solver);
    const bool two_norms = hsp_norm_weights(solver) != NULL;
    const double working = hsp_working_norm(solver, c->now.solvable);
    const double scale = safe_scale(solver, c, working);
    const double unit = (scaled ? scale / c->balance : scale) * (two_norms ? M_SQRT2 : 1);
    const double balance = scaled ? 1 / c->balance : c->balance;
    const double epsilon = hsp_epsilon(solver);
    const int32_t patience = hsp_current_attempt(solver)->patience;
    const hsp_scalars scalars = {
        .iteration = c->outcome->iterations,
        .limit = solver->options.max_iterations,
        .norm_kind = hsp_norm_kind(solver),
        .norm = working * unit,
        .target = cycle_reduction(solver, c, working) * (working * unit),
        .ceiling = c->ceiling * unit,
        .deep = solver->method->minimal ? 0 : 1e-4 * working * unit,
        .record = working * unit,
        .record_iteration = c->outcome->iterations,
        .stall_limit = stall_limit(solver, c),
        .milestone = working * unit / 10,
        .deadline = (int32_t)fmin(c->outcome->iterations + 2.0 * patience, 2e9),
        .patience = patience,
        .unit = unit,
        .scale = scale,
        .balance = two_norms ? balance : 0,
        .epsilon = epsilon,
        .nullity = c->suspected ? 16 * epsilon : 4 * sqrt(epsilon),
        .diagonal = hsp_is_fused(solver) ? solver->scaling.factor : 1,
        .memory = solver->work.memory,
    };
    c->opening = working;
    return scalars;
}

/* From a pinned buffer that no earlier copy can still be using: the host has waited since. */
static void upload_scalars(hsp_solver *solver, const hsp_scalars *scalars) {
    hsp_workspace *work = &solver->work;
    hsp_scalars *staged = work->snapshots + (ptrdiff_t)2 * work->k;
    for (int c = 0; c < work->k; c++) {
        staged[c] = scalars[c];
    }
    work->current = 0;
    solver->device->ops->copy(solver->device, HSP_MAIN, work->scalars, staged,
                              work->k * sizeof *staged);
}

/* On a singular system, CG's residual falls to the stray part and then grows again, and x with it.
 * The same start gives the same iterates, so the best of them can be had by a second run. */
static bool has_overshot(const hsp_solver *solver, const hsp_column *c) {
    return c->failure == HSP_SINGULAR && solver->options.keep == HSP_KEEP_BEST &&
           c->record < c->opening / 2 && c->claimed > 10 * c->record &&
           c->length < solver->options.max_iterations - c->outcome->iterations;
}

/* Returns whether the method failed, in some column, in a way that a probe may explain. */
static bool run_cycle(hsp_solver *solver, hsp_column *columns, void *x) {
    const hsp_workspace *work = &solver->work;
    hsp_scalars scalars[HSP_STEP_COLUMNS] = {{0}};
    int32_t budget = 0;
    for (int c = 0; c < work->k; c++) {
        scalars[c] = open_column(solver, &columns[c]);
        budget = HSP_MAX(budget, scalars[c].limit - scalars[c].iteration);
    }
    upload_scalars(solver, scalars);
    HSP_QUEUE_STEP(solver, open_cycle, 0, .r = work->r, .e = work->e,
                   .weight = hsp_scales_rows(solver) ? solver->scaling.weights : NULL);
    const hsp_scalars *last = hsp_solver_iterate(solver, budget);

    bool puzzling = false;
    for (int i = 0; last != NULL && i < work->k; i++) {
        hsp_column *c = &columns[i];
        if (hsp_is_running(c)) {
            c->length = last[i].iteration - scalars[i].iteration;
            c->outcome->iterations = last[i].iteration;
            c->claimed = last[i].norm / scalars[i].unit;
            c->record = last[i].record / scalars[i].unit;
            c->failure = last[i].reason == HSP_CONVERGED ? HSP_RUNNING : last[i].reason;
            puzzling |= c->failure != HSP_RUNNING && c->failure != HSP_ITERATION_LIMIT &&
                        c->failure != HSP_TOO_SLOW;
            c->overshot = !c->overshot && has_overshot(solver, c);
            scalars[i].reason = c->overshot ? c->failure : HSP_RUNNING;
            scalars[i].own[CLOSE_SAVES_X] = c->best_is_now;
        }
    }
    hsp_remove_null_space(solver, work->e, NULL);
    upload_scalars(solver, scalars);
    HSP_QUEUE_STEP(solver, close_cycle, 0, .x = x, .e = work->e, .best = work->best);
    return puzzling;
}

/* A cycle of no iterations. After it no residual has a part in the lone rows, so a method meets
 * only the rest of the matrix. */
static void solve_lone_rows(hsp_solver *solver, hsp_column *columns, void *x) {
    const hsp_workspace *work = &solver->work;
    hsp_scalars scalars[HSP_STEP_COLUMNS] = {{0}};
    for (int i = 0; i < work->k; i++) {
        hsp_column *c = &columns[i];
        scalars[i] = (hsp_scalars){.reason = c->outcome->reason, .scale = 1};
        scalars[i].own[CLOSE_SAVES_X] = c->best_is_now;
        c->opening = hsp_working_norm(solver, c->now.solvable);
        c->claimed = INFINITY;
    }
    hsp_queue_lone_rows(solver->matrix, work->k, work->r, work->e);
    upload_scalars(solver, scalars);
    HSP_QUEUE_STEP(solver, close_cycle, 0, .x = x, .e = work->e, .best = work->best);
}

/* Uploads scalars with which the next step runs on the chosen columns only, if there are any. */
static bool select_columns(hsp_solver *solver, const hsp_column *columns,
                           bool (*chosen)(const hsp_column *column)) {
    hsp_scalars scalars[HSP_STEP_COLUMNS] = {{0}};
    bool any = false;
    for (int c = 0; c < solver->work.k; c++) {
        scalars[c].reason = chosen(&columns[c]) ? HSP_RUNNING : HSP_CONVERGED;
        any |= chosen(&columns[c]);
    }
    if (any) {
        upload_scalars(solver, scalars);
    }
    return any;
}

static bool is_trivial(const hsp_column *column) {
    return column->rhs.plain == 0;
}

static bool was_better(const hsp_column *column) {
    return !column->best_is_now;
}

/* The solution of A x = 0 is 0, whatever the guess. */
static void check_guess(hsp_solver *solver, const void *b, void *x, bool resumes,
                        hsp_column *columns) {
    hsp_check_zero(solver, b, columns);
    for (hsp_column *c = columns; c < columns + solver->work.k; c++) {
        c->outcome->reason = is_trivial(c) ? HSP_CONVERGED : HSP_RUNNING;
    }
    if (!solver->options.guess && !resumes) {
        HSP_QUEUE_PLAIN_STEP(solver, clear, 0, .x = x);
    } else {
        if (select_columns(solver, columns, is_trivial)) {
            HSP_QUEUE_STEP(solver, clear, 0, .x = x);
        }
        hsp_check_solution(solver, b, x, columns);
    }
    for (int i = 0; i < solver->work.k; i++) {
        hsp_column *c = &columns[i];
        const double working = hsp_working_norm(solver, c->now.residual);
        c->ceiling = solver->options.dtol * fmax(working, hsp_working_norm(solver, c->rhs));
        c->first_plain = c->now.residual.plain;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the caller set work->k columns.
        c->outcome->first_norm = resumes ? c->outcome->first_norm : working;
        if (solver->monitor != NULL && !resumes) {
            solver->monitor(solver->monitor_user, solver->first_column + i, 0, working);
        }
    }
}

static bool pass_verdicts(const hsp_solver *solver, hsp_column *columns) {
    bool running = false;
    for (hsp_column *c = columns; c < columns + solver->work.k; c++) {
        if (hsp_is_running(c) && !c->overshot) {
            hsp_pass_verdict(solver, c);
        }
        running |= hsp_is_running(c);
    }
    return running;
}

/* A method for symmetric matrices that has failed is told whether this one is. */
static void look_for_asymmetry(hsp_solver *solver, const hsp_column *columns) {
    bool failed = false;
    for (const hsp_column *c = columns; c < columns + solver->work.k; c++) {
        failed |= c->outcome->reason != HSP_CONVERGED && c->outcome->reason != HSP_NOT_FINITE;
    }
    if (failed && solver->method->symmetric) {
        solver->unsymmetric |=
            fmax(solver->asymmetry, hsp_measure_asymmetry(solver)) > hsp_symmetry_noise(solver);
    }
}

/* A solve of few digits says little of the pace. */
static void review_pace(hsp_solver *solver, const hsp_column *columns) {
    double pace = 0;
    for (const hsp_column *c = columns; c < columns + solver->work.k; c++) {
        const double digits =
            log10(c->outcome->first_norm / hsp_working_norm(solver, c->now.residual));
        if (c->outcome->reason == HSP_CONVERGED && digits >= 2) {
            pace = fmax(pace, c->outcome->iterations / digits);
        }
    }
    if (pace > 0 && solver->precond.ops->review != NULL) {
        solver->precond.ops->review(&solver->precond, pace);
    }
}

void hsp_solver_run(hsp_solver *solver, const void *b, void *x, bool resumes) {
    hsp_transport *transport = solver->matrix->context->transport;
    hsp_column columns[HSP_STEP_COLUMNS] = {{0}};
    for (int c = 0; c < solver->work.k; c++) {
        columns[c] = (hsp_column){.outcome = &solver->outcomes[solver->first_column + c],
                                  .best_is_now = true,
                                  .lowest = INFINITY,
                                  .residual_nullity = INFINITY};
    }
    check_guess(solver, b, x, resumes, columns);
    if (solver->method->symmetric && solver->strategy.traits.lone_rows_differ &&
        pass_verdicts(solver, columns)) {
        solve_lone_rows(solver, columns, x);
        hsp_check_solution(solver, b, x, columns);
    }
    while (!hsp_transport_halted(transport) && pass_verdicts(solver, columns)) {
        if (solver->method->symmetric && solver->asymmetry < 0) {
            solver->asymmetry = hsp_measure_asymmetry(solver);
        }
        const bool puzzling = run_cycle(solver, columns, x);
        hsp_check_solution(solver, b, x, columns);
        if (puzzling && !hsp_transport_halted(transport)) {
            hsp_probe_failure(solver, columns);
        }
    }
    if (!hsp_transport_halted(transport)) {
        look_for_asymmetry(solver, columns);
        if (!resumes) {
            review_pace(solver, columns);
        }
        if (select_columns(solver, columns, was_better)) {
            HSP_QUEUE_STEP(solver, copy, 0, .to = x, .from = solver->work.best);
        }
    }
}
