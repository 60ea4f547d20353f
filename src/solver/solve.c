/* A solve, as the caller sees it: any layout, any number of right-hand sides, and arrays on the
 * host or on the device. */
#include "base/arithmetic.h"
#include "comm/entry.h"
#include "kernels/cpu/cpu.h"
#include "operator/ordered.h"
#include "solver/method.h"

static hsp_status make_outcomes(hsp_solver *solver, int k) {
    hsp_arena_release(&solver->results);
    solver->unsymmetric = false;
    hsp_outcome *outcomes = HSP_ZEROS(&solver->results, hsp_outcome, k);
    solver->outcomes = outcomes ? outcomes : &solver->no_outcome;
    solver->columns = outcomes ? k : 1;
    return solver->results.status;
}

static hsp_status accept(hsp_solver *solver, hsp_layout layout, const hsp_operand *b,
                         const hsp_operand *x) {
    HSP_TRY(hsp_check_columns(layout, b->k));
    HSP_TRY(hsp_check_operands(solver->matrix, b, x));
    return make_outcomes(solver, b->k);
}

/* Columns [first, first + k) of one of the caller's arrays. */
typedef struct view {
    char *memory;
    hsp_strides strides;
    bool packed;  /* row-major with nothing between the rows, as steps want it */
    bool on_host; /* out of the device's reach */
} view;

static view view_of(const hsp_solver *solver, const hsp_operand *operand, int first, int k) {
    const hsp_strides strides = hsp_strides_of(operand->column_major, operand->stride);
    const int64_t skipped =
        first * strides.by_column * (int64_t)hsp_operator_element_size(solver->matrix);
    if (operand->rows == 0) {
        return (view){solver->work.e, strides, .packed = true}; /* any address will do */
    }
    return (view){(char *)operand->memory + skipped, strides,
                  strides.by_row == k && (k == 1 || strides.by_column == 1),
                  !solver->device->ops->holds(solver->device, operand->memory)};
}

/* NULL if the solver works in the caller's order. */
static const hsp_permutation *permutation_of(const hsp_solver *solver) {
    return solver->matrix != solver->given ? &solver->given->ordered->permutation : NULL;
}

/* Between two views on the same side. Unless `rows` is NULL, it names the source of each row. */
static void rearrange(const hsp_solver *solver, view to, view from, const int32_t *rows) {
    const hsp_gather all = {solver->matrix->split.local.rows,
                            solver->work.k,
                            rows,
                            from.memory,
                            from.strides,
                            to.memory,
                            to.strides};
    if (!to.on_host) {
        hsp_launch_gather(solver->device, solver->matrix->precision, all);
    } else if (to.memory != from.memory) {
        hsp_cpu_run(&(hsp_task){HSP_KERNEL_gather, solver->matrix->precision, .gather = all});
    }
}

/* Only packed columns travel between the host and the device. */
static view packed_on_host(const hsp_workspace *work, view given) {
    return given.packed ? given : (view){work->on_host, {work->k, 1}, true, true};
}

static void transfer(const hsp_solver *solver, view to, view from) {
    const size_t row_bytes = solver->work.k * hsp_operator_element_size(solver->matrix);
    hsp_device_transfer(solver->device, to.memory, from.memory,
                        solver->matrix->split.local.rows * row_bytes);
}

/* Where columns from the host wait on the device to change their order. Between runs, the best x
 * is with the caller. */
static view in_transit(const hsp_solver *solver, view packed) {
    return permutation_of(solver) ? (view){solver->work.best, packed.strides, .packed = true}
                                  : packed;
}

static void copy_in(const hsp_solver *solver, view packed, view given) {
    const hsp_permutation *permutation = permutation_of(solver);
    if (given.on_host) {
        const view step = packed_on_host(&solver->work, given);
        rearrange(solver, step, given, NULL);
        given = in_transit(solver, packed);
        transfer(solver, given, step);
    }
    rearrange(solver, packed, given, permutation ? permutation->order : NULL);
}

static void copy_out(const hsp_solver *solver, view given, view packed) {
    const hsp_permutation *permutation = permutation_of(solver);
    const view on_device = given.on_host ? in_transit(solver, packed) : given;
    rearrange(solver, on_device, packed, permutation ? permutation->places : NULL);
    if (given.on_host) {
        const view step = packed_on_host(&solver->work, given);
        transfer(solver, step, on_device);
        rearrange(solver, given, step, NULL);
    }
}

static bool serves_as_it_is(const hsp_solver *solver, view given) {
    return given.packed && !given.on_host && permutation_of(solver) == NULL;
}

/* The view itself if steps can use it, or else a stand-in, which is made on first use. */
static view packed_view(hsp_solver *solver, view given, void **stand_in) {
    hsp_workspace *work = &solver->work;
    if (serves_as_it_is(solver, given)) {
        return given;
    }
    if (*stand_in == NULL) {
        *stand_in = hsp_pool_take(&work->pool, 1, work->vector_bytes);
    }
    if (given.on_host && !given.packed && work->on_host == NULL) {
        work->on_host = hsp_pool_take_pinned(&work->pool, 1, work->vector_bytes);
    }
    return (view){*stand_in, {work->k, 1}, .packed = true};
}

