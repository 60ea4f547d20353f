/* Kernels compiled at run time: the binding to NVRTC, and to the driver that loads its output. */
#include "base/arithmetic.h"
#include "kernels/cuda/state.h"

#include <cuda.h>
#include <embedded_headers.h>
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

#define COMPILER(X)                                                                                \
    X(nvrtcVersion)                                                                                \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcDestroyProgram)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetCUBIN)
#define DRIVER(X)                                                                                  \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)                                                                              \
    X(cuModuleGetFunction)                                                                         \
    X(cuLaunchKernelEx)

typedef struct hsp_nvrtc {
    COMPILER(HSP_POINTER)
    DRIVER(HSP_POINTER)
    hsp_compiled *newest;
} hsp_nvrtc;

/* Matrices of one structure share a module. A few that have no user are kept as well, so that a
 * program which makes its matrix anew in each step compiles once. */
enum {
    SPARE_MODULES = 8
};

struct hsp_compiled {
    hsp_compiled *older; /* by their last use */
    int users;
    hsp_device *device;
    const char *source;
    CUmodule module;
    CUfunction function;
};

static hsp_status load(hsp_device *device) {
#define SYMBOL(name) {#name, offsetof(hsp_nvrtc, name)},
    static const hsp_symbol compiler[] = { COMPILER(SYMBOL){0} };
    static const hsp_symbol driver[] = { DRIVER(SYMBOL){0} };
    hsp_cuda *cuda = device->state;
    if (cuda->nvrtc == NULL) {
        hsp_nvrtc nvrtc = {0};
        char file[32];
        snprintf(file, sizeof file, "libnvrtc.so.%d", CUDART_VERSION / 1000);
        HSP_TRY(hsp_open_library(file, compiler, &nvrtc));
        HSP_TRY(hsp_open_library("libcuda.so.1", driver, &nvrtc));
        cuda->nvrtc = hsp_arena_copy(&device->arena, &nvrtc, sizeof nvrtc);
    }
    return device->arena.status;
}

static hsp_status translate(const hsp_cuda *cuda, nvrtcProgram program, hsp_arena *arena,
                            char **cubin) {
    const hsp_nvrtc *nvrtc = cuda->nvrtc;
    char target[32];
    snprintf(target, sizeof target, "-arch=sm_%d", cuda->architecture);
    const char *const options[] = {target, "-std=c++17"};
    const bool done =
        nvrtc->nvrtcCompileProgram(program, HSP_COUNT(options), options) == NVRTC_SUCCESS;
    size_t size = 0;
    (done ? nvrtc->nvrtcGetCUBINSize : nvrtc->nvrtcGetProgramLogSize)(program, &size);
    *cubin = HSP_ZEROS(arena, char, (int64_t)size + 1);
    HSP_TRY(arena->status);
    (done ? nvrtc->nvrtcGetCUBIN : nvrtc->nvrtcGetProgramLog)(program, *cubin);
    return done ? HSP_OK : hsp_fail(HSP_ERROR_UNAVAILABLE, "NVRTC: %s", *cubin);
}

static hsp_status build(const hsp_cuda *cuda, const char *name, hsp_arena *arena,
                        hsp_compiled *made) {
    const hsp_nvrtc *nvrtc = cuda->nvrtc;
    nvrtcProgram program;
    if (nvrtc->nvrtcCreateProgram(&program, made->source, name, HSP_COUNT(header_names),
                                  header_texts, header_names) != NVRTC_SUCCESS) {
        return hsp_fail(HSP_ERROR_MEMORY, "out of host memory in NVRTC");
    }
    char *cubin;
    const hsp_status status = translate(cuda, program, arena, &cubin);
    nvrtc->nvrtcDestroyProgram(&program);
    HSP_TRY(status);
    CUresult result = nvrtc->cuModuleLoadData(&made->module, cubin);
    if (result == CUDA_SUCCESS) {
        result = nvrtc->cuModuleGetFunction(&made->function, made->module, name);
    }
    if (result != CUDA_SUCCESS) {
        return hsp_fail(HSP_ERROR_UNAVAILABLE, "the driver refused NVRTC's code, with error %d",
                        result);
    }
    return HSP_OK;
}

static void unload(hsp_compiled *compiled) {
    hsp_device *device = compiled->device;
    const hsp_cuda *cuda = hsp_cuda_enter(device);
    if (compiled->module != NULL && !cuda->abandoned) {
        cuda->nvrtc->cuModuleUnload(compiled->module);
    }
    hsp_arena_drop(&device->arena, compiled->source);
    hsp_arena_drop(&device->arena, compiled);
}

static hsp_status make(hsp_device *device, const char *source, const char *name,
                       hsp_compiled **made) {
    const hsp_compiled start = {
        .device = device, .source = hsp_arena_copy(&device->arena, source, strlen(source) + 1)};
    *made = hsp_arena_copy(&device->arena, &start, sizeof start);
    HSP_TRY(device->arena.status);
    hsp_arena scratch = {0};
    const hsp_status status = build(hsp_cuda_enter(device), name, &scratch, *made);
    hsp_arena_release(&scratch);
    if (status != HSP_OK) {
        unload(*made);
    }
    return status;
}

static hsp_status compile(hsp_device *device, const char *source, const char *name,
                          const hsp_compiled **compiled) {
    HSP_TRY(load(device));
    hsp_nvrtc *nvrtc = hsp_cuda_enter(device)->nvrtc;
    hsp_compiled **link = &nvrtc->newest;
    while (*link != NULL && strcmp((*link)->source, source) != 0) {
        link = &(*link)->older;
    }
    hsp_compiled *found = *link;
    if (found != NULL) {
        *link = found->older;
    } else {
        HSP_TRY(make(device, source, name, &found));
    }
    found->users++;
    found->older = nvrtc->newest;
    *compiled = nvrtc->newest = found;
    return HSP_OK;
}

static void release(const hsp_compiled *compiled) {
    const hsp_cuda *cuda = compiled->device->state;
    int spare = 0;
    for (hsp_compiled **link = &cuda->nvrtc->newest; *link != NULL;) {
        hsp_compiled *next = *link;
        next->users -= next == compiled;
        if (next->users == 0 && ++spare > SPARE_MODULES) {
            *link = next->older;
            unload(next);
        } else {
            link = &next->older;
        }
    }
}

void hsp_cuda_launch_compiled(const hsp_cuda_queue *queue, const hsp_compiled *compiled,
                              unsigned blocks, int threads, void **arguments) {
    const hsp_cuda *cuda = compiled->device->state;
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig configuration = {
        blocks, 1, 1, threads, 1, 1, 0, queue->stream, &overlap, queue->overlaps};
    const CUresult result =
        cuda->nvrtc->cuLaunchKernelEx(&configuration, compiled->function, arguments, NULL);
    hsp_cuda_check(compiled->device, (cudaError_t)result, "launching generated code");
}

void hsp_nvrtc_add_version(const hsp_cuda *cuda, cJSON *versions) {
    int major;
    int minor;
    if (cuda->nvrtc != NULL && cuda->nvrtc->nvrtcVersion(&major, &minor) == NVRTC_SUCCESS) {
        hsp_add_version(versions, "nvrtc", major, minor, 0);
    }
}

void hsp_nvrtc_close(hsp_cuda *cuda) {
    for (hsp_compiled *next = cuda->nvrtc ? cuda->nvrtc->newest : NULL; next; next = next->older) {
        cuda->nvrtc->cuModuleUnload(next->module);
    }
}

const hsp_compiler_ops hsp_nvrtc_binding = {load, compile, release};
