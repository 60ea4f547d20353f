/* The CPU device: ordinary memory, and work done at once. */
#include "device/device.h"

#include "base/arithmetic.h"
#include "base/memory.h"
#include "device/sharing.h"
#include "kernels/cpu/cpu.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hsp_status open_cpu(hsp_device *device) {
    const int threads = omp_get_max_threads();
    snprintf(device->model, sizeof device->model, "CPU, %d thread%s", threads,
             threads == 1 ? "" : "s");
    device->multiprocessors = 1; /* a layout must not depend on the threads */
    device->shared_bytes = HSP_HOST_SHARED_BYTES;
    device->slab_bytes = HSP_SLAB_BYTES;
    device->state = HSP_ZEROS(&device->arena, double, HSP_EVENTS);
    return device->arena.status;
}

static void close_cpu(hsp_device *device) {
    hsp_arena_release(&device->arena);
}

static void *allocate(hsp_device *device, hsp_memory kind, size_t bytes) {
    (void)device;
    (void)kind;
    return hsp_host_malloc(bytes);
}

static void release(hsp_device *device, hsp_memory kind, void *memory) {
    (void)device;
    (void)kind;
    free(memory);
}

static bool holds(hsp_device *device, const void *memory) {
    (void)device;
    (void)memory;
    return true;
}

/* In parallel, also so that pages are first touched near the threads that will use them. */
static void copy(hsp_device *device, hsp_queue queue, void *to, const void *from, size_t bytes) {
    (void)device;
    (void)queue;
    const size_t piece = (size_t)1 << 20;
#pragma omp parallel for if (bytes > piece)
    for (size_t start = 0; start < bytes; start += piece) {
        memcpy((char *)to + start, (const char *)from + start, HSP_MIN(piece, bytes - start));
    }
}

static void clear(hsp_device *device, void *memory, size_t bytes) {
    (void)device;
    const size_t piece = (size_t)1 << 20;
#pragma omp parallel for if (bytes > piece)
    for (size_t start = 0; start < bytes; start += piece) {
        memset((char *)memory + start, 0, HSP_MIN(piece, bytes - start));
    }
}

static void launch(hsp_device *device, hsp_queue queue, const hsp_task *task) {
    (void)device;
    (void)queue;
    hsp_cpu_run(task);
}

static void mark(hsp_device *device, hsp_queue queue, hsp_event event) {
    (void)queue;
    double *times = device->state;
    times[event] = hsp_clock();
}

static void follow(hsp_device *device, hsp_queue queue, hsp_event event) {
    (void)device;
    (void)queue;
    (void)event;
}

static bool reached(hsp_device *device, hsp_event event) {
    (void)device;
    (void)event;
    return true;
}

static double seconds(hsp_device *device, hsp_event from, hsp_event to) {
    const double *times = device->state;
    return times[to] - times[from];
}

const hsp_device_ops hsp_cpu_device = {
    .name = "cpu",
    .immediate = true,
    .sharing = &hsp_host_sharing,
    .open = open_cpu,
    .close = close_cpu,
    .allocate = allocate,
    .release = release,
    .holds = holds,
    .copy = copy,
    .clear = clear,
    .launch = launch,
    .mark = mark,
    .follow = follow,
    .reached = reached,
    .seconds = seconds,
};
