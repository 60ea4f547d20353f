/* Restarted GMRES, and its flexible form (Saad, 1993), which keeps each M^-1 v so that the
 * preconditioner may vary. Two sums per iteration. The restart happens on the device too. */
#include "kernels/steps/gmres.h"
#include "base/arithmetic.h"
#include "solver/method.h"

enum {
    W,
    SPARE,
    BASIS
}; /* then m vectors v and, if flexible, m vectors z */

static hsp_needs needs(const hsp_solver *solver) {
    const int m = solver->options.restart;
    return (hsp_needs){BASIS + (solver->method->flexible ? 2 * m : m), GMRES_MEMORY(m), m};
}

static void *z_vector(const hsp_solver *solver, int j) {
    return hsp_vector(solver,
                      solver->method->flexible ? BASIS + solver->options.restart + j : SPARE);
}

/* Points a group at the vectors from number `first` on, up to `end`, and returns how many. */
static int fill_group(const hsp_solver *solver, const void **group, int first, int end) {
    const int count = HSP_MIN(end - first, GMRES_GROUP);
    for (int i = 0; i < count; i++) {
        group[i] = hsp_vector(solver, first + i);
    }
    return count;
}

/* w . v for `count` vectors of the basis, into the memory. A first pass adds w . w after them. */
static void project(hsp_solver *solver, const void *w, int count, bool second_pass) {
    const int sums = count + !second_pass;
    for (int first = 0; first < sums; first += GMRES_GROUP) {
        gmres_project_operands group = {.w = w, .second_pass = second_pass};
        const int filled = fill_group(solver, group.basis, BASIS + first, BASIS + count);
        if (!second_pass && filled < GMRES_GROUP) {
            group.basis[filled] = w;
        }
        hsp_queue_step(solver, 0,
                       (hsp_step_call){HSP_STEP_WITH(gmres_project, group),
                                       .new_sums = solver->work.local_memory + first});
    }
    hsp_queue_memory_sums(solver, sums);
}

/* Takes from w `count` vectors from number `base` on, each times its weight in the memory. */
static void subtract(hsp_solver *solver, void *w, int base, int count, bool second_pass) {
    for (int first = 0; first < count; first += GMRES_GROUP) {
        gmres_subtract_operands group = {.w = w, .second_pass = second_pass, .first = first};
        group.count = fill_group(solver, group.basis, base + first, base + count);
        hsp_queue_step(solver, 0, (hsp_step_call){.bound = HSP_STEP_WITH(gmres_subtract, group)});
    }
}

/* Makes w orthogonal to the first `count` vectors of the basis. Second passes are queued
 * once the first has been needed, and each does nothing unless gmres_assess calls for it. */
static void orthogonalize(hsp_solver *solver, void *w, int count) {
    project(solver, w, count, false);
    subtract(solver, w, BASIS, count, false);
    hsp_queue_sums(solver);
    if (solver->work.thorough) {
        HSP_QUEUE_STEP(solver, gmres_assess, 0, .restart = solver->options.restart);
        project(solver, w, count, true);
        subtract(solver, w, BASIS, count, true);
    }
}

static void add_to_basis(hsp_solver *solver, int j, void *w) {
    HSP_QUEUE_STEP(solver, gmres_normalize, 0, .v = hsp_vector(solver, BASIS + j), .w = w,
                   .z = z_vector(solver, j), .d = hsp_fused_diagonal(solver));
}

/* The residual is in W, or at first in r. */
static void begin(hsp_solver *solver, void *residual) {
    if (hsp_is_left(solver)) {
        void *preconditioned = hsp_vector(solver, residual == solver->work.r ? W : SPARE);
        hsp_queue_precond(solver, residual, preconditioned);
        residual = preconditioned;
    }
    HSP_QUEUE_STEP(solver, square, 0, .x = residual);
    hsp_queue_sums(solver);
    HSP_QUEUE_STEP(solver, gmres_begin, 0, .restart = solver->options.restart);
    add_to_basis(solver, 0, residual);
}

static void start(hsp_solver *solver) {
    begin(solver, solver->work.r);
}

/* Adds to e the best combination of the first `count` directions. */
static void update(hsp_solver *solver, int count) {
    void *w = hsp_vector(solver, W);
    HSP_QUEUE_STEP(solver, gmres_solve, 0, .restart = solver->options.restart);
    if (solver->method->flexible || hsp_is_left(solver)) {
        const int base = BASIS + (solver->method->flexible ? solver->options.restart : 0);
        subtract(solver, solver->work.e, base, count, false);
    } else if (count > 0) {
        HSP_QUEUE_STEP(solver, clear, 0, .x = w);
        subtract(solver, w, BASIS, count, false);
        hsp_queue_precond(solver, w, hsp_vector(solver, SPARE));
        HSP_QUEUE_STEP(solver, add, 0, .y = solver->work.e, .x = hsp_vector(solver, SPARE));
    }
}

static void iterate(hsp_solver *solver, int j) {
    void *v = hsp_vector(solver, BASIS + j);
    void *z = z_vector(solver, j);
    void *w = hsp_vector(solver, W);
    if (hsp_is_left(solver)) {
        hsp_queue_product(solver, v, z, NULL, 0);
        hsp_queue_precond(solver, z, w);
    } else {
        if (!hsp_is_fused(solver)) {
            hsp_queue_precond(solver, v, z);
        }
        hsp_queue_scaled_product(solver, z, w, NULL, 0);
    }
    orthogonalize(solver, w, j + 1);
    HSP_QUEUE_STEP(solver, gmres_rotate, 0, .restart = solver->options.restart,
                   .second_passes = solver->work.thorough);
    if (j + 1 < solver->options.restart) {
        add_to_basis(solver, j + 1, w);
    } else {
        update(solver, j + 1);
        hsp_queue_scaled_residual(solver, solver->work.r, solver->work.e, w);
        begin(solver, w);
    }
}

/* The iteration that paused has changed nothing that it starts from, and is simply made again. */
static int resume(hsp_solver *solver, const hsp_scalars *last) {
    solver->work.thorough = true;
    hsp_queue_step(solver, 0,
                   (hsp_step_call){HSP_STEP_ON(gmres_resume, .none = 0), .after_stop = true});
    return (int)last->own[GMRES_LENGTH];
}

static void finish(hsp_solver *solver, const hsp_scalars *last) {
    update(solver, (int)last->own[GMRES_LENGTH]);
}

static const char looks_singular[] =
    "the matrix or the preconditioner looks singular; try another preconditioner";

const hsp_method hsp_gmres_method = {
    .name = "gmres",
    .minimal = true,
    .one_column = true,
    .after_breakdown = looks_singular,
    .needs = needs,
    .start = start,
    .iterate = iterate,
    .resume = resume,
    .finish = finish,
};

const hsp_method hsp_fgmres_method = {
    .name = "fgmres",
    .flexible = true,
    .minimal = true,
    .one_column = true,
    .after_breakdown = looks_singular,
    .needs = needs,
    .start = start,
    .iterate = iterate,
    .resume = resume,
    .finish = finish,
};
