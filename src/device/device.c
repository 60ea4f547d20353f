#include "device/device.h"

#include "base/arithmetic.h"
#include "base/options.h"
#include "device/gpu.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static const hsp_device_ops *const devices[] = {&hsp_cpu_device, &hsp_cuda_device,
                                                &hsp_strict_device};

const hsp_device_ops *hsp_device_kind(int index) {
    return devices[index];
}

const char *hsp_device_name(int index) {
    return index < HSP_COUNT(devices) ? devices[index]->name : NULL;
}

const char *hsp_precision_name(int index) {
    static const char *const names[HSP_PRECISIONS] = {"f64", "f32", "f16"};
    return index < HSP_PRECISIONS ? names[index] : NULL;
}

void hsp_device_fail(hsp_device *device, hsp_status status) {
    if (device->status == HSP_OK && status != HSP_OK) {
        device->status = status;
        snprintf(device->message, sizeof device->message, "%s", hsp_last_error());
        if (device->alarm != NULL) {
            device->alarm(device->watcher);
        }
    }
}

hsp_status hsp_device_status(const hsp_device *device) {
    return device->status == HSP_OK ? HSP_OK : hsp_fail(device->status, "%s", device->message);
}

void hsp_device_count_bytes(hsp_device *device, int64_t change) {
    device->pooled_bytes += change;
    device->peak_bytes = HSP_MAX(device->peak_bytes, device->pooled_bytes);
}

void hsp_launch_loop(hsp_device *device, hsp_loop loop, hsp_loop_call call, const void *arguments,
                     size_t bytes) {
    call.loop = loop;
    memcpy(call.arguments, arguments, bytes);
    hsp_launch(device, &(hsp_task){HSP_KERNEL_loop, .loop = call});
}

void hsp_launch_gather(hsp_device *device, hsp_precision precision, hsp_gather gather) {
    if (gather.to != gather.from) {
        hsp_launch(device, &(hsp_task){HSP_KERNEL_gather, precision, .gather = gather});
    }
}

void hsp_device_join(hsp_device *device, hsp_queue queue) {
    device->ops->mark(device, queue == HSP_MAIN ? HSP_SIDE : HSP_MAIN, HSP_EVENT_JOIN);
    device->ops->follow(device, queue, HSP_EVENT_JOIN);
}

hsp_status hsp_device_await(hsp_device *device, hsp_event event) {
    const double start = hsp_clock();
    while (!device->ops->reached(device, event)) {
        const double waited = hsp_clock() - start;
        if (waited > 1e-3) { /* a short wait only spins */
            if (device->watch != NULL) {
                device->watch(device->watcher, waited);
            }
            sched_yield();
        }
    }
    return hsp_device_status(device);
}

hsp_status hsp_device_finish(hsp_device *device) {
    device->ops->mark(device, HSP_MAIN, HSP_EVENT_WAIT);
    return hsp_device_await(device, HSP_EVENT_WAIT);
}

/* Outside a solve, only the side queue can be waiting for other ranks. */
void hsp_device_drain(hsp_device *device) {
    if (device->status != HSP_OK && device->watch != NULL) {
        device->watch(device->watcher, 0);
    }
    device->ops->mark(device, device->ops->gpu ? HSP_SIDE : HSP_MAIN, HSP_EVENT_WAIT);
    hsp_device_await(device, HSP_EVENT_WAIT);
    if (device->ops->gpu != NULL) {
        device->ops->gpu->synchronize(device);
    }
}

hsp_status hsp_device_transfer(hsp_device *device, void *to, const void *from, size_t bytes) {
    /* A GPU's copy of ordinary host memory blocks, out of reach of the watch: so wait first. */
    HSP_TRY(device->ops->gpu ? hsp_device_finish(device) : hsp_device_status(device));
    hsp_device_copy(device, to, from, bytes);
    return hsp_device_finish(device);
}

hsp_status hsp_device_read(hsp_device *device, void *to, const void *from, size_t bytes) {
    if (bytes == 0) {
        return hsp_device_status(device);
    }
    if (device->read_page == NULL || bytes > HSP_PINNED_PAGE) {
        return hsp_device_transfer(device, to, from, bytes);
    }
    hsp_device_copy(device, device->read_page, from, bytes);
    HSP_TRY(hsp_device_finish(device));
    memcpy(to, device->read_page, bytes);
    return HSP_OK;
}

double hsp_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
