/* Preloaded into an Open MPI program under srun: the last rank hears a second late that the first
 * fence of MPI_Init has ended. If the second fence does not hold the others back, their first
 * message reaches it before it can take one. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef void fence_callback(int status, void *data);
typedef int fence_function(const void *ranks, size_t rank_count, const void *hints,
                           size_t hint_count, fence_callback *callback, void *data);

static fence_callback *held_callback;
static int held_status;

static void *report_late(void *data) {
    sleep(1);
    fputs("held up\n", stderr);
    held_callback(held_status, data);
    return NULL;
}

static void hold(int status, void *data) {
    pthread_t thread;
    held_status = status;
    pthread_create(&thread, NULL, report_late, data);
    pthread_detach(thread);
}

static long number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

int PMIx_Fence_nb(const void *ranks, size_t rank_count, const void *hints, size_t hint_count,
                  fence_callback *callback, void *data) {
    fence_function *fence;
    *(void **)&fence = dlsym(dlopen("libpmix.so.2", RTLD_NOW), "PMIx_Fence_nb");
    if (held_callback == NULL && number_in("SLURM_PROCID") == number_in("SLURM_NTASKS") - 1) {
        held_callback = callback;
        callback = hold;
    }
    return fence(ranks, rank_count, hints, hint_count, callback, data);
}