/* Runs the current attempt on work.k columns, and leaves the best x so far even if it fails. */
static hsp_status solve_batch(hsp_solver *solver, const hsp_operand *all_b,
                              const hsp_operand *all_x, bool resumes, bool *again) {
    const hsp_team *team = &solver->matrix->context->team;
    const int k = solver->work.k;
    const hsp_outcome *outcomes = solver->outcomes + solver->first_column;
    const view given_b = view_of(solver, all_b, solver->first_column, k);
    const view given_x = view_of(solver, all_x, solver->first_column, k);
    solver->work.pool.status = HSP_OK; /* an earlier try may have run out of memory */
    const view b = packed_view(solver, given_b, &solver->work.b);
    const view x = packed_view(solver, given_x, &solver->work.x);
    HSP_TRY(hsp_agree(team, solver->work.pool.status));
    copy_in(solver, b, given_b);
    if (solver->options.guess || resumes) {
        copy_in(solver, x, given_x);
    }
    const int32_t before = hsp_most_iterations(outcomes, k);
    solver->unsymmetric &= !resumes;
    hsp_solver_run(solver, b.memory, x.memory, resumes);
    copy_out(solver, given_x, x);
    HSP_TRY(hsp_context_wait(solver->matrix->context));
    HSP_TRY(solver->options.history ? hsp_agree(team, hsp_solver_keep_history(solver)) : HSP_OK);
    return hsp_review_attempt(solver, hsp_most_iterations(outcomes, k) - before, again);
}

/* Columns go in even batches. One that gets a further attempt may be cut into smaller ones. */
static hsp_status solve_batches(hsp_solver *solver, const hsp_operand *b, const hsp_operand *x) {
    hsp_begin_attempts(solver);
    for (int solved = 0, begun = 0; solved < b->k;) {
        const bool resumes = solved < begun;
        const int left = (resumes ? begun : b->k) - solved;
        const int batches = (int)hsp_divide_up(left, HSP_STEP_COLUMNS);
        HSP_TRY(hsp_solver_prepare(solver, (int)hsp_divide_up(left, batches)));
        const int end = solved + solver->work.k;
        bool again = false;
        solver->first_column = solved;
        HSP_TRY(solve_batch(solver, b, x, resumes, &again));
        begun = HSP_MAX(begun, end);
        solved = again ? solved : end;
    }
    return HSP_OK;
}

hsp_status hsp_solve_many(hsp_solver *solver, hsp_layout layout, int k, const void *b, int64_t ldb,
                          void *x, int64_t ldx) {
    HSP_ENTER(solver);
    solver->interrupted = false;
    hsp_operator *matrix = solver->matrix;
    const int32_t rows = matrix->split.local.rows;
    const hsp_operand all_b = {
        "b", b, rows, k, layout == HSP_COLUMN_MAJOR, ldb, .may_be_on_host = true};
    const hsp_operand all_x = {
        "x", x, rows, k, layout == HSP_COLUMN_MAJOR, ldx, .may_be_on_host = true};
    HSP_TRY(
        hsp_transport_agree(matrix->context->transport, accept(solver, layout, &all_b, &all_x)));
    if (!hsp_team_same(&matrix->context->team, k)) {
        return hsp_fail(HSP_ERROR_INPUT, "the ranks give different numbers of right-hand sides");
    }
    HSP_TRY(solve_batches(solver, &all_b, &all_x));
    return hsp_solver_explain(solver);
}

hsp_status hsp_solve(hsp_solver *solver, const void *b, void *x) {
    HSP_REQUIRE(solver);
    return hsp_solve_many(solver, HSP_ROW_MAJOR, 1, b, 1, x, 1);
}

/* Ranks would see it at different iterations, and fall out of step. */
void hsp_solver_interrupt(hsp_solver *solver) {
    if (solver != NULL && solver->matrix->context->team.size == 1) {
        solver->interrupted = true;
    }
}

hsp_status hsp_solver_precondition(hsp_solver *solver, const void *r, void *z) {
    HSP_ENTER(solver);
    hsp_operator *matrix = solver->matrix;
    hsp_workspace *work = &solver->work;
    const int32_t rows = matrix->split.local.rows;
    const hsp_operand all_r = {"r", r, rows, 1, false, 1, .may_be_on_host = true};
    const hsp_operand all_z = {"z", z, rows, 1, false, 1, .may_be_on_host = true};
    HSP_TRY(hsp_transport_agree(matrix->context->transport,
                                hsp_check_operands(matrix, &all_r, &all_z)));
    HSP_TRY(hsp_solver_prepare(solver, 1));
    const view given_r = view_of(solver, &all_r, 0, 1);
    const view given_z = view_of(solver, &all_z, 0, 1);
    const view own_r =
        serves_as_it_is(solver, given_r) ? given_r : (view){work->r, {1, 1}, .packed = true};
    const view own_z =
        serves_as_it_is(solver, given_z) ? given_z : (view){work->e, {1, 1}, .packed = true};
    copy_in(solver, own_r, given_r);
    hsp_precondition_any_size(solver, own_r.memory, own_z.memory);
    copy_out(solver, given_z, own_z);
    return hsp_context_wait(matrix->context);
}
