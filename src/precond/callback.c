/* The caller's preconditioner. */
#include "precond/precond.h"

static size_t bytes_of(const hsp_precond *precond) {
    return hsp_operator_element_size(precond->matrix) * precond->matrix->split.local.rows *
           precond->k;
}

static hsp_status reserve(hsp_precond *precond) {
    char **staged = precond->state;
    if (precond->callback.location == HSP_ON_HOST && !precond->pool.device->ops->immediate) {
        *staged = hsp_pool_take_pinned(&precond->vectors, 2, bytes_of(precond));
    }
    return hsp_agree(&precond->matrix->context->team, precond->vectors.status);
}

static int call(hsp_precond *precond, const void *r, void *z) {
    const hsp_callback *callback = &precond->callback;
    char *staged = *(char **)precond->state;
    if (staged == NULL) {
        return callback->apply(callback->user, precond->k, r, z);
    }
    hsp_device *device = precond->pool.device;
    const size_t bytes = bytes_of(precond);
    hsp_device_transfer(device, staged, r, bytes);
    const int result = callback->apply(callback->user, precond->k, staged, staged + bytes);
    device->ops->copy(device, HSP_MAIN, z, staged + bytes, bytes);
    return result;
}

/* A failure turns z into NaN, which stops every rank at the next sum. */
static void apply(hsp_precond *precond, const void *r, void *z, const int *stop) {
    const int result = hsp_precond_await_stop(precond, stop) ? 0 : call(precond, r, z);
    if (result != 0) {
        hsp_context_postpone(
            precond->matrix->context,
            hsp_fail(HSP_ERROR_INPUT, "the preconditioner's callback returned %d", result));
        precond->factor = NAN;
        hsp_precond_scale(precond, r, z, NULL);
        precond->factor = 1;
    }
}

const hsp_precond_ops hsp_callback_precond = {
    .name = "callback",
    .waits = true,
    .state_size = sizeof(char *),
    .reserve = reserve,
    .apply = apply,
};
