/* The residual of an x, with a bound on its own error.
 *
 * The ordinary product is fast, but its rounding grows with |A| |x|, and can hide a large residual.
 * So a check first bounds that rounding, from a few numbers that are at hand. Mostly the bound is
 * far too small to matter. Otherwise the residual is computed again, exactly. */
#include "solver/check.h"

/* Places among a column's sums. A norm takes three. */
enum {
    PLAIN = 0,
    SECOND = 3,
    EIGHTH_POWERS = 6
};

double hsp_deciding_norm(const hsp_solver *solver, hsp_norms norms) {
    return solver->scaling.weights ? fmax(norms.plain, norms.second / solver->scaling.allowance)
                                   : norms.second;
}

double hsp_working_norm(const hsp_solver *solver, hsp_norms norms) {
    if (hsp_norm_weights(solver) != NULL) {
        return hypot(norms.plain, norms.second) * M_SQRT1_2;
    }
    return solver->scaling.weights && !solver->scaling.steers ? norms.plain : norms.second;
}

/* Queues the norms of v that need no preconditioner. */
static void queue_lengths(hsp_solver *solver, void *v) {
    HSP_QUEUE_PLAIN_STEP(solver, norm, PLAIN, .x = v, .y = v);
    if (solver->scaling.weights != NULL) {
        HSP_QUEUE_PLAIN_STEP(solver, weighted_norm, SECOND, .x = v,
                             .weight = solver->scaling.weights);
    }
}

static const double *read_norms(hsp_solver *solver, void *r) {
    const hsp_norm kind = hsp_norm_kind(solver);
    if (kind != HSP_NORM_TRUE) {
        void *z = hsp_vector(solver, 0);
        hsp_precondition_any_size(solver, r, z);
        HSP_QUEUE_PLAIN_STEP(solver, norm, SECOND, .x = kind == HSP_NORM_NATURAL ? r : z, .y = z);
    }
    queue_lengths(solver, r);
    return hsp_read_sums(solver);
}

static hsp_norms norms_from(const hsp_solver *solver, const double *sums, double balance) {
    const double plain = hsp_norm_from_sums(sums + PLAIN);
    const bool has_second = solver->scaling.weights || hsp_norm_kind(solver) != HSP_NORM_TRUE;
    return (hsp_norms){plain, has_second ? balance * hsp_norm_from_sums(sums + SECOND) : plain};
}

/* The norms of an error that is known by its size only, as it is and with weights. In a norm of the
 * preconditioner's, it is taken to be the same share of b as in the 2-norm. */
static hsp_norms error_norms(const hsp_solver *solver, const hsp_column *column, double plain,
                             double weighted) {
    const double second = solver->scaling.weights ? column->balance * weighted
                                                  : plain / column->rhs.plain * column->rhs.second;
    return (hsp_norms){plain, second};
}

static hsp_norms add_multiple(hsp_norms base, double factor, hsp_norms more) {
    return (hsp_norms){base.plain + factor * more.plain, base.second + factor * more.second};
}

/* What any residual is in doubt by: underflow in each term of each row, and, in f32, the rounding
 * of b on its way from the caller's doubles. */
static hsp_norms least_doubt(const hsp_solver *solver, const hsp_column *column) {
    const hsp_scaling *scaling = &solver->scaling;
    const bool single = hsp_is_single(solver->matrix);
    const double underflow = (scaling->longest_row + 2) *
                             sqrt((double)solver->matrix->split.global_rows) *
                             hsp_least_number(single);
    return add_multiple(
        error_norms(solver, column, underflow, underflow * (scaling->middle / scaling->smallest)),
        single ? hsp_unit_roundoff(single) : 0, column->rhs);
}

/* A row of n terms, summed in any order from rounded entries, is off by at most (n + 2) u times
 * the sum of their sizes (Higham, 2002). That sum is at most sqrt(n) |row| max |x| + |b|. Powers
 * that overflow make the bound infinite, and those that underflow are made up for. */
static hsp_norms rounding_bound(const hsp_solver *solver, const hsp_column *column,
                                double eighth_powers) {
    const hsp_scaling *scaling = &solver->scaling;
    const double peak = pow(eighth_powers + 0x1p-1000, 0.125);
    const double reach =
        sqrt(scaling->longest_row * (double)solver->matrix->split.global_rows) * peak;
    const hsp_norms terms =
        add_multiple(error_norms(solver, column, reach * scaling->largest, reach * scaling->middle),
                     1, column->rhs);
    return add_multiple(least_doubt(solver, column),
                        (scaling->longest_row + 2) * hsp_epsilon(solver) / 2, terms);
}

