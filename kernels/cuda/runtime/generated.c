/* Generated kernels. One at a time is compiled in the background. The caller's thread loads each
 * into the driver, when its user next asks for it. */
#include "kernels/cuda/runtime/nvrtc.h"
#include "kernels/cuda/runtime/state.h"

#include <cuda.h>
#include <stdio.h>
#include <string.h>

#define DRIVER(X)                                                                                  \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuModuleGetFunction)

typedef struct hsp_generated {
    DRIVER(HSP_POINTER)
    hsp_compiled *newest;
    hsp_compiled *busy; /* being compiled, or NULL */
    int version[2];     /* of NVRTC, once it has run */
} hsp_generated;

/* Matrices of one structure share a module. A few that have no user are kept as well, so that a
 * program which makes its matrix anew in each step compiles once. */
enum {
    SPARE_MODULES = 8
};

struct hsp_compiled {
    hsp_compiled *older; /* by their last use */
    int users;
    hsp_device *device;
    enum {
        QUEUED,
        COMPILING,
        COMPILED, /* or has failed, as the translation says */
        LOADED
    } stage;
    hsp_translation translation;
    CUmodule module;
    CUfunction function;
};

static hsp_status open_driver(hsp_device *device) {
#define SYMBOL(name) {#name, offsetof(hsp_generated, name)},
    static const hsp_symbol symbols[] = { DRIVER(SYMBOL){0} };
    hsp_cuda *cuda = device->state;
    if (cuda->generated == NULL) {
        hsp_generated all = {0};
        HSP_TRY(hsp_open_library("libcuda.so.1", symbols, &all));
        cuda->generated = hsp_arena_copy(&device->arena, &all, sizeof all);
    }
    return device->arena.status;
}

/* Ends the compilation under way, if it is done or is to be waited for. */
static void collect(hsp_generated *all, bool wait) {
    hsp_compiled *busy = all->busy;
    if (busy != NULL && (wait || atomic_load(&busy->translation.done))) {
        pthread_join(busy->translation.thread, NULL);
        memcpy(all->version, busy->translation.version, sizeof all->version);
        busy->stage = COMPILED;
        all->busy = NULL;
    }
}

static void start_if_idle(hsp_generated *all, hsp_compiled *compiled) {
    if (compiled->stage == QUEUED && all->busy == NULL) {
        all->busy = hsp_translation_start(&compiled->translation) ? compiled : NULL;
        compiled->stage = all->busy ? COMPILING : COMPILED;
    }
}

static hsp_status load(const hsp_generated *all, hsp_compiled *compiled) {
    hsp_translation *translation = &compiled->translation;
    HSP_TRY(hsp_cuda_await_queues(compiled->device));
    CUresult result = all->cuModuleLoadData(&compiled->module, translation->code);
    if (result == CUDA_SUCCESS) {
        result = all->cuModuleGetFunction(&compiled->function, compiled->module, translation->name);
    }
    hsp_arena_release(&translation->arena);
    if (result == CUDA_SUCCESS) {
        compiled->stage = LOADED;
    } else {
        translation->status = HSP_ERROR_UNAVAILABLE;
        snprintf(translation->message, sizeof translation->message,
                 "the driver refused NVRTC's code, with error %d", result);
    }
    return HSP_OK;
}

static hsp_status poll(hsp_compiled *compiled, bool wait, hsp_compile_outcome *outcome) {
    const hsp_translation *translation = &compiled->translation;
    hsp_generated *all = ((hsp_cuda *)compiled->device->state)->generated;
    collect(all, wait && compiled->stage < COMPILED);
    start_if_idle(all, compiled);
    collect(all, wait && compiled->stage < COMPILED);
    if (compiled->stage == COMPILED && translation->status == HSP_OK &&
        !hsp_cuda_is_recording(hsp_cuda_enter(compiled->device))) {
        HSP_TRY(load(all, compiled));
    }
    const bool failed = compiled->stage == COMPILED && translation->status != HSP_OK;
    *outcome =
        (hsp_compile_outcome){.ready = compiled->stage == LOADED,
                              .failure = failed ? translation->message : NULL,
                              .seconds = compiled->stage >= COMPILED ? translation->seconds : 0};
    return HSP_OK;
}

static hsp_status request(hsp_device *device, const char *source, const char *name,
                          hsp_compiled **compiled) {
    HSP_TRY(open_driver(device));
    const hsp_cuda *cuda = device->state;
    hsp_compiled **link = &cuda->generated->newest;
    while (*link != NULL && strcmp((*link)->translation.source, source) != 0) {
        link = &(*link)->older;
    }
    hsp_compiled *found = *link;
    if (found != NULL) {
        *link = found->older;
    } else {
        const char *copy = hsp_arena_copy(&device->arena, source, strlen(source) + 1);
        found = HSP_ZEROS(&device->arena, hsp_compiled, 1);
        HSP_TRY(device->arena.status);
        found->device = device;
        found->translation.source = copy;
        found->translation.name = name;
        found->translation.architecture = cuda->architecture;
    }
    found->users++;
    found->older = cuda->generated->newest;
    *compiled = cuda->generated->newest = found;
    return HSP_OK;
}

static void unload(hsp_compiled *compiled) {
    hsp_device *device = compiled->device;
    const hsp_cuda *cuda = hsp_cuda_enter(device);
    if (compiled->module != NULL && !cuda->abandoned) {
        cuda->generated->cuModuleUnload(compiled->module);
    }
    hsp_arena_release(&compiled->translation.arena);
    hsp_arena_drop(&device->arena, compiled->translation.source);
    hsp_arena_drop(&device->arena, compiled);
}

static void release(hsp_compiled *compiled) {
    const hsp_cuda *cuda = compiled->device->state;
    compiled->users--;
    int spare = 0;
    for (hsp_compiled **link = &cuda->generated->newest; *link != NULL;) {
        hsp_compiled *next = *link;
        if (next->users == 0 && next->stage != COMPILING && ++spare > SPARE_MODULES) {
            *link = next->older;
            unload(next);
        } else {
            link = &next->older;
        }
    }
}

void hsp_cuda_launch_compiled(const hsp_cuda_queue *queue, const hsp_compiled *compiled,
                              unsigned blocks, int threads, void **arguments) {
    if (hsp_cuda_may_launch(queue, compiled->function)) {
        hsp_cuda_launch_function(queue, compiled->function, (dim3){blocks, 1, 1}, threads, 0,
                                 arguments);
    }
}

void hsp_nvrtc_add_version(const hsp_cuda *cuda, cJSON *versions) {
    const hsp_generated *all = cuda->generated;
    if (all != NULL && all->version[0] > 0) {
        hsp_add_version(versions, "nvrtc", all->version[0], all->version[1], 0);
    }
}

/* NVRTC cannot be interrupted, and must not be running when the process exits. */
void hsp_generated_close(hsp_cuda *cuda) {
    hsp_generated *all = cuda->generated;
    if (all != NULL) {
        collect(all, true);
    }
    while (all != NULL && all->newest != NULL) {
        hsp_compiled *compiled = all->newest;
        all->newest = compiled->older;
        unload(compiled);
    }
}

const hsp_compiler_ops hsp_nvrtc_binding = {request, poll, release};
