/* Two kinds of thread that keep the host from blocking for ever on a rank that never comes. */
#ifndef HSP_CUDA_THREADS_H
#define HSP_CUDA_THREADS_H

#include "device/device.h"

#include <pthread.h>
#include <stdatomic.h>

/* A call that may block, made on a thread of its own while the host watches the other ranks. */
typedef struct hsp_errand hsp_errand;

typedef void hsp_errand_function(void *arguments);

/* The function gets a copy of the arguments, and that GPU as its current one. If it returns only
 * after it was given up, `undo` follows it, unless that is NULL. Returns NULL on failure. */
hsp_errand *hsp_errand_start(int ordinal, hsp_errand_function *function, hsp_errand_function *undo,
                             const void *arguments, size_t bytes);

/* Waits until the function has returned, and copies its arguments back. Gives up when `go_on` says
 * so, and returns false: the thread is then left to itself. */
bool hsp_errand_finish(hsp_errand *errand, void *arguments,
                       bool (*go_on)(hsp_device *device, double seconds_waited),
                       hsp_device *device);

/* A watchdog barks once if the host stays inside one call for longer than a time limit. */
typedef struct hsp_watchdog {
    bool started;
    pthread_t thread;
    double seconds;
    void (*bark)(void *argument); /* on the watchdog's thread */
    void *argument;
    atomic_long calls; /* odd during a call, and negative once it has barked or is to stop */
} hsp_watchdog;

hsp_status hsp_watchdog_start(hsp_watchdog *dog, double seconds, void (*bark)(void *),
                              void *argument);
void hsp_watchdog_stop(hsp_watchdog *dog);

/* Before a call and after it. Returns false once the watchdog, which may be NULL, has barked. */
static inline bool hsp_watchdog_feed(hsp_watchdog *dog) {
    return dog == NULL || !dog->started || atomic_fetch_add(&dog->calls, 1) >= 0;
}

#endif
