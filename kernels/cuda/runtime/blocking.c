/* Calls into the driver that can block the host behind queued kernels.
 *
 * On several ranks those kernels may be waiting for a rank that is lost, and a blocked host cannot
 * hear of that. So it waits for them itself first, under the watch. For any call that blocks all
 * the same, a context with a time limit also has a watchdog. */
#include "base/arithmetic.h"
#include "kernels/cuda/runtime/state.h"
#include "kernels/cuda/runtime/threads.h"

#include <math.h>

hsp_status hsp_cuda_await_queues(hsp_device *device) {
    for (hsp_queue queue = 0; queue < HSP_QUEUES && device->watch != NULL; queue++) {
        device->ops->mark(device, queue, HSP_EVENT_WAIT);
        hsp_device_await(device, HSP_EVENT_WAIT);
    }
    return hsp_device_status(device);
}

/* Adds it to a hash set. One that finds no place near its own counts as new every time. */
static bool is_new_kernel(hsp_cuda *cuda, const void *kernel) {
    const uint64_t start = hsp_mix((uintptr_t)kernel);
    for (int probe = 0; probe < 16; probe++) {
        const void **place = &cuda->launched[(start + probe) % HSP_COUNT(cuda->launched)];
        if (*place == kernel) {
            return false;
        }
        if (*place == NULL) {
            *place = kernel;
            break;
        }
    }
    return true;
}

bool hsp_cuda_may_launch(const hsp_cuda_queue *queue, const void *kernel) {
    hsp_device *device = queue->device;
    hsp_cuda *cuda = device->state;
    if (device->watch == NULL || hsp_cuda_is_recording(cuda)) {
        return true;
    }
    const bool may_block = kernel == NULL || is_new_kernel(cuda, kernel);
    return !may_block || hsp_cuda_await_queues(device) == HSP_OK;
}

void hsp_cuda_limit_backlog(hsp_device *device) {
    enum {
        BATCH = 128
    };
    hsp_cuda *cuda = device->state;
    if (device->watch != NULL && ++cuda->launches % BATCH == 0 && !hsp_cuda_is_recording(cuda)) {
        const unsigned turn = cuda->launches / BATCH % 2;
        device->ops->mark(device, HSP_MAIN, HSP_EVENT_BACKLOG + turn);
        hsp_device_await(device, HSP_EVENT_BACKLOG + !turn);
    }
}

void hsp_cuda_feed_watchdog(hsp_device *device) {
    const hsp_cuda *cuda = device->state;
    const bool quiet =
        hsp_watchdog_feed(cuda->nccl_watchdog) && hsp_watchdog_feed(cuda->peer_watchdog);
    if (!quiet && device->status == HSP_OK) {
        device->watch(device->watcher, INFINITY);
        hsp_device_fail(device, hsp_fail(HSP_ERROR_SYSTEM, "a launch has passed the time limit"));
    }
}

static void raise_abort(void *abort) {
    __atomic_store_n((uint64_t *)abort, 1, __ATOMIC_RELEASE);
}

hsp_status hsp_cuda_limit_launches(hsp_device *device, double seconds, uint64_t *abort) {
    hsp_cuda *cuda = device->state;
    if (cuda->peer_watchdog != NULL) {
        hsp_watchdog_stop(cuda->peer_watchdog);
    }
    if (seconds == 0) {
        return HSP_OK;
    }
    cuda->peer_watchdog = HSP_ZEROS(&device->arena, hsp_watchdog, 1);
    HSP_TRY(device->arena.status);
    return hsp_watchdog_start(cuda->peer_watchdog, seconds, raise_abort, abort);
}
