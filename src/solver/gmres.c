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

static void queue_dense(hsp_solver *solver, hsp_step step) {
    hsp_queue_step(
        solver, 0,
        (hsp_step_call){step, .constants = {solver->options.restart, solver->work.thorough}});
}

/* The vectors from number `base` on, which a step takes a group at a time. */
typedef struct span {
    int base;
    int count;
    bool then_w; /* w itself is one more */
} span;

static void sweep(hsp_solver *solver, hsp_step step, void *w, span vectors, bool second_pass) {
    const int total = vectors.count + vectors.then_w;
    for (int first = 0; first < total; first += GMRES_GROUP) {
        const int size = HSP_MIN(total - first, GMRES_GROUP);
        hsp_step_call call = {
            step, .vectors = {w},
            .constants = {
                [GMRES_FIRST] = first, [GMRES_COUNT] = size, [GMRES_SECOND_PASS] = second_pass}};
        for (int i = first; i < first + size; i++) {
            call.vectors[1 + i - first] =
                i < vectors.count ? hsp_vector(solver, vectors.base + i) : w;
        }
        call.new_sums = step == HSP_STEP_gmres_project ? solver->work.local_memory + first : NULL;
        hsp_queue_step(solver, 0, call);
    }
}

static void subtract(hsp_solver *solver, void *w, int base, int count) {
    sweep(solver, HSP_STEP_gmres_subtract, w, (span){base, count, false}, false);
}

/* Makes w orthogonal to the first `count` vectors of the basis. Second passes are queued
 * once the first has been needed, and each does nothing unless gmres_assess calls for it. */
static void orthogonalize(hsp_solver *solver, void *w, int count) {
    sweep(solver, HSP_STEP_gmres_project, w, (span){BASIS, count, true}, false);
    hsp_queue_memory_sums(solver, count + 1);
    subtract(solver, w, BASIS, count);
    hsp_queue_sums(solver);
    if (!solver->work.thorough) {
        return;
    }
    queue_dense(solver, HSP_STEP_gmres_assess);
    sweep(solver, HSP_STEP_gmres_project, w, (span){BASIS, count, false}, true);
    hsp_queue_memory_sums(solver, count);
    sweep(solver, HSP_STEP_gmres_subtract, w, (span){BASIS, count, false}, true);
}

static void add_to_basis(hsp_solver *solver, int j, void *w) {
    HSP_QUEUE_STEP(solver, gmres_normalize, 0, hsp_vector(solver, BASIS + j), w,
                   z_vector(solver, j), hsp_fused_diagonal(solver));
}

/* The residual is in W, or at first in r. */
static void begin(hsp_solver *solver, void *residual) {
    if (hsp_is_left(solver)) {
        void *preconditioned = hsp_vector(solver, residual == solver->work.r ? W : SPARE);
        hsp_queue_precond(solver, residual, preconditioned);
        residual = preconditioned;
    }
    HSP_QUEUE_STEP(solver, square, 0, residual);
    hsp_queue_sums(solver);
    queue_dense(solver, HSP_STEP_gmres_begin);
    add_to_basis(solver, 0, residual);
}

static void start(hsp_solver *solver) {
    begin(solver, solver->work.r);
}

/* Adds to e the best combination of the first `count` directions. */
static void update(hsp_solver *solver, int count) {
    void *w = hsp_vector(solver, W);
    queue_dense(solver, HSP_STEP_gmres_solve);
    if (solver->method->flexible || hsp_is_left(solver)) {
        const int base = BASIS + (solver->method->flexible ? solver->options.restart : 0);
        subtract(solver, solver->work.e, base, count);
    } else if (count > 0) {
        HSP_QUEUE_STEP(solver, clear, 0, w);
        subtract(solver, w, BASIS, count);
        hsp_queue_precond(solver, w, hsp_vector(solver, SPARE));
        HSP_QUEUE_STEP(solver, add, 0, solver->work.e, hsp_vector(solver, SPARE));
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
    queue_dense(solver, HSP_STEP_gmres_rotate);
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
    hsp_queue_step(solver, 0, (hsp_step_call){HSP_STEP_gmres_resume, .after_stop = true});
    return (int)last->own[GMRES_LENGTH];
}

static void finish(hsp_solver *solver, const hsp_scalars *last) {
    update(solver, (int)last->own[GMRES_LENGTH]);
}

const hsp_method hsp_gmres_method = {
    .name = "gmres",
    .minimal = true,
    .one_column = true,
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
    .needs = needs,
    .start = start,
    .iterate = iterate,
    .resume = resume,
    .finish = finish,
};
