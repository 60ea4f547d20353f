/* A known null space: the caller's, or the constants if every row sums to zero.
 *
 * It is removed from each correction, so x stays bounded. Where it is also the null space of the
 * transpose, as for a symmetric matrix, the residual's part in it is the stray part, which no x can
 * remove. The method is given the rest, and so finds the least-squares solution. */
#include "solver/check.h"

static void *basis_vector(const hsp_solver *solver, int number) {
    const hsp_null_space *space = &solver->null_space;
    const size_t bytes =
        solver->matrix->split.local.rows * hsp_operator_element_size(solver->matrix);
    return space->basis ? space->basis + number * bytes : NULL;
}

/* Collective. v . n for each column of v, on the host and in the sums. */
static const double *read_component(hsp_solver *solver, void *v, int number) {
    HSP_QUEUE_PLAIN_STEP(solver, component, 0, .x = v, .direction = basis_vector(solver, number),
                         .factor = solver->null_space.factor);
    return hsp_read_sums(solver);
}

void hsp_remove_null_space(hsp_solver *solver, void *v, double *removed) {
    for (int number = 0; number < solver->null_space.count; number++) {
        const double *sums = read_component(solver, v, number);
        for (int c = 0; removed != NULL && c < solver->work.k; c++) {
            removed[c] = hypot(number > 0 ? removed[c] : 0, sums[(ptrdiff_t)c * HSP_STEP_SUMS]);
        }
        hsp_queue_step(
            solver, 0,
            (hsp_step_call){.bound = HSP_STEP_ON(remove_component, .x = v,
                                                 .direction = basis_vector(solver, number),
                                                 .factor = solver->null_space.factor),
                            .after_stop = true});
    }
}

/* Sets every column of v to `factor` times one vector. */
static void spread(hsp_solver *solver, void *v, void *vector, double factor) {
    HSP_QUEUE_PLAIN_STEP(solver, spread, 0, .x = v, .vector = vector, .factor = factor);
}

/* Collective. Refuses a vector that A does not annul, and returns the worst nullity of the rest.
 * The limit admits vectors and matrices that were written with 7 digits. */
static hsp_status check_basis(hsp_solver *solver, double *worst) {
    const hsp_null_space *space = &solver->null_space;
    for (int number = 0; number < space->count; number++) {
        double nullity[HSP_STEP_COLUMNS];
        spread(solver, solver->work.e, basis_vector(solver, number), 1);
        hsp_measure_nullity(solver, solver->work.e, nullity);
        const double relative = solver->scaling.weights ? nullity[0]
                                                        : nullity[0] * solver->scaling.smallest /
                                                              solver->scaling.largest;
        HSP_TRY(hsp_context_wait(solver->matrix->context));
        if (relative > 1e-5) {
            return hsp_fail(HSP_ERROR_INPUT,
                            "vector %d of the null space (counting from 1) is no null vector: "
                            "|A v| is %.1e times |A| |v|",
                            number + 1, relative);
        }
        *worst = fmax(*worst, relative);
    }
    return HSP_OK;
}

/* Collective. A vector n that the transpose annuls is orthogonal to A u, for a random u too. Any
 * other has a component of about |A^T n| |u| / sqrt(rows) there. */
static bool annuls_transpose(hsp_solver *solver, void *noise, double nullity) {
    const hsp_workspace *work = &solver->work;
    spread(solver, work->e, noise, 1 / solver->scaling.middle);
    hsp_queue_product(solver, work->e, work->r, NULL, 0);
    HSP_QUEUE_PLAIN_STEP(solver, norm, 0, .x = work->r, .y = work->r);
    const double typical =
        hsp_norm_from_sums(hsp_read_sums(solver)) / sqrt((double)solver->matrix->split.global_rows);
    double stray[HSP_STEP_COLUMNS] = {0};
    hsp_remove_null_space(solver, work->r, stray);
    return stray[0] <= fmax(256 * hsp_epsilon(solver), 16 * nullity) * typical;
}

static hsp_status upload(hsp_solver *solver, hsp_arena *arena, hsp_pool *scratch, void **noise) {
    const hsp_operator *matrix = solver->matrix;
    hsp_null_space *space = &solver->null_space;
    if (matrix->null_count > 0) {
        const int64_t count = (int64_t)matrix->split.local.rows * space->count;
        double *staged = hsp_arena_copy(arena, matrix->null_basis, count * sizeof(double));
        HSP_TRY(arena->status);
        space->basis = hsp_operator_upload(matrix, &space->pool, staged, count);
        HSP_TRY(space->pool.status);
    }
    return hsp_operator_upload_noise(matrix, scratch, noise);
}

static hsp_status examine(hsp_solver *solver, hsp_arena *arena, hsp_pool *scratch) {
    hsp_context *context = solver->matrix->context;
    void *noise = NULL;
    double nullity = 0;
    HSP_TRY(hsp_agree(&context->team, upload(solver, arena, scratch, &noise)));
    HSP_TRY(check_basis(solver, &nullity));
    solver->null_space.two_sided = annuls_transpose(solver, noise, nullity);
    return hsp_context_wait(context);
}

hsp_status hsp_null_space_set_up(hsp_solver *solver) {
    const hsp_operator *matrix = solver->matrix;
    hsp_null_space *space = &solver->null_space;
    hsp_pool_release(&space->pool);
    *space = (hsp_null_space){
        .pool = {.device = solver->device}, .count = matrix->null_count, .factor = 1};
    if (space->count == 0 && solver->options.find_null_space && matrix->split.global_rows > 0 &&
        solver->scaling.balanced) {
        space->count = 1;
        space->factor = 1 / sqrt((double)matrix->split.global_rows);
    }
    hsp_arena arena = {0};
    hsp_pool scratch = {.device = solver->device};
    const hsp_status status = space->count > 0 ? examine(solver, &arena, &scratch)
                                               : hsp_team_check(&matrix->context->team, 0);
    hsp_pool_release(&scratch);
    hsp_arena_release(&arena);
    return status;
}
