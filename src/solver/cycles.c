/* The cycles of a solve, and the verdict after each. Every rank sees the same sums, and so comes
 * to the same verdict. */
#include "base/arithmetic.h"
#include "kernels/steps/driver.h"
#include "solver/method.h"

#include <float.h>

typedef struct column {
    hsp_outcome *outcome;
    double rhs_length; /* in the 2-norm */
    double goal;
    double ceiling;
    double length;      /* of the true residual, in the 2-norm */
    double norm;        /* the same, in the norm that decides */
    double opening;     /* that norm when the last cycle began; 0 before the first */
    double claimed;     /* the method's own norm when it stopped */
    hsp_reason failure; /* its reason, unless that was success */
    int idle_cycles;
    double unit;
} column;

static void measure(hsp_solver *solver, const void *r, column *columns) {
    enum {
        SECOND = 3 /* the slot after the first norm's sums */
    };
    const hsp_norm kind = hsp_norm_kind(solver);
    hsp_queue_plain_step(solver, HSP_STEP_norm, 0, r, r);
    if (kind != HSP_NORM_TRUE) {
        void *z = hsp_vector(solver, 0);
        hsp_queue_precond(solver, r, z);
        hsp_queue_plain_step(solver, HSP_STEP_norm, SECOND, kind == HSP_NORM_NATURAL ? r : z, z);
    }
    const double *sums = hsp_read_sums(solver);
    for (int c = 0; c < solver->work.k; c++, sums += HSP_STEP_SUMS) {
        columns[c].length = hsp_norm_from_sums(sums);
        columns[c].norm =
            kind == HSP_NORM_TRUE ? columns[c].length : hsp_norm_from_sums(sums + SECOND);
    }
}

static double epsilon_of(const hsp_solver *solver) {
    return solver->matrix->precision == HSP_F64 ? DBL_EPSILON : FLT_EPSILON;
}

/* A cycle was idle if the true residual fell by less than half, and by less than half of the
 * digits that the method claimed. Two such cycles mean that rounding has won. */
static hsp_reason verdict(const hsp_solver *solver, column *c) {
    if (!isfinite(c->norm) || !isfinite(c->length) || !isfinite(c->goal)) {
        return HSP_NOT_FINITE;
    }
    if (c->norm == 0 && c->length > 0) {
        return HSP_BREAKDOWN; /* the preconditioner hides a residual from its own norm */
    }
    if (c->norm <= c->goal) {
        return HSP_CONVERGED;
    }
    if (c->failure == HSP_BREAKDOWN && c->norm < c->opening / 2) {
        c->opening = 0; /* after such progress, a fresh start will find a way round it */
    } else if (c->failure == HSP_BREAKDOWN &&
               c->length < 100 * epsilon_of(solver) * c->rhs_length) {
        return HSP_STAGNATED; /* the method broke down on rounding errors */
    } else if (c->failure != HSP_RUNNING) {
        return c->failure;
    }
    if (c->outcome->iterations >= solver->options.max_iterations) {
        return HSP_ITERATION_LIMIT;
    }
    if (c->opening > 0) {
        c->idle_cycles += c->norm / c->opening >= sqrt(fmax(c->claimed / c->opening, 0.25));
    }
    return c->idle_cycles < 2 ? HSP_RUNNING : HSP_STAGNATED;
}

/* The first cycle goes as far as the precision can. Later ones mend what rounding left, in
 * smaller strides and with a margin, so that the next check passes. */
static double cycle_target(const hsp_solver *solver, const column *c) {
    const double epsilon = epsilon_of(solver);
    return c->opening > 0 ? fmax(0.8 * c->goal, 0.01 * c->norm) : fmax(c->goal, epsilon * c->norm);
}