/* Whether no error within the doubt could change the verdict, or much change the figure. */
static bool is_clear(const hsp_solver *solver, const hsp_column *column) {
    const hsp_check *check = &column->now;
    const double solvable = hsp_deciding_norm(solver, check->solvable);
    const double doubt = hsp_deciding_norm(solver, check->doubt);
    return !isfinite(check->residual.plain) ||
           doubt <= fmax(solvable / 8, solvable <= column->goal ? column->goal / 2 : 0);
}

static void check_quickly(hsp_solver *solver, const void *b, const void *x, hsp_column *columns) {
    hsp_queue_residual(solver, b, x, solver->work.r);
    HSP_QUEUE_PLAIN_STEP(solver, eighth_powers, EIGHTH_POWERS, .x = x);
    const double *sums = read_norms(solver, solver->work.r);
    for (hsp_column *c = columns; c < columns + solver->work.k; c++, sums += HSP_STEP_SUMS) {
        if (hsp_is_running(c)) {
            c->now = (hsp_check){.residual = norms_from(solver, sums, c->balance),
                                 .doubt = rounding_bound(solver, c, sums[EIGHTH_POWERS])};
        }
    }
}

/* What remains in doubt is the rounding of the matrix to its precision, if there was any, and the
 * error of second order in the compensated sums. */
static void check_exactly(hsp_solver *solver, const void *b, const void *x, hsp_column *columns) {
    const hsp_workspace *work = &solver->work;
    const double terms = solver->scaling.longest_row + 2;
    const double share = solver->scaling.rounded + terms * terms * 0x1p-53;
    void *rounding = hsp_vector(solver, 0);
    hsp_operator_queue_exact_residual(solver->matrix, work->k, b, x, work->r, rounding);
    queue_lengths(solver, rounding);
    const double *sums = hsp_read_sums(solver);
    for (hsp_column *c = columns; c < columns + work->k; c++, sums += HSP_STEP_SUMS) {
        if (hsp_is_running(c)) {
            c->now.floor = error_norms(solver, c, hsp_norm_from_sums(sums + PLAIN),
                                       hsp_norm_from_sums(sums + SECOND));
            c->now.doubt = add_multiple(least_doubt(solver, c), share, c->now.floor);
        }
    }
    sums = read_norms(solver, work->r);
    for (hsp_column *c = columns; c < columns + work->k; c++, sums += HSP_STEP_SUMS) {
        if (hsp_is_running(c)) {
            c->now.residual = norms_from(solver, sums, c->balance);
        }
    }
}

static void set_stray_part_aside(hsp_solver *solver, hsp_column *columns) {
    double stray[HSP_STEP_COLUMNS] = {0};
    const double *sums = NULL;
    if (solver->null_space.two_sided) {
        hsp_remove_null_space(solver, solver->work.r, stray);
        sums = read_norms(solver, solver->work.r);
    }
    for (ptrdiff_t c = 0; c < solver->work.k; c++) {
        hsp_check *now = &columns[c].now;
        if (hsp_is_running(&columns[c])) {
            now->stray = stray[c];
            now->solvable = sums ? norms_from(solver, sums + c * HSP_STEP_SUMS, columns[c].balance)
                                 : now->residual;
        }
    }
}

void hsp_check_solution(hsp_solver *solver, const void *b, const void *x, hsp_column *columns) {
    check_quickly(solver, b, x, columns);
    set_stray_part_aside(solver, columns);
    bool clear = true;
    for (const hsp_column *c = columns; c < columns + solver->work.k; c++) {
        clear = clear && (!hsp_is_running(c) || is_clear(solver, c));
    }
    if (!clear) {
        check_exactly(solver, b, x, columns);
        set_stray_part_aside(solver, columns);
    }
}

void hsp_check_zero(hsp_solver *solver, const void *b, hsp_column *columns) {
    const double *sums = read_norms(solver, (void *)b);
    for (hsp_column *c = columns; c < columns + solver->work.k; c++, sums += HSP_STEP_SUMS) {
        const hsp_norms raw = norms_from(solver, sums, 1);
        c->balance = solver->scaling.weights && raw.second > 0 ? raw.plain / raw.second : 1;
        c->rhs = norms_from(solver, sums, c->balance);
        c->goal =
            fmax(hsp_solver_rtol(solver) * hsp_deciding_norm(solver, c->rhs), solver->options.atol);
        c->now = (hsp_check){.residual = c->rhs};
    }
    if (!solver->options.guess) {
        HSP_QUEUE_PLAIN_STEP(solver, copy, 0, .to = solver->work.r, .from = b);
        set_stray_part_aside(solver, columns);
    }
}

double hsp_solver_rtol(const hsp_solver *solver) {
    const double usual = solver->matrix->precision == HSP_F64 ? 1e-8 : 1e-5;
    return solver->options.rtol == HSP_AUTO ? usual : solver->options.rtol;
}
