/* The context's stream, memory and timer, for callers with no CUDA of their own. */
#include "comm/context.h"
#include "comm/entry.h"
#include "comm/transport.h"
#include "device/gpu.h"

#include <stdio.h>

hsp_status hsp_context_set_stream(hsp_context *context, void *stream) {
    HSP_ENTER(context);
    hsp_device *device = context->device;
    if (device->ops->gpu == NULL) {
        return hsp_fail(HSP_ERROR_INPUT, "device=%s has no streams", device->ops->name);
    }
    device->ops->gpu->set_stream(device, stream);
    return hsp_device_status(device);
}

void *hsp_context_stream(hsp_context *context) {
    hsp_device *device = context ? context->device : NULL;
    return device && device->ops->gpu ? device->ops->gpu->get_stream(device) : NULL;
}

void hsp_context_postpone(hsp_context *context, hsp_status status) {
    if (context->pending == HSP_OK) {
        context->pending = status;
        snprintf(context->pending_message, sizeof context->pending_message, "%s", hsp_last_error());
    }
}

hsp_status hsp_context_wait(hsp_context *context) {
    HSP_ENTER(context);
    const hsp_health *health = context->team.health;
    if (context->transport->queued && health->history != health->agreed_history) {
        /* Queued products of different k would wait for each other for ever. */
        hsp_device_fail(context->device, hsp_agree(&context->team, HSP_OK));
    }
    hsp_status status = hsp_device_finish(context->device);
    if (context->pending != HSP_OK) {
        status =
            hsp_fail(context->pending, "rank %d: %s", context->team.rank, context->pending_message);
        context->pending = HSP_OK;
    }
    return hsp_transport_agree(context->transport, status);
}

hsp_status hsp_alloc(hsp_context *context, size_t bytes, void **memory) {
    HSP_REQUIRE(memory);
    *memory = NULL;
    HSP_ENTER(context);
    return hsp_device_allocate(context->device, HSP_RESIDENT, bytes, memory);
}

void hsp_free(hsp_context *context, void *memory) {
    if (context != NULL && memory != NULL) {
        HSP_BORROW_THREAD();
        hsp_device *device = context->device;
        hsp_device_drain(device);
        device->ops->release(device, HSP_RESIDENT, memory);
    }
}

hsp_status hsp_copy(hsp_context *context, void *to, const void *from, size_t bytes) {
    HSP_ENTER(context);
    if (bytes > 0 && (to == NULL || from == NULL)) {
        return hsp_fail(HSP_ERROR_INPUT, "hsp_copy was given a NULL pointer");
    }
    return hsp_device_transfer(context->device, to, from, bytes);
}

hsp_status hsp_timer_start(hsp_context *context) {
    HSP_ENTER(context);
    hsp_device *device = context->device;
    device->ops->mark(device, HSP_MAIN, HSP_EVENT_TIMER);
    context->timing = true;
    return hsp_device_status(device);
}

hsp_status hsp_timer_stop(hsp_context *context, double *seconds) {
    HSP_ENTER(context);
    HSP_REQUIRE(seconds);
    hsp_device *device = context->device;
    *seconds = 0;
    if (!context->timing) {
        return hsp_fail(HSP_ERROR_INPUT, "hsp_timer_stop needs an hsp_timer_start before it");
    }
    device->ops->mark(device, HSP_MAIN, HSP_EVENT_TIMER + 1);
    HSP_TRY(hsp_device_await(device, HSP_EVENT_TIMER + 1));
    *seconds = device->ops->seconds(device, HSP_EVENT_TIMER, HSP_EVENT_TIMER + 1);
    return hsp_device_status(device);
}