/* With r near the root of the matrix's size, r . M^-1 r and p . A p are near 1. */
static hsp_scalars open_column(const hsp_solver *solver, column *c) {
    if (c->outcome->reason != HSP_RUNNING) {
        return (hsp_scalars){.reason = c->outcome->reason};
    }
    const int exponent =
        HSP_MAX(HSP_MIN(solver->precond.exponent / 2, 400), -400) - ilogb(c->length);
    c->unit = ldexp(1, HSP_MAX(HSP_MIN(exponent, 1020), -1020));
    const hsp_scalars scalars = {
        .iteration = c->outcome->iterations,
        .limit = solver->options.max_iterations,
        .norm = c->norm * c->unit,
        .target = cycle_target(solver, c) * c->unit,
        .ceiling = c->ceiling * c->unit,
        .unit = c->unit,
        .norm_kind = hsp_norm_kind(solver),
        .diagonal = hsp_is_fused(solver) ? solver->precond.factor : 1,
        .memory = solver->work.memory,
    };
    c->opening = c->norm;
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

static void run_cycle(hsp_solver *solver, column *columns, void *x) {
    const hsp_workspace *work = &solver->work;
    hsp_scalars scalars[HSP_STEP_COLUMNS] = {{0}};
    int32_t budget = 0;
    for (int c = 0; c < work->k; c++) {
        scalars[c] = open_column(solver, &columns[c]);
        budget = HSP_MAX(budget, scalars[c].limit - scalars[c].iteration);
    }
    upload_scalars(solver, scalars);
    HSP_QUEUE_STEP(solver, open_cycle, 0, work->r, work->e);
    const hsp_scalars *last = hsp_solver_iterate(solver, budget);

    for (int c = 0; last != NULL && c < work->k; c++) {
        if (scalars[c].reason == HSP_RUNNING) {
            columns[c].outcome->iterations = last[c].iteration;
            columns[c].claimed = last[c].norm / columns[c].unit;
            columns[c].failure = last[c].reason == HSP_CONVERGED ? HSP_RUNNING : last[c].reason;
        }
    }
    upload_scalars(solver, scalars);
    HSP_QUEUE_STEP(solver, close_cycle, 0, x, work->e);
}

/* The solution of A x = 0 is 0, whatever the guess. */
static void clear_trivial_columns(hsp_solver *solver, const column *columns, void *x) {
    hsp_scalars scalars[HSP_STEP_COLUMNS] = {{0}};
    bool any = false;
    for (int c = 0; c < solver->work.k; c++) {
        scalars[c] =
            (hsp_scalars){.reason = columns[c].rhs_length == 0 ? HSP_RUNNING : HSP_CONVERGED};
        any |= columns[c].rhs_length == 0;
    }
    if (any) {
        upload_scalars(solver, scalars);
        HSP_QUEUE_STEP(solver, clear, 0, x);
    }
}

static void first_residual(hsp_solver *solver, const void *b, void *x, column *columns) {
    hsp_device *device = solver->device;
    const hsp_workspace *work = &solver->work;
    measure(solver, b, columns);
    for (int c = 0; c < work->k; c++) {
        columns[c].rhs_length = columns[c].length;
        columns[c].ceiling = columns[c].norm;
        columns[c].goal = fmax(hsp_solver_rtol(solver) * columns[c].norm, solver->options.atol);
    }
    const size_t bytes = (size_t)solver->matrix->split.local.rows * work->k *
                         hsp_matrix_element_size(solver->matrix);
    if (solver->options.guess) {
        clear_trivial_columns(solver, columns, x);
        hsp_queue_residual(solver, b, x, work->r);
        measure(solver, work->r, columns);
    } else if (bytes > 0) {
        device->ops->clear(device, x, bytes);
        device->ops->copy(device, HSP_MAIN, work->r, b, bytes);
    }
    for (int c = 0; c < work->k; c++) {
        columns[c].ceiling = solver->options.dtol * fmax(columns[c].norm, columns[c].ceiling);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the caller set work->k columns.
        columns[c].outcome->first_norm = columns[c].norm;
        if (solver->monitor != NULL) {
            solver->monitor(solver->monitor_user, solver->first_column + c, 0, columns[c].norm);
        }
    }
}

void hsp_solver_run(hsp_solver *solver, const void *b, void *x) {
    hsp_outcome *outcomes = solver->outcomes + solver->first_column;
    const int k = solver->work.k;
    column columns[HSP_STEP_COLUMNS] = {{0}};
    for (int c = 0; c < k; c++) {
        columns[c] = (column){.outcome = &outcomes[c]};
    }
    first_residual(solver, b, x, columns);
    while (!hsp_transport_halted(solver->matrix->context->transport)) {
        bool running = false;
        for (int c = 0; c < k; c++) {
            if (outcomes[c].reason == HSP_RUNNING) {
                outcomes[c].reason = verdict(solver, &columns[c]);
                outcomes[c].residual =
                    columns[c].length == 0 ? 0 : columns[c].length / columns[c].rhs_length;
            }
            running |= outcomes[c].reason == HSP_RUNNING;
        }
        if (!running) {
            break;
        }
        run_cycle(solver, columns, x);
        hsp_queue_residual(solver, b, x, solver->work.r);
        measure(solver, solver->work.r, columns);
    }
}
