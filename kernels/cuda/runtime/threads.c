#include "kernels/cuda/runtime/threads.h"

#include <cuda_runtime_api.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct hsp_errand {
    pthread_t thread;
    int ordinal;
    hsp_errand_function *function;
    hsp_errand_function *undo;
    atomic_bool over; /* set by its end and by being given up; the second of them cleans up */
    size_t bytes;
    max_align_t arguments[];
};

static void *run_errand(void *pointer) {
    hsp_errand *errand = pointer;
    cudaSetDevice(errand->ordinal);
    errand->function(errand->arguments);
    if (atomic_exchange(&errand->over, true)) {
        if (errand->undo != NULL) {
            errand->undo(errand->arguments);
        }
        free(errand);
    }
    return NULL;
}

hsp_errand *hsp_errand_start(int ordinal, hsp_errand_function *function, hsp_errand_function *undo,
                             const void *arguments, size_t bytes) {
    hsp_errand *errand = malloc(sizeof *errand + bytes);
    if (errand == NULL) {
        return NULL;
    }
    *errand = (hsp_errand){.ordinal = ordinal, .function = function, .undo = undo, .bytes = bytes};
    memcpy(errand->arguments, arguments, bytes);
    if (pthread_create(&errand->thread, NULL, run_errand, errand) != 0) {
        free(errand);
        return NULL;
    }
    return errand;
}

bool hsp_errand_finish(hsp_errand *errand, void *arguments,
                       bool (*go_on)(hsp_device *device, double seconds_waited),
                       hsp_device *device) {
    const double start = hsp_clock();
    const pthread_t thread = errand->thread;
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        if (!go_on(device, hsp_clock() - start) && !atomic_exchange(&errand->over, true)) {
            pthread_detach(thread);
            return false;
        }
        usleep(20);
    }
    memcpy(arguments, errand->arguments, errand->bytes);
    free(errand);
    return true;
}

static void *keep_watch(void *pointer) {
    hsp_watchdog *dog = pointer;
    long last = 0;
    double since = hsp_clock();
    for (long calls; (calls = atomic_load(&dog->calls)) >= 0; usleep(20000)) {
        if (calls != last || calls % 2 == 0) {
            last = calls;
            since = hsp_clock();
        } else if (hsp_clock() - since > dog->seconds &&
                   atomic_compare_exchange_strong(&dog->calls, &calls, LONG_MIN)) {
            dog->bark(dog->argument);
        }
    }
    return NULL;
}

hsp_status hsp_watchdog_start(hsp_watchdog *dog, double seconds, void (*bark)(void *),
                              void *argument) {
    *dog = (hsp_watchdog){.seconds = seconds, .bark = bark, .argument = argument};
    dog->started = pthread_create(&dog->thread, NULL, keep_watch, dog) == 0;
    return dog->started ? HSP_OK : hsp_fail(HSP_ERROR_MEMORY, "no thread can be started");
}

void hsp_watchdog_stop(hsp_watchdog *dog) {
    if (dog->started) {
        atomic_store(&dog->calls, LONG_MIN);
        pthread_join(dog->thread, NULL);
        dog->started = false;
    }
}
