/* NVRTC on a thread of its own: from CUDA source to machine code, with no use of the GPU. */
#ifndef HSP_CUDA_NVRTC_H
#define HSP_CUDA_NVRTC_H

#include "base/arena.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct hsp_translation {
    const char *source;
    const char *name; /* of its one extern "C" kernel */
    int architecture; /* such as 90 */
    pthread_t thread;
    atomic_bool done;

    /* These are the thread's until it is joined. */
    hsp_arena arena;
    hsp_status status;
    char message[HSP_MESSAGE_SIZE];
    char *code; /* in the arena */
    double seconds;
    int version[2]; /* of NVRTC; zeros if it could not be opened */
} hsp_translation;

/* Returns false, with the translation's status set, if no thread can be started. */
bool hsp_translation_start(hsp_translation *translation);

#endif
