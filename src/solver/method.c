#include "solver/method.h"

#include "base/arithmetic.h"
#include "kernels/loops/vectors.h"

static const hsp_method *const methods[] = {
    &hsp_cg_method,    &hsp_pipecg_method, &hsp_bicgstab_method,
    &hsp_gmres_method, &hsp_fgmres_method, &hsp_minres_method,
};

const hsp_method *hsp_method_at(int index) {
    return methods[index];
}

const char *hsp_method_name(int index) {
    return index < HSP_COUNT(methods) ? methods[index]->name : NULL;
}

void hsp_queue_plain_step(const hsp_solver *solver, int slot, hsp_step_call call) {
    call.k = solver->work.k;
    call.new_sums = call.new_sums ? call.new_sums : solver->work.local_sums + slot;
    hsp_operator_queue_step(solver->matrix, call);
}

void hsp_queue_step(hsp_solver *solver, int slot, hsp_step_call call) {
    hsp_workspace *work = &solver->work;
    call.before = work->scalars + (ptrdiff_t)work->current * work->k;
    work->current = !work->current;
    call.after = work->scalars + (ptrdiff_t)work->current * work->k;
    call.sums = work->sums;
    call.stop = work->stop;
    call.after_stop |= work->phase == HSP_FINISHING;
    call.history = work->phase == HSP_ITERATING ? work->history : NULL;
    hsp_queue_plain_step(solver, slot, call);
}

/* Only iterations can be queued after the stop. */
static const int *stop_flag(const hsp_solver *solver) {
    return solver->work.phase == HSP_ITERATING ? solver->work.stop : NULL;
}

static hsp_product product_of(const hsp_solver *solver, const void *x, void *y) {
    const int k = solver->work.k;
    return (hsp_product){.alpha = 1,
                         .x = x,
                         .y = y,
                         .stop = stop_flag(solver),
                         .k = k,
                         .x_stride = k,
                         .y_stride = k};
}

void hsp_queue_product(hsp_solver *solver, const void *x, void *y, const void *w, int slot) {
    hsp_product product = product_of(solver, x, y);
    product.w = w;
    product.dot.sums = solver->work.local_sums + slot;
    hsp_operator_apply(solver->matrix, product);
}

void hsp_queue_residual(hsp_solver *solver, const void *b, const void *x, void *r) {
    hsp_product product = product_of(solver, x, r);
    product.alpha = -1;
    product.beta = 1;
    product.z = b;
    hsp_operator_apply(solver->matrix, product);
}

void hsp_queue_scaled_product(hsp_solver *solver, const void *x, void *y, const void *w, int slot) {
    hsp_queue_product(solver, x, y, hsp_scales_rows(solver) ? NULL : w, slot);
    if (hsp_scales_rows(solver)) {
        HSP_QUEUE_STEP(solver, weigh, slot, .y = y, .w = w ? w : y,
                       .weight = solver->scaling.weights);
    }
}

void hsp_queue_scaled_residual(hsp_solver *solver, const void *b, const void *x, void *r) {
    if (hsp_scales_rows(solver)) {
        hsp_queue_product(solver, x, r, NULL, 0);
        HSP_QUEUE_STEP(solver, subtract_weighted, 0, .y = r, .b = b,
                       .weight = solver->scaling.weights);
    } else {
        hsp_queue_residual(solver, b, x, r);
    }
}

void hsp_queue_precond(hsp_solver *solver, const void *r, void *z) {
    const hsp_scaling *scaling = &solver->scaling;
    int *stop = (int *)stop_flag(solver);
    if (solver->precond.ops->apply == NULL) {
        hsp_queue_plain_step(
            solver, 0,
            (hsp_step_call){.bound = HSP_STEP_ON(scale, .z = z, .r = r, .d = scaling->diagonal),
                            .stored_constants = scaling->kept.factor,
                            .stop = stop});
        return;
    }
    if (hsp_scales_rows(solver)) {
        hsp_queue_plain_step(
            solver, 0,
            (hsp_step_call){.bound = HSP_STEP_ON(scale, .z = solver->work.unscaled, .r = r,
                                                 .d = scaling->inverse_weights, .factor = 1),
                            .stop = stop});
        r = solver->work.unscaled;
    }
    hsp_precond_apply(&solver->precond, r, z, stop);
}

