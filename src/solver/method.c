#include "solver/method.h"

#include "base/arithmetic.h"

#include <string.h>

static const hsp_method *const methods[] = {&hsp_cg_method};

const hsp_method *hsp_method_at(int index) {
    return methods[index];
}

const char *hsp_method_name(int index) {
    return index < HSP_COUNT(methods) ? methods[index]->name : NULL;
}

static hsp_task step_task(const hsp_solver *solver, hsp_step step, int slot) {
    return (hsp_task){HSP_KERNEL_step, solver->matrix->precision,
                      .step = {.step = step,
                               .k = solver->work.k,
                               .rows = step == HSP_STEP_idle ? 0 : solver->matrix->split.local.rows,
                               .new_sums = solver->work.local_sums + slot}};
}

void hsp_queue_step(hsp_solver *solver, hsp_step step, int slot, void *const *vectors) {
    hsp_workspace *work = &solver->work;
    hsp_task task = step_task(solver, step, slot);
    memcpy(task.step.vectors, vectors, sizeof task.step.vectors);
    task.step.before = work->scalars + (ptrdiff_t)work->current * work->k;
    work->current = !work->current;
    task.step.after = work->scalars + (ptrdiff_t)work->current * work->k;
    task.step.sums = work->sums;
    task.step.stop = work->stop;
    task.step.history = work->history;
    task.step.history_end = work->history_end;
    hsp_launch(solver->device, &task);
}

void hsp_queue_plain_step(hsp_solver *solver, hsp_step step, int slot, const void *u,
                          const void *v) {
    hsp_task task = step_task(solver, step, slot);
    task.step.vectors[0] = (void *)u;
    task.step.vectors[1] = (void *)v;
    hsp_launch(solver->device, &task);
}

static hsp_product product_of(const hsp_solver *solver, const void *x, void *y) {
    const int k = solver->work.k;
    return (hsp_product){.alpha = 1, .x = x, .y = y, .k = k, .x_stride = k, .y_stride = k};
}

void hsp_queue_product(hsp_solver *solver, const void *x, void *y, const void *w, int slot) {
    hsp_product product = product_of(solver, x, y);
    product.w = w;
    product.dot.sums = solver->work.local_sums + slot;
    product.stop = solver->work.stop;
    hsp_matrix_apply(solver->matrix, product);
}

void hsp_queue_residual(hsp_solver *solver, const void *b, const void *x, void *r) {
    hsp_product product = product_of(solver, x, r);
    product.alpha = -1;
    product.beta = 1;
    product.z = b;
    hsp_matrix_apply(solver->matrix, product);
}

void hsp_queue_sums(hsp_solver *solver) {
    hsp_transport *transport = solver->matrix->context->transport;
    const hsp_workspace *work = &solver->work;
    const hsp_sum sum = {HSP_MAIN, work->k * HSP_STEP_SUMS, work->local_sums, work->sums};
    if (sum.local != sum.total) {
        transport->ops->begin_sum(transport, &sum);
        transport->ops->end_sum(transport, &sum);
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
