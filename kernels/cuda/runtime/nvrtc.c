#include "kernels/cuda/runtime/nvrtc.h"

#include "base/arithmetic.h"
#include "kernels/cuda/runtime/state.h"

#include <embedded_headers.h>
#include <nvrtc.h>
#include <stdio.h>

#define COMPILER(X)                                                                                \
    X(nvrtcVersion)                                                                                \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcDestroyProgram)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetCUBIN)

typedef struct compiler {
    COMPILER(HSP_POINTER)
} compiler;

static hsp_status compile(const compiler *nvrtc, nvrtcProgram program, hsp_translation *job) {
    char target[32];
    snprintf(target, sizeof target, "-arch=sm_%d", job->architecture);
    const char *const options[] = {target, "-std=c++17"};
    const bool done =
        nvrtc->nvrtcCompileProgram(program, HSP_COUNT(options), options) == NVRTC_SUCCESS;
    size_t size = 0;
    (done ? nvrtc->nvrtcGetCUBINSize : nvrtc->nvrtcGetProgramLogSize)(program, &size);
    job->code = HSP_ZEROS(&job->arena, char, (int64_t)size + 1);
    HSP_TRY(job->arena.status);
    (done ? nvrtc->nvrtcGetCUBIN : nvrtc->nvrtcGetProgramLog)(program, job->code);
    return done ? HSP_OK : hsp_fail(HSP_ERROR_UNAVAILABLE, "NVRTC: %s", job->code);
}

static hsp_status translate(hsp_translation *job) {
#define SYMBOL(name) {#name, offsetof(compiler, name)},
    static const hsp_symbol symbols[] = { COMPILER(SYMBOL){0} };
    compiler nvrtc = {0};
    char file[32];
    snprintf(file, sizeof file, "libnvrtc.so.%d", CUDART_VERSION / 1000);
    HSP_TRY(hsp_open_library(file, symbols, &nvrtc));
    nvrtc.nvrtcVersion(&job->version[0], &job->version[1]);
    nvrtcProgram program;
    if (nvrtc.nvrtcCreateProgram(&program, job->source, job->name, HSP_COUNT(header_names),
                                 header_texts, header_names) != NVRTC_SUCCESS) {
        return hsp_fail(HSP_ERROR_MEMORY, "out of host memory in NVRTC");
    }
    const hsp_status status = compile(&nvrtc, program, job);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}

static void *run(void *pointer) {
    hsp_translation *job = pointer;
    const double start = hsp_clock();
    job->status = translate(job);
    snprintf(job->message, sizeof job->message, "%s", job->status ? hsp_last_error() : "");
    job->seconds = hsp_clock() - start;
    atomic_store(&job->done, true);
    return NULL;
}

bool hsp_translation_start(hsp_translation *translation) {
    if (pthread_create(&translation->thread, NULL, run, translation) == 0) {
        return true;
    }
    translation->status = HSP_ERROR_MEMORY;
    snprintf(translation->message, sizeof translation->message, "no thread can be started");
    return false;
}