void hsp_precondition_any_size(hsp_solver *solver, const void *r, void *z) {
    if (!solver->precond.narrows) {
        hsp_precond_apply(&solver->precond, r, z, NULL);
        return;
    }
    hsp_column_exponents exponents = {.k = solver->work.k};
    const int64_t count = (int64_t)solver->matrix->split.local.rows * exponents.k;
    HSP_QUEUE_PLAIN_STEP(solver, norm, 0, .x = r, .y = r);
    const double *sums = hsp_read_sums(solver);
    for (int c = 0; c < exponents.k; c++, sums += HSP_STEP_SUMS) {
        const double norm = hsp_norm_from_sums(sums);
        exponents.of[c] = (int16_t)(hsp_is_size(norm) ? ilogb(norm) : 0);
    }
    HSP_FOR(solver->device, shift_columns, count, exponents, .sign = -1, .from = r, .to = z);
    hsp_precond_apply(&solver->precond, z, z, NULL);
    HSP_FOR(solver->device, shift_columns, count, exponents, .sign = 1, .from = z, .to = z);
}

static hsp_sum usual_sum(const hsp_solver *solver, hsp_queue queue) {
    const hsp_workspace *work = &solver->work;
    return (hsp_sum){queue, work->k * HSP_STEP_SUMS, work->local_sums, work->sums};
}

static void end_sum(hsp_transport *transport, const hsp_sum *sum) {
    if (transport->ops->end_sum != NULL) {
        transport->ops->end_sum(transport, sum);
    }
}

/* On one rank, the local sums are the totals. */
static void queue_sum(hsp_solver *solver, hsp_sum sum) {
    hsp_transport *transport = solver->matrix->context->transport;
    hsp_phases *phases = &solver->matrix->phases;
    if (sum.local != sum.total) {
        hsp_phase_begin(phases, HSP_PHASE_REDUCTION);
        transport->ops->begin_sum(transport, &sum);
        end_sum(transport, &sum);
        hsp_phase_end(phases, HSP_PHASE_REDUCTION);
        hsp_phases_collect(phases);
    }
}

void hsp_queue_sums(hsp_solver *solver) {
    queue_sum(solver, usual_sum(solver, HSP_MAIN));
}

void hsp_queue_memory_sums(hsp_solver *solver, int count) {
    queue_sum(solver, (hsp_sum){HSP_MAIN, count, solver->work.local_memory, solver->work.memory});
}

void hsp_begin_sums(hsp_solver *solver) {
    hsp_transport *transport = solver->matrix->context->transport;
    const hsp_sum sum = usual_sum(solver, HSP_SIDE);
    if (solver->precond.ops->waits) { /* a callback may make sums of its own on this context */
        hsp_queue_sums(solver);
    } else if (sum.local != sum.total) {
        hsp_device_join(solver->device, HSP_SIDE);
        transport->ops->begin_sum(transport, &sum);
    }
}

void hsp_end_sums(hsp_solver *solver) {
    hsp_transport *transport = solver->matrix->context->transport;
    hsp_phases *phases = &solver->matrix->phases;
    const hsp_sum sum = usual_sum(solver, HSP_SIDE);
    if (!solver->precond.ops->waits && sum.local != sum.total) {
        hsp_phase_begin(phases, HSP_PHASE_REDUCTION);
        end_sum(transport, &sum);
        hsp_device_join(solver->device, HSP_MAIN);
        hsp_phase_end(phases, HSP_PHASE_REDUCTION);
        hsp_phases_collect(phases);
    }
}

const double *hsp_read_sums(hsp_solver *solver) {
    const hsp_workspace *work = &solver->work;
    hsp_queue_sums(solver);
    solver->device->ops->copy(solver->device, HSP_MAIN, work->host_sums, work->sums,
                              sizeof(double) * work->k * HSP_STEP_SUMS);
    hsp_device_finish(solver->device);
    return work->host_sums;
}
